// Swaps row i of B with row pivots[i] - 1 - first, for each i < count in turn, or `backwards`.
//
// A work-group takes COLUMNS columns of one matrix. It turns SWAPS swaps at a time into moves: each
// work-item follows one of the rows that they name back to where its contents start. Then all the
// moves load before any stores, so the group waits for memory once.

#define SWAPS (WORK_ITEMS / 2)

KERNEL(WORK_ITEMS) ENTRY(global element_t* b, Layout b_layout, const global int* pivots, Layout pivots_layout,
                         long matrices, long columns, int count, int first, int backwards, long width) {
    local int others[SWAPS], sources[WORK_ITEMS], targets[WORK_ITEMS];
    long across = (columns + COLUMNS - 1) / COLUMNS, matrix = get_group_id(0) / across;
    long left = get_group_id(0) % across * COLUMNS;
    bool goes_down = abs(ROW_STRIDE(b_layout)) < abs(COLUMN_STRIDE(b_layout));
    int id = get_local_id(0), rounds = (count - 1) / SWAPS + 1;
    for (int round = 0; round < rounds; round++) {
        int top = (backwards ? rounds - 1 - round : round) * SWAPS, swaps = min(SWAPS, count - top);
        if (id < swaps) others[id] = pivots[position(pivots_layout, matrix, 0, top + id)] - 1 - first;
        barrier(CLK_LOCAL_MEM_FENCE);
        int own = id % SWAPS;
        int target = own >= swaps ? -1 : id < SWAPS ? top + own : others[own], source = target;
        // A row that is named twice moves once.
        bool is_repeat = id >= SWAPS && target >= top && target - top < swaps;
        for (int turn = 0; turn < swaps; turn++) {
            int i = backwards ? turn : swaps - 1 - turn, other = others[i];
            is_repeat |= id >= SWAPS && i < own && other == target;
            source = source == top + i ? other : source == other ? top + i : source;
        }
        sources[id] = is_repeat ? target : source;
        targets[id] = target;
        barrier(CLK_LOCAL_MEM_FENCE);

#define EACH_MOVE(statement) \
    UNROLL for (int i = 0; i < COLUMNS; i++) { \
        int move = goes_down ? id : (i * WORK_ITEMS + id) / COLUMNS; \
        long column = left + (goes_down ? i : (i * WORK_ITEMS + id) % COLUMNS); \
        if (column < columns && sources[move] != targets[move]) statement; \
    }
        Number held[COLUMNS];
        EACH_MOVE(held[i] = load_element(b + position(b_layout, matrix, sources[move], column)))
        barrier(CLK_GLOBAL_MEM_FENCE);
        EACH_MOVE(store_element(b + position(b_layout, matrix, targets[move], column), held[i]))
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}
