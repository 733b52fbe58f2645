// Arithmetic on Lanes: a vector of WIDTH Numbers, complex ones interleaved.
// The generator defines Lanes, WIDTH and the swizzles REAL_PARTS, IMAGINARY_PARTS (each part twice),
// SWAPPED_PARTS and PART_SIGNS (1, -1, 1, -1, ...).

typedef union {
    Lanes lanes;
    Number at[WIDTH];
} Unpacked;

#if PARTS == 1

INLINE Lanes splat(Number x) { return (Lanes)(x); }
INLINE Lanes conjugate_lanes_if(bool wanted, Lanes x) { return x; }
INLINE Lanes multiply_add_lanes(Lanes a, Lanes b, Lanes sum) { return a * b + sum; }
INLINE Lanes scale_lanes(Number factor, Lanes x) { return factor * x; }

#else

INLINE Lanes splat(Number x) { return SPLAT(x); }
INLINE Lanes conjugate_lanes_if(bool wanted, Lanes x) { return wanted ? x * PART_SIGNS : x; }
INLINE Lanes times_i(Lanes x) { return -PART_SIGNS * SWAPPED_PARTS(x); }

INLINE Lanes multiply_add_lanes(Lanes a, Lanes b, Lanes sum) {
    sum = a * REAL_PARTS(b) + sum;
    return SWAPPED_PARTS(a) * (-PART_SIGNS * IMAGINARY_PARTS(b)) + sum;
}

INLINE Lanes scale_lanes(Number factor, Lanes x) {
    return factor.y == 0 ? factor.x * x : factor.x * x + factor.y * times_i(x);
}

#endif

// Adds in pairs: first the two halves, then the halves of that, and so on.
INLINE Number sum_of_lanes(Lanes x) {
    Unpacked parts = {x};
#define FOLD(half_width) UNROLL for (int i = 0; i < half_width; i++) parts.at[i] += parts.at[i + half_width];
    if (WIDTH > 8) { FOLD(WIDTH / 2) }
    if (WIDTH > 4) { FOLD(4) }
    if (WIDTH > 2) { FOLD(2) }
    if (WIDTH > 1) { FOLD(1) }
#undef FOLD
    return parts.at[0];
}
