// Complex numbers, whose two parts are lanes of REAL_TYPE.

#define OF_PARTS(name) JOIN(name##_, REAL_TYPE)
#define PART_LANES OF_PARTS(Lanes)

typedef struct {
    PART_LANES re, im;
} LANES;

INLINE LANES OF_PARTS(complex)(PART_LANES re, PART_LANES im) { LANES z = {re, im}; return z; }
#define PAIR OF_PARTS(complex)

INLINE LANES OF_PARTS(to_complex)(PART_LANES x) { return PAIR(x, (PART_LANES)(0)); }
INLINE LANES OF(constant)(PART x) { return OF_PARTS(to_complex)((PART_LANES)(x)); }
INLINE PART_LANES OF(re)(LANES z) { return z.re; }
INLINE PART_LANES OF(im)(LANES z) { return z.im; }
INLINE LANES OF(conj)(LANES z) { return PAIR(z.re, -z.im); }
INLINE LANES OF(conj_if)(bool wanted, LANES z) { return PAIR(z.re, wanted ? -z.im : z.im); }

INLINE LANES OF(select)(Mask m, LANES a, LANES b) {
    return PAIR(OF_PARTS(select)(m, a.re, b.re), OF_PARTS(select)(m, a.im, b.im));
}

INLINE LANES OF(partners)(LANES z, int distance) {
    return PAIR(OF_PARTS(partners)(z.re, distance), OF_PARTS(partners)(z.im, distance));
}

INLINE LANES OF(first_in_all)(LANES z) { return PAIR(OF_PARTS(first_in_all)(z.re), OF_PARTS(first_in_all)(z.im)); }

INLINE LANES OF(fetch)(const global PART* p, long stride, int count, bool wide) {
    if (!wide || count < WIDTH) {
        return PAIR(OF_PARTS(fetch)(p, 2 * stride, count, false), OF_PARTS(fetch)(p + 1, 2 * stride, count, false));
    }
    PART_LANES low = OF_PARTS(fetch)(p, 1, WIDTH, true), high = OF_PARTS(fetch)(p + WIDTH, 1, WIDTH, true);
    return PAIR((PART_LANES)(low.even, high.even), (PART_LANES)(low.odd, high.odd));
}

INLINE void OF(put)(global PART* p, long stride, int count, bool wide, LANES z) {
    if (!wide || count < WIDTH) {
        OF_PARTS(put)(p, 2 * stride, count, false, z.re);
        OF_PARTS(put)(p + 1, 2 * stride, count, false, z.im);
        return;
    }
    OF_PARTS(Unpacked) re = {z.re}, im = {z.im}, low, high;
    UNROLL for (int w = 0; w < WIDTH; w++) {
        low.at[w] = w % 2 ? im.at[w / 2] : re.at[w / 2];
        high.at[w] = w % 2 ? im.at[(WIDTH + w) / 2] : re.at[(WIDTH + w) / 2];
    }
    OF_PARTS(put)(p, 1, WIDTH, true, low.lanes);
    OF_PARTS(put)(p + WIDTH, 1, WIDTH, true, high.lanes);
}

INLINE Mask OF(equal)(LANES a, LANES b) { return TO_MASK((a.re == b.re) & (a.im == b.im)); }
INLINE Mask OF(is_nan)(LANES z) { return ~OF(equal)(z, z); }

INLINE LANES OF(add)(LANES a, LANES b) { return PAIR(a.re + b.re, a.im + b.im); }
INLINE LANES OF(subtract)(LANES a, LANES b) { return PAIR(a.re - b.re, a.im - b.im); }
INLINE LANES OF(negate)(LANES z) { return PAIR(-z.re, -z.im); }
INLINE LANES OF(shrunk)(LANES z, long divisor) { return PAIR(z.re / (PART)divisor, z.im / (PART)divisor); }

INLINE LANES OF(multiply)(LANES a, LANES b) {
    return PAIR(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

// Smith's method, which does not overflow before the quotient does.
INLINE LANES OF(divide)(LANES a, LANES d) {
    Mask is_mostly_real = TO_MASK(fabs(d.re) >= fabs(d.im));
    a = OF(select)(is_mostly_real, a, PAIR(a.im, -a.re));
    d = OF(select)(is_mostly_real, d, PAIR(d.im, -d.re));
    PART_LANES ratio = d.im / (d.im == 0 ? (PART_LANES)(1) : d.re), size = d.im * ratio + d.re;
    return PAIR((a.re + a.im * ratio) / size, (a.im - a.re * ratio) / size);
}

INLINE LANES OF(recip)(LANES z) { return OF(divide)(OF(constant)(1), z); }
INLINE PART_LANES OF(abs)(LANES z) { return hypot(z.re, z.im); }
INLINE LANES OF(log)(LANES z) { return PAIR(log(OF(abs)(z)), atan2(z.im, z.re)); }

INLINE LANES OF(exp)(LANES z) {
    PART_LANES size = exp(z.re);
    return PAIR(size * OF_PARTS(cos)(z.im), z.im == 0 ? z.im : size * OF_PARTS(sin)(z.im));
}

// The larger part comes from a sum that cannot cancel, and the other from it.
INLINE LANES OF(sqrt)(LANES z) {
    PART_LANES large = sqrt(OF(abs)(z) * REAL(0.5) + fabs(z.re) * REAL(0.5));
    PART_LANES small = z.im == 0 ? (PART_LANES)(0) : fabs(z.im) / (2 * large);
    return PAIR(z.re < 0 ? small : large, copysign(z.re < 0 ? large : small, z.im));
}

#undef PAIR
