// Moves EXTENT x TILE_K tiles of one factor (A, or B transposed) through registers into local
// memory, where k is the slow axis. Appended once for each factor, with NAME adding its suffix.
//
// LINE_ITEMS x K_ITEMS work-items each load CHUNK neighbours at a time, along k if K_MAJOR.
// Lines past the factor's edge repeat its last ones; their results are never stored.

#define CHUNK_K (K_MAJOR ? CHUNK : 1)
#define CHUNK_LINES (K_MAJOR ? 1 : CHUNK)
#define K_STEP (K_ITEMS * CHUNK_K)
#define LINE_STEP (LINE_ITEMS * CHUNK_LINES)
#define K_PASSES (TILE_K / K_STEP)
#define LINE_PASSES (EXTENT / LINE_STEP)
#define EACH_CHUNK \
    UNROLL for (int p = 0; p < LINE_PASSES; p++) UNROLL for (int q = 0; q < K_PASSES; q++)
#define IS_LOADING (LINE_ITEMS * K_ITEMS == WORK_ITEMS || get_local_id(0) < LINE_ITEMS * K_ITEMS)

// The padding spreads a transposing store over the banks.
enum { NAME(PITCH) = EXTENT / WIDTH + K_MAJOR };

typedef struct {
    const global NAME(Input)* from[LINE_PASSES];
    long k_stride;
    int line, k;
    Unpacked held[LINE_PASSES][K_PASSES];
} NAME(Loader);

// `from` is the tile's first element, and `lines` counts the factor's lines from there on.
INLINE void NAME(start)(NAME(Loader)* loader, const global NAME(Input)* from, long line_stride,
                        long k_stride, int lines) {
    uint item = get_local_id(0);
    loader->line = (K_MAJOR ? item / K_ITEMS : item % LINE_ITEMS) * CHUNK_LINES;
    loader->k = (K_MAJOR ? item % K_ITEMS : item / LINE_ITEMS) * CHUNK_K;
    loader->k_stride = CHUNK_K > 1 ? 1 : k_stride;
    UNROLL for (int p = 0; p < LINE_PASSES; p++) {
        int line = min(loader->line + p * LINE_STEP, (lines - 1) & -CHUNK_LINES);
        loader->from[p] = from + line * line_stride + loader->k * loader->k_stride;
    }
}

// Loads the next whole tile.
INLINE void NAME(fetch)(NAME(Loader)* loader) {
    if (IS_LOADING) EACH_CHUNK {
        const global NAME(Input)* from = loader->from[p] + q * K_STEP * loader->k_stride;
#if CHUNK > 1
        loader->held[p][q].lanes = NAME(load_lanes)(from);
#else
        loader->held[p][q].at[0] = NAME(load_input)(from);
#endif
    }
    UNROLL for (int p = 0; p < LINE_PASSES; p++) loader->from[p] += TILE_K * loader->k_stride;
}

// Loads the last, partial tile of `depth`, padded with zeros.
INLINE void NAME(fetch_tail)(NAME(Loader)* loader, int depth) {
    if (IS_LOADING) EACH_CHUNK UNROLL for (int i = 0; i < CHUNK; i++) {
        int k = (depth & -TILE_K) + q * K_STEP;
        bool inside = loader->k + k + (K_MAJOR ? i : 0) < depth;
        loader->held[p][q].at[i] = inside ? NAME(load_input)(loader->from[p] + k * loader->k_stride + i) : (Number)(0);
    }
}

INLINE void NAME(stash)(const NAME(Loader)* loader, local Unpacked* tile, bool conjugate) {
    if (IS_LOADING) EACH_CHUNK {
        int line = loader->line + p * LINE_STEP, k = loader->k + q * K_STEP;
#if CHUNK_LINES > 1
        tile[k * NAME(PITCH) + line / WIDTH].lanes = conjugate_lanes_if(conjugate, loader->held[p][q].lanes);
#else
        UNROLL for (int i = 0; i < CHUNK; i++) {
            local Number* row = tile[(k + i) * NAME(PITCH)].at;
            row[line] = conjugate_if(conjugate, loader->held[p][q].at[i]);
        }
#endif
    }
}

#undef CHUNK_K
#undef CHUNK_LINES
#undef K_STEP
#undef LINE_STEP
#undef K_PASSES
#undef LINE_PASSES
#undef EACH_CHUNK
#undef IS_LOADING
