// Writes out the vectors that lie below the diagonal of A as V, with their ones and zeros, and puts
// 1 / tau on the diagonal of S. A reflector with tau = 0 is the identity: it gets a zero vector,
// and 1 in S. With `is_turned`, A and V come transposed. V's rows are dense. lines.cl has the mapping.

KERNEL(WORK_ITEMS) ENTRY(long4 size, long run, const global element_t* a, Layout a_layout, global element_t* v,
                         Layout v_layout, const global element_t* taus, Layout taus_layout, global element_t* s,
                         Layout s_layout, int is_turned, int conjugates) {
    EACH_ROW(size, run) {
        const global element_t *from = a + position(a_layout, matrix, row, 0), *own_taus = taus + position(taus_layout, matrix, 0, 0);
        global element_t* to = v + position(v_layout, matrix, row, 0);
        EACH_COLUMN(size) {
            long index = is_turned ? row : column, depth = is_turned ? column - row : row - column;
#if WORK_ITEMS == 1
            if (depth >= (is_turned ? 1 : WIDTH) && column + WIDTH <= size.s2 && COLUMN_STRIDE(a_layout) == 1) {
                Lanes sizes = magnitudes(is_turned ? splat(load_element(own_taus + row)) : load_element_lanes(own_taus + column));
                Lanes values = conjugate_lanes_if(conjugates, load_element_lanes(from + column));
                store_element_lanes(to + column, sizes == 0 ? (Lanes)(0) : values);
                column += WIDTH - 1;
                continue;
            }
#endif
            Number tau = conjugate_if(conjugates, load_element(own_taus + index)), value = from_real(depth == 0);
            if (depth > 0) value = conjugate_if(conjugates, load_element(from + column * COLUMN_STRIDE(a_layout)));
            store_element(to + column, is_zero(tau) ? from_real(0) : value);
            if (depth == 0) {
                store_element(s + position(s_layout, matrix, index, index), is_zero(tau) ? from_real(1) : divide(from_real(1), tau));
            }
        }
    }
}
