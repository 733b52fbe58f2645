// One step of P A = L U for a tall panel. spread.cl has the mapping. Each group hands on its best
// candidate for the next pivot: a copy of that row, with its index as the note.

INLINE Candidate group_best(Candidate own, local Real* sizes, local int* found) {
    Real size = group_largest(own.size, sizes);
    return (Candidate){size, group_least(own.size == size ? own.row : INT_MAX, found)};
}

KERNEL(WORK_ITEMS) ENTRY(PANEL_PARAMETERS(int), SPREAD_PARAMETERS) {
    local Real sizes[WORK_ITEMS];
    local int found[WORK_ITEMS];
    Share s = take_share(a_layout, rows, groups, height);
    int id = get_local_id(0), done = step - 1;
    bool finishes = step > 0, prepares = step < columns;

    Candidate best = {0, step};
    for (int group = id; finishes && group < groups; group += WORK_ITEMS) {
        best = better(best, magnitude(load_element(EXCHANGED(done, group, done))), NOTE(done, group));
    }
    best = group_best(best, sizes, found);
    Number pivot = 0, above = 0;
    if (finishes) {
        int chosen = pivot_row(best, load_element(EXCHANGED(done, groups, done)), done);
        int holder = chosen == done ? groups : chosen / height;
        pivot = load_element(EXCHANGED(done, holder, done));
        if (s.column < columns) above = load_element(EXCHANGED(done, holder, s.column));
        if (s.column < columns && s.slice == 0 && chosen != done) {
            if (s.group == 0) store_element(AT(done, s.column), above);
            if (s.group == holder) store_element(AT(chosen, s.column), load_element(EXCHANGED(done, groups, s.column)));
        }
        if (s.group == 0 && id == 0) {
            record[position(record_layout, s.matrix, 0, done)] = first + chosen + 1;
            report(status + position(status_layout, s.matrix, 0, 0), first + done == 0, is_zero(pivot) ? first + step : 0);
        }
    }
    SYNCHRONISE;
    long start = max(s.start, (long)step);
    for (long row = start + id; !is_zero(pivot) && row < s.end; row += WORK_ITEMS) {
        store_element(AT(row, done), multiplier(load_element(AT(row, done)), pivot));
    }
    SYNCHRONISE;
    best = (Candidate){0, start};
    for (long row = start + s.slice; s.column >= step && s.column < columns && row < s.end; row += SLICES) {
        Number x = load_element(AT(row, s.column));
        if (finishes) store_element(AT(row, s.column), x = multiply_add(-load_element(AT(row, done)), above, x));
        if (s.column == step) best = better(best, magnitude(x), row);
    }
    SYNCHRONISE;
    best = group_best(best, sizes, found);
    if (prepares && id < columns) {
        store_element(EXCHANGED(step, s.group, id), load_element(AT(best.row, id)));
        if (s.group == 0) store_element(EXCHANGED(step, groups, id), load_element(AT(step, id)));
        if (id == 0) NOTE(step, s.group) = best.row;
    }
}
