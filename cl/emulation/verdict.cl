// What the launches of an emulated product tell each other. A line is a row of A or a column of B.
//
// Each line is scaled by a power of two, to a norm just under LARGEST_NORM, and then loses what lies
// under a fixed last place. For an element of C those errors are in proportion to the norms of its
// two lines, whereas the ordinary product's are to its sum of |a| |b|. That sum over the two norms
// is the lines' overlap, from 0 to 1, and the product is emulated only if none is too small.

// The generator numbers the verdict's ints. Three are gates, which count the matrices to skip:
//   ORDINARY_GATE, PIECES_GATE, MAGNITUDES_GATE
// and the others are least values so far:
//   LEAST_COSINE     for A's lines, then for B's, as a float's bits; UNFIT if one cannot be scaled
//   LEAST_SUM        of the products of magnitudes
#define SHUT INT_MAX
#define UNFIT (-1)

// More than rounding can have added to a cosine or an overlap.
#define MARGIN (1 - 0x1p-7f)

#if IS_DOUBLE
#define EXPONENT_BITS(x) (as_long(x) & 0x7ffL << 52)
#define POWER_BELOW(x) as_double(EXPONENT_BITS(x))
#define RECIPROCAL_OF_POWER_BELOW(x) as_double((0x7feL << 52) - EXPONENT_BITS(x))
#else
#define EXPONENT_BITS(x) (as_int(x) & 0xff << 23)
#define POWER_BELOW(x) as_float(EXPONENT_BITS(x))
#define RECIPROCAL_OF_POWER_BELOW(x) as_float((0xfe << 23) - EXPONENT_BITS(x))
#endif

// A line is scaled by the power of two below this. A line of zeros has an `inverse_norm` of 0.
INLINE Real headroom(Real inverse_norm, int skipped) {
    return inverse_norm * (skipped ? LARGEST_NORM_WITH_FEWER : LARGEST_NORM);
}

// It is 0 only for 0, even where the squares underflow.
INLINE Real magnitude(Number x) {
#if PARTS == 1
    return fabs(x);
#else
    return fmax(sqrt(x.x * x.x + x.y * x.y), fmax(fabs(x.x), fabs(x.y)));
#endif
}
