// A = Q R for a panel in registers. held.cl has the groups.
//
// A work-item holds ROWS elements of one column: every SLICES-th of its group's rows. At each step the
// holders of the next column scale their slices and show them to the others, who sum their products with
// them. The first COLUMNS work-items add those sums up, with other groups' by mail, and find the reflector.

#define SLICES (WORK_ITEMS / COLUMNS)
// Neighbouring work-items take this many neighbouring rows, which suits either dense axis.
#define PHASES (SLICES < 4 ? SLICES : 4)
// The sums for each column, and then the power of two that their first factor was divided by.
#define PITCH (COLUMNS + 1)
#define EACH_ROW UNROLL for (int r = 0; r < ROWS; r++)
// Only the first registers can lie on or above the diagonal.
#define MAY_BE_TOP(r) ((r) * SLICES < COLUMNS)
#define IS_BELOW(r, diagonal) (!MAY_BE_TOP(r) || top_row + (r) * SLICES > (diagonal))

typedef struct {
    int exponent;
    Real squares;
    Number dot;
} Total;

INLINE Total total_of(const local Number* sums, int count, int step, int column) {
    int exponent = 1 - BIAS;
    _Pragma("unroll 8") for (int i = 0; i < count; i++) exponent = max(exponent, exponent_of(real_part(sums[i * PITCH + COLUMNS])));
    Total total = {exponent, 0, 0};
    _Pragma("unroll 8") for (int i = 0; i < count; i++) {
        Real ratio = real_part(sums[i * PITCH + COLUMNS]) * power_of_two(-exponent);
        total.squares += real_part(sums[i * PITCH + step]) * ratio * ratio;
        total.dot += sums[i * PITCH + column] * ratio;
    }
    return total;
}

// A size with the exponent of the larger. Comparing leading bits is faster than comparing doubles.
INLINE uint leading_bits(Number x) { return AS_BITS(magnitude(x)) >> (8 * sizeof(Bits) - 32); }
INLINE Real from_leading_bits(uint bits) { return AS_REAL((Bits)bits << (8 * sizeof(Bits) - 32)); }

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
    local Number shown[2][SLICES][ROWS + VECTOR] ALIGNED, sums[SLICES * PITCH], tops[COLUMNS], weights[COLUMNS];
    // The first group's `tops`, and then each group's sums.
    local Number mailed[COLUMNS + MOST_GROUPS * PITCH];
    local Number shared_gain;
    local Real shared_shrink;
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
    EACH_ROW x[r] = r * SLICES < rows_left ? load_element(AT(top_row + r * SLICES, column)) : (Number)0;
    Duty duty = find_duty(&mail, groups, &shared_duty);
    int failed = duty == ALONE ? factor_alone(p, record, first) : 0;

    int steps = duty == TOGETHER ? min(p.rows, columns) : 0;
    ROLLED for (int step = 0; step < steps; step++) {
        local Number* v = shown[step & 1][slice];
        if (column == step) {
            uint largest = 0;
            EACH_ROW if (IS_BELOW(r, step)) largest = max(largest, leading_bits(x[r]));
            int exponent = scaling_exponent(from_leading_bits(largest), rows);
            EACH_ROW if (IS_BELOW(r, step)) x[r] *= power_of_two(-exponent);
            STORE_ALIGNED(v, r, 0, ROWS, IS_BELOW(r, step) ? x[r] : (Number)0)
            sums[slice * PITCH + COLUMNS] = from_real(power_of_two(exponent));
        }
        EACH_ROW if (MAY_BE_TOP(r) && top_row + r * SLICES == step) tops[column] = x[r];
        SYNCHRONISE;
        Real slices_scale = real_part(sums[slice * PITCH + COLUMNS]);
        Number dots[4] = {0};
        if (column >= step) EACH_ROW dots[r % 4] = multiply_add(conjugate_if(true, aligned_element(v, r)), x[r], dots[r % 4]);
        sums[slice * PITCH + column] = (dots[0] + dots[1]) + (dots[2] + dots[3]);
        SYNCHRONISE;

        Total total = {0, 0, 0};
        if (id < COLUMNS) total = total_of(sums, SLICES, step, id);
        const local Number* top = tops;
        if (groups > 1) {
            int half_box = (step & 1) * (COLUMNS + MOST_GROUPS * PITCH), own = half_box + COLUMNS + group * PITCH;
            if (id < COLUMNS) post(&mail, own + id, step, id == step ? from_real(total.squares) : total.dot);
            if (id == 0) post(&mail, own + COLUMNS, step, from_real(power_of_two(total.exponent)));
            if (id < COLUMNS && group == 0) post(&mail, half_box + id, step, tops[id]);
            await_all(&mail, half_box, COLUMNS + groups * PITCH, step, mailed);
            if (id < COLUMNS) total = total_of(mailed + COLUMNS, groups, step, id);
            top = mailed;
        }
        if (id < COLUMNS) {
            Reflector h = reflector(top[step], total.exponent, total.squares);
            weights[id] = id == step ? h.beta : -reflected_weight(&h, top[id], total.dot);
            if (id == 0) shared_gain = h.gain, shared_shrink = h.shrink;
            if (id == 0 && group == 0) store_element(record + step, h.tau);
            if (!failed && is_zero(h.beta)) failed = first + step + 1;
        }
        SYNCHRONISE;

        // What turns this slice of `v` into the reflector's vector.
        Number gain = shared_gain * (slices_scale * shared_shrink), weight = weights[column];
        if (column == step) own_gain = gain;
        if (column > step) {
            Number factor = multiply(gain, weight);
            if (isfinite(magnitude(factor))) {
                EACH_ROW x[r] = multiply_add(aligned_element(v, r), factor, x[r]);
            } else {
                EACH_ROW x[r] = multiply_add(multiply(aligned_element(v, r), gain), weight, x[r]);
            }
        }
        EACH_ROW if (MAY_BE_TOP(r) && top_row + r * SLICES == step && column >= step) x[r] = column == step ? weight : x[r] + weight;
    }
    EACH_ROW if (duty == TOGETHER && r * SLICES < rows_left) {
        store_element(AT(top_row + r * SLICES, column), IS_BELOW(r, column) ? multiply(x[r], own_gain) : x[r]);
    }
    if (id == 0 && (duty == TOGETHER ? group == 0 : duty == ALONE)) {
        report(status + position(status_layout, matrix, 0, 0), first == 0, failed);
    }
}
