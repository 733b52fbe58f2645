// Feeds the ring of STAGES stages from both factors.

typedef struct {
    Loader_a a;
    Loader_b b;
    uint ring, next_stage;
    int depth;
    bool has_all_lines;
} Pipeline;

INLINE Pipeline start_pipeline(uint ring, Tile tile, long4 size, const global Input_a* a, Layout a_layout,
                               const global Input_b* b, Layout b_layout) {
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

// Whether a stage is left to multiply, in a loop whose copies run STAGES - 1 stages ahead.
INLINE bool has_stage_left(const Pipeline* pipeline) { return pipeline->depth > (1 - STAGES) * TILE_K; }

// How much of a stage lies within the factors.
typedef enum { WHOLE, CLIPPED, EMPTY } Filling;

// It is empty once more than `overrun` of zeros would lie past the end of k.
INLINE Filling next_filling(const Pipeline* pipeline, int overrun) {
    if ((SKIPS_LINES || pipeline->has_all_lines) && pipeline->depth >= TILE_K) return WHOLE;
    return pipeline->depth > -overrun ? CLIPPED : EMPTY;
}

// Starts one of `shares` equal parts of the next stage's copies. `end_stage` follows the last.
INLINE void copy_share(Pipeline* pipeline, int share, int shares, Filling filling) {
    const int passes = (TILE_M + TILE_N) / ROWS_PER_PASS;
    uint stage = pipeline->ring + pipeline->next_stage;
    UNROLL for (int pass = 0; pass < passes; pass++) {
        int row = pass * ROWS_PER_PASS;
        if (filling == EMPTY || pass * shares / passes != share) continue;
        if (row < TILE_M) {
            copy_a(&pipeline->a, stage, row, filling == WHOLE);
        } else {
            copy_b(&pipeline->b, stage + TILE_M * 128, row - TILE_M, filling == WHOLE);
        }
    }
}

INLINE void end_stage(Pipeline* pipeline) {
    COMMIT_COPIES();
    advance_a(&pipeline->a);
    advance_b(&pipeline->b);
    pipeline->depth -= TILE_K;
    pipeline->next_stage = stage_after(pipeline->next_stage);
}

// Starts filling the next stage, as one group of copies.
INLINE void fill_stage(Pipeline* pipeline, int overrun) {
    Filling filling = next_filling(pipeline, overrun);
    if (filling == WHOLE) {
        copy_share(pipeline, 0, 1, WHOLE);
    } else if (filling == CLIPPED) {
        copy_share(pipeline, 0, 1, CLIPPED);
    }
    end_stage(pipeline);
}
