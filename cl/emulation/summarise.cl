// Finds each line's inverse norm, and the least cosine between a line's magnitudes and a line of ones.
//
// `size` is (m, n, k), and each work-item has one line: A's come first. A line is unfit if it has an
// infinity or a NaN, or is so large or small that its squares or its products could leave the type's range.

KERNEL(WORK_ITEMS) ENTRY(global int* verdict, Layout verdict_layout, const global Real* restrict sums, Layout sums_layout,
                         global Real* restrict inverse_norms, Layout norms_layout, int4 size) {
    int line = get_global_id(0);
    if (line >= size.s0 + size.s1) return;
    Real magnitudes = 0, squares = 0;
    UNROLL for (int share = 0; share < SHARES; share++) {
        magnitudes += sums[position(sums_layout, 0, share, line)];
        squares += sums[position(sums_layout, 1, share, line)];
    }
#if IS_DOUBLE
    bool is_fit = squares >= 0x1p-900 && squares <= 0x1p900;
#else
    bool is_fit = squares >= 0x1p-96f && squares <= 0x1p120f;
#endif
    Real inverse_norm = is_fit ? rsqrt(squares) : 0;
    inverse_norms[norms_layout.s0 + line] = inverse_norm;
    if (magnitudes == 0 && squares == 0) return;
    float cosine = (float)(magnitudes * inverse_norm) * rsqrt((float)size.s2) * MARGIN;
    atomic_min(verdict + verdict_layout.s0 + LEAST_COSINE + (line >= size.s0), is_fit ? as_int(cosine) : UNFIT);
}
