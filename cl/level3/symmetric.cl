// What the kernels for symmetric and Hermitian matrices share.

// Element (row, column) of the whole matrix, of which `a` holds the lower triangle.
INLINE Number load_symmetric(const global element_t* a, Layout layout, long matrix, long row, long column,
                             int flags) {
    bool hermitian = flags & HERMITIAN, conjugate = flags & CONJUGATE;
    Number x = load_element(a + position(layout, matrix, max(row, column), min(row, column)));
    if (hermitian && row == column) x = from_real(real_part(x));
    return conjugate_if(conjugate != (hermitian && row < column), x);
}
