// Copies a batch of matrices with any strides into rows that are dense and aligned.
//
// `size` is (batch, rows, columns, columns to write); those past `columns` become zero.
// With ROUND_TO_TF32 each value keeps 11 bits. With SPLIT it becomes two such values, high + low:
// every 16 columns give 16 high parts, then their 16 low parts.
//
// A work-group takes a SIDE x SIDE tile. Unless it is copied in pairs, that goes through local
// memory, so that neighbouring work-items touch neighbouring addresses on both sides.

#define PASSES (SIDE * SIDE / WORK_ITEMS)

#if ROUND_TO_TF32
INLINE float truncated(float x) { return as_float(as_uint(x) & ~0x1fffu); }

// Rounds to nearest, but never up to infinity. NaN stays NaN whichever of its bits are set.
INLINE float to_tf32(float x) {
    float rounded = as_float((as_uint(x) + 0x1000) & ~0x1fffu);
    return isnan(x) ? NAN : isinf(rounded) ? truncated(x) : rounded;
}
#endif

INLINE void store_repacked(global input_t* row, long column, Number x) {
#if SPLIT
    // Truncating gives both parts the sign of x, so a product that overflows keeps its sign.
    // The low parts are never multiplied together, so an infinity or NaN belongs there: it then
    // meets only the other operand's high part.
    float high = isfinite(x) ? truncated(x) : copysign(1.0f, x);
    row += column / 16 * 32 + column % 16;
    row[0] = high;
    row[16] = to_tf32(x - high);
#elif ROUND_TO_TF32
    row[column] = to_tf32(x);
#else
    store_input(row + column, x);
#endif
}

#if IN_PAIRS
// Rows of a 16-bit type that have no gaps are copied as they are, and written two elements at a time.
// `extent` is the rows, the columns and the columns to write, all counted from the tile's corner.
INLINE void copy_pairs(const global ushort* from, long from_stride, global ushort* to, long to_stride, int3 extent) {
    const int step = 2 * WORK_ITEMS / SIDE;
    int row = get_local_id(0) / (SIDE / 2), column = get_local_id(0) % (SIDE / 2) * 2;
    from += row * from_stride + column;
    to += row * to_stride + column;
    ushort2 held[PASSES / 2];
    UNROLL for (int pass = 0; pass < PASSES / 2; pass++, from += step * from_stride) {
        int left = row + pass * step < extent.x ? extent.y - column : 0;
        held[pass] = (ushort2)(left > 0 ? from[0] : 0, left > 1 ? from[1] : 0);
    }
    UNROLL for (int pass = 0; pass < PASSES / 2; pass++, to += step * to_stride) {
        if (row + pass * step < extent.x && column < extent.z) *(global ushort2*)to = held[pass];
    }
}
#endif

KERNEL(WORK_ITEMS) ENTRY(const global input_t* restrict from, Layout from_layout,
                         global input_t* restrict to, Layout to_layout, int4 size, int along_rows) {
    local Number tile[SIDE][SIDE + 1];
    uint across = (size.s3 + SIDE - 1) / SIDE, down = (size.s1 + SIDE - 1) / SIDE, group = get_group_id(0);
    int first_column = group % across * SIDE, first_row = group / across % down * SIDE;
    int matrix = group / across / down;
#if IN_PAIRS
    if (COLUMN_STRIDE(from_layout) == 1) {
        copy_pairs((const global ushort*)from + position(from_layout, matrix, first_row, first_column), ROW_STRIDE(from_layout),
                   (global ushort*)to + position(to_layout, matrix, first_row, first_column), ROW_STRIDE(to_layout),
                   size.s123 - (int3)(first_row, first_column, first_column));
        return;
    }
#endif
    int fast = get_local_id(0) % SIDE, slow = get_local_id(0) / SIDE;

    int row = along_rows ? slow : fast, column = along_rows ? fast : slow;
    int row_step = along_rows ? WORK_ITEMS / SIDE : 0, column_step = WORK_ITEMS / SIDE - row_step;
    from += position(from_layout, matrix, first_row + row, first_column + column);
    long step = row_step * ROW_STRIDE(from_layout) + column_step * COLUMN_STRIDE(from_layout);
    Number held[PASSES];
    UNROLL for (int pass = 0; pass < PASSES; pass++) {
        bool inside = first_row + row + pass * row_step < size.s1
                      && first_column + column + pass * column_step < size.s2;
        held[pass] = inside ? load_input(from + pass * step) : (Number)(0);
    }
    UNROLL for (int pass = 0; pass < PASSES; pass++) {
        tile[row + pass * row_step][column + pass * column_step] = held[pass];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    to += position(to_layout, matrix, first_row, 0);
    UNROLL for (int pass = 0; pass < PASSES; pass++) {
        row = slow + pass * (WORK_ITEMS / SIDE);
        if (first_row + row < size.s1 && first_column + fast < size.s3) {
            store_repacked(to + row * ROW_STRIDE(to_layout), first_column + fast, tile[row][fast]);
        }
    }
}
