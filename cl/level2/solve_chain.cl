// x = alpha L^-1 x by substitution in one launch, for each dense lower triangle L of a batch. Any strides.
//
// A work-group takes BLOCK rows. It subtracts the terms of each earlier block as that block's solution
// comes by mail, and then solves its own. Blocks go by ticket, so a group only waits for groups that
// have started. Four neighbouring work-items share a row, which suits either dense axis.

enum { CONJUGATE = 1, UNIT = 2 };

#define BLOCK (WORK_ITEMS / 4)
#define SHARE (BLOCK / 4)
// The rows that are solved between two barriers, by every work-item that needs them.
#define RUN 8

KERNEL(WORK_ITEMS) ENTRY(int flags, const global input_t* a, Layout a_layout, global output_t* x, Layout x_layout,
                         int matrices, int order, Number alpha, MAIL_PARAMETERS) {
    // By columns.
    local Number l[BLOCK][BLOCK] ALIGNED;
    local Number known[2][BLOCK], shares[WORK_ITEMS], values[BLOCK] ALIGNED;
    local Reciprocal reciprocals[BLOCK] ALIGNED;
    local int ticket, must_divide;
    int id = get_local_id(0), phase = id % 4;
    if (id == 0) {
        volatile global uint* tickets = OPEN_MAIL(0).counters + TICKETS;
        ticket = atomic_inc(tickets);
        if (ticket == get_num_groups(0) - 1) *tickets = 0;
        must_divide = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int block = ticket / matrices, matrix = ticket - block * matrices, top = block * BLOCK, rows = min(order - top, BLOCK);
    Mail mail = OPEN_MAIL(matrix);
    const global input_t* own_row = a + position(a_layout, matrix, top + min(id / 4, rows - 1), phase);
    long step = 4 * COLUMN_STRIDE(a_layout);
    global output_t* own = x + position(x_layout, matrix, top + id, 0);

    Number value = id < rows ? scale(alpha, load_output(own)) : (Number)0, held[SHARE];
    UNROLL for (int i = 0; i < SHARE; i++) {
        int row = id / 4, column = 4 * i + phase;
        bool is_stored = row < rows && column + (flags & UNIT ? 1 : 0) <= row;
        held[i] = is_stored ? load_input(own_row + (top / 4 + i) * step) : from_real(row == column);
    }
    UNROLL for (int i = 0; i < SHARE; i++) l[4 * i + phase][id / 4] = conjugate_if(flags & CONJUGATE, held[i]);
    UNROLL for (int i = 0; i < SHARE; i++) held[i] = block > 0 ? load_input(own_row + i * step) : (Number)0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < BLOCK) {
        reciprocals[id] = reciprocal_of(l[id][id]);
        if (!is_moderate(l[id][id])) atomic_or(&must_divide, 1);
    }

    Number sums[4] = {0};
    ROLLED for (int earlier = 0; earlier < block; earlier++) {
        own_row += SHARE * step;
        Number next[SHARE];
        UNROLL for (int i = 0; i < SHARE; i++) next[i] = earlier + 1 < block ? load_input(own_row + i * step) : (Number)0;
        if (id < BLOCK) known[earlier & 1][id] = await(&mail, earlier * BLOCK + id, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int i = 0; i < SHARE; i++) {
            sums[i % 4] = multiply_add(conjugate_if(flags & CONJUGATE, held[i]), known[earlier & 1][4 * i + phase], sums[i % 4]);
            held[i] = next[i];
        }
    }
    shares[id] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < BLOCK) value -= (shares[4 * id] + shares[4 * id + 1]) + (shares[4 * id + 2] + shares[4 * id + 3]);

    bool divides = must_divide;
    ROLLED for (int run = 0; run < rows; run += RUN) {
        bool is_in_run = id >= run && id < run + RUN;
        if (is_in_run) values[id] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id >= run && id < rows) {
            Number left[RUN], result = 0;
            UNROLL for (int i = 0; i < RUN; i++) left[i] = aligned_element(values + run, i);
#define SOLVE_RUN(quotient) \
    UNROLL for (int k = 0; k < RUN; k++) { \
        Number solved = quotient; \
        UNROLL for (int i = 0; i < RUN; i++) { \
            if (i > k) left[i] = multiply_add(-aligned_element(l[run + k] + run, i), solved, left[i]); \
        } \
        value = multiply_add(-l[run + k][id], solved, value); \
        if (id == run + k) result = solved; \
    }
            if (divides) {
                SOLVE_RUN(divide(left[k], l[run + k][run + k]))
            } else {
                SOLVE_RUN(times_reciprocal(left[k], reciprocals[run + k]))
            }
            if (is_in_run) {
                post(&mail, top + id, 0, result);
                store_output(own, result);
            }
        }
    }
}
