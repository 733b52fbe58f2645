// The sizes of Numbers, and scaling by powers of two, which is exact.
// The generator defines Bits, an unsigned integer as wide as Real, with AS_BITS, AS_REAL,
// FRACTION_BITS and BIAS.

#if PARTS == 1
INLINE Real magnitude(Number x) { return fabs(x); }
INLINE Real squared(Number x) { return x * x; }
#else
// |re| + |im|, by which LAPACK chooses pivots.
INLINE Real magnitude(Number x) { return fabs(x.x) + fabs(x.y); }
INLINE Real squared(Number x) { return x.x * x.x + x.y * x.y; }
#endif

// Each Number's magnitude, in both of its parts.
INLINE Lanes magnitudes(Lanes x) {
    x = fabs(x);
#if PARTS == 2
    x += SWAPPED_PARTS(x);
#endif
    return x;
}

// Passes over a NaN in `x`.
INLINE Real larger(Real kept, Real x) { return x > kept ? x : kept; }

INLINE Real power_of_two(int exponent) { return AS_REAL((Bits)(exponent + BIAS) << FRACTION_BITS); }

// The exponent of a size, held where both that power of two and its reciprocal are normal.
INLINE int exponent_of(Real size) {
    int biased = AS_BITS(fabs(size)) >> FRACTION_BITS;
    return clamp(biased - BIAS, 1 - BIAS, BIAS - 1);
}

// 2^(smaller - greater), which may underflow to zero.
INLINE Real ratio_of_powers(int smaller, int greater) {
    return power_of_two(smaller) * power_of_two(-greater);
}

INLINE Real modulus(Number x) {
    if (PARTS == 1) return magnitude(x);
    int exponent = exponent_of(magnitude(x));
    return sqrt(squared(x * power_of_two(-exponent))) * power_of_two(exponent);
}
