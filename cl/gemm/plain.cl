// C = epilogue(A B) for any sizes and strides, with no local memory, no scratch and no split.
//
// Work-item t computes elements t, t + T, t + 2T, ... of C in row-major order, T being their count.
// With HALVES, every 64 of k are 32 high parts and their 32 low parts, as nvidia/common.cl has them.

KERNEL(WORK_ITEMS) ENTRY(PRODUCT_PARAMETERS) {
    long m = size.s1, n = size.s2, k = size.s3;
    for (long element = get_global_id(0); element < size.s0 * m * n; element += get_global_size(0)) {
        long matrix = element / (m * n), row = element / n % m, column = element % n;
        Output out = OUTPUT_OF_MATRIX(matrix);
        if (!touches_band(&out, row, column, 1, 1)) continue;
        Number sum = 0;
#if HALVES
#define A(l) load_input_a(a + position(a_layout, matrix, row, l))
#define B(l) load_input_b(b + position(b_layout, matrix, l, column))
        for (long start = 0; start < k; start += 64) {
            Number run = 0;
            for (long l = start; l < start + 32; l++) run += A(l + 32) * B(l) + A(l) * B(l + 32);
            for (long l = start; l < start + 32; l++) run += A(l) * B(l);
            sum += run;
        }
#else
        // Summing in runs keeps the rounding error of a long k small.
        for (long start = 0; start < k; start += 1024) {
            Number run = 0;
            for (long l = start; l < min(start + 1024, k); l++) {
                Number x = load_input_a(a + position(a_layout, matrix, row, l));
                Number y = load_input_b(b + position(b_layout, matrix, l, column));
                run = multiply_add(conjugate_if(flags & CONJUGATE_A, x),
                                   conjugate_if(flags & CONJUGATE_B, y), run);
            }
            sum += run;
        }
#endif
        store_result(&out, row, column, sum);
    }
}
