// B = alpha L B, or with SOLVE B = alpha L^-1 B by substitution, for a lower triangle L of at most
// ORDER rows. Any strides.
//
// Each work-item keeps one column of B in its registers, and reads L from local memory. A team of
// `team` work-items takes as many columns of one matrix, so a group of ORDER has ORDER / team
// matrices at a time. `team` is a power of two, and at least `order` and BLOCK.

// Rows go in blocks, so that a small order skips most of the unrolled code.
#define BLOCK (ORDER < 4 ? ORDER : 4)
// Rows of the local array are 16 bytes longer than their data, to fall into different banks.
#define PITCH (ORDER + 16 / (int)sizeof(Number))

// x[i] += L[i, k] factor, for each i > k.
INLINE void add_column(Number* x, const local Number* column, int k, int order, Number factor) {
    UNROLL for (int top = 0; top < ORDER; top += BLOCK) {
        if (top + BLOCK - 1 <= k || top >= order) continue;
        UNROLL for (int i = top; i < top + BLOCK; i++) {
            if (i > k) x[i] = multiply_add(column[i], factor, x[i]);
        }
    }
}

KERNEL(ORDER) ENTRY(TRIANGLE_PARAMETERS, int team) {
    // Each team's part holds a matrix by columns: B where it must be transposed, and L in between.
    local Number tile[ORDER * PITCH] __attribute__((aligned(16)));
    local Reciprocal reciprocals[ORDER];
    local int must_divide;
    local Reciprocal* own_reciprocals = reciprocals + (get_local_id(0) & -team);
    int member = get_local_id(0) & (team - 1), teams = ORDER / team;
    local Number* part = tile + (get_local_id(0) & -team & -BLOCK);
    // Neighbouring work-items touch neighbouring addresses, whichever axis is dense.
    bool a_by_rows = abs(COLUMN_STRIDE(a_layout)) <= abs(ROW_STRIDE(a_layout));
    bool b_by_rows = columns > 1 && abs(COLUMN_STRIDE(b_layout)) <= abs(ROW_STRIDE(b_layout));
    long a_step = a_by_rows ? ROW_STRIDE(a_layout) : COLUMN_STRIDE(a_layout);
    long b_step = b_by_rows ? ROW_STRIDE(b_layout) : COLUMN_STRIDE(b_layout);
    long strips = (columns + team - 1) / team;

    for (long first = get_group_id(0) * teams; first < matrices * strips; first += get_num_groups(0) * teams) {
        long task = first + get_local_id(0) / team, matrix = task / strips, left = (task - matrix * strips) * team;
        int rows = matrix < matrices ? order : 0, width = min(columns - left, (long)team);
        // This work-item moves `count` elements of B, b_step apart.
        int count = b_by_rows ? (member < width ? rows : 0) : (member < rows ? width : 0);
        global element_t* line = b + position(b_layout, matrix, b_by_rows ? 0 : member, b_by_rows ? left + member : left);

        Number x[ORDER];
        UNROLL for (int i = 0; i < ORDER; i++) x[i] = i < count ? load_element(line + i * b_step) : (Number)0;
        if (!b_by_rows) {
            UNROLL for (int i = 0; i < ORDER; i++) part[i * PITCH + member] = x[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!b_by_rows) {
            UNROLL for (int i = 0; i < ORDER; i++) x[i] = i / BLOCK * BLOCK < order ? part[member * PITCH + i] : (Number)0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        const global element_t* at = a + position(a_layout, matrix, a_by_rows ? 0 : member, a_by_rows ? member : 0);
        ROLLED for (int start = 0; start < team; start += 4 * BLOCK) {
            Number held[4 * BLOCK];
            UNROLL for (int i = 0; i < 4 * BLOCK; i++) {
                int row = a_by_rows ? start + i : member, column = a_by_rows ? member : start + i;
                held[i] = load_triangle(at + (start + i) * a_step, row, column, rows, flags);
            }
            UNROLL for (int i = 0; i < 4 * BLOCK; i++) {
                int row = a_by_rows ? start + i : member, column = a_by_rows ? member : start + i;
                if (start + i < team) part[column * PITCH + row] = conjugate_if(flags & CONJUGATE, held[i]);
            }
        }
        if (get_local_id(0) == 0) must_divide = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        Number diagonal = part[member * PITCH + member];
        own_reciprocals[member] = reciprocal_of(diagonal);
        if (!is_moderate(diagonal)) atomic_or(&must_divide, 1);
        barrier(CLK_LOCAL_MEM_FENCE);

        bool divides = must_divide;
        if (flags & SOLVE) {
            UNROLL for (int k = 0; k < ORDER; k++) x[k] = scale(alpha, x[k]);
            UNROLL for (int k = 0; k < ORDER; k++) {
                if (k >= order) continue;
                x[k] = divides ? divide(x[k], part[k * PITCH + k]) : times_reciprocal(x[k], own_reciprocals[k]);
                add_column(x, part + k * PITCH, k, order, -x[k]);
            }
        } else {
            UNROLL for (int k = ORDER - 1; k >= 0; k--) {
                if (k >= order) continue;
                add_column(x, part + k * PITCH, k, order, x[k]);
                x[k] = scale(part[k * PITCH + k], x[k]);
            }
            UNROLL for (int k = 0; k < ORDER; k++) x[k] = scale(alpha, x[k]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        if (!b_by_rows) {
            UNROLL for (int i = 0; i < ORDER; i++) {
                if (i / BLOCK * BLOCK < order) part[member * PITCH + i] = x[i];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int i = 0; i < ORDER; i++) {
            if (i < count) store_element(line + i * b_step, b_by_rows ? x[i] : part[i * PITCH + member]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
