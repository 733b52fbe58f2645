// P A = L U for a panel in local memory, updating all later columns at each step.
// resident.cl has the mapping.

KERNEL(WORK_ITEMS) ENTRY(PANEL_PARAMETERS(int), int team_size) {
    local Number room[WORK_ITEMS * SHARE];
    local Real sizes[WORK_ITEMS];
    local int found[WORK_ITEMS];
    Team t = join_team(room, team_size, matrices, rows, columns);
    move_panel(t, a, a_layout, false, true);
    SYNCHRONISE;
    int failed = 0;
    for (int step = 0; step < min(t.rows, columns); step++) {
        Number diagonal = AT(t, step, step);
        Candidate best = {0, step};
        for (int row = step + t.member; t.member < t.down && row < t.rows; row += t.down) {
            best = better(best, magnitude(AT(t, row, step)), row);
        }
        sizes[get_local_id(0)] = best.size;
        found[get_local_id(0)] = best.row;
        SYNCHRONISE;
        for (int i = t.leader; i < t.leader + t.down; i++) best = better(best, sizes[i], found[i]);
        int chosen = pivot_row(best, diagonal, step);
        if (t.is_live && t.member == 0) record[position(record_layout, t.matrix, 0, step)] = first + chosen + 1;
        for (int column = t.member; column < columns; column += t.size) {
            Number x = AT(t, chosen, column);
            AT(t, chosen, column) = AT(t, step, column);
            AT(t, step, column) = x;
        }
        SYNCHRONISE;
        Number pivot = AT(t, step, step);
        if (!failed && is_zero(pivot)) failed = first + step + 1;
        for (int row = step + 1 + t.member; !is_zero(pivot) && row < t.rows; row += t.size) {
            AT(t, row, step) = multiplier(AT(t, row, step), pivot);
        }
        SYNCHRONISE;
        for (int row = step + 1 + t.member % t.down; row < t.rows; row += t.down) {
            Number l = -AT(t, row, step);
            for (int column = step + 1 + t.member / t.down; column < columns; column += t.across) {
                AT(t, row, column) = multiply_add(l, AT(t, step, column), AT(t, row, column));
            }
        }
        SYNCHRONISE;
    }
    move_panel(t, a, a_layout, false, false);
    if (t.is_live && t.member == 0) report(status + position(status_layout, t.matrix, 0, 0), first == 0, failed);
}
