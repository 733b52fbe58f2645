// Local memory, 16 bytes at a time. Compilers rarely find out for themselves that an address allows it.

#define ALIGNED __attribute__((aligned(16)))
#define VECTOR (16 / (int)sizeof(Number))

typedef union {
    uint4 bits;
    Number at[VECTOR];
} Vector;

// from[i], for an aligned `from` and a constant i. Neighbours share one load.
INLINE Number aligned_element(const local Number* from, int i) {
    Vector vector = {((const local uint4*)from)[i / VECTOR]};
    return vector.at[i % VECTOR];
}

// Sets to[i] to `value` for each i from `start` to `end`, which are constant multiples of VECTOR.
#define STORE_ALIGNED(to, i, start, end, value) \
    UNROLL for (int whole = (start) / VECTOR; whole < (end) / VECTOR; whole++) { \
        Vector vector; \
        UNROLL for (int i = whole * VECTOR; i < (whole + 1) * VECTOR; i++) vector.at[i % VECTOR] = value; \
        ((local uint4*)(to))[whole] = vector.bits; \
    }
