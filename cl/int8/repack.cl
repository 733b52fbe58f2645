// Copies a batch of int8 factors with any strides into lines that are dense along k, and aligned.
//
// `size` is (batch, lines, k), and k is padded with zeros to a multiple of 16. ALONG_K each work-item
// takes 4 of k. Otherwise it takes 16 of k from each of 4 lines, and eight of them write 128 bytes
// side by side. `takes_words` says that those 4 lines are an aligned word.

#define AT(i, l) \
    (line + (i) < size.s1 && k + (l) < size.s2 ? from[(i) * ROW_STRIDE(from_layout) + (l) * COLUMN_STRIDE(from_layout)] : (uchar)0)
#define GATHERED(i, l) as_uint((uchar4)(AT(i, l), AT(i, l + 1), AT(i, l + 2), AT(i, l + 3)))
#define TRANSPOSED(i, l) as_uint((uchar4)(words[l].s##i, words[l + 1].s##i, words[l + 2].s##i, words[l + 3].s##i))
#define STORE_LINE(i, WORD) \
    *(global uint4*)(to + i * ROW_STRIDE(to_layout)) = (uint4)(WORD(i, 0), WORD(i, 4), WORD(i, 8), WORD(i, 12))

// Oclgrind cannot run an inlined function that has `restrict` parameters.
INLINE void copy_unit(long unit, long fast, long slow, const global uchar* from, Layout from_layout, global uchar* to,
                      Layout to_layout, long4 size, int takes_words) {
    long matrix = unit / (fast * slow);
    unit -= matrix * fast * slow;
    long outer = unit / fast, inner = unit - outer * fast;
    long line = ALONG_K ? outer : inner / 8 * 4, k = ALONG_K ? 4 * inner : 128 * outer + inner % 8 * 16;
    if (k >= (size.s2 + 15) / 16 * 16) return;
    from += position(from_layout, matrix, line, k);
    to += position(to_layout, matrix, line, k);
#if ALONG_K
    *(global uint*)to = GATHERED(0, 0);
#else
    if (takes_words && line + 4 <= size.s1 && k + 16 <= size.s2) {
        uchar4 words[16];
        UNROLL for (int l = 0; l < 16; l++) words[l] = as_uchar4(*(const global uint*)(from + l * COLUMN_STRIDE(from_layout)));
        STORE_LINE(0, TRANSPOSED), STORE_LINE(1, TRANSPOSED), STORE_LINE(2, TRANSPOSED), STORE_LINE(3, TRANSPOSED);
    } else {
        ROLLED for (int i = 0; i < min(4L, size.s1 - line); i++) STORE_LINE(i, GATHERED);
    }
#endif
}

KERNEL(WORK_ITEMS) ENTRY(const global uchar* restrict from, Layout from_layout, global uchar* restrict to, Layout to_layout,
                         long4 size, int takes_words) {
    long fast = ALONG_K ? (size.s2 + 15) / 16 * 4 : (size.s1 + 3) / 4 * 8, slow = ALONG_K ? size.s1 : (size.s2 + 127) / 128;
    ROLLED for (long unit = get_global_id(0); unit < size.s0 * fast * slow; unit += get_global_size(0)) {
        copy_unit(unit, fast, slow, from, from_layout, to, to_layout, size, takes_words);
    }
}
