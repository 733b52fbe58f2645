// Times two libraries with CLBlast's interface, in turns, on the same queue and buffers.
//
//   c++ -O2 -I clblast/include clblast/compare.cc -o compare -lOpenCL -ldl
//   ./compare libkilnblas_clblast.so libclblast.so.1 shapes|routines|first [PART]
//
// `shapes` is the suite of `kilnblas bench`, in f32. `routines` has each other routine at a size that fills the
// device. `first` times one GEMM in the first library, from a new queue to the result. PART leaves out the cases
// whose names lack it. It takes the first GPU, or else the first device.

#include <clblast_c.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <random>
#include <string>
#include <vector>

using Call = std::function<CLBlastStatusCode(void* library)>;
#define CALL(name, ...) \
    [&](void* library) { return ((decltype(&CLBlast##name))dlsym(library, "CLBlast" #name))(__VA_ARGS__, &queue, nullptr); }
#define RACE(name, ...) race(#name, CALL(name, __VA_ARGS__))

constexpr auto columns = CLBlastLayoutColMajor, rows = CLBlastLayoutRowMajor;
constexpr auto no = CLBlastTransposeNo, yes = CLBlastTransposeYes;
constexpr auto lower = CLBlastTriangleLower;
constexpr auto unit = CLBlastDiagonalUnit;
constexpr auto left = CLBlastSideLeft;

static void* libraries[2];
static cl_context context;
static cl_command_queue queue;
static std::vector<double> ratios;
static std::string wanted;

static void require(bool holds, const char* otherwise) {
    if (!holds) std::fprintf(stderr, "%s\n", otherwise), std::exit(1);
}

// Returns whether the device is a GPU.
static bool open_device() {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = nullptr;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && !device; i++) clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, nullptr);
    bool is_gpu = device;
    for (cl_uint i = 0; i < count && !device; i++) clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    require(device, "there is no OpenCL device");
    char name[256];
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, nullptr);
    std::printf("%s\n", name);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(context, device, 0, nullptr);
    return is_gpu;
}

// The numbers are small, so that routines which work in place stay in range.
static cl_mem random_buffer(size_t length) {
    std::vector<float> values(length);
    std::minstd_rand random(length);
    constexpr size_t period = 1000003;
    for (size_t i = 0; i < length; i++) {
        values[i] = i < period ? std::uniform_real_distribution<float>(-1e-4f, 1e-4f)(random) : values[i - period];
    }
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, length * sizeof(float), values.data(), nullptr);
    require(buffer, "the device has too little memory");
    return buffer;
}

static double seconds(const Call& call, void* library, int repeats) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; i++) require(call(library) == CLBlastSuccess, "a call failed");
    clFinish(queue);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

static void race(const std::string& name, const Call& call) {
    if (name.find(wanted) == std::string::npos) return;
    constexpr int rounds = 9;
    std::array<std::array<double, rounds>, 2> times;
    int repeats[2];
    for (int side : {0, 1}) {
        seconds(call, libraries[side], 1);
        repeats[side] = std::ceil(0.015 / seconds(call, libraries[side], 1));
    }
    for (int round = 0; round < rounds; round++) {
        for (int side : {round % 2, 1 - round % 2}) times[side][round] = seconds(call, libraries[side], repeats[side]);
    }
    for (auto& side : times) std::sort(side.begin(), side.end());
    double first = times[0][rounds / 2], second = times[1][rounds / 2];
    ratios.push_back(second / first);
    std::printf("%-24s %10.3f ms %10.3f ms %7.2f\n", name.c_str(), 1e3 * first, 1e3 * second, second / first);
    std::fflush(stdout);
}

