// A program that uses BLAS from C. With -DOWN_HANDLERS it replaces the handlers of illegal arguments.

#include <kilnblas.h>
#include <kilnblas_fortran.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checks.h"

#ifdef OWN_HANDLERS
void xerbla_(const char *routine, const int *position, size_t length) {
    printf("%.*s:%d\n", (int)length, routine, *position);
}

void cblas_xerbla(int position, const char *routine, const char *format, ...) {
    printf("%s:%d\n", routine, position);
}
#endif

static const double a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8}, one = 1, zero = 0;
static const int two = 2, step = 1;

// Seven calls, with each way of passing and returning.
static void calls(void) {
    double c[] = {1, 1, 1, 1};
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, 1, a, 2, b, 2, 1, c, 2);
    EXPECT(SAME(c, 20, 23, 44, 51));
    dgemm_("transposed", "n", &two, &two, &two, &one, a, &two, b, &two, &zero, c, &two);
    EXPECT(SAME(c, 17, 39, 23, 53));
    EXPECT(cblas_idamax(4, a, 1) == 3 && idamax_(&two, a, &step) == 2);

    double sum[2];
    cblas_zdotc_sub(2, a, 1, b, 1, sum);
    EXPECT(SAME(sum, 70, -8));
    kilnblas_complex_float product = cdotu_(&step, (float[]){1, 2}, &step, (float[]){3, 4}, &step);
    EXPECT(product.real == -5 && product.imag == 10);
    EXPECT(cblas_sdsdot(1, 1, (float[]){2}, 1, (float[]){3}, 1) == 7);
}

// Every Fortran function whose result is returned differently by f2c, or by MKL.
static void results(void) {
    const float x[] = {3, 4, 0, 0}, y[] = {1, 2, 5, 6};
    EXPECT(sdot_(&two, x, &step, y, &step) == 11 && sdsdot_(&two, y, x, &step, y, &step) == 12);
    EXPECT(snrm2_(&two, x, &step) == 5 && scnrm2_(&two, x, &step) == 5);
    EXPECT(sasum_(&two, x, &step) == 7 && scasum_(&two, y, &step) == 14);
    kilnblas_complex_float cu = cdotu_(&two, x, &step, y, &step), cc = cdotc_(&two, x, &step, y, &step);
    EXPECT(cu.real == -5 && cu.imag == 10 && cc.real == 11 && cc.imag == 2);
    kilnblas_complex_double zu = zdotu_(&two, a, &step, b, &step), zc = zdotc_(&two, a, &step, b, &step);
    EXPECT(zu.real == -18 && zu.imag == 68 && zc.real == 70 && zc.imag == -8);
}

// What OpenBLAS accepts and reference BLAS does not.
static void beyond_reference(void) {
    double c[] = {5, 5, 5, 5};
    const int none = 0;
    dgemm_("N", "N", &two, &two, &none, &one, a, &two, b, &none, &(double){3}, c, &two);
    EXPECT(SAME(c, 15, 15, 15, 15));

    const double matrix[] = {1, 2, 3, -1, 0, 2, 4, 0}, x[] = {1, 0, 0, 1};
    cblas_zgemv(CblasRowMajor, CblasConjNoTrans, 2, 2, (double[]){1, 0}, matrix, 2, x, 1, (double[]){0, 0}, c, 1);
    EXPECT(c[0] == 0 && c[1] == 1 && c[2] == 0 && c[3] == 2);
}

// Only to see who takes them. They are weak so that this also links with reference BLAS.
#pragma weak daxpby_
#pragma weak cblas_domatcopy
#pragma weak dgemmtr_
static void extensions(void) {
    double c[4] = {0};
    daxpby_(&two, &one, a, &step, &one, c, &step);
    cblas_domatcopy(CblasRowMajor, CblasTrans, 2, 2, 1, a, 2, c, 2);
    dgemmtr_("U", "N", "N", &two, &two, &one, a, &two, b, &two, &zero, c, &two);
}

static void non_finite(void) {
    double z[] = {NAN, 5}, w[] = {NAN, 5}, first = 1, second = INFINITY, c, s;
    cblas_zscal(1, (double[]){0, 0}, z, 1);
    cblas_zdscal(1, 0, w, 1);
    EXPECT(isnan(z[0]) && isnan(z[1]) && isnan(w[0]) && w[1] == 0);
    cblas_drotg(&first, &second, &c, &s);
    EXPECT(first == INFINITY && c == 0);
}

