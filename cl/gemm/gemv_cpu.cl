// y = epilogue(A x), where x is B's one column and y is C's. A's rows or its columns must be dense.
//
// Work-groups are single work-items, and take turns at blocks of `task_rows` <= MOST_ROWS rows.

// Rows or columns read side by side: each is a stream for the hardware prefetcher.
#define STREAMS 8
#define EACH_STREAM UNROLL for (int s = 0; s < STREAMS; s++)

INLINE Lanes load_strided(const global Input_b* from, long stride) {
    if (stride == 1) return load_lanes_b(from);
    Unpacked gathered;
    UNROLL for (int i = 0; i < WIDTH; i++) gathered.at[i] = load_input_b(from + i * stride);
    return gathered.lanes;
}

// sums[i] = row i of A, dotted with x.
INLINE void dot_rows(Number* sums, const global Input_a* a, long row_stride, const global Input_b* x,
                     long x_stride, bool conjugate_x, int rows, long depth) {
    for (int first = 0; first < rows; first += STREAMS) {
        const global Input_a* row[STREAMS];
        Lanes partial[STREAMS];
        EACH_STREAM {
            row[s] = a + min(first + s, rows - 1) * row_stride;
            partial[s] = 0;
        }
        long k = 0;
        for (; k + WIDTH <= depth; k += WIDTH) {
            Lanes factor = conjugate_lanes_if(conjugate_x, load_strided(x + k * x_stride, x_stride));
            EACH_STREAM partial[s] = multiply_add_lanes(load_lanes_a(row[s] + k), factor, partial[s]);
        }
        Number total[STREAMS];
        EACH_STREAM total[s] = sum_of_lanes(partial[s]);
        ROLLED for (; k < depth; k++) {
            Number factor = conjugate_if(conjugate_x, load_input_b(x + k * x_stride));
            EACH_STREAM total[s] = multiply_add(load_input_a(row[s] + k), factor, total[s]);
        }
        EACH_STREAM sums[first + s] = total[s];
    }
}

// sums += `count` columns of A, weighted by x.
INLINE void add_columns(Unpacked* sums, const global Input_a* a, long column_stride, const global Input_b* x,
                        long x_stride, bool conjugate_x, int rows, const int count) {
    Number weight[STREAMS];
    EACH_STREAM if (s < count) weight[s] = conjugate_if(conjugate_x, load_input_b(x + s * x_stride));
    int row = 0;
    for (; row + WIDTH <= rows; row += WIDTH) {
        Lanes sum = 0;
        EACH_STREAM if (s < count) {
            sum = multiply_add_lanes(load_lanes_a(a + s * column_stride + row), splat(weight[s]), sum);
        }
        sums[row / WIDTH].lanes += sum;
    }
    ROLLED for (; row < rows; row++) {
        Number sum = 0;
        EACH_STREAM if (s < count) sum = multiply_add(load_input_a(a + s * column_stride + row), weight[s], sum);
        ((Number*)sums)[row] += sum;
    }
}

KERNEL(1) ENTRY(PRODUCT_PARAMETERS, int task_rows, int along_k) {
    Unpacked sums[(MOST_ROWS + STREAMS) / WIDTH + 1];
    long blocks = (size.s1 + task_rows - 1) / task_rows, tasks = size.s0 * blocks;
    long share = (tasks + get_num_groups(0) - 1) / get_num_groups(0), start = get_group_id(0) * share;
    // conj(A) x = conj(A conj(x)), which leaves the loops over A as they are.
    bool conjugate_sum = flags & CONJUGATE_A, conjugate_x = conjugate_sum != (bool)(flags & CONJUGATE_B);
    long x_stride = ROW_STRIDE(b_layout), column_stride = COLUMN_STRIDE(a_layout);

    for (long task = start; task < min(start + share, tasks); task++) {
        long output_matrix = task / blocks, matrix = output_matrix / splits, row = task % blocks * task_rows;
        long first = output_matrix % splits * split_depth, depth = min(split_depth, size.s3 - first);
        int rows = min((long)task_rows, size.s1 - row);
        const global Input_a* block = a + position(a_layout, matrix, row, first);
        const global Input_b* x = b + position(b_layout, matrix, first, 0);
        if (along_k) {
            dot_rows((Number*)sums, block, ROW_STRIDE(a_layout), x, x_stride, conjugate_x, rows, depth);
        } else {
            for (int v = 0; v * WIDTH < rows; v++) sums[v].lanes = 0;
            long k = 0;
            for (; k + STREAMS <= depth; k += STREAMS) {
                add_columns(sums, block + k * column_stride, column_stride, x + k * x_stride, x_stride, conjugate_x, rows, STREAMS);
            }
            ROLLED for (; k < depth; k++) {
                add_columns(sums, block + k * column_stride, column_stride, x + k * x_stride, x_stride, conjugate_x, rows, 1);
            }
        }
        Output out = OUTPUT_OF_MATRIX(output_matrix);
        ROLLED for (int i = 0; i < rows; i++) {
            store_result(&out, row + i, 0, conjugate_if(conjugate_sum, ((Number*)sums)[i]));
        }
    }
}
