// Panels that fit a GPU's local memory, where each work-item brings room for SHARE Numbers.
//
// A team of `size` work-items, a power of two, holds one matrix's panel, column by column. A
// work-group is as many teams as fit. A team past the last matrix works on ones, and stores nothing.

typedef struct {
    local Number* panel;
    long matrix;
    bool is_live;
    // `leader` is the local id of the team's first member.
    int size, member, leader;
    int rows, columns, pitch;
    // Within a block, `down` members take the rows of a column, and `across` such runs the columns.
    int down, across;
} Team;

#define AT(team, row, column) (team).panel[(column) * (team).pitch + (row)]
#define SYNCHRONISE barrier(CLK_LOCAL_MEM_FENCE)

INLINE Team join_team(local Number* room, int size, long matrices, int rows, int columns) {
    int member = get_local_id(0) & (size - 1), leader = get_local_id(0) - member;
    long matrix = get_global_id(0) / size;
    int down = min(min(size, 32), 1 << (32 - clz(rows - 1)));
    // An odd pitch spreads a row over the banks.
    return (Team){room + leader * SHARE, matrix, matrix < matrices, size, member, leader, rows, columns, rows | 1, down, size / down};
}

// Fills the team's panel from `a`, or empties it there, along the denser axis.
INLINE void move_panel(Team t, global element_t* a, Layout layout, bool is_lower, bool loads) {
    bool goes_down = abs(ROW_STRIDE(layout)) < abs(COLUMN_STRIDE(layout));
    uint length = goes_down ? t.rows : t.columns;
    for (uint i = t.member; i < t.rows * t.columns; i += t.size) {
        int row = goes_down ? i % length : i / length, column = goes_down ? i / length : i % length;
        bool is_stored = t.is_live && (!is_lower || column <= row);
        long at = position(layout, t.matrix, row, column);
        if (loads) AT(t, row, column) = is_stored ? load_element(a + at) : from_real(1);
        else if (is_stored) store_element(a + at, AT(t, row, column));
    }
}