// Band storage that ends, with its memory, at the last element that stands for anything.
static void short_bands(void) {
    size_t page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(memory != MAP_FAILED && mprotect(memory + page, page, PROT_NONE) == 0);
    double *band = memcpy(memory + page - 3 * sizeof *a, a, 3 * sizeof *a), y[2];
    cblas_dgbmv(CblasColMajor, CblasNoTrans, 2, 4, 1, 0, 1, band, 2, b, 1, 0, y, 1);
    EXPECT(SAME(y, 5, 28));
    cblas_dtbmv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, 2, 1, band, 2, y, 1);
    EXPECT(SAME(y, 5, 94));
    cblas_dsbmv(CblasRowMajor, CblasUpper, 2, 1, 1, band, 2, b, 1, 0, y, 1);
    EXPECT(SAME(y, 17, 28));
}

// What reference BLAS allows and its testers leave out.
static void corners(void) {
    short_bands();

    double c[] = {1, 2, 3, 4};
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, 2, 2, 2, 0, NULL, 2, NULL, 2, 2, c, 2);
    cblas_dsymm(CblasColMajor, CblasLeft, CblasUpper, 2, 2, 0, NULL, 2, NULL, 2, 2, c, 2);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, 2, 0, 1, NULL, 1, 0.25, c, 2);
    EXPECT(SAME(c, 1, 8, 3, 4));
    c[0] = NAN;
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasUnit, 2, 2, 0, NULL, 2, c, 2);
    EXPECT(SAME(c, 0, 0, 0, 0));

    double y[] = {10, 20, 30};
    cblas_daxpy(3, 1, a, -1, y, 1);
    cblas_daxpy(3, 1, a, 1, y, 0);
    EXPECT(SAME(y, 19, 22, 31));
    cblas_daxpy(2, 1, y, 1, y, 1);
    cblas_dcopy(3, a, 1, y + 2, 0);
    cblas_dscal(3, 5, y, -1);
    EXPECT(SAME(y, 38, 44, 3));
    cblas_dswap(2, c, 0, y, 1);
    EXPECT(SAME(y, 0, 38, 3) && c[0] == 44);
    EXPECT(cblas_ddot(4, a, 1, b, 0) == 50 && cblas_idamax(0, NULL, 1) == 0);
    EXPECT(cblas_dcabs1((double[]){-3, 4}) == 7 && lsame_("a", "A") && !lsame_("a", "b"));
}

// Five calls whose outputs are copied back. The triangles are large enough to come in strips.
static void updates(void) {
    double y[] = {10, 20};
    cblas_daxpy(2, 1, a, 1, y, 1);
    EXPECT(SAME(y, 11, 22));

    enum { N = 600, PITCH = N + 3 };
    static double x[N], c[N * PITCH];
    for (int at = 0; at < N; at++) x[at] = at;
    for (int by_rows = 0; by_rows < 2; by_rows++) {
        for (int lower = 0; lower < 2; lower++) {
            // With beta = 0 the device has zeros in the other triangle, which must not come back.
            for (int at = 0; at < N * PITCH; at++) c[at] = -1;
            cblas_dsyrk(by_rows ? CblasRowMajor : CblasColMajor, lower ? CblasLower : CblasUpper,
                        by_rows ? CblasTrans : CblasNoTrans, N, 1, 1, x, N, 0, c, PITCH);
            for (int at = 0; at < N * PITCH; at++) {
                int line = at / PITCH, along = at % PITCH;
                int stored = along < N && (lower == by_rows ? along <= line : along >= line);
                EXPECT(c[at] == (stored ? line * along : -1));
            }
        }
    }
}

static void illegal(void) {
    double c[] = {1, 1, 1, 1};
    dgemm_("N", "N", &two, &two, &two, &one, a, &step, b, &two, &zero, c, &two);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, -2, 2, 2, 1, a, 2, b, 2, 0, c, 2);
    EXPECT(SAME(c, 1, 1, 1, 1));
}

static void forks(void) {
    calls();
    if (fork() == 0) {
        calls();
        exit(0);
    }
    int status;
    EXPECT(wait(&status) > 0 && status == 0);
    calls();
}

// Products that add to their output, for long enough that the device gets its chance.
static void large(void) {
    enum { N = 768, ROUNDS = 12 };
    static double ones[N * N], c[N * N];
    for (int at = 0; at < N * N; at++) ones[at] = 1;
    for (int round = 0; round < ROUNDS; round++) {
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, ones, N, ones, N, 1, c, N);
    }
    for (int at = 0; at < N * N; at++) EXPECT(c[at] == N * ROUNDS);
}

MAIN(JOB(calls), JOB(results), JOB(beyond_reference), JOB(extensions), JOB(non_finite), JOB(corners),
     JOB(updates), JOB(illegal), JOB(forks), JOB(large))
