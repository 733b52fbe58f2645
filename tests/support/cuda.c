// Stands in for libcuda.so.1, beside the fault `nvidia` of shim.c. It writes what it is asked to
// MOCK_CUDA_LOG, has the faults in MOCK_CUDA_FAULTS, and ends a process that misuses it.

#define _GNU_SOURCE
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OUT_OF_MEMORY = 2, INVALID_DEVICE = 101, INVALID_PTX = 218, DEVICES = 2, OUR_DEVICE = 1 };

typedef struct {
    char* elf;
    size_t size;
} Link;

static atomic_int contexts, links;
static _Thread_local void* current;

static int fault(const char* name) { return strstr(getenv("MOCK_CUDA_FAULTS") ?: "", name) != NULL; }

static void require(int holds, const char* otherwise) {
    if (!holds) fprintf(stderr, "libcuda: %s\n", otherwise), abort();
}

static void note(const char* call) {
    FILE* log = fopen(getenv("MOCK_CUDA_LOG"), "a");
    fprintf(log, "%s\n", call);
    fclose(log);
}

static void shut_down(void) { require(!contexts && !links, "the process exits with a context or a link"); }

int cuInit(unsigned flags) { return atexit(shut_down); }

int cuDeviceGet(int* device, int ordinal) {
    *device = ordinal;
    return ordinal < DEVICES ? 0 : INVALID_DEVICE;
}

int cuDeviceGetUuid(char* uuid, int device) {
    memcpy(uuid, device == OUR_DEVICE && !fault("hidden") ? "the shim's GPU." : "some other GPU.", 16);
    return 0;
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
    require(device == OUR_DEVICE, "a context on another GPU");
    for (int waits = 0; getenv("MOCK_CUDA_GATE") && access(getenv("MOCK_CUDA_GATE"), F_OK); waits++) {
        require(waits < 60000, "the first result waits for a context");
        usleep(1000);
    }
    note("context");
    if (fault("no-memory")) return OUT_OF_MEMORY;
    *context = &contexts;
    ++contexts;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
    require(contexts-- > 0 && device == OUR_DEVICE, "a release too many");
    note("release");
    return 0;
}

int cuCtxSetCurrent(void* context) {
    current = context;
    return 0;
}

int cuLinkCreate_v2(unsigned count, int* options, void** values, Link** link) {
    require(current && contexts, "a link without a context");
    *link = calloc(1, sizeof **link);
    ++links;
    return 0;
}

int cuLinkAddData_v2(Link* link, int kind, const char* ptx, size_t size) {
    require(kind == 1 && !memcmp(ptx, "//mockPTX", 9) && !ptx[size - 1], "the input is not PTX");
    note("link");
    if (fault("slow")) usleep(100000);
    if (memmem(ptx, size, "unlinkable", 10)) return INVALID_PTX;
    link->size = size - 1;
    link->elf = memcpy(memcpy(malloc(size), ptx, size), "\177ELF-mock", 9);
    return 0;
}

int cuLinkComplete(Link* link, char** elf, size_t* size) {
    *elf = link->elf;
    *size = link->size;
    return 0;
}

int cuLinkDestroy(Link* link) {
    if (link->elf) memset(link->elf, 0, link->size);
    free(link->elf);
    free(link);
    --links;
    return 0;
}
