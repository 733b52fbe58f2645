// P A = L U for a panel on a CPU, in Crout's order: a strip of columns is brought up to date only
// when its turn comes, and a row of U as soon as it is chosen. packed.cl has the mapping.

// Divides column `left + count - 1` by its pivot, unless `count` is 0. Then, if it `searches`,
// updates the next column and returns its largest element. One pass hides the divisions' time.
INLINE Candidate sweep(const Panel* p, int left, int count, bool searches) {
    int step = left + count;
    Number pivot = count > 0 ? top_element(p, step - 1, step - 1) : 0;
    bool divides = !is_zero(pivot);
    Divisor d = divisor(pivot);
    Unpacked largest = {(Lanes)(0)};
    union {
        LaneIndices lanes;
        Bits at[WIDTH][PARTS];
    } found = {(LaneIndices)(0)};
    global Unpacked* strip = block_at(p, step / WIDTH, left);
    for (long block = step / WIDTH; block * WIDTH < p->rows; block++, strip += STRIP) {
        if (divides) strip[count - 1].lanes = scale_lanes(d.turn, strip[count - 1].lanes) / d.length;
        if (!searches) continue;
        Lanes x = updated_block(p, strip, left, count), sizes = magnitudes(x);
        strip[count].lanes = x;
        found.lanes = sizes > largest.lanes ? (LaneIndices)(block) : found.lanes;
        largest.lanes = sizes > largest.lanes ? sizes : largest.lanes;
    }
    Candidate best = {0, step};
    UNROLL for (int i = 0; i < WIDTH; i++) best = better(best, real_part(largest.at[i]), found.at[i][0] * WIDTH + i);
    return best;
}

// Makes row `step` of `top` a row of U. Its own strip has had the strips before it already.
INLINE void update_row(const Panel* p, int left, int step) {
    global element_t* row = p->top + step * p->pitch;
    for (int column = step + 1; column < min(left + STRIP, p->columns); column++) {
        Number x = load_element(row + column);
        ROLLED for (int k = left; k < step; k++) x = multiply_add(-load_element(row + k), top_element(p, k, column), x);
        store_element(row + column, x);
    }
    for (int column = left + STRIP; column < p->columns; column += WIDTH) {
        Lanes sum = 0;
        for (int k = 0; k < step; k++) {
            sum = multiply_add_lanes(load_element_lanes(p->top + k * p->pitch + column), splat(load_element(row + k)), sum);
        }
        store_element_lanes(row + column, load_element_lanes(row + column) - sum);
    }
}

KERNEL(1) ENTRY(PANEL_PARAMETERS(int), PACKED_PARAMETERS) {
    Panel p = workers_panel(workspace, workspace_layout, blocks, pitch, rows, columns);
    int steps = min(rows, (long)columns);
    EACH_MATRIX {
        global element_t* panel = a + position(a_layout, matrix, 0, 0);
        move_panel(&p, panel, a_layout, false, true);
        int failed = 0;
        for (int left = 0; left < steps; left += STRIP) {
            update_strip(&p, left);
            for (int step = left;; step++) {
                bool searches = step < min(left + STRIP, steps);
                Candidate best = sweep(&p, left, step - left, searches);
                if (!searches) break;
                int row = pivot_row(best, ELEMENT(&p, step, step), step);
                record[position(record_layout, matrix, 0, step)] = first + row + 1;
                // Stale padding could be subnormal, and so slow.
                store_element_lanes(p.top + step * pitch + columns, (Lanes)(0));
                finish_row(&p, step, row);
                update_row(&p, left, step);
                if (!failed && is_zero(top_element(&p, step, step))) failed = first + step + 1;
            }
        }
        restore_top(&p, steps);
        move_panel(&p, panel, a_layout, false, false);
        report(status + position(status_layout, matrix, 0, 0), first == 0, failed);
    }
}
