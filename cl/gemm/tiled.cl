// C = epilogue(A B) through double-buffered tiles in local memory. Requires k >= 1.
//
// A work-group computes a TILE_M x TILE_N tile, and each work-item ITEM_M x ITEM_N of it, as
// WIDTH x WIDTH squares spread evenly over the tile so that neighbours read neighbouring addresses.

#define ITEMS_DOWN (TILE_M / ITEM_M)
#define ITEMS_ACROSS (TILE_N / ITEM_N)
#define ROW_OF(r) (tile.row + ((r) / WIDTH * ITEMS_DOWN + y) * WIDTH + (r) % WIDTH)
#define COLUMN_OF(v) (tile.column + ((v) * ITEMS_ACROSS + x) * WIDTH)

INLINE void multiply_tiles(Lanes sums[ITEM_M][VECTORS_N], const local Unpacked* a, const local Unpacked* b) {
    UNROLL for (int k = 0; k < TILE_K; k++) {
        Unpacked column[VECTORS_M];
        Lanes row[VECTORS_N];
        UNROLL for (int v = 0; v < VECTORS_M; v++) column[v].lanes = a[k * PITCH_a + v * ITEMS_DOWN].lanes;
        UNROLL for (int v = 0; v < VECTORS_N; v++) row[v] = b[k * PITCH_b + v * ITEMS_ACROSS].lanes;
        EACH_SUM sums[r][v] = multiply_add_lanes(row[v], splat(column[r / WIDTH].at[r % WIDTH]), sums[r][v]);
    }
}

#if INTEL_SUB_GROUP
__attribute__((intel_reqd_sub_group_size(INTEL_SUB_GROUP)))
#endif
KERNEL(WORK_ITEMS) ENTRY(PRODUCT_PARAMETERS) {
    local Unpacked a_tiles[2][TILE_K * PITCH_a], b_tiles[2][TILE_K * PITCH_b];
    Tile tile = tile_numbered(get_group_id(0), size, splits, split_depth);
    Output out = OUTPUT_OF_MATRIX(tile.output_matrix);
    if (!touches_band(&out, tile.row, tile.column, TILE_M, TILE_N)) return;

    uint item = get_local_id(0);
#if ITEMS_ACROSS >= 8 && ITEMS_DOWN >= 4
    // Each 32 work-items cover 4 x 8 in a zigzag, which lets the hardware merge their reads.
    int x = item / 32 % (ITEMS_ACROSS / 8) * 8 + item / 2 % 8;
    int y = item / 32 / (ITEMS_ACROSS / 8) * 4 + item / 16 % 2 * 2 + item % 2;
#else
    int x = item % ITEMS_ACROSS, y = item / ITEMS_ACROSS;
#endif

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
    stash_a(&a_loader, a_tiles[0], flags & CONJUGATE_A);
    stash_b(&b_loader, b_tiles[0], flags & CONJUGATE_B);
    barrier(CLK_LOCAL_MEM_FENCE);

    Lanes sums[ITEM_M][VECTORS_N];
    EACH_SUM sums[r][v] = 0;
    int current = 0;
    ROLLED for (int left = tile.depth; left > TILE_K; left -= TILE_K) {
        fetch_a(&a_loader);
        fetch_b(&b_loader);
        multiply_tiles(sums, a_tiles[current] + y, b_tiles[current] + x);
        current ^= 1;
        stash_a(&a_loader, a_tiles[current], flags & CONJUGATE_A);
        stash_b(&b_loader, b_tiles[current], flags & CONJUGATE_B);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    multiply_tiles(sums, a_tiles[current] + y, b_tiles[current] + x);

#if !FUSED
    if (takes_lanes(&out) && is_interior(&out, tile.row, tile.column, TILE_M, TILE_N)) {
        EACH_SUM store_interior_results(&out, ROW_OF(r), COLUMN_OF(v), sums[r][v]);
        return;
    }
#endif
#if INDEXES_SUMS
    // A copy that can be indexed at run time keeps the general epilogue from being unrolled.
    Unpacked results[ITEM_M * VECTORS_N];
    EACH_SUM results[r * VECTORS_N + v].lanes = sums[r][v];
    ROLLED for (int at = 0; at < ITEM_M * VECTORS_N; at++) {
        STORE_RESULTS(&out, ROW_OF(at / VECTORS_N), COLUMN_OF(at % VECTORS_N), results[at].lanes, results[at].at[i])
    }
#else
    ROLLED for (int at = 0; at < ITEM_M * VECTORS_N; at++) {
        store_lanes(&out, ROW_OF(at / VECTORS_N), COLUMN_OF(at % VECTORS_N), take_first(sums));
    }
#endif
}
