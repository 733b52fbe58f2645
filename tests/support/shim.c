// Stands between kilnblas and the OpenCL loader, counts calls and injects faults. On Linux, functions
// that are not defined here resolve to the loader's, which this library is linked against.
//
// Every OpenCL parameter is an integer or a pointer, so all are passed on as machine words, and no
// OpenCL header is needed.

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <windows.h>
#else
#include <dlfcn.h>
#endif

typedef uintptr_t word;

enum {
    DEVICE_NOT_FOUND = -1, ALLOCATION_FAILURE = -4, OUT_OF_RESOURCES = -5, BUILD_FAILURE = -11,
    INVALID_VALUE = -30, INVALID_BINARY = -42, PLATFORM_NOT_FOUND = -1001,
    PLATFORM_VERSION = 0x0901, DEVICE_NAME = 0x102B, DRIVER_VERSION = 0x102D,
    DEVICE_EXTENSIONS = 0x1030, PROGRAM_SOURCE = 0x1164, PROGRAM_BINARY_SIZES = 0x1165,
    PROGRAM_BINARIES = 0x1166, INVALID_WORK_GROUP_SIZE = -54, DEVICE_TYPE = 0x1000, TYPE_GPU = 4,
    DEVICE_WORK_GROUP = 0x1004, DEVICE_LOCAL_MEMORY = 0x1023, KERNEL_NAME = 0x1190,
    KERNEL_WORK_GROUP = 0x11B0, KERNEL_LOCAL_MEMORY = 0x11B2, SMALL_GPU_LOCAL_MEMORY = 32768,
    VENDOR_ID = 0x1001, COMPUTE_CAPABILITY_MAJOR = 0x4000, ELF_MACHINE = 18, EM_CUDA = 190,
};

// What the driver's binaries start with while it poses as NVIDIA's. ptx_assembler.c has the other.
static const char MOCK_PTX[] = "//mockPTX";
enum { MOCK_PREFIX = sizeof MOCK_PTX - 1 };

#define COUNTERS(X) \
    X(live_handles) X(allocations) X(launches) X(kernels_created) X(programs_from_source) \
    X(programs_from_binary) X(unknown_binaries) X(binary_queries) X(early_binary_queries) \
    X(source_queries) X(peak_buffer_bytes) X(scheduled_failures) X(bytes_read) \
    X(most_unwaited_launches) X(narrow_fill_bytes) X(largest_fill) \
    X(programs_from_machine_code) X(driver_checks) X(overlapping_builds)
#define DEFINE(name) static atomic_long name;
COUNTERS(DEFINE)
static atomic_long unfinished_launches, reads, buffer_bytes;

// The counters as a JSON object.
void shim_counts(char* text, size_t size) {
    size_t used = 0;
#define PRINT(name) \
    used += snprintf(text + used, size - used, "%c\"" #name "\":%ld", used ? ',' : '{', (long)name);
    COUNTERS(PRINT)
    snprintf(text + used, size - used, "}");
}

static const char* _Atomic faults;

// Replaces the faults that SHIM_FAULTS named.
void shim_set_faults(const char* names) { faults = strdup(names); }

static int fault(const char* name) {
    const char* names = faults ? faults : getenv("SHIM_FAULTS");
    return names && strstr(names, name);
}

static const char* _Atomic failing_function;
static atomic_long calls_until_failure;
static atomic_int failure_code;

// Makes one call of `function` fail with `code`, after `spared` more have passed.
void shim_fail_once(const char* function, long spared, int code) {
    calls_until_failure = spared;
    failure_code = code;
    failing_function = strdup(function);
}

static int scheduled_failure(const char* function) {
    const char* failing = failing_function;
    if (!failing || strcmp(failing, function) || calls_until_failure-- != 0) return 0;
    ++scheduled_failures;
    return failure_code;
}

static void* real(const char* name) {
#if defined _WIN32
    return GetProcAddress(LoadLibraryA("OpenCL.dll"), name);
#elif defined __APPLE__
    return dlsym(dlopen("/System/Library/Frameworks/OpenCL.framework/OpenCL", RTLD_LAZY), name);
#else
    return dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), name);
