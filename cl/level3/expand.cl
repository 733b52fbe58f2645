// D = the whole of each symmetric or Hermitian matrix, of which A holds the lower triangle.
//
// D is row-major. Work-groups take tiles of TILE x TILE elements in turn. A tile is small enough that
// reading it by columns, above the diagonal, stays in the cache whatever the strides.

KERNEL(WORK_ITEMS) ENTRY(const global element_t* a, Layout a_layout, int flags, global element_t* d,
                         Layout d_layout, long matrices, int order) {
    int across = (order + TILE - 1) / TILE;
    for (long task = get_group_id(0); task < matrices * across * across; task += get_num_groups(0)) {
        long matrix = task / (across * across);
        int tile = task - matrix * across * across, top = tile / across * TILE, left = tile % across * TILE;
#if WORK_ITEMS == 1
        if (top != left && max(top, left) + TILE <= order) {
            const global element_t* from = a + position(a_layout, matrix, max(top, left), min(top, left));
            long along_column = top > left ? ROW_STRIDE(a_layout) : COLUMN_STRIDE(a_layout);
            long along_row = top > left ? COLUMN_STRIDE(a_layout) : ROW_STRIDE(a_layout);
            bool conjugate = !(flags & CONJUGATE) != !(flags & HERMITIAN && top < left);
            ROLLED for (int row = 0; row < TILE; row++, from += along_column) {
                global element_t* to = d + position(d_layout, matrix, top + row, left);
                UNROLL for (int i = 0; i < TILE; i++) store_element(to + i, conjugate_if(conjugate, load_element(from + i * along_row)));
            }
            continue;
        }
#endif
        for (int step = 0; step < TILE * TILE / WORK_ITEMS; step++) {
            int element = step * WORK_ITEMS + get_local_id(0);
            int row = top + element / TILE, column = left + element % TILE;
            if (row >= order || column >= order) continue;
            Number x = load_symmetric(a, a_layout, matrix, row, column, flags);
            store_element(d + position(d_layout, matrix, row, column), x);
        }
    }
}
