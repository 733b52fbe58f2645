// A sub-group's SUB_M x SUB_N share of a tile, as the BLOCK_M x BLOCK_N blocks of its instruction.
// A lane holds SUMS of each block, all in one column; SUM_ROW gives their rows.

// AMD's waves are runs of consecutive work-items.
#ifndef ATTRIBUTES
#define ATTRIBUTES
#define SUB_GROUP_ID ((uint)get_local_id(0) / SUB_GROUP)
#define LANE ((uint)get_local_id(0) % SUB_GROUP)
#define KEEP_ORDER __builtin_amdgcn_sched_barrier(0)
#endif

#define BLOCKS_M (SUB_M / BLOCK_M)
#define BLOCKS_N (SUB_N / BLOCK_N)
#define BLOCKS (BLOCKS_M * BLOCKS_N)
#define SUB_ROW (SUB_GROUP_ID / (TILE_N / SUB_N) * SUB_M)
#define SUB_COLUMN (SUB_GROUP_ID % (TILE_N / SUB_N) * SUB_N)

#if SUMS == 8
#define ROTATED(sums) (sums).s12345670
#else
#define ROTATED(sums) (sums).s1230
#endif

// `row` and `column` are the sub-group's first. The loop stays rolled: unrolled, its addresses take
// the registers that the main loop needs.
INLINE void store_sums(const Output* out, int row, int column, const Sums sums[BLOCKS]) {
    ROLLED for (int block = 0; block < BLOCKS; block++) {
        int top = row + block / BLOCKS_N * BLOCK_M, left = column + block % BLOCKS_N * BLOCK_N;
        // Compilers would turn a comparison into an index, which moves all the sums to memory.
        Sums held = sums[0];
        UNROLL for (int other = 1; other < BLOCKS; other++) {
            if ((1u << block) & (1u << other)) held = sums[other];
        }
#if !FUSED
        if (takes_lanes(out) && is_interior(out, top, left, BLOCK_M, BLOCK_N)) {
            Output corner = *out;
            corner.c = lanes_at(out, top + SUM_ROW(LANE, 0), left + LANE % BLOCK_N);
            UNROLL for (int s = 0; s < SUMS; s++, held = ROTATED(held)) {
                store_interior_results(&corner, SUM_ROW(0, s), 0, held.s0);
            }
            continue;
        }
#endif
        ROLLED for (int s = 0; s < SUMS; s++, held = ROTATED(held)) {
            store_result(out, top + SUM_ROW(LANE, s), left + LANE % BLOCK_N, held.s0);
        }
    }
}
