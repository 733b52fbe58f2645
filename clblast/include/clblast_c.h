/* The C interface of CLBlast 1.7, as kilnblas provides it. Generated from interface.txt. */
#ifndef KILNBLAS_CLBLAST_C_H
#define KILNBLAS_CLBLAST_C_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/opencl.h>
#endif

#define CLBLAST_VERSION_MAJOR 1
#define CLBLAST_VERSION_MINOR 7
#define CLBLAST_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CLBlastStatusCode_ {
    CLBlastSuccess = 0,
    CLBlastOpenCLCompilerNotAvailable = -3,
    CLBlastTempBufferAllocFailure = -4,
    CLBlastOpenCLOutOfResources = -5,
    CLBlastOpenCLOutOfHostMemory = -6,
    CLBlastOpenCLBuildProgramFailure = -11,
    CLBlastInvalidValue = -30,
    CLBlastInvalidCommandQueue = -36,
    CLBlastInvalidMemObject = -38,
    CLBlastInvalidBinary = -42,
    CLBlastInvalidBuildOptions = -43,
    CLBlastInvalidProgram = -44,
    CLBlastInvalidProgramExecutable = -45,
    CLBlastInvalidKernelName = -46,
    CLBlastInvalidKernelDefinition = -47,
    CLBlastInvalidKernel = -48,
    CLBlastInvalidArgIndex = -49,
    CLBlastInvalidArgValue = -50,
    CLBlastInvalidArgSize = -51,
    CLBlastInvalidKernelArgs = -52,
    CLBlastInvalidLocalNumDimensions = -53,
    CLBlastInvalidLocalThreadsTotal = -54,
    CLBlastInvalidLocalThreadsDim = -55,
    CLBlastInvalidGlobalOffset = -56,
    CLBlastInvalidEventWaitList = -57,
    CLBlastInvalidEvent = -58,
    CLBlastInvalidOperation = -59,
    CLBlastInvalidBufferSize = -61,
    CLBlastInvalidGlobalWorkSize = -63,
    CLBlastInsufficientMemoryY = -1007,
    CLBlastInsufficientMemoryX = -1008,
    CLBlastInsufficientMemoryC = -1009,
    CLBlastInsufficientMemoryB = -1010,
    CLBlastInsufficientMemoryA = -1011,
    CLBlastInvalidIncrementY = -1012,
    CLBlastInvalidIncrementX = -1013,
    CLBlastInvalidLeadDimC = -1014,
    CLBlastInvalidLeadDimB = -1015,
    CLBlastInvalidLeadDimA = -1016,
    CLBlastInvalidDimension = -1017,
    CLBlastInvalidVectorY = -1018,
    CLBlastInvalidVectorX = -1019,
    CLBlastInvalidMatrixC = -1020,
    CLBlastInvalidMatrixB = -1021,
    CLBlastInvalidMatrixA = -1022,
    CLBlastNotImplemented = -1024,
    CLBlastInsufficientMemoryZ = -2036,
    CLBlastInvalidIncrementZ = -2037,
    CLBlastInvalidVectorZ = -2038,
    CLBlastUnexpectedError = -2039,
    CLBlastUnknownError = -2040,
    CLBlastDatabaseError = -2041,
    CLBlastInsufficientMemoryScalar = -2042,
    CLBlastInvalidVectorScalar = -2043,
    CLBlastNoDoublePrecision = -2044,
    CLBlastNoHalfPrecision = -2045,
    CLBlastInvalidLocalMemUsage = -2046,
    CLBlastMissingOverrideParameter = -2047,
    CLBlastInvalidOverrideKernel = -2048,
    CLBlastInvalidBatchCount = -2049,
    CLBlastInsufficientMemoryTemp = -2050
} CLBlastStatusCode;

typedef enum CLBlastLayout_ {
    CLBlastLayoutRowMajor = 101,
    CLBlastLayoutColMajor = 102
} CLBlastLayout;

typedef enum CLBlastTranspose_ {
    CLBlastTransposeNo = 111,
    CLBlastTransposeYes = 112,
    CLBlastTransposeConjugate = 113
} CLBlastTranspose;

typedef enum CLBlastTriangle_ {
    CLBlastTriangleUpper = 121,
    CLBlastTriangleLower = 122
} CLBlastTriangle;