#endif
}

#define PARAMETERS \
    word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, \
    word a10, word a11, word a12, word a13
#define FORWARD(type) ({ \
    static void* _Atomic function; \
    if (!function) function = real(__func__); \
    ((type (*)(PARAMETERS))function)(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13); \
})

#ifndef __linux__
#define PASSES(name) word name(PARAMETERS) { return FORWARD(word); }
PASSES(clFlush)
PASSES(clGetCommandQueueInfo)
PASSES(clGetContextInfo)
PASSES(clGetEventInfo)
PASSES(clGetEventProfilingInfo)
PASSES(clGetKernelArgInfo)
PASSES(clGetKernelInfo)
PASSES(clGetMemObjectInfo)
PASSES(clGetProgramBuildInfo)
PASSES(clSetEventCallback)
PASSES(clSetKernelArg)
PASSES(clSetUserEventStatus)
#endif

static void* created(void* handle) {
    live_handles += handle != NULL;
    return handle;
}

static void* refused(word status, int code) {
    if (status) *(int*)status = code;
    return NULL;
}

static int queued(int status, word event) {
    live_handles += status == 0 && event;
    return status;
}

#define CREATES(name) void* name(PARAMETERS) { return created(FORWARD(void*)); }
CREATES(clCreateContext)
CREATES(clCreateCommandQueue)
CREATES(clCreateUserEvent)

#define COUNTED(type) \
    int clRetain##type(PARAMETERS) { ++live_handles; return FORWARD(int); } \
    int clRelease##type(PARAMETERS) { --live_handles; return FORWARD(int); }
COUNTED(Context)
COUNTED(CommandQueue)
COUNTED(Program)
COUNTED(Kernel)
COUNTED(Event)

#define QUEUES(name, event) int name(PARAMETERS) { return queued(FORWARD(int), event); }
QUEUES(clEnqueueWriteBuffer, a8)
QUEUES(clEnqueueCopyBuffer, a8)
QUEUES(clEnqueueWriteBufferRect, a13)
QUEUES(clEnqueueCopyBufferRect, a12)
QUEUES(clEnqueueUnmapMemObject, a5)
QUEUES(clEnqueueMarkerWithWaitList, a3)
QUEUES(clEnqueueBarrierWithWaitList, a3)

int clEnqueueFillBuffer(PARAMETERS) {
    if (a3 < 16) narrow_fill_bytes += a5;
    if ((long)a5 > largest_fill) largest_fill = a5;
    return queued(FORWARD(int), a8);
}

#define READS(name, bytes, event) \
    int name(PARAMETERS) { ++reads; bytes_read += bytes; return queued(FORWARD(int), event); }
READS(clEnqueueReadBuffer, a4, a8)
READS(clEnqueueReadBufferRect, ((size_t*)a5)[0] * ((size_t*)a5)[1] * ((size_t*)a5)[2], a13)

void* clEnqueueMapBuffer(PARAMETERS) {
    void* memory = FORWARD(void*);
    queued(memory == NULL, a8);
    return memory;
}

// A limit from the environment, for the kernels whose names contain SHIM_LIMITED_KERNELS; else 0.
static size_t kernel_setting(const char* variable, word kernel) {
    const char *setting = getenv(variable), *wanted = getenv("SHIM_LIMITED_KERNELS");
    if (!setting) return 0;
    int (*query)(word, unsigned, size_t, void*, size_t*) = real("clGetKernelInfo");
    char name[256] = "";
    query(kernel, KERNEL_NAME, sizeof name, name, NULL);
    return !wanted || strstr(name, wanted) ? strtoul(setting, NULL, 10) : 0;
}

int clGetKernelWorkGroupInfo(PARAMETERS) {
    int status = FORWARD(int);
    if (status || !a4) return status;
    size_t limit = kernel_setting("SHIM_KERNEL_WORK_ITEMS", a0);
    if ((unsigned)a2 == KERNEL_WORK_GROUP && limit) *(size_t*)a4 = limit;
    if ((unsigned)a2 == KERNEL_LOCAL_MEMORY) *(uint64_t*)a4 += kernel_setting("SHIM_RESERVED_LOCAL_BYTES", a0);
    return 0;
}

