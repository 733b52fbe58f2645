// Arithmetic on i32, which wraps.

#define WRAPPING(a, operator, b) VECTOR(as_int)(VECTOR(as_uint)(a) operator VECTOR(as_uint)(b))

INLINE Mask add_i32(Mask a, Mask b) { return WRAPPING(a, +, b); }
INLINE Mask subtract_i32(Mask a, Mask b) { return WRAPPING(a, -, b); }
INLINE Mask multiply_i32(Mask a, Mask b) { return WRAPPING(a, *, b); }
INLINE Mask negate_i32(Mask a) { return subtract_i32((Mask)(0), a); }
