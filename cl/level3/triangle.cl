// What both kernels for a small lower triangle L share.

#define TRIANGLE_PARAMETERS \
    const global element_t* a, Layout a_layout, global element_t* b, Layout b_layout, int order, \
    long columns, Number alpha, int flags

// L[row, column] before conjugation, or 0 outside the triangle, where A is not read.
INLINE Number load_triangle(const global element_t* at, int row, int column, int order, int flags) {
    if (row >= order || column > row) return (Number)0;
    if (row == column && flags & UNIT_DIAGONAL) return from_real(1);
    return load_element(at);
}
