// What a factored panel of `count` <= COLUMNS columns does to the other columns in its rows: its swaps
// go to all of them, and those before `solved_end` become rows of U. The panel starts at row 0 and
// column `start` of B.
//
// A work-group takes STRIP columns of one matrix. Only the top `count` rows come from elsewhere, and
// only they go elsewhere, so all the moves are known from following those rows through the swaps.

#define STRIP (WORK_ITEMS / 8)
#define PASSES (COLUMNS / 8)

KERNEL(WORK_ITEMS) ENTRY(global element_t* b, Layout b_layout, const global int* pivots, Layout pivots_layout,
                         int columns, int start, int count, int solved_end, int first) {
    // Both by columns.
    local Number l[COLUMNS][COLUMNS] ALIGNED, top[STRIP][COLUMNS + 1];
    local int others[COLUMNS], sources[COLUMNS], targets[COLUMNS];
    int id = get_local_id(0), strips = (columns - count + STRIP - 1) / STRIP;
    int matrix = (uint)get_group_id(0) / strips, left = (get_group_id(0) - matrix * strips) * STRIP;
    bool goes_down = abs(ROW_STRIDE(b_layout)) < abs(COLUMN_STRIDE(b_layout));
    // Columns are counted here without the panel's own.
    bool solves = left + STRIP > start && left < solved_end - count;
    b += position(b_layout, matrix, 0, 0);
#define AT(row, column) (b + (row) * ROW_STRIDE(b_layout) + (column) * COLUMN_STRIDE(b_layout))
#define EACH_PLACE(statement) \
    UNROLL for (int pass = 0; pass < PASSES; pass++) { \
        int index = pass * WORK_ITEMS + id, row = goes_down ? index % COLUMNS : index / STRIP; \
        int line = goes_down ? index / COLUMNS : index % STRIP, column = left + line + (left + line < start ? 0 : count); \
        if (row < count && column < columns) statement; \
    }

    if (id < COLUMNS) others[id] = id < count ? pivots[position(pivots_layout, matrix, 0, id)] - 1 - first : id;
    Number leaving[PASSES], coming[PASSES];
    EACH_PLACE(leaving[pass] = load_element(AT(row, column)))
    _Pragma("unroll 8") for (int index = solves ? id : COLUMNS * COLUMNS; index < COLUMNS * COLUMNS; index += WORK_ITEMS) {
        int row = goes_down ? index % COLUMNS : index / COLUMNS, column = goes_down ? index / COLUMNS : index % COLUMNS;
        l[column][row] = row < count && column < row ? load_element(AT(row, start + column)) : (Number)0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < COLUMNS) {
        int source = id, target = id;
        UNROLL for (int i = 0; i < COLUMNS; i++) {
            int back = COLUMNS - 1 - i;
            source = source == back ? others[back] : source == others[back] ? back : source;
            target = target == i ? others[i] : target == others[i] ? i : target;
        }
        sources[id] = source;
        targets[id] = target;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_PLACE(coming[pass] = load_element(AT(sources[row], column)))
    EACH_PLACE(top[line][row] = coming[pass])
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    EACH_PLACE(if (targets[row] >= count) store_element(AT(targets[row], column), leaving[pass]))

    if (id < STRIP && left + id >= start && left + id < solved_end - count) {
        Number x[COLUMNS];
        UNROLL for (int i = 0; i < COLUMNS; i++) x[i] = i < count ? top[id][i] : (Number)0;
        UNROLL for (int k = 0; k < COLUMNS; k++) {
            top[id][k] = x[k];
            UNROLL for (int i = 0; i < COLUMNS; i++) {
                if (i > k) x[i] = multiply_add(-aligned_element(l[k], i), x[k], x[i]);
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_PLACE(store_element(AT(row, column), top[line][row]))
}
