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

// Division by d is multiplication by `turn`, then division by `length`. This is Smith's method,
// which never forms |d|^2 and so does not overflow before the quotient does.
typedef struct {
    Number turn;
    Real length;
} Divisor;

INLINE Divisor divisor(Number d) {
#if PARTS == 1
    return (Divisor){1, d};
#else
    bool mostly_real = fabs(d.x) >= fabs(d.y);
    Real larger = mostly_real ? d.x : d.y, smaller = mostly_real ? d.y : d.x;
    Real ratio = smaller == 0 ? 0 : smaller / larger;
    Number turn = mostly_real ? (Number)(1, -ratio) : (Number)(ratio, -1);
    return (Divisor){turn, smaller * ratio + larger};
#endif
}
