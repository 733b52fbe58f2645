// Copies EXTENT x TILE_K tiles of one factor (A, or B transposed) into a stage, with zeros past
// the end of k. Lines past the last one hold anything, since their results are never stored. Appended
// once for each factor, with NAME adding its suffix.
//
// If K_MAJOR, the factor's dense axis is k and row r of the stage is line r. Otherwise row
// s * TILE_K + k holds that k of the s-th span of TILE_K lines. A row's 16-byte chunks are
// permuted to avoid bank conflicts.
//
// A work-item copies one chunk in a pass, so the dense axis must be 16-byte aligned, unless RAGGED. Then it
// copies one grain of several rows. A line of 16-bit elements may start inside a grain, so with SHIFTS it
// loads the two aligned blocks around its chunk one tile ahead, and shifts the chunk out of them.

#define CHUNK (16 / INPUT_BYTES)
#define LINE_OF(row) (K_MAJOR ? (row) : (row) / TILE_K * TILE_K)
#define K_OF(row) (K_MAJOR ? 0 : (row) % TILE_K)
#define BY_GRAINS (RAGGED && !SHIFTS)
#define GRAINS (TILE_K / GRAIN)

// The byte offset of an element in the factor's part of a stage.
INLINE uint NAME(place)(uint line, uint k) {
    uint row = K_MAJOR ? line : line / TILE_K * TILE_K + k, column = K_MAJOR ? k : line % TILE_K;
    // The first is the matrix units' own pattern; the other suits the plain loads of mma_double.cl.
    uint swizzle = !IN_DOUBLE || (INPUT_BYTES == 4 && K_MAJOR) ? row % 8 : row % 2 * 4 + (row & 2);
    return row * 128 + (column * INPUT_BYTES ^ swizzle * 16);
}

typedef struct {
    const global NAME(Input)* from;
    long stride;
    uint to;
    // What is left of the factor, counted from this work-item's first element.
    int lines, depth;
#if SHIFTS
    uint8 held[EXTENT / ROWS_PER_PASS];
#endif
} NAME(Loader);

// This work-item's first element in one pass over the next tile, from `row` on.
INLINE const global NAME(Input)* NAME(source)(const NAME(Loader)* loader, int row) {
    return loader->from + (K_MAJOR ? row * loader->stride : LINE_OF(row) + K_OF(row) * loader->stride);
}

// How many elements the factor has from there on, along its dense axis. It may be negative.
INLINE int NAME(left)(const NAME(Loader)* loader, int row) {
    int lines = loader->lines - LINE_OF(row), depth = loader->depth - K_OF(row);
    return (K_MAJOR ? lines : depth) > 0 ? (K_MAJOR ? depth : lines) : 0;
}

#if SHIFTS
// Passes and tiles are multiples of 16 bytes apart, so a work-item's offset in a block never changes.
INLINE void NAME(load_ahead)(NAME(Loader)* loader) {
    int offset = (ulong)loader->from % 16;
    UNROLL for (int row = 0; row < EXTENT; row += ROWS_PER_PASS) {
        int count = min(NAME(left)(loader, row), CHUNK);
        loader->held[row / ROWS_PER_PASS] = load_blocks((ulong)NAME(source)(loader, row) - offset, count > 0, offset + 2 * count > 16);
    }
}

// One tile's loads are too few to keep the memory busy, so a later one is brought into the cache. The
// eight work-items of a row take a pass each.
INLINE void NAME(prefetch)(const NAME(Loader)* loader) {
    const int ahead = 3 * TILE_K;
    int row = get_local_id(0) % 8 * ROWS_PER_PASS;
    if (row >= EXTENT || loader->lines <= LINE_OF(row) || loader->depth - K_OF(row) <= ahead) return;
    const global NAME(Input)* later = NAME(source)(loader, row) + (K_MAJOR ? ahead : ahead * loader->stride);
    __asm__ volatile("prefetch.global.L2 [%0];" ::"l"((ulong)later));
}
#endif

// `from` is the tile's first element, and `lines` and `depth` count from there on.
INLINE NAME(Loader) NAME(start)(const global NAME(Input)* from, long line_stride, long k_stride, int lines, int depth) {
#if BY_GRAINS
    uint row = get_local_id(0) / GRAINS * (GRAINS / 8), along = get_local_id(0) % GRAINS * GRAIN;
#else
    uint row = get_local_id(0) / 8, along = get_local_id(0) % 8 * CHUNK;
#endif
    int line = LINE_OF(row) + (K_MAJOR ? 0 : along), k = K_OF(row) + (K_MAJOR ? along : 0);
    NAME(Loader) loader;
    loader.stride = K_MAJOR ? line_stride : k_stride;
    loader.from = from + (K_MAJOR ? line * line_stride + k : line + k * k_stride);
    loader.to = NAME(place)(line, k);
    loader.lines = lines - line;
    loader.depth = depth - k;
#if SHIFTS
    NAME(load_ahead)(&loader);
#endif
    return loader;
}

// Starts one pass over the next tile, from `row` on. `is_whole` promises that none of it is past an edge,
// or with SKIPS_LINES past the end of k.
INLINE void NAME(copy)(NAME(Loader)* loader, uint stage, int row, bool is_whole) {
    uint rows = stage + row * 128;
    bool has_line = loader->lines > LINE_OF(row);
#if SHIFTS
    if (!is_whole && !has_line) return;
    int count = is_whole || !K_MAJOR ? CHUNK : loader->depth;
    store_chunk(rows + loader->to, loader->held[row / ROWS_PER_PASS], (ulong)loader->from % 16, count);
#elif BY_GRAINS
    // A branch would keep the compiler from mixing the copies with mma_double.cl's products.
    if (!IN_DOUBLE && !is_whole && !has_line) return;
    UNROLL for (int below = 0; below < GRAINS / 8; below++) {
        int left = NAME(left)(loader, row + below), count = is_whole || left >= GRAIN ? GRAIN : left > 0;
        copy_grain_async(rows + (loader->to ^ NAME(place)(LINE_OF(below), K_OF(below))), NAME(source)(loader, row + below), count);
    }
#else
    if (is_whole) {
        // An aligned chunk that has a wanted element lies within its buffer's allocation.
        copy_whole_async(rows + loader->to, NAME(source)(loader, row), !SKIPS_LINES || has_line);
    } else {
        copy_async(rows + loader->to, NAME(source)(loader, row), clamp(NAME(left)(loader, row), 0, CHUNK) * INPUT_BYTES);
    }
#endif
}

INLINE void NAME(advance)(NAME(Loader)* loader) {
    loader->from += K_MAJOR ? TILE_K : TILE_K * loader->stride;
    loader->depth -= TILE_K;
#if SHIFTS
    NAME(prefetch)(loader);
    NAME(load_ahead)(loader);
#endif
}

#undef CHUNK
#undef LINE_OF
#undef K_OF
#undef BY_GRAINS
#undef GRAINS
