// P A = L U for a large batch of panels that fit ORDER x ORDER. The work-items bring a group's panels
// into local memory together, and then each factors one alone.

// An odd pitch gives each work-item its own banks.
#define PITCH (ORDER * ORDER + 1)
#define AT(row, column) own[(column) * ORDER + (row)]

// Fills the room from `a`, or empties it there, along the denser axis.
INLINE void move_panels(local Number* room, global element_t* a, Layout layout, int count, int rows, int columns, bool loads) {
    bool goes_down = abs(ROW_STRIDE(layout)) < abs(COLUMN_STRIDE(layout));
    for (int place = get_local_id(0); place < ORDER * ORDER; place += WORK_ITEMS) {
        int row = goes_down ? place % ORDER : place / ORDER, column = goes_down ? place / ORDER : place % ORDER;
        if (row >= rows || column >= columns) continue;
        local Number* inner = room + column * ORDER + row;
        global element_t* outer = a + position(layout, 0, row, column);
        _Pragma("unroll 16") for (int matrix = 0; matrix < count; matrix++, inner += PITCH, outer += BATCH_STRIDE(layout)) {
            if (loads) *inner = load_element(outer);
            else store_element(outer, *inner);
        }
    }
}

// Returns the first zero pivot, counted from 1.
INLINE int factor_own(local Number* own, int rows, int columns, global int* pivots, int first) {
    int failed = 0;
    for (int step = 0; step < min(rows, columns); step++) {
        Candidate best = {0, step};
        for (int row = step; row < rows; row++) best = better(best, magnitude(AT(row, step)), row);
        int chosen = pivot_row(best, AT(step, step), step);
        pivots[step] = first + chosen + 1;
        Number pivot = AT(chosen, step), above[ORDER];
        if (!failed && is_zero(pivot)) failed = first + step + 1;
        UNROLL for (int column = 0; column < ORDER; column++) {
            if (column >= columns) continue;
            above[column] = AT(chosen, column);
            AT(chosen, column) = AT(step, column);
            AT(step, column) = above[column];
        }
        for (int row = step + 1; row < rows; row++) {
            Number l = AT(row, step);
            if (!is_zero(pivot)) AT(row, step) = l = multiplier(l, pivot);
            UNROLL for (int column = 1; column < ORDER; column++) {
                if (column > step && column < columns) AT(row, column) = multiply_add(-l, above[column], AT(row, column));
            }
        }
    }
    return failed;
}

KERNEL(WORK_ITEMS) ENTRY(PANEL_PARAMETERS(int)) {
    local Number room[WORK_ITEMS * PITCH];
    long start = get_group_id(0) * WORK_ITEMS, matrix = start + get_local_id(0);
    int count = min(matrices - start, (long)WORK_ITEMS);
    a += start * BATCH_STRIDE(a_layout);
    move_panels(room, a, a_layout, count, rows, columns, true);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (matrix < matrices) {
        int failed = factor_own(room + get_local_id(0) * PITCH, rows, columns, record + position(record_layout, matrix, 0, 0), first);
        report(status + position(status_layout, matrix, 0, 0), first == 0, failed);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    move_panels(room, a, a_layout, count, rows, columns, false);
}
