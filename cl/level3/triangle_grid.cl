// B = alpha L B, or with SOLVE B = alpha L^-1 B by substitution, for a lower triangle L of at most
// BLOCKS blocks of SIDE rows. Any strides.
//
// Each work-group takes one strip of the columns of one matrix of B. Its SIDE x SIDE
// work-items each own one row of every block and COLUMNS columns, SIDE apart. Step s finishes the
// rows of block s, and adds their terms to the sums of the blocks below, which stay in registers.
// Blocks are counted from s, so that those registers have constant indices.

#define STRIP (SIDE * COLUMNS)
// Rows of the local arrays are 16 bytes longer than their data, to fall into different banks.
#define PITCH (SIDE + 16 / (int)sizeof(Number))
// The rows of the strip that a work-item holds at a time.
#define DEPTH (int)(32 / sizeof(Number))

typedef struct {
    Number of_l[BLOCKS], of_b[COLUMNS];
} Share;

// Work-item (y, x)'s share of what a step reads: a block column of L and a block row of the strip.
INLINE Share fetch(const global element_t* a, Layout a_layout, const global element_t* strip,
                   Layout b_layout, int order, int width, int flags, int step, int y, int x) {
    Share share;
    int row = step * SIDE + y, column = step * SIDE + x;
    a += row * ROW_STRIDE(a_layout) + column * COLUMN_STRIDE(a_layout);
    share.of_l[0] = load_triangle(a, row, column, order, flags);
    UNROLL for (int i = 1; i < BLOCKS; i++) {
        a += SIDE * ROW_STRIDE(a_layout);
        share.of_l[i] = row + i * SIDE < order ? load_element(a) : (Number)0;
    }
    strip += row * ROW_STRIDE(b_layout) + x * COLUMN_STRIDE(b_layout);
    UNROLL for (int j = 0; j < COLUMNS; j++, strip += SIDE * COLUMN_STRIDE(b_layout)) {
        share.of_b[j] = row < order && j * SIDE + x < width ? load_element(strip) : (Number)0;
    }
    return share;
}

// Replaces one column of a block row with its solution, four rows at a time. values[i] belongs to row
// top + i, and feeds no result once that is past the block. Unrolled, it would not fit in the registers.
INLINE void substitute(const local Number* diagonal, const local Reciprocal* reciprocals, local Number* column, bool must_divide) {
    if (must_divide) {
        ROLLED for (int i = 0; i < SIDE; i++) {
            Number x = column[i];
            ROLLED for (int k = 0; k < i; k++) x = multiply_add(-diagonal[i * PITCH + k], column[k], x);
            column[i] = divide(x, diagonal[i * PITCH + i]);
        }
        return;
    }
    Number values[SIDE];
    UNROLL for (int i = 0; i < SIDE; i++) values[i] = aligned_element(column, i);
    ROLLED for (int top = 0; top < SIDE; top += 4, diagonal += 4 * PITCH + 4) {
        Number solved[4];
        UNROLL for (int i = 0; i < SIDE; i++) {
            Number x = values[i];
            UNROLL for (int k = 0; k < 4; k++) {
                if (k < i) x = multiply_add(-aligned_element(diagonal + i * PITCH, k), solved[k], x);
            }
            if (i < 4) solved[i] = times_reciprocal(x, reciprocals[top + i]);
            else values[i - 4] = x;
        }
        STORE_ALIGNED(column + top, i, 0, 4, solved[i])
    }
}

KERNEL(SIDE * SIDE) ENTRY(TRIANGLE_PARAMETERS) {
    local Number l[BLOCKS * SIDE * PITCH] ALIGNED;
    local Number block_row[STRIP][PITCH] ALIGNED;
    local Reciprocal reciprocals[SIDE] ALIGNED;
    // The last step with a diagonal element that has no accurate reciprocal.
    local int dividing_step;
    // 32 neighbouring work-items cover 4 x 8 elements, which suits rows and columns alike.
    int item = get_local_id(0), y = item / 8 % SIDE, x = item % 8 + item / (8 * SIDE) * 8;
    int steps = (order + SIDE - 1) / SIDE;
    bool solve = flags & SOLVE;
    uint strips = (columns + STRIP - 1) / STRIP, matrix = (uint)get_group_id(0) / strips;
    long left = (long)((uint)get_group_id(0) - matrix * strips) * STRIP;

    a += position(a_layout, matrix, 0, 0);
    global element_t* strip = b + position(b_layout, matrix, 0, left);
    int width = min(columns - left, (long)STRIP);
    Number sums[BLOCKS][COLUMNS];
    UNROLL for (int i = 0; i < BLOCKS * COLUMNS; i++) sums[i / COLUMNS][i % COLUMNS] = 0;
    Share share = fetch(a, a_layout, strip, b_layout, order, width, flags, 0, y, x);
    if (item == 0) dividing_step = -1;
    barrier(CLK_LOCAL_MEM_FENCE);

    ROLLED for (int step = 0; step < steps; step++) {
        UNROLL for (int i = 0; i < BLOCKS; i++) {
            l[(i * SIDE + y) * PITCH + x] = conjugate_if(flags & CONJUGATE, share.of_l[i]);
        }
        if (solve && x == y) {
            Number diagonal = conjugate_if(flags & CONJUGATE, share.of_l[0]);
            reciprocals[y] = reciprocal_of(diagonal);
            if (!is_moderate(diagonal)) atomic_max(&dividing_step, step);
        }
        UNROLL for (int j = 0; j < COLUMNS; j++) {
            Number value = share.of_b[j];
            block_row[j * SIDE + x][y] = solve ? scale(alpha, value) - sums[0][j] : value;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (solve && item < STRIP) substitute(l, reciprocals, block_row[item], dividing_step == step);
        // These loads are in flight during the products below. Any earlier, and they would take so
        // many registers in f64 that only one work-group ran on a compute unit.
        share = fetch(a, a_layout, strip, b_layout, order, width, flags, step + 1, y, x);
        barrier(CLK_LOCAL_MEM_FENCE);

        ROLLED for (int start = 0; start < SIDE; start += DEPTH) {
            Number used[COLUMNS][DEPTH];
            UNROLL for (int i = 0; i < COLUMNS * DEPTH; i++) {
                used[i / DEPTH][i % DEPTH] = aligned_element(block_row[i / DEPTH * SIDE + x] + start, i % DEPTH);
            }
            UNROLL for (int i = 0; i < BLOCKS; i++) {
                if (step + i >= steps) continue;
                UNROLL for (int k = 0; k < DEPTH; k++) {
                    Number factor = aligned_element(l + (i * SIDE + y) * PITCH + start, k);
                    // A zero of the diagonal block must not meet an infinity.
                    if (i == 0 && start + k >= y) continue;
                    UNROLL for (int j = 0; j < COLUMNS; j++) {
                        sums[i][j] = multiply_add(factor, used[j][k], sums[i][j]);
                    }
                }
            }
        }

        UNROLL for (int j = 0; j < COLUMNS; j++) {
            int row = step * SIDE + y, column = j * SIDE + x;
            Number result = block_row[column][y];
            if (!solve) result = scale(alpha, scale(l[y * PITCH + y], result) + sums[0][j]);
            if (row < order && column < width) {
                store_element(strip + row * ROW_STRIDE(b_layout) + column * COLUMN_STRIDE(b_layout), result);
            }
            UNROLL for (int i = 0; i + 1 < BLOCKS; i++) sums[i][j] = sums[i + 1][j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
