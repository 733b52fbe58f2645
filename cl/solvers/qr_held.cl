// A = Q R for a panel in registers. held.cl has the groups.
//
// A work-item holds ROWS elements of one column: every SLICES-th of its group's rows. At each step the
// holders of the next column show it to the others, who sum their products with it. The sums are added
// up, with other groups' by mail, and the first COLUMNS work-items find the reflector.
//
// The column is shown divided by a power of two that should leave it a little shorter than 1. That is a
// guess from the column before, and the step starts again with a better one if it was far off.

#define SLICES (WORK_ITEMS / COLUMNS)
// Neighbouring work-items take this many neighbouring rows, which suits either dense axis.
#define PHASES (SLICES < 4 ? SLICES : 4)
#define LETTERS_EACH ((MOST_GROUPS + SLICES - 1) / SLICES)
// Enough to cross the whole range of exponents.
#define MOST_TRIES 8
#define EACH_ROW UNROLL for (int r = 0; r < ROWS; r++)
// Only the first registers can lie on or above the diagonal.
#define MAY_BE_TOP(r) ((r) * SLICES < COLUMNS)
#define IS_BELOW(r, diagonal) (!MAY_BE_TOP(r) || top_row + (r) * SLICES > (diagonal))

INLINE Number total_of(const local Number sums[SLICES][COLUMNS], int column) {
    Number parts[4] = {0};
    UNROLL for (int slice = 0; slice < SLICES; slice++) parts[slice % 4] += sums[slice][column];
    return (parts[0] + parts[1]) + (parts[2] + parts[3]);
}

// The exponent that would have left a column of this squared length about 2^-6 long, if that can be told.
INLINE int better_exponent(int exponent, Real squares) {
    return clamp(exponent + exponent_of(squares) / 2 + 6, 1 - BIAS, BIAS - 1);
}

