// The order of the TILE_M x TILE_N tiles of C. Sizes must be under 2^30.

// The order goes down this many tiles before moving right, so that those that run together
// share their rows of A and columns of B in the device's cache.
#define TILES_DOWN 12u

typedef struct {
    int output_matrix, matrix, row, column, first_k, depth;
} Tile;

INLINE Tile tile_numbered(uint number, long4 size, int splits, int split_depth) {
    uint down = ((uint)size.s1 + TILE_M - 1) / TILE_M, across = ((uint)size.s2 + TILE_N - 1) / TILE_N;
    uint output_matrix = number / (down * across);
    uint within = number - output_matrix * down * across, top = within / (TILES_DOWN * across) * TILES_DOWN;
    uint height = min(TILES_DOWN, down - top), in_strip = within - top * across;
    Tile tile;
    tile.output_matrix = output_matrix;
    tile.matrix = output_matrix / splits;
    tile.row = (top + in_strip % height) * TILE_M;
    tile.column = in_strip / height * TILE_N;
    tile.first_k = (tile.output_matrix - tile.matrix * splits) * split_depth;
    tile.depth = min(split_depth, (int)size.s3 - tile.first_k);
    return tile;
}
