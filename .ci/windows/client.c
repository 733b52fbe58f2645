// A Windows program that is linked with the C library, and has its own handler of illegal arguments.

#include <assert.h>
#include <kilnblas.h>
#include <string.h>

static int illegal_position;

__declspec(dllexport) void cblas_xerbla(int position, const char *routine, const char *format, ...) {
    assert(!strcmp(routine, "cblas_sgemm"));
    illegal_position = position;
}

int main(void) {
    const float a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8}, ab[] = {19, 22, 43, 50};
    float c[4] = {0};
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, 1, a, 2, b, 2, 0, c, 2);
    assert(!memcmp(c, ab, sizeof c));
    assert(cblas_sdot(4, a, 1, b, 1) == 70);
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, -1, 2, 2, 1, a, 2, b, 2, 0, c, 2);
    assert(illegal_position == 4);
}
