// A C++ program that does other things beside calling BLAS. Its argument names which, and it exits
// with 1 on a wrong answer.

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <kilnblas.h>
#include <kilnblas_fortran.h>
#include <pthread.h>
#include <unistd.h>

#define EXPECT(condition) \
    if (!(condition)) { \
        printf("line %d: %s\n", __LINE__, #condition); \
        fflush(stdout); \
        _exit(1); \
    }

extern "C" void xerbla_(const char *, const int *position, size_t) { throw *position; }
extern "C" void cblas_xerbla(int position, const char *, const char *, ...) { throw position; }

static const double a[] = {1, 2, 3, 4}, one = 1;

static void add() {
    // A BLAS with 64-bit integers would take these for negative numbers.
    const int two[] = {2, -1}, step[] = {1, -1};
    double y[] = {10, 20};
    daxpy_(two, &one, a, step, y, step);
    EXPECT(y[0] == 11 && y[1] == 22);
}

template <class Call> static int thrown_by(Call call) {
    try {
        call();
    } catch (int position) {
        return position;
    }
    return 0;
}

static void throws() {
    double c[4];
    const int two = 2, step = 1;
    EXPECT(thrown_by([&] { dgemm_("N", "N", &two, &two, &two, &one, a, &step, a, &two, &one, c, &two); }) == 8);
    EXPECT(thrown_by([&] { cblas_dger(CblasColMajor, -1, 2, 1, a, 1, a, 1, c, 2); }) == 2);
    add();
}

// The handler is older than the driver, and needs a kernel that has not been compiled.
static void exits() {
    atexit([] { EXPECT(cblas_ddot(4, a, 1, a, 1) == 30); });
    add();
}

static void cancels() {
    add();
    auto add_for_ever = [](void *) -> void * {
        for (;; pthread_testcancel()) add();
    };
    alarm(60);
    for (int round = 0; round < 10; round++) {
        pthread_t thread;
        EXPECT(pthread_create(&thread, nullptr, add_for_ever, nullptr) == 0);
        usleep(5000);
        EXPECT(pthread_cancel(thread) == 0 && pthread_join(thread, nullptr) == 0);
        add();
    }
}

// Calls BLAS while the library in PLUGIN is loaded, and prints whether that can be unloaded.
static void loads() {
    void *plugin = dlopen(getenv("PLUGIN"), RTLD_NOW | RTLD_LOCAL);
    EXPECT(plugin);
    add();
    dlclose(plugin);
    puts(dlopen(getenv("PLUGIN"), RTLD_NOW | RTLD_NOLOAD) ? "kept" : "unloaded");
}

int main(int count, char **arguments) {
    const struct { const char *name; void (*run)(); } jobs[] = {
        {"throws", throws}, {"exits", exits}, {"cancels", cancels}, {"loads", loads}};
    for (auto job : jobs) {
        if (count == 2 && strcmp(arguments[1], job.name) == 0) {
            job.run();
            return 0;
        }
    }
    return 2;
}
