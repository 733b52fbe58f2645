// What the kernels for a batch of small lower triangles L share.

#define TRIANGLE_PARAMETERS \
    const global element_t* a, Layout a_layout, global element_t* b, Layout b_layout, long matrices, \
    int order, long columns, Number alpha, int flags

// L[row, column] before conjugation. Outside the triangle A is not read, and L goes on as the
// identity, so that padding is never divided by zero.
INLINE Number load_triangle(const global element_t* at, int row, int column, int order, int flags) {
    bool is_stored = row < order && column + (flags & UNIT_DIAGONAL ? 1 : 0) <= row;
    Number value = from_real(row == column);
    if (is_stored) value = load_element(at);
    return value;
}
