// C = epilogue(the pieces' sums, with the lines' scales undone). Each work-item has 4 neighbours in a row.
//
// `sums` counts words, and has PLANES matrices for the real parts, then as many for the imaginary.
// In f32 they hold the sums themselves. In f64 they hold a byte for each residue of an exact integer.

#if IS_DOUBLE

typedef double4 Four;

// A number modulo 2^128, as four words that have not yet carried into each other.
typedef struct {
    ulong first, second, third;
    uint fourth;
} Wide;

INLINE void add_multiple(Wide* sum, uint count, uint4 words) {
    sum->first += (ulong)count * words.x;
    sum->second += (ulong)count * words.y;
    sum->third += (ulong)count * words.z;
    sum->fourth += count * words.w;
}

// Takes it as signed, and rounds it once.
INLINE double to_double(Wide x) {
    ulong middle = x.second + (x.first >> 32), low = middle << 32 | (uint)x.first;
    ulong high = x.third + (middle >> 32) + ((ulong)x.fourth << 32), sign = high & 1UL << 63;
    if (sign) {
        low = -low;
        high = ~high + (low == 0);
    }
    ulong zeros = clz(high), top = high ? high << zeros | low >> (64 - zeros) | (low << zeros != 0) : low;
    return convert_double(top) * as_double(sign | (1023 + 64 - zeros) << 52);
}

// The Chinese remainder theorem: the residues times their weights, less the nearest multiple of
// the moduli's product.
INLINE Four load_sums(const global uint* from, long plane, int skipped) {
    uchar4 residues[PLANES];
    UNROLL for (int at = 0; at < PLANES; at++) residues[at] = as_uchar4(at == 0 && skipped ? 0 : from[at * plane]);
    Wide sums[4] = {{0}};
    uint4 multiples = 1 << (SHARE_BITS - 1);
#define ADD_MULTIPLES(counts, words) \
    add_multiple(sums, counts.x, words), add_multiple(sums + 1, counts.y, words), \
    add_multiple(sums + 2, counts.z, words), add_multiple(sums + 3, counts.w, words)
    UNROLL for (int at = 0; at < PLANES; at++) {
        uint4 counts = convert_uint4(residues[at]), weight = WEIGHTS[skipped * PLANES + at];
        ADD_MULTIPLES(counts, weight);
        multiples += counts * SHARES[skipped * PLANES + at];
    }
    multiples >>= SHARE_BITS;
    ADD_MULTIPLES(multiples, MINUS_PRODUCT[skipped]);
    return (Four)(to_double(sums[0]), to_double(sums[1]), to_double(sums[2]), to_double(sums[3]));
}

#else

typedef float4 Four;

INLINE Four load_sums(const global uint* from, long plane, int skipped) { return *(const global Four*)from; }

#endif

KERNEL(WORK_ITEMS) ENTRY(const global int* verdict, Layout verdict_layout, const global uint* sums, Layout sums_layout,
                         const global Real* inverse_norms, Layout norms_layout, OUTPUT_PARAMETERS) {
    int skipped = verdict[verdict_layout.s0 + PIECES_GATE];
    uint item = get_global_id(0), across = ((uint)size.s2 + 3) / 4, row = item / across, column = item % across * 4;
    Output out = OUTPUT_OF_MATRIX(0);
    if (skipped == SHUT || row >= size.s1 || !touches_band(&out, row, column, 1, 4)) return;

    inverse_norms += norms_layout.s0;
#define UNSCALING(line) RECIPROCAL_OF_POWER_BELOW(headroom(inverse_norms[line], skipped))
#define OF_COLUMN(i) UNSCALING(size.s1 + min((long)column + i, size.s2 - 1))
    Real of_row = UNSCALING(row);
    Four of_columns = (Four)(OF_COLUMN(0), OF_COLUMN(1), OF_COLUMN(2), OF_COLUMN(3)), parts[PARTS];
    UNROLL for (int part = 0; part < PARTS; part++) {
        const global uint* from = sums + position(sums_layout, part * PLANES, row, IS_DOUBLE ? column / 4 : column);
        parts[part] = load_sums(from, BATCH_STRIDE(sums_layout), skipped) * of_row * of_columns;
    }
#if PARTS == 1
#define RESULT(i) parts[0].s##i
#else
#define RESULT(i) (Number)(parts[0].s##i, parts[1].s##i)
#endif
    if (takes_lanes(&out) && is_interior(&out, row, column, 1, 4)) {
        Number results[4] = {RESULT(0), RESULT(1), RESULT(2), RESULT(3)};
        UNROLL for (int first = 0; first < 4; first += WIDTH) {
            Unpacked some;
            UNROLL for (int i = 0; i < WIDTH; i++) some.at[i] = results[first + i];
            store_interior_results(&out, row, column + first, some.lanes);
        }
    } else {
        ROLLED for (int i = 0; i < 4; i++) {
            store_result(&out, row, column + i, RESULT(0));
            UNROLL for (int part = 0; part < PARTS; part++) parts[part] = parts[part].yzwx;
        }
    }
}
