// Copies a batch of int8 factors with any strides into lines that are dense along k, and aligned.
//
// `size` is (batch, lines, k), and k is padded with zeros to a multiple of 32. Neighbouring
// work-items read neighbouring addresses: ALONG_K each takes 4 of k, and otherwise 32 of k from each
// of 4 lines. `takes_words` says that those 4 lines are an aligned word.

KERNEL(WORK_ITEMS) ENTRY(const global uchar* restrict from, Layout from_layout, global uchar* restrict to,
                         Layout to_layout, long4 size, int takes_words) {
    long runs = (size.s2 + 31) / 32;
    long fast = ALONG_K ? 8 * runs : (size.s1 + 3) / 4, slow = ALONG_K ? size.s1 : runs;
    long unit = get_global_id(0), matrix = unit / (fast * slow);
    if (matrix >= size.s0) return;
    unit -= matrix * fast * slow;
    long outer = unit / fast, inner = unit - outer * fast;
    long line = ALONG_K ? outer : 4 * inner, k = ALONG_K ? 4 * inner : 32 * outer;
    from += position(from_layout, matrix, line, k);
    to += position(to_layout, matrix, line, k);
#define AT(i, l) \
    (line + (i) < size.s1 && k + (l) < size.s2 ? from[(i) * ROW_STRIDE(from_layout) + (l) * COLUMN_STRIDE(from_layout)] : (uchar)0)
#if ALONG_K
    *(global uchar4*)to = (uchar4)(AT(0, 0), AT(0, 1), AT(0, 2), AT(0, 3));
#else
    if (takes_words && line + 4 <= size.s1 && k + 32 <= size.s2) {
        uchar4 words[32];
        UNROLL for (int l = 0; l < 32; l++) words[l] = as_uchar4(*(const global uint*)(from + l * COLUMN_STRIDE(from_layout)));
#define WORD(l, i) as_uint((uchar4)(words[l].s##i, words[l + 1].s##i, words[l + 2].s##i, words[l + 3].s##i))
#define STORE_LINE(i) \
    UNROLL for (int l = 0; l < 32; l += 16) { \
        *(global uint4*)(to + i * ROW_STRIDE(to_layout) + l) = (uint4)(WORD(l, i), WORD(l + 4, i), WORD(l + 8, i), WORD(l + 12, i)); \
    }
        STORE_LINE(0) STORE_LINE(1) STORE_LINE(2) STORE_LINE(3)
    } else {
        ROLLED for (int part = 0; part < 2 * min(4L, size.s1 - line); part++) {
            int i = part / 2, first = part % 2 * 16;
#define FOUR(l) as_uint((uchar4)(AT(i, first + l), AT(i, first + l + 1), AT(i, first + l + 2), AT(i, first + l + 3)))
            *(global uint4*)(to + i * ROW_STRIDE(to_layout) + first) = (uint4)(FOUR(0), FOUR(4), FOUR(8), FOUR(12));
        }
    }
#endif
}
