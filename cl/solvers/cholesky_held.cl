// A = L L^H for the square on top of a panel, and the rows of L below it. Nothing above the diagonal
// is read or written.
//
// A work-item holds one row, whose columns move down one register at each step. In every group the
// first COLUMNS work-items factor the square, so no group waits for another, and the group that is the
// last to have read it stores it.

typedef struct {
    Real root, reciprocal;
} Root;

// Exact for a square, as are the quotients below, so that a singular matrix meets a zero as in LAPACK.
INLINE Root root_of(Real x) {
    Real reciprocal = rsqrt(x), root = x * reciprocal;
    return (Root){isinf(x) ? x : fma(fma(-root, root, x), reciprocal / 2, root), reciprocal};
}

INLINE Number over_root(Number x, Root by) {
    Number quotient = x * by.reciprocal;
    return fma(fma(-quotient, (Number)(by.root), x), (Number)(by.reciprocal), quotient);
}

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

    Number x[COLUMNS];
    UNROLL for (int c = 0; c < COLUMNS; c++) x[c] = c < length ? load_element(AT(row, c)) : (Number)0;
    if (id == 0) diagonals[0] = real_part(x[0]), ticket = 0;
    SYNCHRONISE;
    Real diagonal = diagonals[0];
    Root root = root_of(diagonal);
    int failed = 0, arrival = 0;
    ROLLED for (int step = 0; step < columns; step++) {
        if (!failed && !(diagonal > 0)) failed = first + step + 1;
        Number l = id == step ? from_real(failed ? diagonal : root.root) : over_root(x[0], root);
        // What is left of a matrix that has failed stays finite.
        if (failed && id != step) l = 0;
        if (is_in_square) square[step][(id - step - 1) & (COLUMNS - 1)] = l;
        else if (length > 0) store_element(AT(row, step), l);
        if (id == step + 1) diagonals[step + 1] = real_part(x[1]);
        SYNCHRONISE;
        // By now the group has used all that it loaded.
        if (id == 0 && groups > 1 && step == min(1, columns - 1)) arrival = atomic_inc(tickets);
        const local Number* below = square[step];
        Number next = aligned_element(below, 0);
        diagonal = step + 1 < columns ? real_part(multiply_add(-next, conjugate_if(true, next), from_real(diagonals[step + 1]))) : 1;
        root = root_of(diagonal);
        UNROLL for (int c = 1; c < COLUMNS; c++) x[c - 1] = multiply_add(-l, conjugate_if(true, aligned_element(below, c - 1)), x[c]);
    }
    if (id == 0) ticket = arrival;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (ticket != groups - 1) return;
    bool goes_down = abs(p.down) < abs(p.across);
    _Pragma("unroll 4") for (int index = id; index < COLUMNS * COLUMNS; index += WORK_ITEMS) {
        int i = goes_down ? index % COLUMNS : index / COLUMNS, j = goes_down ? index / COLUMNS : index % COLUMNS;
        if (j <= i && i < columns) store_element(AT(i, j), square[j][(i - j - 1) & (COLUMNS - 1)]);
    }
    if (id == 0 && groups > 1) *tickets = 0;
    if (id == 0) report(status + position(status_layout, matrix, 0, 0), first == 0, failed);
}
