// A norm of each column of A, or with `is_upper` of its part on and above the diagonal. The results
// have A's type. Work-groups take columns in turn.

enum { SUM, LARGEST, EUCLIDEAN };

KERNEL(WORK_ITEMS) ENTRY(const global element_t* a, Layout a_layout, global element_t* results, Layout results_layout,
                         long matrices, long rows, long columns, int kind, int is_upper) {
    local Real room[WORK_ITEMS];
    for (long task = get_group_id(0); task < matrices * columns; task += get_num_groups(0)) {
        long matrix = task / columns, column = task % columns, length = is_upper ? min(rows, column + 1) : rows;
        Norms norms = vector_norms(a + position(a_layout, matrix, 0, column), ROW_STRIDE(a_layout), length, kind == EUCLIDEAN, room);
        Real result = kind == SUM ? norms.sum : kind == LARGEST ? norms.largest : norms.euclidean;
        if (get_local_id(0) == 0) store_element(results + position(results_layout, matrix, 0, column), from_real(result));
    }
}
