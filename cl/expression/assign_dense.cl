// assign.cl for a GPU, where every array's rows are whole, aligned packs.
//
// A team takes DEPTH packs for each member from one row, and keeps them in registers. With statistics
// that is the whole row, which is then read only once.

KERNEL(WORK_ITEMS) ENTRY(long rows, long columns, uint runs_in_row, int shift, PARAMETERS) {
    DECLARE_SHARED;
    Team team = team_of(shift);
    uint task = (uint)get_group_id(0) * team.count + team.index, row = task / runs_in_row;
    int step = team.size * WIDTH;
    long first = (long)(task - row * runs_in_row) * (DEPTH * step) + team.member * WIDTH;
    int left = row < rows ? smaller(columns - first, DEPTH * step) : 0;
    long4 index = index_of(extents, 0, row, 0);
#define EACH_OWN_PACK UNROLL for (int d = 0; d < DEPTH; d++) if (index.s3 = first + d * step, d * step < left)

    Inputs in[DEPTH] = {0};
    EACH_OWN_PACK in[d] = inputs_at(index, WIDTH, ARGUMENTS);
    Statistics known;
    FIND_STATISTICS
    EACH_OWN_PACK put_result(index, WIDTH, RESULT(in[d], &known, ARGUMENTS), ARGUMENTS);
}
