// Moves EXTENT x TILE_K tiles of one factor (A, or B transposed) through registers into local
// memory, unconverted. Appended once for each factor, with NAME adding its suffix.
//
// Local memory holds chunks: 16 bytes of one line, along k. A work-item loads runs of RUN neighbours.
// If K_MAJOR a run is a chunk; otherwise it transposes CHUNK runs into RUN chunks.
// Lines past the factor's edge repeat its last ones; their results are never stored.

#define LINES (K_MAJOR ? 1 : RUN)
#define RUNS (K_MAJOR ? 1 : CHUNK)
#define PASSES (EXTENT * LINE_CHUNKS / LINES / WORK_ITEMS)
#define TURN(pass) ((uint)get_local_id(0) + (pass) * WORK_ITEMS)
#define LINE_OF(pass) (K_MAJOR ? TURN(pass) / LINE_CHUNKS : TURN(pass) % (EXTENT / RUN) * RUN)
#define CHUNK_OF(pass) (K_MAJOR ? TURN(pass) % LINE_CHUNKS : TURN(pass) / (EXTENT / RUN))
#define EACH_RUN UNROLL for (int p = 0; p < PASSES; p++) UNROLL for (int r = 0; r < RUNS; r++)

typedef struct {
    const global input_t* from[PASSES];
    long k_stride;
    // Words, since Intel's compiler keeps a union of vectors and elements in memory.
    uint held[PASSES][RUNS][4];
} NAME(Loader);

INLINE void NAME(load_run)(uint* words, const global input_t* from) {
#if RUN * INPUT_BYTES == 16
    uint4 run = *(const global uint4*)from;
#elif RUN * INPUT_BYTES == 8
    uint4 run = (uint4)(*(const global uint2*)from, 0, 0);
#elif RUN * INPUT_BYTES == 4
    uint4 run = *(const global uint*)from;
#else
    uint4 run = *from;
#endif
    words[0] = run.x;
    words[1] = run.y;
    words[2] = run.z;
    words[3] = run.w;
}

// Where a line's chunk lies in a stage.
INLINE uint NAME(place)(uint line, uint chunk) {
#if WHOLE_ROWS
    return (chunk / 2 * EXTENT + line) * 2 + chunk % 2;
#else
    // Exchanging lines within each 8 spreads both kinds of store over the banks, without padding.
    return chunk * EXTENT + (line ^ (chunk * 8 / LINE_CHUNKS) ^ (line / 8 % 2));
#endif
}

// `from` is the tile's first element, and `lines` counts the factor's lines from there on.
INLINE void NAME(start)(NAME(Loader)* loader, const global input_t* from, long line_stride, long k_stride,
                        int lines) {
    loader->k_stride = K_MAJOR ? 1 : k_stride;
    UNROLL for (int p = 0; p < PASSES; p++) {
        int line = min((int)LINE_OF(p), (lines - 1) & -LINES);
        loader->from[p] = from + line * (K_MAJOR ? line_stride : 1) + CHUNK_OF(p) * CHUNK * loader->k_stride;
    }
}

// Loads the next whole tile.
INLINE void NAME(fetch)(NAME(Loader)* loader) {
    EACH_RUN NAME(load_run)(loader->held[p][r], loader->from[p] + r * loader->k_stride);
    UNROLL for (int p = 0; p < PASSES; p++) loader->from[p] += TILE_K * loader->k_stride;
}

// Loads the last, partial tile of `depth`, padded with zeros.
INLINE void NAME(fetch_tail)(NAME(Loader)* loader, int depth) {
    EACH_RUN {
        const global input_t* from = loader->from[p] + ((depth & -TILE_K) + r) * loader->k_stride;
        int left = depth % TILE_K - (int)CHUNK_OF(p) * CHUNK - r;
        uint* words = loader->held[p][r];
        UNROLL for (int w = 0; w < 4; w++) words[w] = 0;
#if !K_MAJOR
        if (left > 0) NAME(load_run)(words, from);
#elif INPUT_BYTES == 2
        UNROLL for (int i = 0; i < 8; i++) if (i < left) words[i / 2] |= (uint)from[i] << i % 2 * 16;
#else
        UNROLL for (int w = 0; w < 4; w++) if (w * CHUNK / 4 < left) words[w] = ((const global uint*)from)[w];
#endif
    }
}

// Word `w` of the chunk of one of a run's lines.
INLINE uint NAME(word)(const uint (*runs)[4], int line, int w) {
#if K_MAJOR
    return runs[0][w];
#elif INPUT_BYTES == 2
    ushort2 even = as_ushort2(runs[2 * w][line / 2]), odd = as_ushort2(runs[2 * w + 1][line / 2]);
    return as_uint(line % 2 ? (ushort2)(even.y, odd.y) : (ushort2)(even.x, odd.x));
#elif INPUT_BYTES == 4
    return runs[w][line];
#else
    return runs[w / 2][2 * line + w % 2];
#endif
}

INLINE void NAME(stash)(const NAME(Loader)* loader, local uint4* stage) {
    UNROLL for (int p = 0; p < PASSES; p++) UNROLL for (int line = 0; line < LINES; line++) {
        stage[NAME(place)(LINE_OF(p) + line, CHUNK_OF(p))] =
            (uint4)(NAME(word)(loader->held[p], line, 0), NAME(word)(loader->held[p], line, 1),
                    NAME(word)(loader->held[p], line, 2), NAME(word)(loader->held[p], line, 3));
    }
}

// This lane's operand for one step of k, in the block of lines from `first`.
#if WHOLE_ROWS
typedef Rows NAME(Fragment);
INLINE Rows NAME(fragment)(const local uint4* stage, uint first, uint step) {
    return READ_ROWS(stage + NAME(place)(first, 2 * step));
}
#elif LANE_CHUNKS == 2
typedef uint8 NAME(Fragment);
INLINE uint8 NAME(fragment)(const local uint4* stage, uint first, uint step) {
    uint line = first % 16 + LANE % BLOCK_N;
    stage += first / 16 * 16;
    return (uint8)(stage[NAME(place)(line, 2 * step)], stage[NAME(place)(line, 2 * step + 1)]);
}
#else
typedef uint4 NAME(Fragment);
INLINE uint4 NAME(fragment)(const local uint4* stage, uint first, uint step) {
    return stage[first + NAME(place)(LANE % 16, step * STEP_CHUNKS + LANE / 16)];
}
#endif

#undef LINES
#undef RUNS
#undef PASSES
#undef TURN
#undef LINE_OF
#undef CHUNK_OF
#undef EACH_RUN
