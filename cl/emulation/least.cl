// Finds the least of the magnitudes' sums within the band, leaving out lines of zeros.
//
// `size` is (m, n). A work-group takes every get_num_groups(0)-th row.

KERNEL(WORK_ITEMS) ENTRY(global int* verdict, Layout verdict_layout, const global int* restrict sums, Layout sums_layout,
                         const global Real* restrict inverse_norms, Layout norms_layout, int2 size, long2 band) {
    local int least_of_group;
    verdict += verdict_layout.s0;
    inverse_norms += norms_layout.s0;
    int rows = verdict[MAGNITUDES_GATE] == SHUT ? 0 : size.x, item = get_local_id(0), least = INT_MAX;
    if (item == 0) least_of_group = INT_MAX;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = get_group_id(0); row < rows; row += get_num_groups(0)) {
        if (inverse_norms[row] == 0) continue;
        int first = clamp(row + band.x, 0L, (long)size.y), end = clamp(row + band.y + 1, 0L, (long)size.y);
        _Pragma("unroll 4") for (int column = first + item; column < end; column += WORK_ITEMS) {
            int sum = sums[position(sums_layout, 0, row, column)];
            least = min(least, inverse_norms[size.x + column] == 0 ? INT_MAX : sum);
        }
    }
    if (least < INT_MAX) atomic_min(&least_of_group, least);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0 && least_of_group < INT_MAX) atomic_min(verdict + LEAST_SUM, least_of_group);
}
