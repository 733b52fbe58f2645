// One step of A = Q R for a tall panel. spread.cl has the mapping. Each group hands on its part of
// the sums of the next column times every other, with the exponent that scaled them as the note.

// The sum of `x` over the work-items of each column, left in the first row of `sums`.
INLINE void sum_slices(Share s, Number x, local Number sums[SLICES][COLUMNS]) {
    sums[s.slice][s.column] = x;
    SYNCHRONISE;
    for (int i = 1; s.slice == 0 && i < SLICES; i++) sums[0][s.column] += sums[i][s.column];
    SYNCHRONISE;
}

KERNEL(WORK_ITEMS) ENTRY(PANEL_PARAMETERS(element_t), SPREAD_PARAMETERS) {
    local Number sums[SLICES][COLUMNS];
    local Real sizes[WORK_ITEMS];
    local int exponents[WORK_ITEMS];
    Share s = take_share(a_layout, rows, groups, height);
    int id = get_local_id(0), done = step - 1;
    bool finishes = step > 0 && s.column >= done && s.column < columns;
    bool prepares = s.column >= step && s.column < columns;

    int exponent = 1 - BIAS;
    for (int group = id; step > 0 && group < groups; group += WORK_ITEMS) exponent = max(exponent, NOTE(done, group));
    exponent = -group_least(-exponent, exponents);
    Number dot = 0;
    for (int group = s.slice; finishes && group < groups; group += SLICES) {
        Real ratio = ratio_of_powers(NOTE(done, group), exponent);
        dot += load_element(EXCHANGED(done, group, s.column)) * ratio * (s.column == done ? ratio : 1);
    }
    sum_slices(s, dot, sums);
    Reflector h = {0, 0, 0, 0, 0};
    long start = max(s.start, (long)step) + s.slice;
    if (finishes) {
        h = reflector(load_element(EXCHANGED(done, groups, done)), exponent, real_part(sums[0][done]));
        Number top = load_element(EXCHANGED(done, groups, s.column));
        Number weight = -reflected_weight(&h, top, sums[0][s.column]);
        if (s.group == 0 && s.slice == 0) store_element(AT(done, s.column), prepares ? top + weight : h.beta);
        if (s.group == 0 && s.slice == 0 && !prepares) {
            store_element(record + position(record_layout, s.matrix, 0, done), h.tau);
            report(status + position(status_layout, s.matrix, 0, 0), first + done == 0, is_zero(h.beta) ? first + step : 0);
        }
        for (long row = start; prepares && row < s.end; row += SLICES) {
            Number v = reflector_element(&h, load_element(AT(row, done)));
            store_element(AT(row, s.column), multiply_add(v, weight, load_element(AT(row, s.column))));
        }
    }
    SYNCHRONISE;
    for (long row = start; s.column == done && row < s.end; row += SLICES) {
        store_element(AT(row, done), reflector_element(&h, load_element(AT(row, done))));
    }

    start = max(s.start, step + 1L);
    Real size = 0;
    for (long row = start + id; step < columns && row < s.end; row += WORK_ITEMS) {
        size = larger(size, magnitude(load_element(AT(row, step))));
    }
    exponent = scaling_exponent(group_largest(size, sizes), rows);
    Real shrink = power_of_two(-exponent), own_shrink = s.column == step ? shrink : 1;
    dot = 0;
    for (long row = start + s.slice; prepares && row < s.end; row += SLICES) {
        Number x = conjugate_if(true, load_element(AT(row, step)) * shrink);
        dot = multiply_add(x, load_element(AT(row, s.column)) * own_shrink, dot);
    }
    sum_slices(s, dot, sums);
    if (prepares && s.slice == 0) {
        store_element(EXCHANGED(step, s.group, s.column), sums[0][s.column]);
        if (s.group == 0) store_element(EXCHANGED(step, groups, s.column), load_element(AT(step, s.column)));
        if (s.column == step) NOTE(step, s.group) = exponent;
    }
}
