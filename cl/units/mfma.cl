// AMD's MFMA units, in waves of 64. Each quarter of the wave holds a quarter of k, and 4 rows of the
// sums. A lane's chunk feeds several instructions: that reorders k, but alike in A and B.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define LANE_CHUNKS 1
#define MFMA(shape, sums, a, b) sums = __builtin_amdgcn_mfma_##shape(a, b, sums, 0, 0, 0)
#define BOTH_HALVES(shape, sums, a, b) (MFMA(shape, sums, (a).lo, (b).lo), MFMA(shape, sums, (a).hi, (b).hi))

#if INPUT_BYTES == 8
#define SUM_ROW(lane, s) ((lane) / 16 + 4 * (s))
#else
#define SUM_ROW(lane, s) ((lane) / 16 * 4 + (s))
#endif

#if INPUT_BYTES == 8
#define MULTIPLY(sums, a, b) BOTH_HALVES(f64_16x16x4f64, sums, as_double2(a), as_double2(b))
#elif INPUT_BYTES == 4
#define MULTIPLY(sums, a, b) \
    (BOTH_HALVES(f32_16x16x4f32, sums, as_float4(a).lo, as_float4(b).lo), \
     BOTH_HALVES(f32_16x16x4f32, sums, as_float4(a).hi, as_float4(b).hi))
#elif BF16
#define MULTIPLY(sums, a, b) BOTH_HALVES(f32_16x16x16bf16_1k, sums, as_short8(a), as_short8(b))
#else
#define MULTIPLY(sums, a, b) BOTH_HALVES(f32_16x16x16f16, sums, as_half8(a), as_half8(b))
#endif
