// y = epilogue(A x), where x is B's one column and y is C's.
//
// A team of `team` work-items, a power of two, shares the sum over k of one row if ALONG_K, and
// otherwise of WIDTH neighbouring rows. Neighbouring work-items read neighbouring addresses of A.
// With WIDTH > 1, whatever is read WIDTH at a time must be aligned and a whole number of Lanes.
// With PEELS, only A's buffer need be: the ends of a row, and all of x, are read element by element.

#define ROWS_PER_TEAM (ALONG_K ? 1 : WIDTH)
#define K_PER_LOAD (ALONG_K ? WIDTH : 1)
#define LOADS_IN_FLIGHT 8

INLINE Lanes load_factor(const global Input_b* x, long stride, int flags) {
#if PEELS
    return (Lanes)(load_input_b(x), load_input_b(x + stride));
#else
    return conjugate_lanes_if(flags & CONJUGATE_B, ALONG_K ? load_lanes_b(x) : splat(load_input_b(x)));
#endif
}

KERNEL(WORK_ITEMS) ENTRY(PRODUCT_PARAMETERS, int team) {
    local Lanes shares[WORK_ITEMS];
    uint item = get_local_id(0), teams = WORK_ITEMS / team;
    uint member = ALONG_K ? item % team : item / teams, neighbour = ALONG_K ? 1 : teams;
    uint job = (uint)get_group_id(0) * teams + (ALONG_K ? item / team : item % teams);
    uint jobs_per_matrix = size.s1 / ROWS_PER_TEAM, output_matrix = job / jobs_per_matrix;
    uint row = (job - output_matrix * jobs_per_matrix) * ROWS_PER_TEAM, matrix = output_matrix / splits;
    bool working = output_matrix < size.s0;

    long first = (output_matrix - matrix * splits) * split_depth;
    int depth = working ? min(split_depth, size.s3 - first) : 0;
    Lanes sum = 0;
#if PEELS
#define TERM(k) load_input_a(a + position(a_layout, matrix, row, k)) * load_input_b(b + position(b_layout, matrix, k, 0))
    int head = min(depth, (int)position(a_layout, matrix, row, first) & 1), tail = (depth - head) & 1;
    if (member == 0 && head) sum.x = TERM(first);
    if (member == 0 && tail) sum.y = TERM(first + depth - 1);
    first += head, depth -= head + tail;
#endif
    int left = depth - member * K_PER_LOAD, step = team * K_PER_LOAD;
    a += position(a_layout, matrix, row, first + member * K_PER_LOAD);
    b += position(b_layout, matrix, first + member * K_PER_LOAD, 0);
    long a_step = step * COLUMN_STRIDE(a_layout), b_step = step * ROW_STRIDE(b_layout);

    ROLLED for (; left > (LOADS_IN_FLIGHT - 1) * step; left -= LOADS_IN_FLIGHT * step) {
        Lanes values[LOADS_IN_FLIGHT];
#if !ALONG_K
        // A column's factor would otherwise be asked for only once the column has arrived.
        Lanes factors[LOADS_IN_FLIGHT];
        UNROLL for (int i = 0; i < LOADS_IN_FLIGHT; i++) factors[i] = load_factor(b + i * b_step, ROW_STRIDE(b_layout), flags);
#define FACTOR(i) factors[i]
#else
#define FACTOR(i) load_factor(b, ROW_STRIDE(b_layout), flags)
#endif
        UNROLL for (int i = 0; i < LOADS_IN_FLIGHT; i++, a += a_step) values[i] = load_lanes_a(a);
        UNROLL for (int i = 0; i < LOADS_IN_FLIGHT; i++, b += b_step) {
            sum = multiply_add_lanes(conjugate_lanes_if(flags & CONJUGATE_A, values[i]), FACTOR(i), sum);
        }
    }
    // The last loads are in flight together too.
    if (left > 0) {
        Lanes values[LOADS_IN_FLIGHT - 1], factors[LOADS_IN_FLIGHT - 1];
        UNROLL for (int i = 0; i < LOADS_IN_FLIGHT - 1; i++) {
            values[i] = left > i * step ? load_lanes_a(a + i * a_step) : (Lanes)(0);
            factors[i] = left > i * step ? load_factor(b + i * b_step, ROW_STRIDE(b_layout), flags) : (Lanes)(0);
        }
        UNROLL for (int i = 0; i < LOADS_IN_FLIGHT - 1; i++) {
            sum = multiply_add_lanes(conjugate_lanes_if(flags & CONJUGATE_A, values[i]), factors[i], sum);
        }
    }

    shares[item] = sum;
    for (int others = team / 2; others > 0; others /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < others) shares[item] += shares[item + others * neighbour];
    }
    if (member != 0 || !working) return;
    Output out = OUTPUT_OF_MATRIX(output_matrix);
#if ALONG_K
    store_result(&out, row, 0, sum_of_lanes(shares[item]));
#else
    ROLLED for (int i = 0; i < WIDTH; i++) store_result(&out, row + i, 0, ((local Number*)(shares + item))[i]);
#endif
}
