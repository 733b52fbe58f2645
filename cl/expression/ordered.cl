// Comparing and converting real numbers and integers.

INLINE Mask OF(equal)(LANES a, LANES b) { return TO_MASK(a == b); }
INLINE Mask OF(less)(LANES a, LANES b) { return TO_MASK(a < b); }
INLINE Mask OF(less_or_equal)(LANES a, LANES b) { return TO_MASK(a <= b); }
INLINE Mask OF(is_nan)(LANES a) { return TO_MASK(a != a); }

// NaN wins.
INLINE LANES OF(minimum)(LANES a, LANES b) { return OF(select)(OF(less)(b, a) | OF(is_nan)(b), b, a); }
INLINE LANES OF(maximum)(LANES a, LANES b) { return OF(select)(OF(less)(a, b) | OF(is_nan)(b), b, a); }

INLINE VECTOR(float) OF(to_f32)(LANES x) { return VECTOR(convert_float)(x); }
#if HAS_F64
INLINE VECTOR(double) OF(to_f64)(LANES x) { return VECTOR(convert_double)(x); }
#endif
