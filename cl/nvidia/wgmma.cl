// C = epilogue(A B) with Hopper's `wgmma`. Requires k >= 1.
//
// Each 128 work-items compute 64 rows of a TILE_M x TILE_N tile, straight from local memory.
// One stage's instructions are still running when the next stage's are issued, so copies run
// STAGES - 2 stages ahead.
//
// The compiler's target lacks these instructions. They go out as comments behind HOPPER_MARK,
// which the host removes from the PTX. The generator defines WGMMA(sums, a, b, keep).

#define HOPPER(instruction) PTX(HOPPER_MARK instruction "\n")
#define SUMS (TILE_N / 2)
#define EACH_SUM UNROLL for (int i = 0; i < SUMS; i++)

// A matrix descriptor: its address, the distances between spans of 64 lines and between groups of
// eight rows, all in units of 16 bytes, and the 128-byte swizzle.
INLINE ulong describe(uint address, bool k_major, int step) {
    uint low = ((address & 0x3ffff) >> 4 | (k_major ? 1 : 512) << 16) + step * (k_major ? 2 : 128);
    return upsample(64u | 1u << 30, low);
}

// Keeps the compiler from reading the sums before the wait that precedes this.
#define PIN(sums) EACH_SUM __asm__ volatile("" : "+f"(sums[i])::"memory")

KERNEL(WORK_ITEMS) ENTRY(PRODUCT_PARAMETERS) {
    // The swizzle pattern repeats every 1024 bytes of address.
    local uint4 memory[LOCAL_BYTES / 16] __attribute__((aligned(16)));
    uint ring = ((uint)(size_t)memory + 1023) & -1024;
    Tile tile = tile_of_group(size, splits, split_depth);
    Output out = OUTPUT_OF_MATRIX(tile.output_matrix);
    if (!touches_band(&out, tile.row, tile.column, TILE_M, TILE_N)) return;

    Pipeline pipeline = start_pipeline(ring, tile, size, a, a_layout, b, b_layout);
    const int overrun = (STAGES_PER_RUN - 1) * TILE_K;
    ROLLED for (int ahead = 0; ahead < STAGES - 2; ahead++) fill_stage(&pipeline, overrun);

    uint own_rows = get_local_id(0) / 128 * 64 * 128, stage = 0;
    float sums[SUMS];
    EACH_SUM sums[i] = 0;
#if SPLIT
    // The matrix units truncate as they add, so they only ever hold a short sum.
    float run[SUMS];
    EACH_SUM run[i] = 0;
#else
#define run sums
#endif
    ROLLED for (int left = tile.depth; left > 0; left -= STAGES_PER_RUN * TILE_K) {
        UNROLL for (int part = 0; part < STAGES_PER_RUN; part++, stage = stage_after(stage)) {
            AWAIT_COPIES(STAGES - 3);
            HOPPER("fence.proxy.async.shared::cta;");
            barrier(CLK_LOCAL_MEM_FENCE);
            HOPPER("wgmma.fence.sync.aligned;");
            UNROLL for (int step = 0; step < STEPS; step++) {
                ulong a_matrix = describe(ring + stage + own_rows, IS_K_MAJOR_a, A_STEP(step));
                ulong b_matrix = describe(ring + stage + TILE_M * 128, IS_K_MAJOR_b, B_STEP(step));
                if (SPLIT && part == 0 && step == 0) {
                    WGMMA(run, a_matrix, b_matrix, "0");
                } else {
                    WGMMA(run, a_matrix, b_matrix, "1");
                }
            }
            HOPPER("wgmma.commit_group.sync.aligned;");
            fill_stage(&pipeline, overrun);
            HOPPER("wgmma.wait_group.sync.aligned 1;");
        }
#if SPLIT
        HOPPER("wgmma.wait_group.sync.aligned 0;");
        PIN(run);
        EACH_SUM sums[i] += run[i];
#endif
    }
    HOPPER("wgmma.wait_group.sync.aligned 0;");
    PIN(sums);

    AWAIT_COPIES(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int j = 0; j < TILE_N / 8; j++) {
        stash_block((local Number*)memory, get_local_id(0) / 32 * 16, 8 * j, sums[4 * j], sums[4 * j + 1], sums[4 * j + 2], sums[4 * j + 3]);
    }
    store_stashed_tile(&out, tile, (const local Number*)memory);
}
