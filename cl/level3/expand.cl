// D = the whole of a symmetric or Hermitian matrix, of which A holds the lower triangle.
//
// D is row-major. A work-group writes one tile of TILE x TILE elements, which is small enough that
// reading it by columns, above the diagonal, stays in the cache whatever the strides.

KERNEL(WORK_ITEMS) ENTRY(const global element_t* a, Layout a_layout, global element_t* d,
                         Layout d_layout, int order, int flags) {
    int tiles = (order + TILE - 1) / TILE;
    int top = get_group_id(0) / tiles * TILE, left = get_group_id(0) % tiles * TILE;
    bool hermitian = flags & HERMITIAN, conjugate = flags & CONJUGATE;
    for (int step = 0; step < TILE * TILE / WORK_ITEMS; step++) {
        int element = step * WORK_ITEMS + get_local_id(0);
        int row = top + element / TILE, column = left + element % TILE;
        if (row >= order || column >= order) continue;
        Number x = load_element(a + position(a_layout, 0, max(row, column), min(row, column)));
        if (hermitian && row == column) x = from_real(real_part(x));
        x = conjugate_if(conjugate != (hermitian && row < column), x);
        store_element(d + position(d_layout, 0, row, column), x);
    }
}