// What a driver with the limits above would say to a launch.
static int over_a_limit(word kernel, const size_t* work_group) {
    size_t limit = kernel_setting("SHIM_KERNEL_WORK_ITEMS", kernel);
    if (limit && work_group && *work_group > limit) return INVALID_WORK_GROUP_SIZE;
    uint64_t used = 0, reserved = kernel_setting("SHIM_RESERVED_LOCAL_BYTES", kernel);
    if (!reserved) return 0;
    int (*query)(word, word, unsigned, size_t, void*, size_t*) = real("clGetKernelWorkGroupInfo");
    query(kernel, 0, KERNEL_LOCAL_MEMORY, sizeof used, &used, NULL);
    return used + reserved > SMALL_GPU_LOCAL_MEMORY ? OUT_OF_RESOURCES : 0;
}

// Whether a fault strikes the kernel of this name, which ends at a line break if there is one.
static int strikes(const char* kind, const char* name) {
    const char* wanted = getenv("SHIM_FAULTY_KERNELS");
    const char* found = name && wanted && fault(kind) ? strstr(name, wanted) : NULL;
    return found && found < name + strcspn(name, "\n");
}

static void crash_if_asked(word kernel) {
    if (!fault("crashing-kernel")) return;
    int (*query)(word, unsigned, size_t, void*, size_t*) = real("clGetKernelInfo");
    char name[256] = "";
    query(kernel, KERNEL_NAME, sizeof name, name, NULL);
    if (strikes("crashing-kernel", name)) __builtin_trap();
}

int clEnqueueNDRangeKernel(PARAMETERS) {
    crash_if_asked(a1);
    int code = scheduled_failure(__func__) ?: over_a_limit(a1, (const size_t*)a5);
    if (code) return code;
    if (fault("failed-launch") || (reads && fault("late-launch"))) return OUT_OF_RESOURCES;
    ++launches;
    if (++unfinished_launches > most_unwaited_launches) most_unwaited_launches = unfinished_launches;
    return queued(FORWARD(int), a8);
}

// On NVIDIA, a kernel that fails while it runs fails every later wait.
static int waited(int status) { return launches && fault("failed-run") ? OUT_OF_RESOURCES : status; }

#define WAITS(name) int name(PARAMETERS) { unfinished_launches = 0; return waited(FORWARD(int)); }
WAITS(clWaitForEvents)
WAITS(clFinish)

// Changes the references to a buffer, which is new if it has `bytes`, and keeps the peak of the
// bytes that are referred to. Queued work may hold a buffer for a little longer.
static void weigh(void* handle, long bytes, int change) {
    static struct { void* handle; long bytes, references; } buffers[4096];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; ++i) {
        if (buffers[i].handle != (bytes ? NULL : handle)) continue;
        buffers[i].handle = handle;
        buffers[i].bytes += bytes;
        buffer_bytes += bytes;
        if (buffer_bytes > peak_buffer_bytes) peak_buffer_bytes = buffer_bytes;
        if ((buffers[i].references += change) == 0) {
            buffer_bytes -= buffers[i].bytes;
            memset(&buffers[i], 0, sizeof *buffers);
        }
        break;
    }
    pthread_mutex_unlock(&lock);
}

void* clCreateBuffer(PARAMETERS) {
    int code = fault("failed-allocation") ? ALLOCATION_FAILURE : scheduled_failure(__func__);
    if (code) return refused(a4, code);
    ++allocations;
    void* buffer = created(FORWARD(void*));
    if (buffer) weigh(buffer, a2, 1);
    return buffer;
}

int clRetainMemObject(PARAMETERS) {
    ++live_handles;
    weigh((void*)a0, 0, 1);
    return FORWARD(int);
}

int clReleaseMemObject(PARAMETERS) {
    --live_handles;
    weigh((void*)a0, 0, -1);
    return FORWARD(int);
}

