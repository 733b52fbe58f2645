// One step of A = Q R for a tall panel. spread.cl has the groups, but here a work-item takes whole rows,
// and each is read and written once. Each group hands on its part of the sums of the next column times
// every other, with the exponent that scaled them as the note.

// The sum of each work-item's `x` for its column, left in the first row of `sums`.
INLINE void sum_slices(Share s, Number x, local Number sums[SLICES][COLUMNS]) {
    sums[s.slice][s.column] = x;
    SYNCHRONISE;
    for (int i = 1; s.slice == 0 && i < SLICES; i++) sums[0][s.column] += sums[i][s.column];
    SYNCHRONISE;
}

KERNEL(WORK_ITEMS) ENTRY(PANEL_PARAMETERS(element_t), SPREAD_PARAMETERS) {
    local Number sums[SLICES][COLUMNS], weights[COLUMNS], turned[4][WORK_ITEMS];
    local int exponents[WORK_ITEMS];
    Share s = take_share(a_layout, rows, groups, height);
    int id = get_local_id(0), done = step - 1;
    bool finishes = step > 0 && s.column >= done && s.column < columns;
    bool prepares = s.column >= step && s.column < columns;

    int exponent = 1 - BIAS;
    for (int group = id; step > 0 && group < groups; group += WORK_ITEMS) exponent = max(exponent, NOTE(done, group));
    exponent = -group_least(-exponent, exponents);
    Number dot = 0;
    _Pragma("unroll 8") for (int group = finishes ? s.slice : groups; group < groups; group += SLICES) {
        Real ratio = ratio_of_powers(NOTE(done, group), exponent);
        dot += load_element(EXCHANGED(done, group, s.column)) * ratio * (s.column == done ? ratio : 1);
    }
    sum_slices(s, dot, sums);
    Reflector h = {0, 0, 0, 0, 0};
    if (step > 0) h = reflector(load_element(EXCHANGED(done, groups, done)), exponent, real_part(sums[0][done]));
    Number top = finishes ? load_element(EXCHANGED(done, groups, s.column)) : from_real(0);
    Number weight = -reflected_weight(&h, top, sums[0][s.column]);
    // From here on, columns are counted from `step`.
    if (s.slice == 0) weights[(s.column - step) & (COLUMNS - 1)] = weight;
    if (finishes && s.group == 0 && s.slice == 0) store_element(AT(done, s.column), prepares ? top + weight : h.beta);
    if (step > 0 && s.group == 0 && id == 0) {
        store_element(record + position(record_layout, s.matrix, 0, done), h.tau);
        report(status + position(status_layout, s.matrix, 0, 0), first + done == 0, is_zero(h.beta) ? first + step : 0);
    }
    SYNCHRONISE;

    int left = columns - step;
    Number dots[COLUMNS] = {0};
    exponent = 1 - BIAS;
    ROLLED for (long row = s.start + id; row < s.end; row += WORK_ITEMS) {
        if (row < step) continue;
        global element_t* at = AT(row, step);
        long across = COLUMN_STRIDE(a_layout);
        Number x[COLUMNS], v = step > 0 ? reflector_element(&h, load_element(at - across)) : from_real(0);
        const global element_t* from = at;
        UNROLL for (int c = 0; c < COLUMNS; c++, from += across) x[c] = c < left ? load_element(from) : from_real(0);
        if (step > 0) store_element(at - across, v);
        UNROLL for (int c = 0; c < COLUMNS; c++, at += across) {
            if (step > 0 && c < left) store_element(at, x[c] = multiply_add(v, weights[c], x[c]));
        }
        if (row == step) {
            ROLLED for (int c = step; c < columns; c++) store_element(EXCHANGED(step, groups, c), load_element(AT(row, c)));
            continue;
        }
        int needed = scaling_exponent(larger(0, magnitude(x[0])), rows);
        if (needed > exponent) {
            Real ratio = ratio_of_powers(exponent, needed);
            UNROLL for (int c = 0; c < COLUMNS; c++) dots[c] = dots[c] * ratio * (c == 0 ? ratio : 1);
            exponent = needed;
        }
        x[0] *= power_of_two(-exponent);
        UNROLL for (int c = 0; c < COLUMNS; c++) dots[c] = multiply_add(conjugate_if(true, x[0]), x[c], dots[c]);
    }

    int common = -group_least(-exponent, exponents);
    Real ratio = ratio_of_powers(exponent, common);
    dot = 0;
    UNROLL for (int start = 0; start < COLUMNS; start += 4) {
        UNROLL for (int c = start; c < start + 4; c++) {
            if (c < COLUMNS) turned[c - start][id] = dots[c] * ratio * (c == 0 ? ratio : 1);
        }
        SYNCHRONISE;
        int own = s.column - step - start;
        for (int i = s.slice; own >= 0 && own < 4 && i < WORK_ITEMS; i += SLICES) dot += turned[own][i];
        SYNCHRONISE;
    }
    sum_slices(s, dot, sums);
    if (prepares && s.slice == 0) {
        store_element(EXCHANGED(step, s.group, s.column), sums[0][s.column]);
        if (s.column == step) NOTE(step, s.group) = common;
    }
}
