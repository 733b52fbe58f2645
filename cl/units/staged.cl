// C = epilogue(A B) on matrix units, through two stages in local memory. Requires k >= 1.
//
// A work-group computes a TILE_M x TILE_N tile. The next stage is on its way into registers while
// the units work on this one, which takes one barrier a stage.

#define MULTIPLY_STAGE(stage) \
    UNROLL for (int step = 0; step < LINE_CHUNKS / STEP_CHUNKS; step++) { \
        Fragment_a rows[BLOCKS_M]; \
        UNROLL for (int i = 0; i < BLOCKS_M; i++) rows[i] = fragment_a(a_stages[stage], SUB_ROW + i * BLOCK_M, step); \
        UNROLL for (int j = 0; j < BLOCKS_N; j++) { \
            Fragment_b columns = fragment_b(b_stages[stage], SUB_COLUMN + j * BLOCK_N, step); \
            UNROLL for (int i = 0; i < BLOCKS_M; i++) MULTIPLY(sums[i * BLOCKS_N + j], rows[i], columns); \
        } \
    }

ATTRIBUTES KERNEL(WORK_ITEMS) ENTRY(PRODUCT_PARAMETERS) {
    local uint4 a_stages[2][TILE_M * LINE_CHUNKS], b_stages[2][TILE_N * LINE_CHUNKS];
    Tile tile = tile_numbered(get_group_id(0), size, splits, split_depth);
    Output out = OUTPUT_OF_MATRIX(tile.output_matrix);
    if (!touches_band(&out, tile.row, tile.column, TILE_M, TILE_N)) return;

    Loader_a a_loader;
    Loader_b b_loader;
    start_a(&a_loader, a + position(a_layout, tile.matrix, tile.row, tile.first_k), ROW_STRIDE(a_layout),
            COLUMN_STRIDE(a_layout), size.s1 - tile.row);
    start_b(&b_loader, b + position(b_layout, tile.matrix, tile.first_k, tile.column),
            COLUMN_STRIDE(b_layout), ROW_STRIDE(b_layout), size.s2 - tile.column);
    // The partial tile goes first, which keeps all bounds checks out of the loop.
    if (tile.depth % TILE_K != 0) {
        fetch_tail_a(&a_loader, tile.depth);
        fetch_tail_b(&b_loader, tile.depth);
    } else {
        fetch_a(&a_loader);
        fetch_b(&b_loader);
    }
    stash_a(&a_loader, a_stages[0]);
    stash_b(&b_loader, b_stages[0]);
    barrier(CLK_LOCAL_MEM_FENCE);

    Sums sums[BLOCKS];
    UNROLL for (int block = 0; block < BLOCKS; block++) sums[block] = 0;
    int current = 0;
    ROLLED for (int left = tile.depth; left > TILE_K; left -= TILE_K) {
        fetch_a(&a_loader);
        fetch_b(&b_loader);
        // AMD's compiler would otherwise start the loads late, and wait for them early.
        KEEP_ORDER;
        MULTIPLY_STAGE(current)
        KEEP_ORDER;
        current ^= 1;
        stash_a(&a_loader, a_stages[current]);
        stash_b(&b_loader, b_stages[current]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    MULTIPLY_STAGE(current)
    store_sums(&out, tile.row + SUB_ROW, tile.column + SUB_COLUMN, sums);
}
