// B = alpha L B, or with SOLVE B = alpha L^-1 B by substitution, for a lower triangle L of at most
// ORDER rows. Any strides.
//
// Each matrix is `shares` tasks, which work-items take in turn. A task packs L once, then takes
// every `shares`-th strip of B's columns. A strip is VECTORS vectors wide, and goes through a copy
// that stays in the first-level cache, ROWS rows at a time. As one function it would take twice as long
// to compile.

#define STRIP (VECTORS * WIDTH)

// Where the ROWS rows from `top` on start in the packed L. They lie column by column.
INLINE int packed_start(int top) { return top * (top + ROWS) / 2; }

// Copies as many of a whole strip's rows as make squares, if its columns are dense. Returns how many.
NOT_INLINE int move_squares(Unpacked x[][VECTORS], global element_t* b, Layout layout, int order, int width, bool loads) {
    int rows = width == STRIP && ROW_STRIDE(layout) == 1 ? order & -WIDTH : 0;
    ROLLED for (int v = 0; v < VECTORS; v++, b += WIDTH * COLUMN_STRIDE(layout)) {
        ROLLED for (int top = 0; top < rows; top += WIDTH) {
            Lanes square[WIDTH];
            UNROLL for (int i = 0; i < WIDTH; i++) {
                square[i] = loads ? load_element_lanes(b + i * COLUMN_STRIDE(layout) + top) : x[top + i][v].lanes;
            }
            transpose(square);
            UNROLL for (int i = 0; i < WIDTH; i++) {
                if (loads) x[top + i][v].lanes = square[i];
                else store_element_lanes(b + i * COLUMN_STRIDE(layout) + top, square[i]);
            }
        }
    }
    return rows;
}

// Whether the strip's rows are whole and side by side decides between vector and scalar copies.
NOT_INLINE void load_strip(Unpacked x[][VECTORS], global element_t* b, Layout layout, int order,
                           int width) {
    if (width == STRIP && COLUMN_STRIDE(layout) == 1) {
        for (int row = 0; row < order; row++) {
            UNROLL for (int v = 0; v < VECTORS; v++) {
                x[row][v].lanes = load_element_lanes(b + row * ROW_STRIDE(layout) + v * WIDTH);
            }
        }
        return;
    }
    int done = move_squares(x, b, layout, order, width, true);
    // Past B's edge the last column repeats, so the padding raises no exception of its own.
    for (int column = 0; column < STRIP; column++) {
        const global element_t* from = b + min(column, width - 1) * COLUMN_STRIDE(layout) + done;
        for (int row = done; row < order; row++, from += ROW_STRIDE(layout)) {
            x[row][column / WIDTH].at[column % WIDTH] = load_element(from);
        }
    }
}

NOT_INLINE void store_strip(Unpacked x[][VECTORS], global element_t* b, Layout layout, int order,
                            int width) {
    if (width == STRIP && COLUMN_STRIDE(layout) == 1) {
        for (int row = 0; row < order; row++) {
            UNROLL for (int v = 0; v < VECTORS; v++) {
                store_element_lanes(b + row * ROW_STRIDE(layout) + v * WIDTH, x[row][v].lanes);
            }
        }
        return;
    }
    int done = move_squares(x, b, layout, order, width, false);
    for (int column = 0; column < width; column++) {
        global element_t* to = b + column * COLUMN_STRIDE(layout) + done;
        for (int row = done; row < order; row++, to += ROW_STRIDE(layout)) {
            store_element(to, x[row][column / WIDTH].at[column % WIDTH]);
        }
    }
}

// Finishes the ROWS rows from `top` on. `l` is their part of the packed L.
NOT_INLINE void finish_rows(Unpacked x[][VECTORS], const Number* l, int top, Number alpha, bool solve) {
    Lanes sums[ROWS][VECTORS];
    UNROLL for (int i = 0; i < ROWS * VECTORS; i++) sums[i / VECTORS][i % VECTORS] = 0;
    for (int k = 0; k < top; k++, l += ROWS) {
        UNROLL for (int i = 0; i < ROWS; i++) {
            UNROLL for (int v = 0; v < VECTORS; v++) {
                sums[i][v] = multiply_add_lanes(x[k][v].lanes, splat(l[i]), sums[i][v]);
            }
        }
    }
    UNROLL for (int k = 0; k < ROWS; k++) {
        Number diagonal = l[k * ROWS + k];
        Divisor d = divisor(diagonal);
        UNROLL for (int v = 0; v < VECTORS; v++) {
            Lanes used = x[top + k][v].lanes;
            if (solve) {
                used = scale_lanes(d.turn, scale_lanes(alpha, used) - sums[k][v]) / d.length;
                x[top + k][v].lanes = used;
            } else {
                x[top + k][v].lanes = scale_lanes(alpha, scale_lanes(diagonal, used) + sums[k][v]);
            }
            UNROLL for (int i = 0; i < ROWS; i++) {
                if (i <= k) continue;
                sums[i][v] = multiply_add_lanes(used, splat(l[k * ROWS + i]), sums[i][v]);
            }
        }
    }
}

NOT_INLINE void pack_triangle(Number* packed, const global element_t* a, Layout layout, int order, int flags) {
    for (int top = 0; top < order; top += ROWS) {
        Number* to = packed + packed_start(top);
        for (int k = 0; k < top + ROWS; k++) {
            UNROLL for (int i = 0; i < ROWS; i++) {
                const global element_t* at = a + (top + i) * ROW_STRIDE(layout) + k * COLUMN_STRIDE(layout);
                *to++ = conjugate_if(flags & CONJUGATE, load_triangle(at, top + i, k, order, flags));
            }
        }
    }
}

KERNEL(1) ENTRY(TRIANGLE_PARAMETERS, int shares) {
    int blocks = (order + ROWS - 1) / ROWS;
    bool solve = flags & SOLVE;
    Number packed[ORDER * (ORDER + ROWS) / 2];
    // Rows past B's edge are computed too, but feed no result. Zeros keep them fast.
    Unpacked x[ORDER][VECTORS];
    for (long task = get_global_id(0); task < matrices * shares; task += get_global_size(0)) {
        long matrix = task / shares;
        if (task == get_global_id(0) || BATCH_STRIDE(a_layout) != 0) {
            pack_triangle(packed, a + position(a_layout, matrix, 0, 0), a_layout, order, flags);
        }
        for (long left = task % shares * STRIP; left < columns; left += shares * STRIP) {
            global element_t* strip = b + position(b_layout, matrix, 0, left);
            int width = min(columns - left, (long)STRIP);
            load_strip(x, strip, b_layout, order, width);
            for (int i = order * VECTORS; i < blocks * ROWS * VECTORS; i++) x[i / VECTORS][i % VECTORS].lanes = 0;
            for (int block = 0; block < blocks; block++) {
                // A solve needs the new values of the rows above, and a product their old ones.
                int top = ROWS * (solve ? block : blocks - 1 - block);
                finish_rows(x, packed + packed_start(top), top, alpha, solve);
            }
            store_strip(x, strip, b_layout, order, width);
        }
    }
}