typedef enum CLBlastDiagonal_ {
    CLBlastDiagonalNonUnit = 131,
    CLBlastDiagonalUnit = 132
} CLBlastDiagonal;

typedef enum CLBlastSide_ {
    CLBlastSideLeft = 141,
    CLBlastSideRight = 142
} CLBlastSide;

typedef enum CLBlastKernelMode_ {
    CLBlastKernelModeCrossCorrelation = 151,
    CLBlastKernelModeConvolution = 152
} CLBlastKernelMode;

typedef enum CLBlastPrecision_ {
    CLBlastPrecisionHalf = 16,
    CLBlastPrecisionSingle = 32,
    CLBlastPrecisionDouble = 64,
    CLBlastPrecisionComplexSingle = 3232,
    CLBlastPrecisionComplexDouble = 6464,
    CLBlastPrecisionAny = -1
} CLBlastPrecision;

CLBlastStatusCode CLBlastSrotg(cl_mem sa_buffer, size_t sa_offset, cl_mem sb_buffer, size_t sb_offset, cl_mem sc_buffer, size_t sc_offset, cl_mem ss_buffer, size_t ss_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDrotg(cl_mem sa_buffer, size_t sa_offset, cl_mem sb_buffer, size_t sb_offset, cl_mem sc_buffer, size_t sc_offset, cl_mem ss_buffer, size_t ss_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSrotmg(cl_mem sd1_buffer, size_t sd1_offset, cl_mem sd2_buffer, size_t sd2_offset, cl_mem sx1_buffer, size_t sx1_offset, cl_mem sy1_buffer, size_t sy1_offset, cl_mem sparam_buffer, size_t sparam_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDrotmg(cl_mem sd1_buffer, size_t sd1_offset, cl_mem sd2_buffer, size_t sd2_offset, cl_mem sx1_buffer, size_t sx1_offset, cl_mem sy1_buffer, size_t sy1_offset, cl_mem sparam_buffer, size_t sparam_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSrot(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, float cos, float sin, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDrot(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, double cos, double sin, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSrotm(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem sparam_buffer, size_t sparam_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDrotm(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem sparam_buffer, size_t sparam_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSswap(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDswap(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCswap(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZswap(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHswap(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSscal(size_t n, float alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDscal(size_t n, double alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCscal(size_t n, cl_float2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZscal(size_t n, cl_double2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHscal(size_t n, cl_half alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastScopy(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDcopy(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCcopy(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZcopy(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHcopy(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSaxpy(size_t n, float alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDaxpy(size_t n, double alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCaxpy(size_t n, cl_float2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZaxpy(size_t n, cl_double2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHaxpy(size_t n, cl_half alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSdot(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDdot(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHdot(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCdotu(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZdotu(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCdotc(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZdotc(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSnrm2(size_t n, cl_mem nrm2_buffer, size_t nrm2_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDnrm2(size_t n, cl_mem nrm2_buffer, size_t nrm2_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastScnrm2(size_t n, cl_mem nrm2_buffer, size_t nrm2_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDznrm2(size_t n, cl_mem nrm2_buffer, size_t nrm2_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHnrm2(size_t n, cl_mem nrm2_buffer, size_t nrm2_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSasum(size_t n, cl_mem asum_buffer, size_t asum_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDasum(size_t n, cl_mem asum_buffer, size_t asum_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastScasum(size_t n, cl_mem asum_buffer, size_t asum_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDzasum(size_t n, cl_mem asum_buffer, size_t asum_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHasum(size_t n, cl_mem asum_buffer, size_t asum_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSsum(size_t n, cl_mem sum_buffer, size_t sum_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDsum(size_t n, cl_mem sum_buffer, size_t sum_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastScsum(size_t n, cl_mem sum_buffer, size_t sum_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDzsum(size_t n, cl_mem sum_buffer, size_t sum_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHsum(size_t n, cl_mem sum_buffer, size_t sum_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiSamax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiDamax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiCamax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiZamax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiHamax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiSamin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiDamin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiCamin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiZamin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiHamin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiSmax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiDmax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiCmax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiZmax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiHmax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiSmin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiDmin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiCmin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiZmin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastiHmin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSgemv(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, float beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDgemv(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, double beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCgemv(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_float2 beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZgemv(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_double2 beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHgemv(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, cl_half alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_half beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSgbmv(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, size_t kl, size_t ku, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, float beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDgbmv(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, size_t kl, size_t ku, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, double beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCgbmv(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, size_t kl, size_t ku, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_float2 beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZgbmv(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, size_t kl, size_t ku, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_double2 beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHgbmv(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, size_t kl, size_t ku, cl_half alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_half beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastChemv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_float2 beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZhemv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_double2 beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastChbmv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, size_t k, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_float2 beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZhbmv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, size_t k, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_double2 beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastChpmv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_float2 alpha, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_float2 beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZhpmv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_double2 alpha, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_double2 beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSsymv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, float beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDsymv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, double beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHsymv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_half alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_half beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSsbmv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, size_t k, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, float beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDsbmv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, size_t k, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, double beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHsbmv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, size_t k, cl_half alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_half beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSspmv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, float alpha, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, float beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDspmv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, double alpha, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, double beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHspmv(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_half alpha, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_half beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastStrmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDtrmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCtrmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZtrmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHtrmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastStbmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDtbmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCtbmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZtbmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHtbmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastStpmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDtpmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCtpmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZtpmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHtpmv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastStrsv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDtrsv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCtrsv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZtrsv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastStbsv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDtbsv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCtbsv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZtbsv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastStpsv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDtpsv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCtpsv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZtpsv(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSger(CLBlastLayout layout, size_t m, size_t n, float alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDger(CLBlastLayout layout, size_t m, size_t n, double alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHger(CLBlastLayout layout, size_t m, size_t n, cl_half alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCgeru(CLBlastLayout layout, size_t m, size_t n, cl_float2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZgeru(CLBlastLayout layout, size_t m, size_t n, cl_double2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCgerc(CLBlastLayout layout, size_t m, size_t n, cl_float2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZgerc(CLBlastLayout layout, size_t m, size_t n, cl_double2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCher(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, float alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZher(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, double alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastChpr(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, float alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZhpr(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, double alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCher2(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_float2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZher2(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_double2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastChpr2(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_float2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZhpr2(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_double2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSsyr(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, float alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDsyr(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, double alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHsyr(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_half alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSspr(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, float alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDspr(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, double alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHspr(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_half alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSsyr2(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, float alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDsyr2(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, double alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHsyr2(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_half alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSspr2(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, float alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDspr2(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, double alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHspr2(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, cl_half alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem ap_buffer, size_t ap_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSgemm(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, float beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDgemm(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, double beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCgemm(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_float2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZgemm(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_double2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHgemm(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, cl_half alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_half beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSgemmWithTempBuffer(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, float beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event, cl_mem temp_buffer);
CLBlastStatusCode CLBlastDgemmWithTempBuffer(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, double beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event, cl_mem temp_buffer);
CLBlastStatusCode CLBlastCgemmWithTempBuffer(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_float2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event, cl_mem temp_buffer);
CLBlastStatusCode CLBlastZgemmWithTempBuffer(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_double2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event, cl_mem temp_buffer);
CLBlastStatusCode CLBlastHgemmWithTempBuffer(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, cl_half alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_half beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event, cl_mem temp_buffer);
CLBlastStatusCode CLBlastSsymm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, float beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDsymm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, double beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCsymm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_float2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZsymm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_double2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHsymm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n, cl_half alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_half beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastChemm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_float2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZhemm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, size_t m, size_t n, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_double2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSsyrk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, size_t n, size_t k, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, float beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDsyrk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, size_t n, size_t k, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, double beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCsyrk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, size_t n, size_t k, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_float2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZsyrk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, size_t n, size_t k, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_double2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHsyrk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, size_t n, size_t k, cl_half alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_half beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCherk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, size_t n, size_t k, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, float beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZherk(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose a_transpose, size_t n, size_t k, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, double beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSsyr2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose ab_transpose, size_t n, size_t k, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, float beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDsyr2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose ab_transpose, size_t n, size_t k, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, double beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCsyr2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose ab_transpose, size_t n, size_t k, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_float2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZsyr2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose ab_transpose, size_t n, size_t k, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_double2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHsyr2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose ab_transpose, size_t n, size_t k, cl_half alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_half beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCher2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose ab_transpose, size_t n, size_t k, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, float beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZher2k(CLBlastLayout layout, CLBlastTriangle triangle, CLBlastTranspose ab_transpose, size_t n, size_t k, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, double beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastStrmm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t m, size_t n, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDtrmm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t m, size_t n, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCtrmm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t m, size_t n, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZtrmm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t m, size_t n, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHtrmm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t m, size_t n, cl_half alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastStrsm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t m, size_t n, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDtrsm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t m, size_t n, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCtrsm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t m, size_t n, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZtrsm(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle, CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t m, size_t n, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastShad(size_t n, float alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, float beta, cl_mem z_buffer, size_t z_offset, size_t z_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDhad(size_t n, double alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, double beta, cl_mem z_buffer, size_t z_offset, size_t z_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastChad(size_t n, cl_float2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_float2 beta, cl_mem z_buffer, size_t z_offset, size_t z_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZhad(size_t n, cl_double2 alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_double2 beta, cl_mem z_buffer, size_t z_offset, size_t z_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHhad(size_t n, cl_half alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_half beta, cl_mem z_buffer, size_t z_offset, size_t z_inc, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSomatcopy(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDomatcopy(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastComatcopy(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZomatcopy(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHomatcopy(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n, cl_half alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSim2col(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem im_buffer, size_t im_offset, cl_mem col_buffer, size_t col_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDim2col(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem im_buffer, size_t im_offset, cl_mem col_buffer, size_t col_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCim2col(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem im_buffer, size_t im_offset, cl_mem col_buffer, size_t col_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZim2col(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem im_buffer, size_t im_offset, cl_mem col_buffer, size_t col_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHim2col(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem im_buffer, size_t im_offset, cl_mem col_buffer, size_t col_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastScol2im(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem col_buffer, size_t col_offset, cl_mem im_buffer, size_t im_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDcol2im(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem col_buffer, size_t col_offset, cl_mem im_buffer, size_t im_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCcol2im(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem col_buffer, size_t col_offset, cl_mem im_buffer, size_t im_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZcol2im(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem col_buffer, size_t col_offset, cl_mem im_buffer, size_t im_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHcol2im(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem col_buffer, size_t col_offset, cl_mem im_buffer, size_t im_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSconvgemm(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, size_t num_kernels, size_t batch_count, cl_mem im_buffer, size_t im_offset, cl_mem kernel_buffer, size_t kernel_offset, cl_mem result_buffer, size_t result_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDconvgemm(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, size_t num_kernels, size_t batch_count, cl_mem im_buffer, size_t im_offset, cl_mem kernel_buffer, size_t kernel_offset, cl_mem result_buffer, size_t result_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHconvgemm(CLBlastKernelMode kernel_mode, size_t channels, size_t height, size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w, size_t num_kernels, size_t batch_count, cl_mem im_buffer, size_t im_offset, cl_mem kernel_buffer, size_t kernel_offset, cl_mem result_buffer, size_t result_offset, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSaxpyBatched(size_t n, const float* alphas, cl_mem x_buffer, const size_t* x_offsets, size_t x_inc, cl_mem y_buffer, const size_t* y_offsets, size_t y_inc, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDaxpyBatched(size_t n, const double* alphas, cl_mem x_buffer, const size_t* x_offsets, size_t x_inc, cl_mem y_buffer, const size_t* y_offsets, size_t y_inc, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCaxpyBatched(size_t n, const cl_float2* alphas, cl_mem x_buffer, const size_t* x_offsets, size_t x_inc, cl_mem y_buffer, const size_t* y_offsets, size_t y_inc, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZaxpyBatched(size_t n, const cl_double2* alphas, cl_mem x_buffer, const size_t* x_offsets, size_t x_inc, cl_mem y_buffer, const size_t* y_offsets, size_t y_inc, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHaxpyBatched(size_t n, const cl_half* alphas, cl_mem x_buffer, const size_t* x_offsets, size_t x_inc, cl_mem y_buffer, const size_t* y_offsets, size_t y_inc, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSgemmBatched(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, const float* alphas, cl_mem a_buffer, const size_t* a_offsets, size_t a_ld, cl_mem b_buffer, const size_t* b_offsets, size_t b_ld, const float* betas, cl_mem c_buffer, const size_t* c_offsets, size_t c_ld, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDgemmBatched(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, const double* alphas, cl_mem a_buffer, const size_t* a_offsets, size_t a_ld, cl_mem b_buffer, const size_t* b_offsets, size_t b_ld, const double* betas, cl_mem c_buffer, const size_t* c_offsets, size_t c_ld, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCgemmBatched(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, const cl_float2* alphas, cl_mem a_buffer, const size_t* a_offsets, size_t a_ld, cl_mem b_buffer, const size_t* b_offsets, size_t b_ld, const cl_float2* betas, cl_mem c_buffer, const size_t* c_offsets, size_t c_ld, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZgemmBatched(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, const cl_double2* alphas, cl_mem a_buffer, const size_t* a_offsets, size_t a_ld, cl_mem b_buffer, const size_t* b_offsets, size_t b_ld, const cl_double2* betas, cl_mem c_buffer, const size_t* c_offsets, size_t c_ld, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHgemmBatched(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, const cl_half* alphas, cl_mem a_buffer, const size_t* a_offsets, size_t a_ld, cl_mem b_buffer, const size_t* b_offsets, size_t b_ld, const cl_half* betas, cl_mem c_buffer, const size_t* c_offsets, size_t c_ld, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSgemmStridedBatched(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, float alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, size_t a_stride, cl_mem b_buffer, size_t b_offset, size_t b_ld, size_t b_stride, float beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, size_t c_stride, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastDgemmStridedBatched(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, double alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, size_t a_stride, cl_mem b_buffer, size_t b_offset, size_t b_ld, size_t b_stride, double beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, size_t c_stride, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastCgemmStridedBatched(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, cl_float2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, size_t a_stride, cl_mem b_buffer, size_t b_offset, size_t b_ld, size_t b_stride, cl_float2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, size_t c_stride, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastZgemmStridedBatched(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, cl_double2 alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, size_t a_stride, cl_mem b_buffer, size_t b_offset, size_t b_ld, size_t b_stride, cl_double2 beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, size_t c_stride, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastHgemmStridedBatched(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, cl_half alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, size_t a_stride, cl_mem b_buffer, size_t b_offset, size_t b_ld, size_t b_stride, cl_half beta, cl_mem c_buffer, size_t c_offset, size_t c_ld, size_t c_stride, size_t batch_count, cl_command_queue* queue, cl_event* event);
CLBlastStatusCode CLBlastSGemmTempBufferSize(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, size_t a_offset, size_t a_ld, size_t b_offset, size_t b_ld, size_t c_offset, size_t c_ld, cl_command_queue* queue, size_t* temp_buffer_size);
CLBlastStatusCode CLBlastDGemmTempBufferSize(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, size_t a_offset, size_t a_ld, size_t b_offset, size_t b_ld, size_t c_offset, size_t c_ld, cl_command_queue* queue, size_t* temp_buffer_size);
CLBlastStatusCode CLBlastCGemmTempBufferSize(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, size_t a_offset, size_t a_ld, size_t b_offset, size_t b_ld, size_t c_offset, size_t c_ld, cl_command_queue* queue, size_t* temp_buffer_size);
CLBlastStatusCode CLBlastZGemmTempBufferSize(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, size_t a_offset, size_t a_ld, size_t b_offset, size_t b_ld, size_t c_offset, size_t c_ld, cl_command_queue* queue, size_t* temp_buffer_size);
CLBlastStatusCode CLBlastHGemmTempBufferSize(CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, size_t a_offset, size_t a_ld, size_t b_offset, size_t b_ld, size_t c_offset, size_t c_ld, cl_command_queue* queue, size_t* temp_buffer_size);
CLBlastStatusCode CLBlastClearCache(void);
CLBlastStatusCode CLBlastFillCache(cl_device_id device);
CLBlastStatusCode CLBlastOverrideParameters(cl_device_id device, const char* kernel_name, CLBlastPrecision precision, size_t num_parameters, const char** parameters_names, const size_t* parameters_values);

#ifdef __cplusplus
}
#endif

#endif
