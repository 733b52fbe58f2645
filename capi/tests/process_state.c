// A program with its own signal handlers, floating-point environment and memory limit.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fenv.h>
#include <kilnblas.h>
#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "checks.h"

enum { N = 600 };
static double a[2 * N * N], b[2 * N * N], c[2 * N * N];

static void fill(double *array, size_t length, double value) {
    while (length--) array[length] = value;
}

// Long enough for `auto` to consider the device. Every sum is exact.
static void products(void) {
    fill(a, N * N, 1);
    struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long rounds = 0, milliseconds = 0; rounds < 6 || milliseconds < 1000; rounds++) {
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, a, N, 0, c, N);
        EXPECT(c[0] == N && c[N * N - 1] == N);
        clock_gettime(CLOCK_MONOTONIC, &now);
        milliseconds = (now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000;
    }
}

static volatile sig_atomic_t signals_seen;
static void count_signal(int number) { signals_seen++; }

// Ends by SIGFPE.
static void signals(void) {
    struct sigaction before[SIGSYS], after;
    signal(SIGUSR1, count_signal);
    for (int number = 1; number < SIGSYS; number++) sigaction(number, NULL, &before[number]);
    products();
    for (int number = 1; number < SIGSYS; number++) {
        EXPECT(sigaction(number, NULL, &after) == 0 && after.sa_handler == before[number].sa_handler);
    }
    EXPECT(raise(SIGUSR1) == 0 && signals_seen == 1);
#if defined(__x86_64__) || defined(__i386__)
    volatile int seven = 7, zero = 0;
    printf("7 / 0 = %d\n", seven / zero);
#else
    raise(SIGFPE);
#endif
}

// Each kind of routine, at an order that needs padding.
static void matrix_calls(void) {
    const CBLAS_LAYOUT by = CblasColMajor;
    const double one[] = {1, 0};
    fill(a, 18, 1);
    fill(b, 18, 2);
    cblas_dtrsm(by, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 3, 3, 1, a, 3, b, 3);
    for (int at = 0; at < 9; at++) EXPECT(b[at] == (at % 3 ? 0 : 2));
    cblas_ztrsm(by, CblasRight, CblasUpper, CblasConjTrans, CblasNonUnit, 3, 3, one, a, 3, b, 3);
    cblas_dtrmm(by, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, 3, 3, 1, a, 3, b, 3);
    cblas_dgemm(by, CblasNoTrans, CblasTrans, 3, 3, 3, 1, a, 3, b, 3, 0, c, 3);
    cblas_dsymm(by, CblasLeft, CblasLower, 3, 3, 1, a, 3, b, 3, 0, c, 3);
    cblas_dsyrk(by, CblasLower, CblasNoTrans, 3, 3, 1, a, 3, 0, c, 3);
    cblas_dgemmt(by, CblasLower, CblasNoTrans, CblasNoTrans, 3, 3, 1, a, 3, b, 3, 0, c, 3);
    cblas_dtrsv(by, CblasLower, CblasNoTrans, CblasNonUnit, 3, a, 3, b, 1);
    cblas_dtbsv(by, CblasUpper, CblasNoTrans, CblasNonUnit, 3, 1, a, 3, b, 1);
    cblas_ztpsv(by, CblasLower, CblasTrans, CblasNonUnit, 3, a, b, 1);
    cblas_dgemv(by, CblasNoTrans, 3, 3, 1, a, 3, b, 1, 0, c, 1);
    cblas_dsymv(by, CblasLower, 3, 1, a, 3, b, 1, 0, c, 1);
    cblas_dger(by, 3, 3, 1, a, 1, b, 1, c, 3);
}

static void vector_calls(void) {
    fill(a, 3, 1);
    EXPECT(cblas_ddot(3, a, 1, a, 1) == 3 && cblas_dasum(3, a, 1) == 3 && cblas_idamax(3, a, 1) == 0);
    EXPECT(cblas_dnrm2(3, (double[]){3, 0, 4}, 1) == 5);
    double d1 = 1, d2 = 1, x1 = 0, first = 0, second = 2, param[5];
    cblas_drotmg(&d1, &d2, &x1, 2, param);
    cblas_drotg(&first, &second, &d1, &d2);
    cblas_dscal(3, INFINITY, a, 1);
    EXPECT(x1 == 2 && first == 2 && a[2] == INFINITY);
}

static void traps(void) {
    const int trapped = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    feenableexcept(trapped);
    int enabled = fegetexcept();
    matrix_calls();
    vector_calls();
    products();
    EXPECT(fegetexcept() == enabled && !fetestexcept(trapped));
}