static void shapes() {
    const std::array<size_t, 4> suite[] = {
        {1, 256, 256, 256},  {1, 512, 512, 512},  {1, 1000, 1000, 1000}, {1, 4095, 4097, 4093}, {1, 8, 3200, 3200},
        {1, 1, 1029, 12544}, {1, 4096, 16, 4096}, {1, 64, 64, 262144},   {1, 4096, 4096, 32},   {1, 512, 3072, 768},
        {1, 197, 768, 3072}, {10000, 16, 16, 16}, {1000, 64, 64, 64},    {96, 512, 512, 64},
    };
    cl_mem a = random_buffer(1 << 25), b = random_buffer(1 << 25), c = random_buffer(1 << 25);
    for (auto& shape : suite) {
        size_t count = shape[0], m = shape[1], n = shape[2], k = shape[3];
        std::string name = std::to_string(m) + "x" + std::to_string(n) + "x" + std::to_string(k);
        if (count == 1) race(name, CALL(Sgemm, rows, no, no, m, n, k, 1, a, 0, k, b, 0, n, 0, c, 0, n));
        else race(std::to_string(count) + "@" + name,
                  CALL(SgemmStridedBatched, rows, no, no, m, n, k, 1, a, 0, k, m * k, b, 0, n, k * n, 0, c, 0, n, m * n, count));
    }
}

#define X a, 0, 1
#define Y b, 0, 1

// `scale` is 1 for a CPU.
static void routines(size_t scale) {
    size_t length = scale * scale << 24, n = 4096 * scale, half = n / 2, k = 63, band = 1 << 17;
    cl_mem a = random_buffer(2 * length), b = random_buffer(length), c = random_buffer(length);
    const cl_float2 one = {{1, 0}};
    RACE(Sswap, length, X, Y);
    RACE(Sscal, length, -1, X);
    RACE(Scopy, length, X, Y);
    RACE(Saxpy, length, 1, X, Y);
    RACE(Sdot, length, c, 0, X, Y);
    RACE(Cdotc, length / 2, c, 0, X, Y);
    RACE(Snrm2, length, c, 0, X);
    RACE(Sasum, length, c, 0, X);
    RACE(Ssum, length, c, 0, X);
    RACE(iSamax, length, c, 0, X);
    RACE(iSamin, length, c, 0, X);
    RACE(iSmax, length, c, 0, X);
    RACE(iSmin, length, c, 0, X);
    RACE(Shad, length, 1, X, Y, 1, c, 0, 1);

    RACE(Sgemv, columns, no, n, n, 1, a, 0, n, Y, 1, c, 0, 1);
    race("Sgemv transposed", CALL(Sgemv, columns, yes, n, n, 1, a, 0, n, Y, 1, c, 0, 1));
    RACE(Sgbmv, columns, no, band, band, k, k, 1, a, 0, 2 * k + 1, Y, 1, c, 0, 1);
    RACE(Ssymv, columns, lower, n, 1, a, 0, n, Y, 1, c, 0, 1);
    RACE(Ssbmv, columns, lower, n, k, 1, a, 0, k + 1, Y, 1, c, 0, 1);
    RACE(Sspmv, columns, lower, n, 1, a, 0, Y, 1, c, 0, 1);
    RACE(Chemv, columns, lower, n, one, a, 0, n, Y, one, c, 0, 1);
    RACE(Strmv, columns, lower, no, unit, n, a, 0, n, Y);
    RACE(Stbmv, columns, lower, no, unit, n, k, a, 0, k + 1, Y);
    RACE(Stpmv, columns, lower, no, unit, n, a, 0, Y);
    RACE(Strsv, columns, lower, no, unit, n, a, 0, n, Y);
    RACE(Sger, columns, n, n, 1, X, Y, c, 0, n);
    RACE(Ssyr, columns, lower, n, 1, X, c, 0, n);
    RACE(Sspr, columns, lower, n, 1, X, c, 0);
    RACE(Ssyr2, columns, lower, n, 1, X, Y, c, 0, n);
    RACE(Sspr2, columns, lower, n, 1, X, Y, c, 0);
    RACE(Cher2, columns, lower, half, one, X, Y, c, 0, half);
    RACE(Somatcopy, columns, no, n, n, 2, a, 0, n, c, 0, n);
    race("Somatcopy transposed", CALL(Somatcopy, columns, yes, n, n, 2, a, 0, n, c, 0, n));

    size_t m = n / 4;
    RACE(Ssymm, columns, left, lower, m, m, 1, a, 0, m, b, 0, m, 0, c, 0, m);
    RACE(Ssyrk, columns, lower, no, m, m, 1, a, 0, m, 0, c, 0, m);
    RACE(Ssyr2k, columns, lower, no, m, m, 1, a, 0, m, b, 0, m, 0, c, 0, m);
    RACE(Cherk, columns, lower, no, m, m, 1, a, 0, m, 0, c, 0, m);
    RACE(Strmm, columns, left, lower, no, unit, m, m, 1, a, 0, m, b, 0, m);
    RACE(Strsm, columns, left, lower, no, unit, m, m, 1, a, 0, m, b, 0, m);

    size_t images = scale * scale;
    const auto mode = CLBlastKernelModeCrossCorrelation;
    for (size_t stride : {1, 2}) {
        std::string name = " stride " + std::to_string(stride);
        race("Sim2col" + name, CALL(Sim2col, mode, 128 * images, 112, 112, 3, 3, 1, 1, stride, stride, 1, 1, a, 0, c, 0));
        race("Scol2im" + name, CALL(Scol2im, mode, 128 * images, 112, 112, 3, 3, 1, 1, stride, stride, 1, 1, a, 0, c, 0));
    }
    RACE(Sconvgemm, mode, 64, 56, 56, 3, 3, 1, 1, 1, 1, 1, 1, 64, 8 * images, a, 0, b, 0, c, 0);

    // Each member has factors of its own, and the offsets are in no order.
    size_t count = length / 4096;
    std::vector<size_t> offsets(count);
    std::vector<float> factors(count), ones(count, 1);
    for (size_t i = 0; i < count; i++) offsets[i] = i * 4096, factors[i] = 1 + i % 3;
    std::shuffle(offsets.begin(), offsets.end(), std::minstd_rand(1));
    const size_t* at = offsets.data();
    RACE(SaxpyBatched, 4096, factors.data(), a, at, 1, c, at, 1, count);
    for (size_t s : {16, 64}) {
        race("SgemmBatched " + std::to_string(s),
             CALL(SgemmBatched, columns, no, no, s, s, s, factors.data(), a, at, s, b, at, s, ones.data(), c, at, s, count));
    }
}

