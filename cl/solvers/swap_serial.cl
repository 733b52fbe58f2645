// Swaps row i of B with row pivots[i] - 1 - first, for each i < count in turn, or `backwards`.
//
// A task is `width` columns of one matrix, and each work-item takes a run of the tasks.

KERNEL(1) ENTRY(global element_t* b, Layout b_layout, const global int* pivots, Layout pivots_layout, long matrices,
                long columns, int count, int first, int backwards, long width) {
    long across = (columns + width - 1) / width, tasks = matrices * across, id = get_global_id(0);
    long down = ROW_STRIDE(b_layout), along = COLUMN_STRIDE(b_layout);
    for (long task = tasks * id / get_global_size(0); task < tasks * (id + 1) / get_global_size(0); task++) {
        long matrix = task / across, left = task % across * width, length = min(width, columns - left);
        global element_t* strip = b + position(b_layout, matrix, 0, left);
        const global int* own = pivots + position(pivots_layout, matrix, 0, 0);
        long in_vectors = along == 1 ? length & -WIDTH : 0;
        for (int turn = 0; turn < count; turn++) {
            long row = backwards ? count - 1 - turn : turn, other = own[row] - 1 - first;
            if (other == row) continue;
            global element_t *x = strip + row * down, *y = strip + other * down;
            long ahead = (own[clamp(row + (backwards ? -4 : 4), 0L, count - 1L)] - 1 - first - other) * down;
            ROLLED for (long i = 0; i < in_vectors; i += WIDTH) {
                PREFETCH(y + ahead + i);
                Lanes kept = load_element_lanes(x + i);
                store_element_lanes(x + i, load_element_lanes(y + i));
                store_element_lanes(y + i, kept);
            }
            ROLLED for (long i = in_vectors; i < length; i++) {
                PREFETCH(y + (i + width) * along);
                Number kept = load_element(x + i * along);
                store_element(x + i * along, load_element(y + i * along));
                store_element(y + i * along, kept);
            }
        }
    }
}
