// C = alpha A B + beta C for each small symmetric or Hermitian A, with no scratch. Any strides.
//
// `size` is (batch, m, n, whether B is conjugated). Work-item t computes elements t, t + T, t + 2T, ...
// of C in row-major order, T being their count. With beta = 0, C is not read.

KERNEL(WORK_ITEMS) ENTRY(const global element_t* a, Layout a_layout, int flags, const global element_t* b,
                         Layout b_layout, global element_t* c, Layout c_layout, long4 size, Number alpha,
                         Number beta) {
    long m = size.s1, n = size.s2;
    for (long element = get_global_id(0); element < size.s0 * m * n; element += get_global_size(0)) {
        long matrix = element / (m * n), row = element / n % m, column = element % n;
        Number sum = 0;
        for (long k = 0; k < m; k++) {
            Number y = conjugate_if(size.s3, load_element(b + position(b_layout, matrix, k, column)));
            sum = multiply_add(load_symmetric(a, a_layout, matrix, row, k, flags), y, sum);
        }
        global element_t* to = c + position(c_layout, matrix, row, column);
        sum = scale(alpha, sum);
        store_element(to, is_zero(beta) ? sum : sum + scale(beta, load_element(to)));
    }
}
