// Writes out the vectors that lie below the diagonal of A as V, with their ones and zeros, and puts
// 1 / tau on the diagonal of S. A reflector with tau = 0 is the identity: it gets a zero vector,
// and 1 in S. With `is_turned`, A and V come transposed. lines.cl has the mapping.

KERNEL(WORK_ITEMS) ENTRY(long4 size, long run, const global element_t* a, Layout a_layout, global element_t* v,
                         Layout v_layout, const global element_t* taus, Layout taus_layout, global element_t* s,
                         Layout s_layout, int is_turned, int conjugates) {
    EACH_ROW(size, run) EACH_COLUMN(size) {
        long index = is_turned ? row : column, depth = is_turned ? column - row : row - column;
        Number tau = conjugate_if(conjugates, load_element(taus + position(taus_layout, matrix, 0, index)));
        Number value = from_real(depth == 0);
        if (depth > 0) value = conjugate_if(conjugates, load_element(a + position(a_layout, matrix, row, column)));
        store_element(v + position(v_layout, matrix, row, column), is_zero(tau) ? from_real(0) : value);
        if (depth == 0) {
            store_element(s + position(s_layout, matrix, index, index), is_zero(tau) ? from_real(1) : divide(from_real(1), tau));
        }
    }
}
