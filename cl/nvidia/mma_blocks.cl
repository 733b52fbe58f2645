// A warp's WARP_M x WARP_N share of a tile, as the 16 x 8 blocks that `mma.sync` computes.

#define BLOCKS_M (WARP_M / 16)
#define BLOCKS_N (WARP_N / 8)
#define EACH_BLOCK UNROLL for (int i = 0; i < BLOCKS_M; i++) UNROLL for (int j = 0; j < BLOCKS_N; j++)
#define EACH_SUM EACH_BLOCK UNROLL for (int s = 0; s < 4; s++)

#if IN_DOUBLE

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// A sum in the units, and two elements of a line. f32 is widened on its way in.
#if PARTS == 1
typedef double Running;
typedef double2 Fragment;
#else
typedef double2 Running;
typedef double4 Fragment;
#endif

// sums += A B, for a 16 x 8 block and 8 of k. `top` and `bottom` are two rows of A.
INLINE double4 multiply_add_block(double2 top, double2 bottom, double2 b, double4 sums) {
    double s0 = sums.s0, s1 = sums.s1, s2 = sums.s2, s3 = sums.s3;
#if WIDE_DOUBLE_MMA
    __asm__ volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+d"(s0), "+d"(s1), "+d"(s2), "+d"(s3)
                     : "d"(top.x), "d"(bottom.x), "d"(top.y), "d"(bottom.y), "d"(b.x), "d"(b.y));
#else
#define MMA_8X8(left, right, a, b) \
    __asm__ volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};" \
                     : "+d"(left), "+d"(right) : "d"(a), "d"(b))
    MMA_8X8(s0, s1, top.x, b.x);
    MMA_8X8(s2, s3, bottom.x, b.x);
    MMA_8X8(s0, s1, top.y, b.y);
    MMA_8X8(s2, s3, bottom.y, b.y);
#endif
    return (double4)(s0, s1, s2, s3);
}

INLINE void multiply_add_reals(double* sum, double2 top, double2 bottom, double2 b) {
    double4 block = multiply_add_block(top, bottom, b, (double4)(sum[0], sum[1], sum[2], sum[3]));
    sum[0] = block.s0, sum[1] = block.s1, sum[2] = block.s2, sum[3] = block.s3;
}

#else

typedef Sum Running;
typedef uint2 Fragment;

// sums += A B, for a 16 x 8 block and 32 bytes of k. MMA_SHAPE names the instruction's types.
INLINE void multiply_add_reals(Sum* sum, uint2 top, uint2 bottom, uint2 b) {
    __asm__ volatile("mma.sync.aligned." MMA_SHAPE " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : SUM_REGISTER(sum[0]), SUM_REGISTER(sum[1]), SUM_REGISTER(sum[2]), SUM_REGISTER(sum[3])
                     : "r"(top.x), "r"(bottom.x), "r"(top.y), "r"(bottom.y), "r"(b.x), "r"(b.y));
}

#endif

INLINE void stash_blocks(local Sum* tile, int row, int column, Running sums[BLOCKS_M][BLOCKS_N][4]) {
    EACH_BLOCK stash_block(tile, row + 16 * i, column + 8 * j, sums[i][j][0], sums[i][j][1], sums[i][j][2], sums[i][j][3]);
}
