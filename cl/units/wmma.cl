// AMD's WMMA units, in waves of 32. An instruction takes 16 of k. Each lane holds part of a row of
// A, of a column of B, and of a column of the sums.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#if RDNA4
// Each half of the wave holds half of k, and 8 rows of the sums.
#define SUM_ROW(lane, s) ((lane) / 16 * 8 + (s))
#define LANE_CHUNKS 1
#if BF16
#define MULTIPLY(sums, a, b) \
    sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(as_short8(a), as_short8(b), sums)
#else
#define MULTIPLY(sums, a, b) \
    sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(as_half8(a), as_half8(b), sums)
#endif

#else
// Both halves of the wave hold all of k, and alternate rows of the sums.
#define SUM_ROW(lane, s) ((lane) / 16 + 2 * (s))
#define LANE_CHUNKS 2
#if BF16
#define MULTIPLY(sums, a, b) \
    sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(as_short16(a), as_short16(b), sums)
#else
#define MULTIPLY(sums, a, b) \
    sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(as_half16(a), as_half16(b), sums)
#endif
#endif
