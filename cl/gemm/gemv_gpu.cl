// y = epilogue(A x), where x is B's one column and y is C's.
//
// A team of `team` work-items, a power of two, shares the sum over k of one row if ALONG_K, and
// otherwise of WIDTH neighbouring rows. Neighbouring work-items read neighbouring addresses of A.
// With WIDTH > 1, whatever is read WIDTH at a time must be aligned and a whole number of Lanes.

#define ROWS_PER_TEAM (ALONG_K ? 1 : WIDTH)
#define K_PER_LOAD (ALONG_K ? WIDTH : 1)
#define LOADS_IN_FLIGHT 8

INLINE Lanes load_factor(const global Input_b* x, int flags) {
    return conjugate_lanes_if(flags & CONJUGATE_B, ALONG_K ? load_lanes_b(x) : splat(load_input_b(x)));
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
    int left = working ? min(split_depth, size.s3 - first) - member * K_PER_LOAD : 0;
    int step = team * K_PER_LOAD;
    a += position(a_layout, matrix, row, first + member * K_PER_LOAD);
    b += position(b_layout, matrix, first + member * K_PER_LOAD, 0);
    long a_step = step * COLUMN_STRIDE(a_layout), b_step = step * ROW_STRIDE(b_layout);

    Lanes sum = 0;
    ROLLED for (; left > (LOADS_IN_FLIGHT - 1) * step; left -= LOADS_IN_FLIGHT * step) {
        Lanes values[LOADS_IN_FLIGHT];
#if FACTORS_FIRST
        Lanes factors[LOADS_IN_FLIGHT];
        UNROLL for (int i = 0; i < LOADS_IN_FLIGHT; i++) factors[i] = load_factor(b + i * b_step, flags);
#define FACTOR(i) factors[i]
#else
#define FACTOR(i) load_factor(b, flags)
#endif
        UNROLL for (int i = 0; i < LOADS_IN_FLIGHT; i++, a += a_step) values[i] = load_lanes_a(a);
        UNROLL for (int i = 0; i < LOADS_IN_FLIGHT; i++, b += b_step) {
            sum = multiply_add_lanes(conjugate_lanes_if(flags & CONJUGATE_A, values[i]), FACTOR(i), sum);
        }
    }
    _Pragma("unroll 4") for (; left > 0; left -= step, a += a_step, b += b_step) {
        sum = multiply_add_lanes(conjugate_lanes_if(flags & CONJUGATE_A, load_lanes_a(a)), load_factor(b, flags), sum);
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