// The same factors, by one group in global memory. Returns the first zero of R, counted from 1.
INLINE int factor_alone(Panel p, global element_t* taus, int first) {
    int column = min((int)get_local_id(0), p.columns - 1), failed = 0;
    for (int step = 0; step < p.columns; step++) {
        int end = get_local_id(0) >= step && get_local_id(0) < p.columns ? p.rows : 0;
        Real largest = 0, squares = 0;
        for (int row = step + 1; row < end; row++) largest = larger(largest, magnitude(load_element(AT(row, step))));
        int exponent = scaling_exponent(largest, p.rows);
        Number dot = 0, top = load_element(AT(step, column));
        for (int row = step + 1; row < end; row++) {
            Number v = load_element(AT(row, step)) * power_of_two(-exponent);
            squares += squared(v);
            dot = multiply_add(conjugate_if(true, v), load_element(AT(row, column)), dot);
        }
        Reflector h = reflector(load_element(AT(step, step)), exponent, squares);
        Number weight = -reflected_weight(&h, top, dot);
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (end > 0 && column == step) {
            for (int row = step + 1; row < end; row++) store_element(AT(row, step), reflector_element(&h, load_element(AT(row, step))));
            store_element(taus + step, h.tau);
        }
        if (end > 0) store_element(AT(step, column), column == step ? h.beta : top + weight);
        barrier(CLK_GLOBAL_MEM_FENCE);
        for (int row = step + 1; column > step && row < end; row++) {
            store_element(AT(row, column), multiply_add(load_element(AT(row, step)), weight, load_element(AT(row, column))));
        }
        if (!failed && is_zero(load_element(AT(step, step)))) failed = first + step + 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    return failed;
}

KERNEL(WORK_ITEMS) ENTRY(PANEL_PARAMETERS(element_t), HELD_PARAMETERS) {
    local Number shown[2][SLICES][ROWS + VECTOR] ALIGNED, sums[SLICES][COLUMNS], mailed[SLICES][COLUMNS];
    // Each column's element in the step's row, and what the reflector adds to it.
    local Number tops[COLUMNS], weights[COLUMNS], shared_gain;
    local int next_exponent, is_accepted;
    local Duty shared_duty;
    if (MOST_GROUPS == 1) groups = 1;
    int id = get_local_id(0), matrix = (uint)get_group_id(0) / groups, group = get_group_id(0) - matrix * groups;
    Panel p = OWN_PANEL(matrix);
    Mail mail = OPEN_MAIL(matrix);
    record += position(record_layout, matrix, 0, 0);
    // Finished columns leave work-items idle. The shift spreads those over a GPU's schedulers.
    int band = id / (PHASES * COLUMNS), slice = band * PHASES + id % PHASES, column = (id / PHASES + 8 * band) % COLUMNS;
    int top_row = group * SLICES * ROWS + slice, rows_left = column < columns ? p.rows - top_row : 0;

    Number x[ROWS], own_gain = from_real(1);
    Real own_shrink = 1;
    global element_t* at = AT(top_row, column);
    UNROLL for (int r = 0; r < ROWS; r++, at += SLICES * p.down) x[r] = r * SLICES < rows_left ? load_element(at) : (Number)0;
    Duty duty = find_duty(&mail, groups, &shared_duty);
    int failed = duty == ALONE ? factor_alone(p, record, first) : 0;

    int steps = duty == TOGETHER ? min(p.rows, columns) : 0, exponent = 10;
    ROLLED for (int step = 0, round = 0, tries = 1; step < steps; round++) {
        local Number* v = shown[round & 1][slice];
        Real shrink = power_of_two(-exponent);
        Number dots[4] = {0};
        if (column == step) STORE_ALIGNED(v, r, 0, ROWS, IS_BELOW(r, step) ? x[r] * shrink : (Number)0)
        EACH_ROW if (MAY_BE_TOP(r) && top_row + r * SLICES == step) tops[column] = x[r];
        SYNCHRONISE;
        if (column >= step) EACH_ROW dots[r % 4] = multiply_add(conjugate_if(true, aligned_element(v, r)), x[r], dots[r % 4]);
        Number dot = ((dots[0] + dots[1]) + (dots[2] + dots[3])) * (column == step ? shrink : 1);
        // So small a column times its scaled self could underflow, and a bad guess could give NaN.
        if (column == step && (exponent < 2 * FRACTION_BITS + 30 - BIAS || isnan(real_part(dot)))) {
            dot = 0;
            ROLLED for (int r = 0; r < ROWS; r++) dot += from_real(squared(v[r]));
        }
        sums[slice][column] = dot;
        SYNCHRONISE;

        if (groups > 1) {
            // The first group's `tops`, and then each group's sums.
            int half_box = (round & 1) * (MOST_GROUPS + 1) * COLUMNS;
            if (id < COLUMNS) post(&mail, half_box + (group + 1) * COLUMNS + id, round, total_of(sums, id));
            if (id >= WORK_ITEMS - COLUMNS && group == 0) post(&mail, half_box + id % COLUMNS, round, tops[id % COLUMNS]);
            END_POSTING;
            Number parts[LETTERS_EACH + 1], sum = 0;
            AWAIT_SEVERAL(&mail, parts, LETTERS_EACH + 1, half_box + id, WORK_ITEMS, half_box + (groups + 1) * COLUMNS, round)
            if (id < COLUMNS && group > 0) tops[id] = parts[0];
            UNROLL for (int n = 0; n <= LETTERS_EACH; n++) sum += n == 0 && id < COLUMNS ? (Number)0 : parts[n];
            mailed[id / COLUMNS][id % COLUMNS] = sum;
            SYNCHRONISE;
        }
        if (id < COLUMNS) {
            dot = total_of(groups > 1 ? mailed : sums, id);
            Real squares = real_part(total_of(groups > 1 ? mailed : sums, step));
            int better = better_exponent(exponent, squares);
            bool accepts = !(squares > 1 || squares < 0x1p-40f) || better == exponent || tries == MOST_TRIES || step == p.rows - 1;
            Reflector h = quick_reflector(tops[step], squares == 0 ? 1 - BIAS : exponent, squares);
            weights[id] = id == step ? h.beta : -reflected_weight(&h, tops[id], dot);
            if (id == 0) {
                shared_gain = conjugate_if(true, h.dot_gain);
                next_exponent = accepts && !(squares > 0) ? 10 : better;
                is_accepted = accepts;
                if (group == 0) store_element(record + step, h.tau);
            }
            if (accepts && !failed && is_zero(h.beta)) failed = first + step + 1;
        }
        SYNCHRONISE;

        exponent = next_exponent;
        tries++;
        if (!is_accepted) continue;
        // What turns `v` into the reflector's vector.
        Number gain = shared_gain, weight = weights[column];
        if (column == step) own_gain = gain, own_shrink = shrink;
        if (column > step) {
            Number factor = multiply(gain, weight);
            if (isfinite(magnitude(factor))) {
                EACH_ROW x[r] = multiply_add(aligned_element(v, r), factor, x[r]);
            } else {
                EACH_ROW x[r] = multiply_add(multiply(v[r], gain), weight, x[r]);
            }
        }
        EACH_ROW if (MAY_BE_TOP(r) && top_row + r * SLICES == step && column >= step) x[r] = column == step ? weight : x[r] + weight;
        step++;
        tries = 1;
    }
    at = AT(top_row, column);
    EACH_ROW if (IS_BELOW(r, column)) x[r] = multiply(x[r] * own_shrink, own_gain);
    if (duty != TOGETHER) rows_left = 0;
    if (rows_left > (ROWS - 1) * SLICES) {
        UNROLL for (int r = 0; r < ROWS; r++, at += SLICES * p.down) store_element(at, x[r]);
    } else {
        UNROLL for (int r = 0; r < ROWS; r++, at += SLICES * p.down) if (r * SLICES < rows_left) store_element(at, x[r]);
    }
    if (id == 0 && (duty == TOGETHER ? group == 0 : duty == ALONE)) {
        report(status + position(status_layout, matrix, 0, 0), first == 0, failed);
    }
}
