// 1 / x and 1 / sqrt(x) to within a unit, with no branch, for an x between 2^-100 and 2^100. A compiler
// can mix them with other work, as it cannot a division.

INLINE Real quick_reciprocal(Real x) {
    Real guess = native_recip((float)x), error = fma(-x, guess, 1);
    return fma(guess, fma(error, error, error), guess);
}

typedef struct {
    Real root, reciprocal;
} Root;

// The root of a square is exact.
INLINE Root quick_root(Real x) {
    Real guess = native_rsqrt((float)x), error = fma(-x * guess, guess, 1);
    Real reciprocal = fma(guess * error, fma(error, (Real)0.375f, (Real)0.5f), guess), root = x * reciprocal;
    return (Root){fma(fma(-root, root, x), reciprocal * 0.5f, root), reciprocal};
}

// x / d, given 1 / d. It is exact if it can be, so that a singular matrix meets a zero as in LAPACK.
INLINE Number quotient_by(Number x, Real d, Real reciprocal) {
    Number quotient = x * reciprocal;
    return fma(fma(-quotient, (Number)(d), x), (Number)(reciprocal), quotient);
}
