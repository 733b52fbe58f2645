// C = epilogue(A B) with `wgmma`, one TILE_M x TILE_N tile for each work-group. Requires k >= 1.
//
// All work-items both copy and multiply. One stage's instructions are still running when the next
// stage's are issued, so copies run STAGES - 2 stages ahead.

KERNEL(WORK_ITEMS) ENTRY(PRODUCT_PARAMETERS JOIN_PARAMETERS) {
    local uint4 memory[LOCAL_BYTES / 16];
    Tile tile = tile_numbered(get_group_id(0), size, splits, split_depth);
    Output out = OUTPUT_OF_MATRIX(IS_JOINING ? tile.matrix : tile.output_matrix);
    if (!touches_band(&out, tile.row, tile.column, TILE_M, TILE_N)) return;

    Pipeline pipeline = start_pipeline(ring_in(memory), tile, size, a, a_layout, b, b_layout);
    const int overrun = (STAGES_PER_RUN - 1) * TILE_K;
    ROLLED for (int ahead = 0; ahead < STAGES - 2; ahead++) fill_stage(&pipeline, overrun);

    DECLARE_SUMS;
    uint stage = 0;
    ROLLED for (int left = tile.depth; left > 0; left -= STAGES_PER_RUN * TILE_K) {
        UNROLL for (int part = 0; part < STAGES_PER_RUN; part++, stage = stage_after(stage)) {
            AWAIT_COPIES(STAGES - 3);
            HOPPER("fence.proxy.async.shared::cta;");
            barrier(CLK_LOCAL_MEM_FENCE);
            multiply_stage(run, pipeline.ring + stage, SPLIT && part == 0);
            fill_stage(&pipeline, overrun);
            AWAIT_PRODUCTS(1);
        }
        END_RUN;
    }
    AWAIT_PRODUCTS(0);
    PIN(sums);

    AWAIT_COPIES(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    // NVIDIA's compiler may leave a loop here rolled, which moves all the sums out of registers.
    int row = get_local_id(0) / 32 * 16;
#define STASH(j) stash_block((local Sum*)memory, row, 8 * j, sums[4 * j], sums[4 * j + 1], sums[4 * j + 2], sums[4 * j + 3]);
    FOR_EACH_BLOCK(STASH)
    JOIN_OR_RETURN((local Stash*)memory);
    store_stashed_tile(&out, tile, (const local Sum*)memory);
}
