// As much of a BLAS as client.c uses: a dot product, and a plain row-major matrix product.

float cblas_sdot(int n, const float *x, int incx, const float *y, int incy) {
    float sum = 0;
    for (int i = 0; i < n; ++i) sum += x[i * incx] * y[i * incy];
    return sum;
}

void cblas_sgemm(int layout, int transa, int transb, int m, int n, int k, float alpha, const float *a,
                 int lda, const float *b, int ldb, float beta, float *c, int ldc) {
    for (int i = 0; i < m; ++i)
        for (int j = 0; j < n; ++j) c[i * ldc + j] = cblas_sdot(k, a + i * lda, 1, b + j, ldb);
}
