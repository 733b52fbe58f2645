// What the two stages of a structured matrix-vector product agree on.
//
// A stored element (i, j) can contribute ALONG its line, a x[j] to output i, and ACROSS the lines,
// a x[i] to output j. A symmetric matrix does both from one read. Since conj(a) x = conj(a conj(x)),
// only x and the finished sums are ever conjugated.
//
// Lines are cut into panels, and each panel into tiles, from its first stored column rounded down to
// a multiple of ORIGIN_STEP. `tiling` is (lines in a panel, columns in a tile, panels, most tiles in
// a panel). Tile t of panel p leaves its sums in along[t, i] and across[p, j - origin].

enum {
    ALONG = 1, ACROSS = 2, CONJUGATE_ALONG = 4, CONJUGATE_ACROSS = 8, CONJUGATE_X = 16, WIDE = 32,
    FROM_TILES = 64, UNIT_DIAGONAL = 128, STORED_DIAGONAL = 256, REAL_DIAGONAL = 512, DIAGONAL_IN_TILES = 1024
};

INLINE bool conjugates_x(int flags, int direction) { return !(flags & CONJUGATE_X) != !(flags & direction); }

typedef struct {
    long top, bottom, origin, end;
} Panel;

INLINE Panel panel_at(const StoredMatrix* lines, long4 tiling, long index) {
    long top = index * tiling.s0, bottom = smaller(top + tiling.s0, lines->count);
    Panel panel = {top, bottom, line_begin(lines, top) & -ORIGIN_STEP, line_end(lines, bottom - 1)};
    return panel;
}
