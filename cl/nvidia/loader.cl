// Copies EXTENT x TILE_K tiles of one factor (A, or B transposed) into a stage, with zeros past
// its edges. Appended once for each factor, with NAME adding its suffix.
//
// The factor's dense axis must be 16-byte aligned. If K_MAJOR, that axis is k and row r of the
// stage is line r. Otherwise row s * TILE_K + k holds that k of the s-th span of TILE_K lines.
// Eight work-items copy a row, whose 16-byte chunks are permuted to avoid bank conflicts.

#define CHUNK (16 / INPUT_BYTES)
#define LINE_OF(row) (K_MAJOR ? (row) : (row) / TILE_K * TILE_K)
#define K_OF(row) (K_MAJOR ? 0 : (row) % TILE_K)

// The byte offset of an element in the factor's part of a stage.
INLINE uint NAME(place)(uint line, uint k) {
    uint row = K_MAJOR ? line : line / TILE_K * TILE_K + k, column = K_MAJOR ? k : line % TILE_K;
    // The first is the matrix units' own pattern; the other suits the plain loads of f64.
    uint swizzle = INPUT_BYTES < 8 ? row % 8 : row % 2 * 4 + (row & 2);
    return row * 128 + (column * INPUT_BYTES ^ swizzle * 16);
}

typedef struct {
    const global NAME(Input)* from;
    long stride;
    uint to;
    // What is left of the factor, counted from this work-item's first element.
    int lines, depth;
} NAME(Loader);

// `from` is the tile's first element, and `lines` and `depth` count from there on.
INLINE NAME(Loader) NAME(start)(const global NAME(Input)* from, long line_stride, long k_stride, int lines, int depth) {
    uint row = get_local_id(0) / 8, along = get_local_id(0) % 8 * CHUNK;
    int line = LINE_OF(row) + (K_MAJOR ? 0 : along), k = K_OF(row) + (K_MAJOR ? along : 0);
    NAME(Loader) loader;
    loader.stride = K_MAJOR ? line_stride : k_stride;
    loader.from = from + (K_MAJOR ? line * line_stride + k : line + k * k_stride);
    loader.to = NAME(place)(line, k);
    loader.lines = lines - line;
    loader.depth = depth - k;
    return loader;
}

// Starts one pass over the next tile, from `row` on. `is_whole` promises that none of it is past an edge.
INLINE void NAME(copy)(NAME(Loader)* loader, uint stage, int row, bool is_whole) {
    int line = LINE_OF(row), k = K_OF(row), lines = loader->lines - line, depth = loader->depth - k;
    const global NAME(Input)* from = loader->from + (K_MAJOR ? line * loader->stride : line + k * loader->stride);
    if (is_whole) {
        copy_whole_async(stage + loader->to + row * 128, from);
    } else {
        int count = (K_MAJOR ? lines : depth) > 0 ? clamp(K_MAJOR ? depth : lines, 0, CHUNK) : 0;
        copy_async(stage + loader->to + row * 128, from, count * INPUT_BYTES);
    }
}

INLINE void NAME(advance)(NAME(Loader)* loader) {
    loader->from += K_MAJOR ? TILE_K : TILE_K * loader->stride;
    loader->depth -= TILE_K;
}

#undef CHUNK
#undef LINE_OF
#undef K_OF
