// C = epilogue(A B) on Intel's XMX units, with no local memory. Requires k >= 1.
//
// Each sub-group reads its operands in the units' own layouts with cl_intel_subgroup_2d_block_io,
// which gives zeros past a matrix's edges. The work-group shares them through the cache.

#define DEPTH 32
// How many steps of DEPTH are on their way into the cache.
#define AHEAD 3
#define SUB_GROUPS (WORK_ITEMS / SUB_GROUP)

// One matrix of a factor as it is stored. `width` and `pitch` are in bytes.
typedef struct {
    global void* start;
    int width, height, pitch;
} Surface;
#define SURFACE(surface) (surface).start, (surface).width, (surface).height, (surface).pitch

INLINE Surface surface_of(const global input_t* start, bool k_major, int lines, int k, long line_stride,
                          long k_stride) {
    Surface surface = {(global void*)start, 2 * (k_major ? k : lines), k_major ? lines : k,
                       2 * (int)(k_major ? line_stride : k_stride)};
    return surface;
}

// The sub-groups share out a step of a tile's `extent` lines, in pieces of 8 stored rows.
INLINE void prefetch_step(Surface from, bool k_major, int extent, int line, int k) {
    UNROLL for (int first = 0; first < extent / 8; first += SUB_GROUPS) {
        int piece = (first + SUB_GROUP_ID) % (extent / 8);
        int2 at = k_major ? (int2)(k, line + 8 * piece) : (int2)(line + piece / 4 * 32, k + piece % 4 * 8);
        intel_sub_group_2d_block_prefetch_16b_8r16x2c(SURFACE(from), at);
    }
}

// 16 stored rows of 16 elements, one to a lane. The transposing read counts pairs of elements.
INLINE uint8 read_transposed(Surface from, int x, int y) {
    uint8 pairs;
    intel_sub_group_2d_block_read_transpose_32b_16r8x1c(SURFACE(from), (int2)(x / 2, y), (private uint*)&pairs);
    return pairs;
}

// 32 rows of A, by half of DEPTH and block.
INLINE void read_rows(Surface from, int row, int k, Rows rows[2][4]) {
#if K_MAJOR_A
    intel_sub_group_2d_block_read_16b_32r16x2c(SURFACE(from), (int2)(k, row), (private ushort*)rows);
#else
    UNROLL for (int step = 0; step < 2; step++) UNROLL for (int i = 0; i < 2; i++) {
        uint8 pairs = read_transposed(from, row + 16 * i, k + 16 * step);
        rows[step][2 * i] = as_short8(pairs.lo);
        rows[step][2 * i + 1] = as_short8(pairs.hi);
    }
#endif
}

// 32 columns of B, by block and half of DEPTH.
INLINE void read_columns(Surface from, int column, int k, uint8 columns[2][2]) {
#if K_MAJOR_B
    UNROLL for (int j = 0; j < 2; j++) UNROLL for (int step = 0; step < 2; step++) {
        columns[j][step] = read_transposed(from, k + 16 * step, column + 16 * j);
    }
#else
    intel_sub_group_2d_block_read_transform_16b_32r16x2c(SURFACE(from), (int2)(column, k), (private uint*)columns);
#endif
}

ATTRIBUTES KERNEL(WORK_ITEMS) ENTRY(PRODUCT_PARAMETERS) {
    Tile tile = tile_numbered(get_group_id(0), size, splits, split_depth);
    Output out = OUTPUT_OF_MATRIX(tile.output_matrix);
    if (!touches_band(&out, tile.row, tile.column, TILE_M, TILE_N)) return;

    Surface a_surface = surface_of(a + position(a_layout, tile.matrix, 0, 0), K_MAJOR_A, size.s1, size.s3,
                                   ROW_STRIDE(a_layout), COLUMN_STRIDE(a_layout));
    Surface b_surface = surface_of(b + position(b_layout, tile.matrix, 0, 0), K_MAJOR_B, size.s2, size.s3,
                                   COLUMN_STRIDE(b_layout), ROW_STRIDE(b_layout));
    UNROLL for (int step = 0; step < AHEAD; step++) {
        prefetch_step(a_surface, K_MAJOR_A, TILE_M, tile.row, tile.first_k + step * DEPTH);
        prefetch_step(b_surface, K_MAJOR_B, TILE_N, tile.column, tile.first_k + step * DEPTH);
    }

    int row = tile.row + SUB_ROW, column = tile.column + SUB_COLUMN;
    Sums sums[BLOCKS];
    UNROLL for (int block = 0; block < BLOCKS; block++) sums[block] = 0;
    // Every split but the last is a multiple of DEPTH, so a step overruns only into zeros.
    ROLLED for (int k = tile.first_k; k < tile.first_k + tile.depth; k += DEPTH) {
        // The barrier only keeps the sub-groups near enough to find each other's reads in the cache.
#ifdef cl_intel_split_work_group_barrier
        intel_work_group_barrier_arrive(0);
#endif
        Rows rows[SUB_M / 32][2][4];
        uint8 columns[SUB_N / 32][2][2];
        UNROLL for (int i = 0; i < SUB_M / 32; i++) read_rows(a_surface, row + 32 * i, k, rows[i]);
        UNROLL for (int j = 0; j < SUB_N / 32; j++) read_columns(b_surface, column + 32 * j, k, columns[j]);
        prefetch_step(a_surface, K_MAJOR_A, TILE_M, tile.row, k + AHEAD * DEPTH);
        prefetch_step(b_surface, K_MAJOR_B, TILE_N, tile.column, k + AHEAD * DEPTH);
        UNROLL for (int step = 0; step < 2; step++) UNROLL for (int j = 0; j < BLOCKS_N; j++) {
            UNROLL for (int i = 0; i < BLOCKS_M; i++) {
                MULTIPLY(sums[i * BLOCKS_N + j], rows[i / 4][step][i % 4], columns[j / 2][j % 2][step]);
            }
        }
#ifdef cl_intel_split_work_group_barrier
        intel_work_group_barrier_wait(0);
#endif
    }
    store_sums(&out, row, column, sums);
}
