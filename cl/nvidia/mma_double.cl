// One warp's share of a stage in f64, real or complex.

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

// One line at k and k + 4. Single loads land in the registers that the instruction wants.
#define NUMBER_AT(factor, stage, line, k) (*(const local Number*)(stage + place_##factor(line, k)))
#define LOAD_PAIR(factor, stage, line, k) (Pair)(NUMBER_AT(factor, stage, line, k), NUMBER_AT(factor, stage, line, k + 4))

#if PARTS == 2
// Flipping the bit keeps the f64 units free.
INLINE double2 negated_if(bool wanted, double2 x) { return as_double2(as_ulong2(x) ^ (ulong)wanted << 63); }
#endif

INLINE void multiply_stage(Number sums[BLOCKS_M][BLOCKS_N][4], const local uchar* stage, uint row, uint column, int flags) {
    uint lane = get_local_id(0) % 32;
    UNROLL for (int step = 0; step < TILE_K; step += 8) {
        uint k = lane % 4 + step;
        Pair b[BLOCKS_N];
        UNROLL for (int j = 0; j < BLOCKS_N; j++) b[j] = LOAD_PAIR(b, stage + TILE_M * 128, column + 8 * j + lane / 4, k);
        UNROLL for (int i = 0; i < BLOCKS_M; i++) {
            Pair top = LOAD_PAIR(a, stage, row + 16 * i + lane / 4, k);
            Pair bottom = LOAD_PAIR(a, stage, row + 16 * i + 8 + lane / 4, k);
            UNROLL for (int j = 0; j < BLOCKS_N; j++) {
                Number* sum = sums[i][j];
#if PARTS == 1
                double4 block = multiply_add_block(top, bottom, b[j], (double4)(sum[0], sum[1], sum[2], sum[3]));
                sum[0] = block.s0, sum[1] = block.s1, sum[2] = block.s2, sum[3] = block.s3;
#else
                bool flip_a = flags & CONJUGATE_A, flip_b = flags & CONJUGATE_B;
                double2 top_im = negated_if(flip_a, top.odd), bottom_im = negated_if(flip_a, bottom.odd);
                double4 re = (double4)(sum[0].x, sum[1].x, sum[2].x, sum[3].x);
                double4 im = (double4)(sum[0].y, sum[1].y, sum[2].y, sum[3].y);
                re = multiply_add_block(top.even, bottom.even, b[j].even, re);
                im = multiply_add_block(top.even, bottom.even, negated_if(flip_b, b[j].odd), im);
                re = multiply_add_block(top_im, bottom_im, negated_if(!flip_b, b[j].odd), re);
                im = multiply_add_block(top_im, bottom_im, b[j].even, im);
                sum[0] = (Number)(re.s0, im.s0), sum[1] = (Number)(re.s1, im.s1);
                sum[2] = (Number)(re.s2, im.s2), sum[3] = (Number)(re.s3, im.s3);
#endif
            }
        }
    }
}
