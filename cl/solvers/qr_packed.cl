// A = Q R for a panel on a CPU, one reflector at a time. packed.cl has the mapping.

// Sums are taken over this many blocks first, which keeps a tall panel's rounding errors small.
#define RUN 64

INLINE int column_exponent(const Panel* p, int step) {
    Unpacked largest = {(Lanes)(0)};
    for (long block = step / WIDTH; block < p->blocks; block++) {
        Lanes sizes = magnitudes(block_at(p, block, step)->lanes);
        largest.lanes = sizes > largest.lanes ? sizes : largest.lanes;
    }
    Real size = 0;
    UNROLL for (int i = 0; i < WIDTH; i++) size = larger(size, real_part(largest.at[i]));
    return scaling_exponent(size, p->rows);
}

// The sums of conj(x) y for each column y of the strip at `left`, where x is column `step` times
// `shrink`. Returns the sum of the squares of x.
INLINE Real strip_dots(const Panel* p, int step, Real shrink, int left, Lanes dots[STRIP]) {
    const global Unpacked *column = block_at(p, step / WIDTH, step), *strip = block_at(p, step / WIDTH, left);
    Lanes squares = 0;
    EACH_IN_STRIP dots[s] = 0;
    for (long remaining = p->blocks - step / WIDTH; remaining > 0; remaining -= RUN) {
        Lanes run_squares = 0, sums[STRIP];
        EACH_IN_STRIP sums[s] = 0;
        ROLLED for (int i = 0; i < min(remaining, (long)RUN); i++, column += STRIP, strip += STRIP) {
            Lanes x = conjugate_lanes_if(true, column->lanes * shrink);
            run_squares = x * x + run_squares;
            EACH_IN_STRIP sums[s] = multiply_add_lanes(strip[s].lanes, x, sums[s]);
        }
        squares += run_squares;
        EACH_IN_STRIP dots[s] += sums[s];
    }
    return magnitude(sum_of_lanes(squares));
}

// Applies the reflector to the columns after `step` in the strip at `left`. The strip that holds
// column `step` turns that into v, so it must come last.
INLINE void reflect_strip(const Panel* p, int step, const Reflector* h, int left, const Lanes dots[STRIP]) {
    Number weights[STRIP];
    global element_t* row = p->top + step * p->pitch + left;
    ROLLED for (int s = 0; s < STRIP; s++) {
        weights[s] = 0;
        if (left + s <= step) continue;
        weights[s] = -reflected_weight(h, load_element(row + s), sum_of_lanes(dots[s]));
        store_element(row + s, load_element(row + s) + weights[s]);
    }
    global Unpacked *column = block_at(p, step / WIDTH, step), *strip = block_at(p, step / WIDTH, left);
    for (long block = step / WIDTH; block < p->blocks; block++, column += STRIP, strip += STRIP) {
        Lanes v = scale_lanes(h->gain, column->lanes * h->shrink);
        EACH_IN_STRIP if (left + s > step) strip[s].lanes = multiply_add_lanes(v, splat(weights[s]), strip[s].lanes);
        if (left <= step) column->lanes = v;
    }
}

KERNEL(1) ENTRY(PANEL_PARAMETERS(element_t), PACKED_PARAMETERS) {
    Panel p = workers_panel(workspace, workspace_layout, blocks, pitch, rows, columns);
    int steps = min(rows, (long)columns);
    EACH_MATRIX {
        global element_t* panel = a + position(a_layout, matrix, 0, 0);
        move_panel(&p, panel, a_layout, false, true);
        int failed = 0;
        for (int step = 0; step < steps; step++) {
            finish_row(&p, step, step);
            int exponent = column_exponent(&p, step), last = (columns - 1) / STRIP * STRIP;
            Reflector h;
            for (int left = last; left + STRIP > step; left -= STRIP) {
                Lanes dots[STRIP];
                Real squares = strip_dots(&p, step, power_of_two(-exponent), left, dots);
                if (left == last) h = reflector(top_element(&p, step, step), exponent, squares);
                reflect_strip(&p, step, &h, left, dots);
            }
            store_element(p.top + step * pitch + step, h.beta);
            store_element(record + position(record_layout, matrix, 0, step), h.tau);
            if (!failed && is_zero(h.beta)) failed = first + step + 1;
        }
        restore_top(&p, steps);
        move_panel(&p, panel, a_layout, false, false);
        report(status + position(status_layout, matrix, 0, 0), first == 0, failed);
    }
}
