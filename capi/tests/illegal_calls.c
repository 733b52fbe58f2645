// Makes one illegal call through each interface and one through LAPACK, as a module or, with
// -DPROGRAM, as a program. That first loads the modules in its arguments privately, and calls theirs.

#include <dlfcn.h>
#include <kilnblas.h>
#include <kilnblas_fortran.h>

void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t uplo_length);

static void make_calls(void) {
    double a[4] = {0};
    int two = 2, one = 1, info;
    dgemm_("N", "N", &two, &two, &two, a, a, &one, a, &two, a, a, &two);
    cblas_dger(CblasColMajor, -1, 2, 1, a, 1, a, 1, a, 2);
    dpotrf_("U", &two, a, &one, &info, 1);
}

#ifdef PROGRAM
int main(int count, char **modules) {
    for (int at = 1; at < count; at++) {
        void *module = dlopen(modules[at], RTLD_NOW | RTLD_LOCAL);
        if (!module) return 1;
        ((void (*)(void))dlsym(module, "illegal_calls"))();
    }
    make_calls();
}
#else
void illegal_calls(void) { make_calls(); }
#endif
