// C = finish(A B) for int8, as dot products read straight into registers, with any sizes and strides.
//
// A work-group takes every get_num_groups(0)-th tile of TILE_M x TILE_N, in blocks of ITEM_M x ITEM_N.
// TEAM work-items share the k of each block. The first `chunks` x 16 of k are read a Chunk at a time,
// so they must be dense and aligned. Lines past an edge repeat the last; their sums are never stored.

#define ACROSS (TILE_N / ITEM_N)
#define BLOCKS (TILE_M / ITEM_M * ACROSS)
#define EACH_ROW UNROLL for (int r = 0; r < ITEM_M; r++)
#define EACH_COLUMN UNROLL for (int j = 0; j < ITEM_N; j++)

// Keeps the sums in registers while a rolled loop stores them.
INLINE int take_first(int sums[ITEM_M * ITEM_N]) {
    int first = sums[0];
    UNROLL for (int at = 1; at < ITEM_M * ITEM_N; at++) sums[at - 1] = sums[at];
    return first;
}

KERNEL(WORK_ITEMS) ENTRY(PRODUCT_PARAMETERS, int chunks) {
#if TEAM > 1
    local int shares[ITEM_M * ITEM_N][WORK_ITEMS + 1];
#endif
    int item = get_local_id(0), member = item % TEAM;
    long down = (size.s1 + TILE_M - 1) / TILE_M, across = (size.s2 + TILE_N - 1) / TILE_N;
    for (long tile = get_group_id(0); tile < size.s0 * down * across; tile += get_num_groups(0)) {
        long matrix = tile / (down * across), top = tile / across % down * TILE_M, left = tile % across * TILE_N;
        Output out = OUTPUT_OF_MATRIX(matrix);
        ROLLED for (int first = 0; first < BLOCKS; first += WORK_ITEMS / TEAM) {
            int block = first + item / TEAM;
            long row = top + block / ACROSS * ITEM_M, column = left + block % ACROSS * ITEM_N;
            bool is_wanted = row < size.s1 && column < size.s2 && touches_band(&out, row, column, ITEM_M, ITEM_N);
            const global char *rows[ITEM_M], *columns[ITEM_N];
            EACH_ROW rows[r] = a + position(a_layout, matrix, min(row + r, size.s1 - 1), 0);
            EACH_COLUMN columns[j] = b + position(b_layout, matrix, 0, min(column + j, size.s2 - 1));

            Partial partials[ITEM_M][ITEM_N];
            EACH_ROW EACH_COLUMN partials[r][j] = 0;
            ROLLED for (long chunk = member; chunk < (is_wanted ? chunks : 0); chunk += TEAM) {
                Chunk of_b[ITEM_N];
                EACH_COLUMN of_b[j] = ((const global Chunk*)columns[j])[chunk];
                EACH_ROW {
                    Chunk of_a = ((const global Chunk*)rows[r])[chunk];
                    EACH_COLUMN partials[r][j] = add_products(of_a, of_b[j], partials[r][j]);
                }
            }
            int sums[ITEM_M * ITEM_N];
            EACH_ROW EACH_COLUMN sums[r * ITEM_N + j] = total(partials[r][j]);
            ROLLED for (long k = 16 * chunks + member; k < (is_wanted ? size.s3 : 0); k += TEAM) {
                EACH_ROW EACH_COLUMN {
                    sums[r * ITEM_N + j] += rows[r][k * COLUMN_STRIDE(a_layout)] * columns[j][k * ROW_STRIDE(b_layout)];
                }
            }

#if TEAM > 1
            UNROLL for (int at = 0; at < ITEM_M * ITEM_N; at++) shares[at][item] = sums[at];
            barrier(CLK_LOCAL_MEM_FENCE);
            ROLLED for (int at = member; at < ITEM_M * ITEM_N; at += TEAM) {
                int sum = 0;
                for (int other = 0; other < TEAM; other++) sum += shares[at][item - member + other];
                finish_sum(&out, row + at / ITEM_N, column + at % ITEM_N, sum);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
#else
            ROLLED for (int at = 0; at < (is_wanted ? ITEM_M * ITEM_N : 0); at++) {
                finish_sum(&out, row + at / ITEM_N, column + at % ITEM_N, take_first(sums));
            }
#endif
        }
    }
}
