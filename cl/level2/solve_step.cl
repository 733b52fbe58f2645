// One step of x = alpha L^-1 x by substitution, for each dense lower triangle L of a batch. Any strides.
//
// The rows from `first` on are cut into blocks of WORK_ITEMS, one for each group, with a row for each
// work-item. Every group subtracts the terms of the block that the step before has solved, and the
// first then solves its own. So a solve takes one launch for each block, and no group waits for another.
// `size` is (matrices, order, first, groups for each matrix).
//
// L comes through local memory in panels of PANEL columns, the next being in flight meanwhile.

enum { CONJUGATE = 1, UNIT = 2, BY_ROWS = 4 };

// The rows that one work-item solves between two barriers.
#define RUN (PANEL < 8 ? PANEL : 8)

typedef struct {
    // This work-item's first element of the first panel, and the distances to its next and the next panel.
    const global input_t* at;
    long step, panel_step;
    int row, column, row_step, column_step;
    Number held[PANEL];
} Loader;

// Loads the panel at `left`, counted from the group's first row, of the part below the diagonal.
INLINE void load_panel(Loader* loader, int left, int rows) {
    const global input_t* at = loader->at;
    UNROLL for (int i = 0; i < PANEL; i++, at += loader->step) {
        int row = loader->row + i * loader->row_step, column = left + loader->column + i * loader->column_step;
        loader->held[i] = row < rows && column < row ? load_input(at) : (Number)0;
    }
    loader->at += loader->panel_step;
}

INLINE void stage_panel(const Loader* loader, local Number* panel, int flags) {
    panel += loader->row * (PANEL + 1) + loader->column;
    UNROLL for (int i = 0; i < PANEL; i++) {
        panel[i * (loader->row_step * (PANEL + 1) + loader->column_step)] = conjugate_if(flags & CONJUGATE, loader->held[i]);
    }
}

// Replaces RUN values with their solution. `l` is where their diagonal block starts in the panel.
INLINE void solve_run(local Number* values, const local Number* l, const local Number* diagonal,
                      const local Reciprocal* reciprocal, bool must_divide) {
    if (must_divide) {
        ROLLED for (int i = 0; i < RUN; i++) {
            Number x = values[i];
            for (int k = 0; k < i; k++) x = multiply_add(-l[i * (PANEL + 1) + k], values[k], x);
            values[i] = divide(x, diagonal[i]);
        }
        return;
    }
    Number x[RUN];
    UNROLL for (int i = 0; i < RUN; i++) {
        x[i] = values[i];
        UNROLL for (int k = 0; k < RUN; k++) {
            if (k < i) x[i] = multiply_add(-l[i * (PANEL + 1) + k], x[k], x[i]);
        }
        x[i] = times_reciprocal(x[i], reciprocal[i]);
    }
    UNROLL for (int i = 0; i < RUN; i++) values[i] = x[i];
}

KERNEL(WORK_ITEMS) ENTRY(int flags, const global input_t* a, Layout a_layout, global output_t* x, Layout x_layout,
                         long4 size, Number alpha) {
    local Number panel[WORK_ITEMS * (PANEL + 1)], known[WORK_ITEMS], diagonal[WORK_ITEMS];
    local Reciprocal reciprocal[WORK_ITEMS];
    local int must_divide;
    int item = get_local_id(0), earlier = size.s2 > 0 ? WORK_ITEMS : 0;
    long matrix = (uint)get_group_id(0) / (uint)size.s3, block = get_group_id(0) - matrix * size.s3;
    long top = size.s2 + block * WORK_ITEMS, left = size.s2 - earlier;
    int rows = smaller(size.s1 - top, WORK_ITEMS), solved_rows = block == 0 ? rows : 0;

    // Neighbouring work-items read neighbouring addresses, whichever axis is dense.
    Loader loader;
    loader.row = flags & BY_ROWS ? item / PANEL : item;
    loader.column = flags & BY_ROWS ? item % PANEL : 0;
    loader.row_step = flags & BY_ROWS ? WORK_ITEMS / PANEL : 0;
    loader.column_step = flags & BY_ROWS ? 0 : 1;
    loader.at = a + position(a_layout, matrix, top + loader.row, left + loader.column);
    loader.step = loader.row_step * ROW_STRIDE(a_layout) + loader.column_step * COLUMN_STRIDE(a_layout);
    loader.panel_step = PANEL * COLUMN_STRIDE(a_layout);
    load_panel(&loader, -earlier, rows);

    global output_t* own = x + position(x_layout, matrix, top + item, 0);
    Number value = item < rows ? scale(alpha, load_output(own)) : (Number)0, d = from_real(1);
    if (item < solved_rows && !(flags & UNIT)) {
        d = conjugate_if(flags & CONJUGATE, load_input(a + position(a_layout, matrix, top + item, top + item)));
    }
    known[item] = earlier ? load_output(x + position(x_layout, matrix, left + item, 0)) : (Number)0;
    diagonal[item] = d;
    reciprocal[item] = reciprocal_of(d);
    if (item == 0) must_divide = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!is_moderate(d)) atomic_or(&must_divide, 1);

    const local Number* row = panel + item * (PANEL + 1);
    ROLLED for (int start = 0; start < earlier; start += PANEL) {
        stage_panel(&loader, panel, flags);
        load_panel(&loader, start + PANEL - earlier, start + PANEL < earlier ? rows : solved_rows);
        barrier(CLK_LOCAL_MEM_FENCE);
        Number sums[2] = {0};
        UNROLL for (int k = 0; k < PANEL; k++) sums[k % 2] = multiply_add(row[k], known[start + k], sums[k % 2]);
        value -= sums[0] + sums[1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    ROLLED for (int start = 0; start < solved_rows; start += PANEL) {
        stage_panel(&loader, panel, flags);
        load_panel(&loader, start + PANEL, rows);
        ROLLED for (int k = 0; k < PANEL; k += RUN) {
            int run = start + k;
            if (item >= run && item < run + RUN) known[item] = value;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (item == run) solve_run(known + run, row + k, diagonal + run, reciprocal + run, must_divide);
            barrier(CLK_LOCAL_MEM_FENCE);
            Number sum = 0;
            UNROLL for (int i = 0; i < RUN; i++) sum = multiply_add(row[k + i], known[run + i], sum);
            value -= sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (item < rows) store_output(own, block == 0 ? known[item] : value);
}
