// Im C[i, i] = 0 in each matrix.
//
// Work-item t takes elements t, t + T, t + 2T, ... of all the diagonals, T being their count.

KERNEL(WORK_ITEMS) ENTRY(global element_t* c, Layout c_layout, long matrices, long order) {
    for (long at = get_global_id(0); at < matrices * order; at += get_global_size(0)) {
        c[position(c_layout, at / order, at % order, at % order)].im = 0;
    }
}
