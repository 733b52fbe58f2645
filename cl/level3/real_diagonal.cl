// Im C[i, i] = 0.
//
// Work-item t takes i = t, t + T, t + 2T, ..., T being their count.

KERNEL(WORK_ITEMS) ENTRY(global element_t* c, Layout c_layout, long order) {
    for (long i = get_global_id(0); i < order; i += get_global_size(0)) {
        c[position(c_layout, 0, i, i)].im = 0;
    }
}
