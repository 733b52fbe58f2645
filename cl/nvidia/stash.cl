// Writing a tile of sums by way of local memory.
//
// The generator defines Sum, which is int for int8, with its Pair and its constraint for PTX, SUM_REGISTER.

#if !INT8
typedef Lanes SumLanes;
#define finish_sum store_result
#define finish_interior_sums store_interior_results
#endif

// Writes what is part of the output of every `step`-th row of a column, from sums `pitch` apart.
INLINE void finish_column(const Output* out, int row, int end, int step, int column, const local Sum* sums, int pitch) {
    if (column >= out->columns) return;
#if !INT8 && !FUSED
    // With no alignment to use, this loop's length is what limits a product with a short k.
    global output_t* c = out->c + row * out->row_stride + column * out->column_stride;
    long stride = step * out->row_stride;
    ROLLED for (; row + 3 * step < end; row += 4 * step, c += 4 * stride, sums += 4 * pitch) {
        Number x[4];
        UNROLL for (int i = 0; i < 4; i++) x[i] = scale(out->alpha, sums[i * pitch]);
        if (!is_zero(out->beta)) UNROLL for (int i = 0; i < 4; i++) x[i] += scale(out->beta, load_output(c + i * stride));
        UNROLL for (int i = 0; i < 4; i++) store_output(c + i * stride, x[i]);
    }
#endif
    ROLLED for (; row < end; row += step, sums += pitch) finish_sum(out, row, column, *sums);
}

// The padding keeps a warp's eight rows of accumulators in different banks.
#define SUMS_PITCH (TILE_N + 8)

// A thread of a warp holds two neighbouring sums of rows lane / 4 and lane / 4 + 8 of a 16 x 8 block.
INLINE void stash_block(local Sum* sums, int row, int column, Sum top_left, Sum top_right, Sum bottom_left,
                        Sum bottom_right) {
    uint lane = get_local_id(0) % 32;
    local Pair* to = (local Pair*)(sums + (row + lane / 4) * SUMS_PITCH + column) + lane % 4;
    to[0] = (Pair)(top_left, top_right);
    to[4 * SUMS_PITCH] = (Pair)(bottom_left, bottom_right);
}

// Going through local memory lets each warp write whole cache lines.
INLINE void store_stashed_tile(const Output* out, Tile tile, const local Sum* sums) {
    uint item = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    int rows = min(TILE_M, (int)out->rows - tile.row);
    if (takes_lanes(out) && is_interior(out, tile.row, tile.column, rows, TILE_N)) {
        int column = item % (TILE_N / WIDTH) * WIDTH;
        _Pragma("unroll 4") for (int row = item / (TILE_N / WIDTH); row < rows; row += WORK_ITEMS * WIDTH / TILE_N) {
            SumLanes lanes = *(const local SumLanes*)(sums + row * SUMS_PITCH + column);
            finish_interior_sums(out, tile.row + row, tile.column + column, lanes);
        }
    } else {
        const int step = WORK_ITEMS > TILE_N ? WORK_ITEMS / TILE_N : 1;
        int row = item / TILE_N;
        ROLLED for (int column = item % TILE_N; column < TILE_N; column += WORK_ITEMS) {
            finish_column(out, tile.row + row, tile.row + rows, step, tile.column + column,
                          sums + row * SUMS_PITCH + column, step * SUMS_PITCH);
        }
    }
}
