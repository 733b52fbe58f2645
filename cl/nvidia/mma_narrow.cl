// One warp's share of a tile in f16, bf16, TF32 or int8.

// Four 8 x 16-byte matrices: 16 lines of 32 bytes of k, as `mma` wants its A.
#define LOAD_MATRICES(to, address, modifier) \
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" modifier ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address) : "memory")
#define LOAD_FRAGMENT(to, factor, stage, line, step) \
    if (IS_K_MAJOR_##factor) { \
        LOAD_MATRICES(to, stage + place_##factor(line + lane % 16, (2 * step + lane / 16) * (TILE_K / 8)), ""); \
    } else { \
        LOAD_MATRICES(to, stage + place_##factor(line + lane / 8 % 2 * 8, 16 * step + lane / 16 * 8 + lane % 8), ".trans"); \
    }

INLINE void multiply_stage(Sum sums[BLOCKS_M][BLOCKS_N][4], const local uchar* stage, uint row, uint column) {
    uint lane = get_local_id(0) % 32, a_stage = (uint)(size_t)stage, b_stage = a_stage + TILE_M * 128;
#if SPLIT
    // The matrix units truncate as they add, so they only ever hold a short sum.
    Sum run[BLOCKS_M][BLOCKS_N][4];
    EACH_SUM run[i][j][s] = 0;
#else
#define run sums
#endif
    UNROLL for (int step = 0; step < STEPS; step++) {
        uint a[BLOCKS_M][4], b[BLOCKS_N / 2][4];
        UNROLL for (int i = 0; i < BLOCKS_M; i++) { LOAD_FRAGMENT(a[i], a, a_stage, row + 16 * i, A_STEP(step)) }
        UNROLL for (int j = 0; j < BLOCKS_N / 2; j++) { LOAD_FRAGMENT(b[j], b, b_stage, column + 16 * j, B_STEP(step)) }
        EACH_BLOCK {
            multiply_add_reals(run[i][j], (uint2)(a[i][0], a[i][2]), (uint2)(a[i][1], a[i][3]),
                               (uint2)(b[j / 2][j % 2], b[j / 2][j % 2 + 2]));
        }
    }
#if SPLIT
    EACH_SUM sums[i][j][s] += run[i][j][s];
#endif
}

INLINE void multiply_tile(Sum sums[BLOCKS_M][BLOCKS_N][4], Pipeline* pipeline, const local uchar* ring, uint row,
                          uint column, int flags) {
    ROLLED for (uint stage = 0; has_stage_left(pipeline); stage = stage_after(stage)) {
        AWAIT_COPIES(STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        fill_stage(pipeline, 0);
        multiply_stage(sums, ring + stage, row, column);
    }
}
