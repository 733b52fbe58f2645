// A = L L^H for the square on top of a panel, and the rows of L below it. Nothing above the diagonal
// is read or written.
//
// A work-item holds one row, whose columns move down one register at each step. In every group the
// first COLUMNS work-items factor the square, so no group waits for another, and the group that is the
// last to have read it stores it.

KERNEL(WORK_ITEMS) ENTRY(PANEL_PARAMETERS(int), HELD_PARAMETERS) {
    // Each column of the square, from below its diagonal round to the diagonal.
    local Number square[COLUMNS][COLUMNS] ALIGNED;
    local Real diagonals[COLUMNS + 1];
    local int ticket;
    int id = get_local_id(0), matrix = (uint)get_group_id(0) / groups, group = get_group_id(0) - matrix * groups;
    Panel p = OWN_PANEL(matrix);
    volatile global uint* tickets = OPEN_MAIL(matrix).counters + TICKETS;
    bool is_in_square = id < COLUMNS;
    int row = is_in_square ? id : columns + group * (WORK_ITEMS - COLUMNS) + id - COLUMNS;
    int length = is_in_square ? (id < columns ? id + 1 : 0) : (row < p.rows ? columns : 0);
    bool stores = !is_in_square && length > 0;

    Number x[COLUMNS];
    global element_t* at = AT(row, 0);
    UNROLL for (int c = 0; c < COLUMNS; c++, at += p.across) x[c] = c < length ? load_element(at) : (Number)0;
    at = AT(row, 0);
    if (id == 0) diagonals[0] = real_part(x[0]), diagonals[COLUMNS] = 1;
    SYNCHRONISE;
    Real diagonal = diagonals[0];
    Root root = quick_root(diagonal);
    int failed = 0, arrival = 0, step = 0;
    // Each quarter of the steps has fewer columns left.
    UNROLL for (int width = COLUMNS; width > 0; width -= COLUMNS / 4) {
        ROLLED for (; step < min(columns, COLUMNS - width + COLUMNS / 4); step++, at += p.across) {
            if (failed || !has_quick_root(diagonal)) {
                if (!failed && !(diagonal > 0)) failed = first + step + 1;
                root = careful_root(diagonal);
                if (failed) x[0] = 0, root.reciprocal = 0;
            }
            Number l = id == step ? from_real(isinf(diagonal) ? diagonal : root.root) : quotient_by(x[0], root.root, root.reciprocal);
            if (is_in_square) square[step][(id - step - 1) & (COLUMNS - 1)] = l;
            if (id == step + 1 && is_in_square) diagonals[step + 1] = real_part(x[1]);
            SYNCHRONISE;
            if (stores) store_element(at, l);
            const local Number* below = square[step];
            Number next = aligned_element(below, 0);
            diagonal = real_part(multiply_add(-next, conjugate_if(true, next), from_real(diagonals[step + 1])));
            root = quick_root(diagonal);
            UNROLL for (int c = 1; c < COLUMNS; c++) {
                if (c < width) x[c - 1] = multiply_add(-l, conjugate_if(true, aligned_element(below, c - 1)), x[c]);
            }
        }
        // By now the group has used all that it loaded.
        if (width == COLUMNS && id == 0 && groups > 1) arrival = atomic_inc(tickets);
    }
    if (id == 0) ticket = arrival;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (ticket != groups - 1) return;
    bool goes_down = abs(p.down) < abs(p.across);
    _Pragma("unroll 8") for (int index = id; index < COLUMNS * COLUMNS; index += WORK_ITEMS) {
        int i = goes_down ? index % COLUMNS : index / COLUMNS, j = goes_down ? index / COLUMNS : index % COLUMNS;
        if (j <= i && i < columns) store_element(AT(i, j), square[j][(i - j - 1) & (COLUMNS - 1)]);
    }
    if (id == 0 && groups > 1) *tickets = 0;
    if (id == 0) report(status + position(status_layout, matrix, 0, 0), first == 0, failed);
}
