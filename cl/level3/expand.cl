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
        for (int step = 0; step < TILE * TILE / WORK_ITEMS; step++) {
            int element = step * WORK_ITEMS + get_local_id(0);
            int row = top + element / TILE, column = left + element % TILE;
            if (row >= order || column >= order) continue;
            Number x = load_symmetric(a, a_layout, matrix, row, column, flags);
            store_element(d + position(d_layout, matrix, row, column), x);
        }
    }
}
