// Moving and choosing lanes of one PART, whose size is that of the integer BITS.

typedef VECTOR(PART) LANES;

typedef union {
    LANES lanes;
    PART at[WIDTH];
} OF(Unpacked);

INLINE LANES OF(constant)(PART x) { return (LANES)(x); }
INLINE LANES OF(select)(Mask m, LANES a, LANES b) { return JOIN(convert_, VECTOR(BITS))(m) ? a : b; }

// Lane w gets lane w ^ distance.
INLINE LANES OF(partners)(LANES x, int distance) {
    OF(Unpacked) from = {x}, to;
    UNROLL for (int w = 0; w < WIDTH; w++) to.at[w] = from.at[w ^ distance];
    return to.lanes;
}

// Every lane gets the first. A GPU's compiler then computes with only one.
INLINE LANES OF(first_in_all)(LANES x) { return (LANES)(x.s0); }

// `count` is 1 or more, and the lanes past it repeat the first. A wide row's elements are side by
// side and, on a GPU, its packs are aligned.
INLINE LANES OF(fetch)(const global PART* p, long stride, int count, bool wide) {
    if (wide && count == WIDTH) return WORK_ITEMS == 1 ? VECTOR(vload)(0, p) : *(const global LANES*)p;
    if (stride == 0) return (LANES)(*p);
    OF(Unpacked) pack;
    UNROLL for (int w = 0; w < WIDTH; w++) pack.at[w] = p[w < count ? w * stride : 0];
    return pack.lanes;
}

INLINE void OF(put)(global PART* p, long stride, int count, bool wide, LANES x) {
    if (wide && count == WIDTH) {
        if (WORK_ITEMS == 1) VECTOR(vstore)(x, 0, p);
        else *(global LANES*)p = x;
        return;
    }
    OF(Unpacked) pack = {x};
    UNROLL for (int w = 0; w < WIDTH; w++) {
        if (w < count) p[w * stride] = pack.at[w];
    }
}
