// 1 / x and 1 / sqrt(x) to within a unit, with no branch, for an x between 2^-100 and 2^100. A compiler
// can mix them with other work, as it cannot a division.

// Some 20 bits of each. NVIDIA's own instructions save two slow conversions.
#if WARP == 1
INLINE Real rough_reciprocal(Real x) { return native_recip((float)x); }
INLINE Real rough_rsqrt(Real x) { return native_rsqrt((float)x); }
#else
#if FRACTION_BITS > 32
#define APPROXIMATE(name, x) __asm__(name ".approx.ftz.f64 %0, %0;" : "+d"(x))
#else
#define APPROXIMATE(name, x) __asm__(name ".approx.ftz.f32 %0, %0;" : "+f"(x))
#endif
INLINE Real rough_reciprocal(Real x) { APPROXIMATE("rcp", x); return x; }
INLINE Real rough_rsqrt(Real x) { APPROXIMATE("rsqrt", x); return x; }
#endif

INLINE Real quick_reciprocal(Real x) {
    Real guess = rough_reciprocal(x), error = fma(-x, guess, 1);
    return fma(guess, fma(error, error, error), guess);
}

typedef struct {
    Real root, reciprocal;
} Root;

// The root of a square is exact.
INLINE Root quick_root(Real x) {
    Real guess = rough_rsqrt(x), error = fma(-x * guess, guess, 1);
    Real reciprocal = sizeof(Real) == 4 ? guess : fma(guess * error, fma(error, (Real)0.375f, (Real)0.5f), guess), root = x * reciprocal;
    return (Root){fma(fma(-root, root, x), reciprocal * 0.5f, root), reciprocal};
}

// x / d, given 1 / d. It is exact if it can be, so that a singular matrix meets a zero as in LAPACK.
INLINE Number quotient_by(Number x, Real d, Real reciprocal) {
    Number quotient = x * reciprocal;
    return fma(fma(-quotient, (Number)(d), x), (Number)(reciprocal), quotient);
}
