// Solves one system with dgesv, `argv[2]` times at order `argv[1]`, and checks the solution.
// With no arguments, it makes workspace queries whose answers are past the integers of an f32.

#include <kilnblas_lapack.h>
#include <math.h>
#include <stdlib.h>

#include "checks.h"

static void queries(void) {
    int one = 1, query = -1, info;
    float unused, length;
    for (int n = (1 << 24) + 1; n < (1 << 24) + 8; n++) {
        sgeqrf_(&one, &n, &unused, &one, &unused, &length, &query, &info);
        EXPECT(info == 0 && (double)length >= n);
    }
}

static void solve(int n) {
    int one = 1, info, *pivots = calloc(n, sizeof(int));
    double *a = calloc((size_t)n * n, sizeof(double)), *b = calloc(n, sizeof(double));
    for (int at = 0; at < n * n; at++) {
        a[at] = rand() / (double)RAND_MAX - 0.5;
        b[at % n] += a[at];
    }
    dgesv_(&n, &one, a, &n, pivots, b, &n, &info);
    EXPECT(info == 0);
    for (int at = 0; at < n; at++) EXPECT(fabs(b[at] - 1) < 1e-8 && pivots[at] > at);
    free(a), free(b), free(pivots);
}

int main(int count, char **words) {
    if (count == 1) queries();
    for (int call = 0; count > 2 && call < atoi(words[2]); call++) solve(atoi(words[1]));
}
