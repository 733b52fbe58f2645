// Sums the magnitudes and the squares of each line, in SHARES interleaved parts, and starts the verdict.
//
// `size` is (lines, k). Each work-item has one part of one line, and neighbours follow the dense axis.

#define LOADS_IN_FLIGHT 8

KERNEL(WORK_ITEMS) ENTRY(global int* verdict, Layout verdict_layout, const global input_t* restrict from, Layout layout,
                         global Real* restrict sums, Layout sums_layout, int2 size, int along_k) {
    uint item = get_global_id(0);
    if (item == 0) {
        verdict += verdict_layout.s0;
        verdict[LEAST_COSINE] = verdict[LEAST_COSINE + 1] = as_int(1.0f);
        verdict[LEAST_SUM] = INT_MAX;
    }
    if (item >= size.x * SHARES) return;
    int line = along_k ? item / SHARES : item % size.x, share = along_k ? item % SHARES : item / size.x;
    from += position(layout, 0, line, 0);
    Real magnitudes = 0, squares = 0;
    ROLLED for (int first = share; first < size.y; first += LOADS_IN_FLIGHT * SHARES) {
        Number held[LOADS_IN_FLIGHT];
        UNROLL for (int i = 0; i < LOADS_IN_FLIGHT; i++) {
            int k = first + i * SHARES;
            held[i] = k < size.y ? load_input(from + k * COLUMN_STRIDE(layout)) : (Number)(0);
        }
        UNROLL for (int i = 0; i < LOADS_IN_FLIGHT; i++) {
            magnitudes += magnitude(held[i]);
            squares += real_part(multiply(held[i], conjugate_if(true, held[i])));
        }
    }
    sums[position(sums_layout, 0, share, line)] = magnitudes;
    sums[position(sums_layout, 1, share, line)] = squares;
}
