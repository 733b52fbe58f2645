// Times square GEMMs through libkilnblas_capi.so beside the host's BLAS, in one process.
//
//     cc -O2 capi/break_even.c -o break_even -ldl -lm
//     ./break_even target/release/libkilnblas_capi.so [libopenblas.so.0 [LARGEST]]
//
// With KILNBLAS_OFFLOAD=always it shows from which size the device wins. With auto it shows what
// choosing costs, and marks any size that takes over 1.15 times the host's time plus 1 us.

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

typedef void Gemm(const char *, const char *, const int *, const int *, const int *, const void *,
                  const void *, const int *, const void *, const int *, const void *, void *,
                  const int *, size_t, size_t);

typedef struct {
    int n, is_double;
    void *a, *b, *c[2];
} Product;

enum { HOST, KILNBLAS, MOST_ROUNDS = 41 };

static Gemm *load(const char *path, const char *symbol) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    Gemm *gemm = library ? (Gemm *)dlsym(library, symbol) : NULL;
    if (!gemm) {
        fprintf(stderr, "%s\n", dlerror());
        exit(2);
    }
    return gemm;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void *random_matrix(int n, int is_double) {
    void *matrix = malloc((size_t)n * n * sizeof(double));
    if (!matrix) {
        perror("malloc");
        exit(2);
    }
    for (size_t at = 0; at < (size_t)n * n; at++) {
        if (is_double) ((double *)matrix)[at] = drand48() - 0.5;
        else ((float *)matrix)[at] = drand48() - 0.5;
    }
    return matrix;
}

// Seconds for each of `calls` calls.
static double measure(Gemm *gemm, const Product *p, int side, int calls) {
    static const float singles[] = {1, 0};
    static const double doubles[] = {1, 0};
    const void *one = p->is_double ? (const void *)&doubles[0] : &singles[0];
    const void *zero = p->is_double ? (const void *)&doubles[1] : &singles[1];
    const int *n = &p->n;
    double start = now();
    for (int call = 0; call < calls; call++) {
        gemm("N", "N", n, n, n, one, p->a, n, p->b, n, zero, p->c[side], n, 1, 1);
    }
    return (now() - start) / calls;
}

static double relative_difference(const Product *p) {
    double difference = 0, size = 0;
    for (size_t at = 0; at < (size_t)p->n * p->n; at++) {
        double x = p->is_double ? ((double *)p->c[HOST])[at] : ((float *)p->c[HOST])[at];
        double y = p->is_double ? ((double *)p->c[KILNBLAS])[at] : ((float *)p->c[KILNBLAS])[at];
        difference += (x - y) * (x - y);
        size += x * x;
    }
    return sqrt(difference / size);
}

static int ascending(const void *x, const void *y) {
    return (*(const double *)x > *(const double *)y) - (*(const double *)x < *(const double *)y);
}

// Prints one row, and returns whether the answers agree.
static int compare(Gemm *gemm[2], int n, int is_double) {
    Product p = {n, is_double, random_matrix(n, is_double), random_matrix(n, is_double),
                 {random_matrix(n, is_double), random_matrix(n, is_double)}};
    double once = fmin(measure(gemm[HOST], &p, HOST, 1), measure(gemm[HOST], &p, HOST, 1));
    // Long enough to compile, and for auto to have tried both sides.
    measure(gemm[KILNBLAS], &p, KILNBLAS, fmin(0.12 / once + 6, once > 1e-4 ? 1000 : 6));
    int calls = fmin(2e-3 / once + 1, 100), rounds = (int)fmin(0.15 / once + 3, MOST_ROUNDS) | 1;
    double seconds[2][MOST_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        for (int side = HOST; side <= KILNBLAS; side++) {
            // A BLAS's threads spin for a while after a call, and would slow the device's copies.
            if (once > 0.02) usleep(150000);
            // Both write one array, since its place in memory affects the time.
            seconds[side][round] = measure(gemm[side], &p, HOST, calls);
        }
    }
    for (int side = HOST; side <= KILNBLAS; side++) measure(gemm[side], &p, side, 1);
    for (int side = HOST; side <= KILNBLAS; side++) qsort(seconds[side], rounds, sizeof(double), ascending);
    double host = seconds[HOST][rounds / 2] * 1e6, ours = seconds[KILNBLAS][rounds / 2] * 1e6;
    int agree = relative_difference(&p) < (is_double ? 1e-13 : 1e-5);
    printf("%s %6d %13.3f %13.3f %7.2f%s%s\n", is_double ? "dgemm" : "sgemm", n, host, ours, ours / host,
           ours > 1.15 * host + 1 ? "  slower" : "", agree ? "" : "  WRONG");
    fflush(stdout);
    free(p.a), free(p.b), free(p.c[HOST]), free(p.c[KILNBLAS]);
    return agree;
}

int main(int count, char **arguments) {
    int largest = count > 3 ? atoi(arguments[3]) : 4096, agree = 1;
    if (count < 2 || count > 4 || largest < 4 || largest > 32768) {
        fprintf(stderr, "usage: %s KILNBLAS_LIBRARY [HOST_LIBRARY [LARGEST, 4 to 32768]]\n", arguments[0]);
        return 2;
    }
    const char *host = count > 2 ? arguments[2] : "libopenblas.so.0";
    setenv("KILNBLAS_HOST_BLAS", host, 1);
    printf("%-5s %6s %13s %13s %7s\n", "", "n", "host, us", "kilnblas, us", "ratio");
    for (int is_double = 0; is_double < 2; is_double++) {
        const char *symbol = is_double ? "dgemm_" : "sgemm_";
        Gemm *gemm[2] = {load(host, symbol), load(arguments[1], symbol)};
        // Powers of two and the sizes halfway between them.
        for (int n = 4; n <= largest; n += n % 3 ? n / 2 : n / 3) agree &= compare(gemm, n, is_double);
    }
    return !agree;
}