// The program starts PoCL itself, so the threads that run the kernels inherit the traps.
static void trap_in_kernels(void) {
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY), *platforms[16], *device;
    int (*list_platforms)(unsigned, void **, unsigned *) = dlsym(loader, "clGetPlatformIDs");
    int (*list_devices)(void *, long, unsigned, void **, unsigned *) = dlsym(loader, "clGetDeviceIDs");
    unsigned count, any_kind = -1;
    EXPECT(list_platforms(16, platforms, &count) == 0);
    while (count--) list_devices(platforms[count], any_kind, 1, &device, NULL);
    signal(SIGFPE, SIG_DFL);
}

static void vector_padding(void) {
    trap_in_kernels();
    vector_calls();
}

static void matrix_padding(void) {
    trap_in_kernels();
    matrix_calls();
}

// Neither the library's own arithmetic nor the device's shows in the flags.
static void flags(void) {
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_UNDERFLOW);
    int before = fetestexcept(FE_ALL_EXCEPT);
    products();
    EXPECT(fetestexcept(FE_ALL_EXCEPT) == before);
}

static void rounding(void) {
    fesetround(FE_UPWARD);
    double sum = 1;
    cblas_daxpy(1, 1, &(double){0x1p-60}, 1, &sum, 1);
    EXPECT(sum == 1 && fegetround() == FE_UPWARD);
}

// Leaves room for so many more bytes.
static void limit_memory(rlim_t room) {
    rlim_t pages;
    FILE *status = fopen("/proc/self/statm", "r");
    EXPECT(fscanf(status, "%lu", &pages) == 1 && fclose(status) == 0);
    struct rlimit limit = {room == RLIM_INFINITY ? room : pages * sysconf(_SC_PAGESIZE) + room, RLIM_INFINITY};
    EXPECT(setrlimit(RLIMIT_AS, &limit) == 0);
}

// Each way of staging an operand and an output, with arrays of 32 MiB and ever more room.
static void low_memory(void) {
    enum { ORDER = 2048, PITCH = ORDER + 1, LENGTH = ORDER * PITCH, BAND = 63, LONG = ORDER * ORDER / (BAND + 1) };
    const CBLAS_LAYOUT by = CblasColMajor;
    double *ones = malloc(LENGTH * sizeof *ones), *out = malloc(LENGTH * sizeof *out);
    fill(ones, LENGTH, 1);
    // The first round has no limit, and builds the kernels.
    for (int megabytes = -8; megabytes <= 80; megabytes += megabytes < 48 ? 8 : 32) {
        limit_memory(megabytes < 0 ? RLIM_INFINITY : ((rlim_t)megabytes << 20) + 65536);
        fill(out, LENGTH, 1);
        cblas_dsbmv(by, CblasLower, LONG, BAND, 1, ones, BAND + 1, ones, 1, 1, out, 1);
        EXPECT(out[0] == BAND + 2 && out[LONG / 2] == 2 * BAND + 2);
        fill(out, LONG, 1);
        cblas_dsyr(by, CblasUpper, ORDER, 1, ones, 1, out, PITCH);
        cblas_dsyr(by, CblasLower, ORDER, 1, ones, 1, out, PITCH);
        cblas_dger(by, ORDER, ORDER, 1, ones, 1, ones, 1, out, PITCH);
        cblas_dswap(LENGTH / 4, out, 2, out + 1, 2);
        cblas_dswap(LENGTH / 4, out, 2, out + 1, 2);
        cblas_zscal(LENGTH / 2, (double[]){2, 0}, out, 1);
        for (int at = 0; at < LENGTH; at++) {
            EXPECT(out[at] == (at % PITCH == ORDER ? 2 : at % PITCH == at / PITCH ? 8 : 6));
        }
    }
}

// A triangle comes back in strips, and memory may run out between two of them.
static void memory_for_some_strips(void) {
    fill(a, N, 1);
    for (int kilobytes = -128; kilobytes < 6000; kilobytes += 128) {
        limit_memory(kilobytes < 0 ? RLIM_INFINITY : (rlim_t)kilobytes << 10);
        fill(c, 2 * N * N, 1);
        cblas_dsyr(CblasColMajor, CblasLower, N, 1, a, 1, c, 2 * N);
        EXPECT(c[0] == 2 && c[N - 1] == 2 && c[2 * N] == 1 && c[(N - 1) * (2 * N + 1)] == 2);
    }
}

// Not even a few bytes are left.
static void no_memory(void) {
    fill(a, N * N, 1);
    for (int round = 0; round < 3; round++) {
        cblas_dsbmv(CblasColMajor, CblasLower, N, N - 1, 1, a, N, a, 1, 0, c, 1);
        EXPECT(c[0] == N && c[N - 1] == N);
        if (round > 0) continue;
        limit_memory(0);
        for (size_t bytes = 1 << 20; bytes > 0; bytes -= bytes > 1024 ? bytes / 2 : 8) {
            while (malloc(bytes)) {}
        }
    }
}

MAIN(JOB(products), JOB(signals), JOB(traps), JOB(vector_padding), JOB(matrix_padding), JOB(flags),
     JOB(rounding), JOB(low_memory), JOB(memory_for_some_strips), JOB(no_memory))
