// A C++ program that knows only CLBlast's headers.
#include <clblast.h>
#include <clblast_c.h>
#include <clblast_half.h>

#include <cmath>
#include <complex>
#include <cstdio>

#define CHECK(condition) \
    if (!(condition)) return std::printf("line %d: %s\n", __LINE__, #condition), 1

using namespace clblast;
using Complex = std::complex<double>;

int main() {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);

    Complex z[2] = {{1, 2}, {3, 0}};
    cl_mem zs = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof z, z, nullptr);
    const auto rows = Layout::kRowMajor;
    const auto no = Transpose::kNo;
    const auto success = StatusCode::kSuccess;
    CHECK(Herk<double>(rows, Triangle::kUpper, no, 1, 1, 2, zs, 0, 1, 1, zs, 1, 1, &queue) == success);
    CHECK(Gemm<Complex>(rows, no, no, 1, 1, 1, {0, 1}, zs, 0, 1, zs, 0, 1, {2, 0}, zs, 1, 1, &queue) == success);
    CHECK(CLBlastZscal(1, cl_double2{{0, 1}}, zs, 0, 1, &queue, nullptr) == CLBlastSuccess);
    clEnqueueReadBuffer(queue, zs, CL_TRUE, 0, sizeof z, z, 0, nullptr, nullptr);
    CHECK(z[0] == Complex(-2, 1) && z[1] == Complex(22, -3));

    half h = FloatToHalf(1.5f);
    cl_mem hs = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof h, &h, nullptr);
    CHECK(Scal<half>(1, FloatToHalf(-3), hs, 0, 1, &queue) == success);
    clEnqueueReadBuffer(queue, hs, CL_TRUE, 0, sizeof h, &h, 0, nullptr, nullptr);
    CHECK(HalfToFloat(h) == -4.5f);
    for (half bits = 0; bits < 0x7bff; bits++) {
        float value = HalfToFloat(bits), tie = (value + HalfToFloat(bits + 1)) / 2;
        CHECK(FloatToHalf(-value) == (bits | 0x8000) && FloatToHalf(tie) == bits + bits % 2);
    }
    CHECK(HalfToFloat(1) == 0x1p-24f && FloatToHalf(65520) == 0x7c00 && std::isnan(HalfToFloat(FloatToHalf(NAN))));

    size_t bytes = 0;
    std::unordered_map<std::string, size_t> parameters = {{"WGS", 64}};
    CHECK(GemmTempBufferSize<float>(rows, no, no, 9, 9, 9, 0, 9, 0, 9, 0, 9, &queue, bytes) == success && bytes > 0);
    CHECK(OverrideParameters(device, "Xaxpy", Precision::kSingle, parameters) == success);
    CHECK(RetrieveParameters(device, "Xaxpy", Precision::kSingle, parameters) == success && parameters.size() == 1);
    CHECK(TuneXaxpy<float>(&queue, 1024, 1.0, parameters) == StatusCode::kNotImplemented);
    CHECK(ClearCache() == success);
}
