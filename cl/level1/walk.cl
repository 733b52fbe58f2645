// How a grid covers a batch of matrices.
//
// Groups take tiles in turn. Within a tile, teams take rows in turn, and a team's members take the
// packs of a row in turn. `size` is (batch, rows, columns, team shift) and `tiling` is (rows in a
// tile, columns in a tile, tiles down, tiles across). Tiles start at multiples of WIDTH.

typedef struct {
    long matrix, top, bottom, left, right;
} Tile;

INLINE long tile_count(long4 size, long4 tiling) { return size.s0 * tiling.s2 * tiling.s3; }

INLINE Tile tile_at(long index, long4 size, long4 tiling) {
    long matrix = 0, down = 0;
    // Vectors need no division.
    if (index >= tiling.s3) {
        down = index / tiling.s3;
        index -= down * tiling.s3;
        matrix = down / tiling.s2;
        down -= matrix * tiling.s2;
    }
    long top = down * tiling.s0, left = index * tiling.s1;
    Tile tile = {matrix, top, smaller(top + tiling.s0, size.s1), left, smaller(left + tiling.s1, size.s2)};
    return tile;
}

// Whether DEPTH whole packs, `step` apart and starting at `column`, come before `end`.
INLINE bool has_full_depth(long column, int step, long end) {
    return column + (DEPTH - 1) * step + WIDTH <= end;
}
