// C = epilogue(A B) with no local memory and no barrier. Requires k >= 1.
//
// Each work-item computes a block of ITEM_M x ITEM_N in registers. A work-group's blocks make a
// TILE_M x TILE_N tile, so that the device's cache serves the reads that they have in common.

#define ITEMS_ACROSS (TILE_N / ITEM_N)

INLINE void add_outer_product(Lanes sums[ITEM_M][VECTORS_N], const Unpacked column[VECTORS_M],
                              const Unpacked row[VECTORS_N]) {
    EACH_SUM sums[r][v] = multiply_add_lanes(row[v].lanes, splat(column[r / WIDTH].at[r % WIDTH]), sums[r][v]);
}

KERNEL(WORK_ITEMS) ENTRY(PRODUCT_PARAMETERS) {
    Tile tile = tile_numbered(get_group_id(0), size, splits, split_depth);
    Output out = OUTPUT_OF_MATRIX(tile.output_matrix);
    uint item = get_local_id(0);
    int row = tile.row + item / ITEMS_ACROSS * ITEM_M, column = tile.column + item % ITEMS_ACROSS * ITEM_N;
    if (row >= size.s1 || column >= size.s2 || !touches_band(&out, row, column, ITEM_M, ITEM_N)) return;

    Reader_a a_reader;
    Reader_b b_reader;
    start_a(&a_reader, a + position(a_layout, tile.matrix, 0, tile.first_k), ROW_STRIDE(a_layout),
            COLUMN_STRIDE(a_layout), row, size.s1, flags & CONJUGATE_A);
    start_b(&b_reader, b + position(b_layout, tile.matrix, tile.first_k, 0), COLUMN_STRIDE(b_layout),
            ROW_STRIDE(b_layout), column, size.s2, flags & CONJUGATE_B);

    Lanes sums[ITEM_M][VECTORS_N];
    EACH_SUM sums[r][v] = 0;
    ROLLED for (int left = tile.depth / CHUNK; left > 0; left--) {
        Unpacked of_a[CHUNK][VECTORS_M], of_b[CHUNK][VECTORS_N];
        read_chunk_a(&a_reader, of_a);
        read_chunk_b(&b_reader, of_b);
        UNROLL for (int k = 0; k < CHUNK; k++) add_outer_product(sums, of_a[k], of_b[k]);
    }
    ROLLED for (int left = tile.depth % CHUNK; left > 0; left--) {
        Unpacked of_a[VECTORS_M], of_b[VECTORS_N];
        read_one_a(&a_reader, of_a);
        read_one_b(&b_reader, of_b);
        add_outer_product(sums, of_a, of_b);
    }

#if !FUSED
    if (takes_lanes(&out) && is_interior(&out, row, column, ITEM_M, ITEM_N)) {
        EACH_SUM store_interior_results(&out, row + r, column + v * WIDTH, sums[r][v]);
        return;
    }
#endif
    ROLLED for (int at = 0; at < ITEM_M * VECTORS_N; at++) {
        store_lanes(&out, row + at / VECTORS_N, column + at % VECTORS_N * WIDTH, take_first(sums));
    }
}
