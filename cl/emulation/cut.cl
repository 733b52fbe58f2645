// Scales a factor's lines and cuts them into pieces, dense along k and padded with zeros:
//   MAGNITUDES   |x| in `levels` to the line's norm, rounded down, as int8
//   in f64       x rounded to an integer, as its int8 residue for each modulus: one matrix each
//   in f32       two f16, high + low: every 32 of k give 32 high parts, then their 32 low parts
//
// `size` is (lines, k), and `to` counts bytes. A complex number is two reals, after `form` has
// conjugated it (1) and swapped its parts (2). Eight work-items share a span of 128 reals of a line,
// and take every eighth number. That reorders k, alike in both factors, and lets 32 neighbouring
// lines be read whole sectors at a time whichever axis is dense.

#define SPAN (128 / PARTS)

typedef union {
    Number numbers[16 / PARTS];
    Real reals[16];
} Held;

#define SIXTEEN(F) F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7), F(8), F(9), F(10), F(11), F(12), F(13), F(14), F(15)

INLINE void store_low_bytes(global uchar* to, uint16 x) {
    *(global uint4*)to = (x.s048c & 255) | (x.s159d & 255) << 8 | (x.s26ae & 255) << 16 | x.s37bf << 24;
}

#if MAGNITUDES

INLINE void store_pieces(global uchar* to, long plane, const Held* held, Real factor, int skipped) {
#define LEVEL(i) (i % PARTS ? 0 : (uint)fmin((float)(magnitude(held->numbers[i / PARTS]) * factor), 127.0f))
    store_low_bytes(to, (uint16)(SIXTEEN(LEVEL)));
}

#elif IS_DOUBLE

// Adding this to a float under 2^22 rounds it to an integer, which is then in the low bits.
#define ROUNDER 0x1.8p23f

// With four signed digits of 16 bits, every step is exact in f32 but the quotient, whose error
// leaves a residue within an int8.
INLINE void store_pieces(global uchar* to, long plane, const Held* held, Real factor, int skipped) {
    long lifted[16];
    UNROLL for (int i = 0; i < 16; i++) lifted[i] = convert_long_rte(held->reals[i] * factor) + 0x800080008000L;
#define DIGIT(i) (float)(place == 3 ? (int)(lifted[i] >> 48) : (int)(lifted[i] >> 16 * place & 0xffff) - 0x8000)
    float16 digits[4];
    UNROLL for (int place = 0; place < 4; place++) digits[place] = (float16)(SIXTEEN(DIGIT));
    ROLLED for (int at = skipped; at < PLANES; at++) {
        float4 powers = POWERS[at];
        float16 x = digits[3] * powers.s3 + (digits[2] * powers.s2 + (digits[1] * powers.s1 + digits[0]));
        float16 quotient = x * RECIPROCALS[at] + ROUNDER;
        x = (quotient - ROUNDER) * -powers.s0 + x;
        store_low_bytes(to + at * plane, as_uint16(x + ROUNDER));
    }
}

#else

INLINE void store_pieces(global uchar* to, long plane, const Held* held, Real factor, int skipped) {
#define SCALED_REAL(i) held->reals[i] * factor
    float16 x = (float16)(SIXTEEN(SCALED_REAL));
    UNROLL for (int set = 0; set < 2; set++) {
        float8 whole = set ? x.hi : x.lo;
        ushort8 high, low;
        vstorea_half8_rte(whole, 0, (half*)&high);
        vstorea_half8_rte(whole - vloada_half8(0, (const half*)&high), 0, (half*)&low);
        *(global uint4*)(to + set * 256) = as_uint4(high);
        *(global uint4*)(to + set * 256 + 64) = as_uint4(low);
    }
}

#endif

KERNEL(WORK_ITEMS) ENTRY(const global int* verdict, Layout verdict_layout, const global input_t* restrict from, Layout layout,
                         const global Real* inverse_norms, Layout norms_layout, global uchar* restrict to, Layout to_layout,
                         int2 size, int form, float levels) {
    int skipped = verdict[verdict_layout.s0 + (MAGNITUDES ? MAGNITUDES_GATE : PIECES_GATE)];
    uint item = get_global_id(0), spans = (size.y + SPAN - 1) / SPAN;
    int lane = item % 8, span = item / 256 % spans, line = item / 256 / spans * 32 + item / 8 % 32;
    if (skipped == SHUT || line >= size.x) return;

    Held held;
    from += position(layout, 0, line, span * SPAN + lane);
    UNROLL for (int i = 0; i < 16 / PARTS; i++) {
        Number x = span * SPAN + lane + 8 * i < size.y ? load_input(from + 8 * i * COLUMN_STRIDE(layout)) : (Number)(0);
#if PARTS == 2
        x = conjugate_if(form & 1, x);
        x = form & 2 ? x.yx : x;
#endif
        held.numbers[i] = x;
    }
    Real inverse_norm = inverse_norms[norms_layout.s0 + line];
    Real factor = MAGNITUDES ? inverse_norm * levels : POWER_BELOW(headroom(inverse_norm, skipped));
    int byte = MAGNITUDES || IS_DOUBLE ? span * 128 + lane * 16 : span * 512 + lane / 4 * 128 + lane % 4 * 16;
    store_pieces(to + position(to_layout, 0, line, byte), BATCH_STRIDE(to_layout), &held, factor, skipped);
}
