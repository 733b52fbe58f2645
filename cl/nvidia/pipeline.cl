// Feeds the ring of STAGES stages from both factors.

typedef struct {
    Loader_a a;
    Loader_b b;
    uint ring, next_stage;
    int depth;
    bool has_all_lines;
} Pipeline;

INLINE Pipeline start_pipeline(uint ring, Tile tile, long4 size, const global input_t* a, Layout a_layout,
                               const global input_t* b, Layout b_layout) {
    int rows = size.s1 - tile.row, columns = size.s2 - tile.column;
    Pipeline pipeline;
    pipeline.a = start_a(a + position(a_layout, tile.matrix, tile.row, tile.first_k), ROW_STRIDE(a_layout),
                         COLUMN_STRIDE(a_layout), rows, tile.depth);
    pipeline.b = start_b(b + position(b_layout, tile.matrix, tile.first_k, tile.column),
                         COLUMN_STRIDE(b_layout), ROW_STRIDE(b_layout), columns, tile.depth);
    pipeline.ring = ring;
    pipeline.next_stage = 0;
    pipeline.depth = tile.depth;
    pipeline.has_all_lines = rows >= TILE_M && columns >= TILE_N;
    return pipeline;
}

INLINE uint stage_after(uint stage) { return stage == (STAGES - 1) * STAGE_BYTES ? 0 : stage + STAGE_BYTES; }

// Starts filling the next stage, as one group of copies. The group is empty once more than
// `overrun` of zeros would lie past the end of k.
INLINE void fill_stage(Pipeline* pipeline, int overrun) {
    uint stage = pipeline->ring + pipeline->next_stage;
    if (pipeline->has_all_lines && pipeline->depth >= TILE_K) {
        copy_a(&pipeline->a, stage, true);
        copy_b(&pipeline->b, stage + TILE_M * 128, true);
    } else if (pipeline->depth > -overrun) {
        copy_a(&pipeline->a, stage, false);
        copy_b(&pipeline->b, stage + TILE_M * 128, false);
    }
    COMMIT_COPIES();
    pipeline->depth -= TILE_K;
    pipeline->next_stage = stage_after(pipeline->next_stage);
}
