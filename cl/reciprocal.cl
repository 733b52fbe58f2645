// Division by a number that is known early, for a chain of operations that everything waits on.

// Whether a number is far enough from overflow and underflow for its reciprocal to be accurate.
INLINE bool is_moderate(Number x) {
#if PARTS == 1
    Real size = fabs(x);
#else
    Real size = fabs(x.x) + fabs(x.y);
#endif
    return size > 0x1p-100f && size < 0x1p100f;
}

#if PARTS == 1
// Two parts make a quotient exact if it can be. They have one sign, so an infinity stays one.
typedef struct {
    Real high, low;
} Reciprocal;

INLINE Reciprocal reciprocal_of(Number d) {
    Real near = 1 / d, high = near * (1 - 0x1p-21f);
    return (Reciprocal){high, fma(-high, d, 1) * near};
}

INLINE Number times_reciprocal(Number x, Reciprocal r) { return fma(x, r.high, x * r.low); }
#else
typedef Number Reciprocal;

INLINE Reciprocal reciprocal_of(Number d) { return divide(from_real(1), d); }
INLINE Number times_reciprocal(Number x, Reciprocal r) { return scale(r, x); }
#endif
