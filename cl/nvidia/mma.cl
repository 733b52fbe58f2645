// C = epilogue(A B) with `mma.sync`, for compute capability 8.0 and later. Requires k >= 1.
//
// A work-group computes a TILE_M x TILE_N tile, and each of its warps WARP_M x WARP_N of that.
// Copies run STAGES - 1 stages ahead of the arithmetic.

KERNEL(WORK_ITEMS) ENTRY(PRODUCT_PARAMETERS JOIN_PARAMETERS) {
    local uint4 memory[LOCAL_BYTES / 16] __attribute__((aligned(128)));
    Tile tile = tile_numbered(get_group_id(0), size, splits, split_depth);
    Output out = OUTPUT_OF_MATRIX(IS_JOINING ? tile.matrix : tile.output_matrix);
    if (!touches_band(&out, tile.row, tile.column, TILE_M, TILE_N)) return;

    Pipeline pipeline = start_pipeline((uint)(size_t)memory, tile, size, a, a_layout, b, b_layout);
    ROLLED for (int ahead = 0; ahead < STAGES - 1; ahead++) fill_stage(&pipeline, 0);

    uint warp = get_local_id(0) / 32;
    uint row = warp / (TILE_N / WARP_N) * WARP_M, column = warp % (TILE_N / WARP_N) * WARP_N;
    Running sums[BLOCKS_M][BLOCKS_N][4];
    EACH_SUM sums[i][j][s] = 0;
    multiply_tile(sums, &pipeline, (const local uchar*)memory, row, column, flags);

    barrier(CLK_LOCAL_MEM_FENCE);
    stash_blocks((local Sum*)memory, row, column, sums);
    JOIN_OR_RETURN((local Stash*)memory);
    store_stashed_tile(&out, tile, (const local Sum*)memory);
}