int main(int count, char** arguments) {
    require(count == 4 || count == 5, "usage: compare LIBRARY LIBRARY shapes|routines|first [PART]");
    if (count == 5) wanted = arguments[4];
    for (int side : {0, 1}) {
        libraries[side] = dlopen(arguments[1 + side], RTLD_NOW | RTLD_LOCAL);
        if (!libraries[side]) require(false, dlerror());
    }
    std::string mode = arguments[3];
    bool is_gpu = open_device();
    if (mode == "first") {
        cl_mem a = random_buffer(1 << 16), c = random_buffer(1 << 16);
        Call product = CALL(Sgemm, rows, no, no, 256, 256, 256, 1, a, 0, 256, a, 0, 256, 0, c, 0, 256);
        std::printf("%.1f ms\n", 1e3 * seconds(product, libraries[0], 1));
        return 0;
    }
    require(mode == "shapes" || mode == "routines", "name shapes, routines or first");
    mode == "shapes" ? shapes() : routines(is_gpu ? 4 : 1);
    require(!ratios.empty(), "no case has that in its name");
    double logarithms = 0;
    for (double ratio : ratios) logarithms += std::log(ratio);
    std::printf("geometric mean %.2f, least %.2f\n", std::exp(logarithms / ratios.size()), *std::min_element(ratios.begin(), ratios.end()));
}