void* clCreateKernel(PARAMETERS) {
    int code = fault("failed-kernel") ? OUT_OF_RESOURCES : scheduled_failure(__func__);
    if (code) return refused(a2, code);
    ++kernels_created;
    return created(FORWARD(void*));
}

void* clCreateProgramWithSource(PARAMETERS) {
    size_t length = a3 && *(size_t*)a3 ? *(size_t*)a3 : strlen(*(char**)a2);
    char* source = memcpy(calloc(length + 1, 1), *(char**)a2, length);
    ++*(strstr(source, "machine_code_check") ? &driver_checks : &programs_from_source);
    char* primes = fault("wrong-driver-check") ? strstr(source, "{2, 3, 5, 7}") : NULL;
    if (primes) primes[1] = '1';
    const char* name = strstr(source, "#define ENTRY ");
    while (strikes("hanging-build", name)) sleep(1);
    // A product that adds the wrong multiple of C.
    char* line = strikes("wrong-kernel", name) ? strstr(source, "out.beta = beta;") : NULL;
    if (line) memcpy(line, "out.beta =-beta;", strlen("out.beta = beta;"));
    if (a1 == 1) a2 = (word)&source;
    void* program = FORWARD(void*);
    free(source);
    return created(program);
}

int clBuildProgram(PARAMETERS) {
    static atomic_long building;
    overlapping_builds += building++ > 0;
    for (int waits = 0; fault("paired-builds") && !overlapping_builds && waits < 10000; ++waits) usleep(1000);
    int status = (fault("failed-build") ? BUILD_FAILURE : scheduled_failure(__func__)) ?: FORWARD(int);
    --building;
    return status;
}

// Each binary that the driver hands out leaves an empty file in SHIM_LEDGER, named by its hash, so
// that a later process can tell whether the bytes it is given are the driver's.
static int in_ledger(const unsigned char* bytes, size_t size, int add) {
    if (!getenv("SHIM_LEDGER")) return 1;
    unsigned long long hash = 14695981039346656037u;
    for (size_t i = 0; i < size; ++i) hash = (hash ^ bytes[i]) * 1099511628211u;
    char path[4096];
    snprintf(path, sizeof path, "%s/%llx", getenv("SHIM_LEDGER"), hash);
    if (add) close(creat(path, 0644));
    return access(path, F_OK) == 0;
}

// Hopper's kernels are PTX whose target kilnblas has changed, so the driver never handed them out.
static int is_retargeted(const unsigned char* binary, size_t size) {
    char start[512] = "";
    memcpy(start, binary, size < sizeof start ? size : sizeof start - 1);
    return strstr(start, ".target sm_90a") != NULL;
}

void* clCreateProgramWithBinary(PARAMETERS) {
    ++programs_from_binary;
    const unsigned char* binary = *(const unsigned char**)a4;
    size_t size = *(const size_t*)a3;
    int is_elf = size > ELF_MACHINE && !memcmp(binary, "\177ELF", 4);
    int is_assembled = is_elf && (fault("nvidia") || binary[ELF_MACHINE] == EM_CUDA);
    programs_from_machine_code += is_assembled;
    if (is_assembled && fault("refused-machine-code")) return refused(a6, INVALID_BINARY);
    if (fault("nvidia")) {
        binary += MOCK_PREFIX, size -= MOCK_PREFIX;
        a3 = (word)&size, a4 = (word)&binary;
    }
    int is_made_here = (is_assembled && fault("real-assembler")) || is_retargeted(binary, size);
    unknown_binaries += !in_ledger(binary, size, 0) && !is_made_here;
    if (fault("rejected-binary")) return refused(a6, INVALID_BINARY);
    return created(FORWARD(void*));
}

