// Solves one system with dgesv, `argv[2]` times at order `argv[1]`, and checks the solution.
// With no arguments, it makes workspace queries whose answers are past the integers of an f32,
// and with one, it fits data at the ends of the range.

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

// Sums over these would overflow, and those of the last pair lose their digits.
static void extreme_fits(void) {
    enum { M = 10000 };
    static float a[M], b[M], scales[][2] = {{1, 1e37f}, {1e37f, 1e37f}, {0x1p-140f, 0x1p-139f}};
    for (int pair = 0; pair < 3; pair++) {
        int m = M, one = 1, two = 2, info;
        float work[2];
        for (int at = 0; at < M; at++) a[at] = scales[pair][0], b[at] = scales[pair][1];
        sgels_("N", &m, &one, &one, a, &m, b, &m, work, &two, &info);
        EXPECT(info == 0 && fabs(b[0] / ((double)scales[pair][1] / scales[pair][0]) - 1) < 1e-3);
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
    if (count == 2) extreme_fits();
    for (int call = 0; count > 2 && call < atoi(words[2]); call++) solve(atoi(words[1]));
}
