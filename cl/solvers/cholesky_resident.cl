// A = L L^H for the lower triangle of a square panel in local memory. resident.cl has the mapping.

KERNEL(WORK_ITEMS) ENTRY(PANEL_PARAMETERS(int), int team_size) {
    local Number room[WORK_ITEMS * SHARE];
    Team t = join_team(room, team_size, matrices, rows, columns);
    move_panel(t, a, a_layout, true, true);
    SYNCHRONISE;
    int failed = 0;
    for (int step = 0; step < columns; step++) {
        Real diagonal = real_part(AT(t, step, step));
        if (!failed && !(diagonal > 0)) failed = first + step + 1;
        // A team that has failed only keeps the others company at the barriers.
        int end = failed ? 0 : columns;
        if (!failed) diagonal = sqrt(diagonal);
        for (int row = step + 1 + t.member; row < end; row += t.size) AT(t, row, step) /= diagonal;
        SYNCHRONISE;
        if (t.member == 0) AT(t, step, step) = from_real(diagonal);
        for (int row = step + 1 + t.member % t.down; row < end; row += t.down) {
            Number l = -AT(t, row, step);
            for (int column = step + 1 + t.member / t.down; column <= row; column += t.across) {
                AT(t, row, column) = multiply_add(l, conjugate_if(true, AT(t, column, step)), AT(t, row, column));
            }
        }
        SYNCHRONISE;
    }
    move_panel(t, a, a_layout, true, false);
    if (t.is_live && t.member == 0) report(status + position(status_layout, t.matrix, 0, 0), first == 0, failed);
}
