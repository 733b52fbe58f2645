// A = Q R for a panel in local memory. resident.cl has the teams, which here have at least one
// member for each column. A member keeps to one column, and takes every `slices`-th row of it.

KERNEL(WORK_ITEMS) ENTRY(PANEL_PARAMETERS(element_t), int team_size) {
    local Number room[WORK_ITEMS * SHARE], sums[WORK_ITEMS];
    local Real sizes[WORK_ITEMS];
    Team t = join_team(room, team_size, matrices, rows, columns);
    int slices = min(t.size / columns, t.rows), column = t.member % columns, slice = t.member / columns;
    move_panel(t, a, a_layout, false, true);
    SYNCHRONISE;
    int failed = 0;
    for (int step = 0; step < min(t.rows, columns); step++) {
        int start = step + 1 + slice, end = slice < slices && column >= step ? t.rows : 0;
        Real size = 0;
        for (int row = start; column == step && row < end; row += slices) size = larger(size, magnitude(AT(t, row, step)));
        sizes[get_local_id(0)] = size;
        SYNCHRONISE;
        for (int i = 0; i < slices; i++) size = larger(size, sizes[t.leader + i * columns + step]);
        int exponent = scaling_exponent(size, rows);
        Real shrink = power_of_two(-exponent), own_shrink = column == step ? shrink : 1;
        Number dot = 0, alpha = AT(t, step, step), top = AT(t, step, column);
        for (int row = start; row < end; row += slices) {
            dot = multiply_add(conjugate_if(true, AT(t, row, step) * shrink), AT(t, row, column) * own_shrink, dot);
        }
        sums[get_local_id(0)] = dot;
        SYNCHRONISE;
        Real squares = 0;
        dot = 0;
        for (int i = 0; i < slices; i++) {
            squares += real_part(sums[t.leader + i * columns + step]);
            dot += sums[t.leader + i * columns + column];
        }
        Reflector h = reflector(alpha, exponent, squares);
        Number weight = -reflected_weight(&h, top, dot);
        if (slice == 0 && column >= step) AT(t, step, column) = column == step ? h.beta : top + weight;
        for (int row = start; column > step && row < end; row += slices) {
            AT(t, row, column) = multiply_add(reflector_element(&h, AT(t, row, step)), weight, AT(t, row, column));
        }
        SYNCHRONISE;
        for (int row = start; column == step && row < end; row += slices) {
            AT(t, row, step) = reflector_element(&h, AT(t, row, step));
        }
        if (t.is_live && t.member == 0) store_element(record + position(record_layout, t.matrix, 0, step), h.tau);
        if (!failed && is_zero(h.beta)) failed = first + step + 1;
    }
    SYNCHRONISE;
    move_panel(t, a, a_layout, false, false);
    if (t.is_live && t.member == 0) report(status + position(status_layout, t.matrix, 0, 0), first == 0, failed);
}