int clGetProgramInfo(word program, unsigned property, size_t size, void* value, size_t* length) {
    int (*query)(word, unsigned, size_t, void*, size_t*) = real(__func__);
    source_queries += property == PROGRAM_SOURCE;
    binary_queries += property == PROGRAM_BINARIES;
    if (property == PROGRAM_BINARIES || property == PROGRAM_BINARY_SIZES) {
        early_binary_queries += !launches || unfinished_launches;
        if (fault("no-binary")) {
            if (length) *length = sizeof(size_t);
            if (value && property == PROGRAM_BINARY_SIZES) *(size_t*)value = 0;
            return 0;
        }
    }
    unsigned char* after_prefix;
    if (fault("nvidia") && property == PROGRAM_BINARIES && value) {
        after_prefix = (unsigned char*)memcpy(*(void**)value, MOCK_PTX, MOCK_PREFIX) + MOCK_PREFIX;
        value = &after_prefix;
    }
    int status = query(program, property, size, value, length);
    if (fault("nvidia") && property == PROGRAM_BINARY_SIZES && value) *(size_t*)value += MOCK_PREFIX;
    size_t bytes;
    if (status == 0 && property == PROGRAM_BINARIES && value &&
        query(program, PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL) == 0) {
        in_ledger(*(unsigned char**)value, bytes, 1);
    }
    return status;
}

static int answer(const char* text, size_t size, void* value, size_t* length) {
    if (length) *length = strlen(text) + 1;
    if (value && size <= strlen(text)) return INVALID_VALUE;
    if (value) strcpy(value, text);
    return 0;
}

int clGetPlatformIDs(PARAMETERS) {
    // Khronos's loader splits its lists in place.
    char* list = fault("cut-list") ? getenv("OPENCL_LAYERS") : NULL;
    while (list && (list = strchr(list, ':'))) *list++ = 0;
    return fault("no-platform") ? PLATFORM_NOT_FOUND : FORWARD(int);
}

int clGetDeviceIDs(PARAMETERS) { return fault("no-device") ? DEVICE_NOT_FOUND : FORWARD(int); }

// Passes a query on. With `renew`, the answer is text and gains a character.
static int describe(const char* function, int renew, word object, unsigned property, size_t size,
                    void* value, size_t* length) {
    int (*query)(word, unsigned, size_t, void*, size_t*) = real(function);
    if (!renew) return query(object, property, size, value, length);
    char text[1024] = "";
    query(object, property, sizeof text - 1, text, NULL);
    return answer(strcat(text, "1"), size, value, length);
}

int clGetPlatformInfo(word platform, unsigned property, size_t size, void* value, size_t* length) {
    if (property == PLATFORM_VERSION && fault("no-pocl")) return answer("OpenCL 1.2", size, value, length);
    int renew = property == PLATFORM_VERSION && fault("other-platform");
    return describe(__func__, renew, platform, property, size, value, length);
}

static void blank(char* extensions, const char* name) {
    char* extension = strstr(extensions, name);
    if (extension) memset(extension, ' ', strlen(name));
}

int clGetDeviceInfo(word device, unsigned property, size_t size, void* value, size_t* length) {
    const char* name = getenv("SHIM_DEVICE_NAME");
    if (property == DEVICE_NAME && name) return answer(name, size, value, length);
    if (fault("nvidia")) {
        if (property == DEVICE_EXTENSIONS) return answer("cl_nv_device_attribute_query", size, value, length);
        if (property == VENDOR_ID || property == COMPUTE_CAPABILITY_MAJOR) {
            if (length) *length = sizeof(uint32_t);
            if (value) *(uint32_t*)value = property == VENDOR_ID ? 0x10DE : 9;
            return 0;
        }
    }
    if (property == VENDOR_ID && !fault("real-assembler")) return INVALID_VALUE;
    int renew = property == DRIVER_VERSION && fault("other-driver");
    int status = describe(__func__, renew, device, property, size, value, length);
    if (status || !value) return status;
    if (property == DEVICE_EXTENSIONS && fault("no-f64")) blank(value, "cl_khr_fp64");
    if (fault("small-gpu")) {
        if (property == DEVICE_EXTENSIONS) blank(value, "cl_nv_device_attribute_query");
        if (property == DEVICE_TYPE) *(uint64_t*)value = TYPE_GPU;
        if (property == DEVICE_WORK_GROUP) *(size_t*)value = 256;
        if (property == DEVICE_LOCAL_MEMORY) *(uint64_t*)value = SMALL_GPU_LOCAL_MEMORY;
    }
    return 0;
}
