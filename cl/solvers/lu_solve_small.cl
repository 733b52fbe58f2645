// B = A^-1 B, or with `inverts` B = A^-T, from the LU factors of matrices of at most ORDER rows.
//
// A team of ORDER work-items has one matrix's factors in local memory, and each holds one column of B,
// which has no more. For the transpose, U^T is the lower triangle, and the swaps come last.

#define TEAMS (WORK_ITEMS / ORDER)
#define EACH_ROW UNROLL for (int i = 0; i < ORDER; i++)

KERNEL(WORK_ITEMS) ENTRY(const global element_t* a, Layout a_layout, const global int* pivots, Layout pivots_layout,
                         global element_t* b, Layout b_layout, long matrices, int order, int columns, int inverts) {
    // By columns, and padded with the identity.
    local Number all_factors[TEAMS][ORDER * (ORDER + VECTOR)] ALIGNED;
    local Reciprocal all_reciprocals[TEAMS][ORDER];
    local int all_others[TEAMS][ORDER], all_sources[TEAMS][ORDER];
    local Real all_shrinks[TEAMS][ORDER];
    int member = get_local_id(0) % ORDER, team = get_local_id(0) / ORDER;
    long matrix = get_group_id(0) * TEAMS + team;
    if (matrix >= matrices) order = columns = 0;
#define F(row, column) all_factors[team][(column) * (ORDER + VECTOR) + (row)]
    local int *others = all_others[team], *sources = all_sources[team];

    bool goes_down = abs(ROW_STRIDE(a_layout)) < abs(COLUMN_STRIDE(a_layout));
    Number x[ORDER];
    EACH_ROW x[i] = max(i, member) < order ? load_element(a + position(a_layout, matrix, goes_down ? member : i, goes_down ? i : member)) : from_real(i == member);
    others[member] = member < order ? pivots[position(pivots_layout, matrix, 0, member)] - 1 : member;
    EACH_ROW *(goes_down != inverts ? &F(member, i) : &F(i, member)) = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    int source = member;
    for (int i = order - 1; i >= 0; i--) source = source == i ? others[i] : source == others[i] ? i : source;
    sources[member] = source;
    Real shrink = all_shrinks[team][member] = power_of_two(-exponent_of(magnitude(F(member, member))));
    Reciprocal zero = {0, 0};
    all_reciprocals[team][member] = isinf(magnitude(F(member, member) * shrink)) ? zero : reciprocal_of(F(member, member) * shrink);
    barrier(CLK_LOCAL_MEM_FENCE);

#define SOLVE(k, is_unit, is_later) { \
        x[k] = is_unit ? x[k] : times_reciprocal(x[k] * all_shrinks[team][k], all_reciprocals[team][k]); \
        EACH_ROW if (is_later) x[i] = multiply_add(-aligned_element(&F(0, k), i), x[k], x[i]); \
    }
    int column = member;
    if (column < columns) {
        global element_t* own = b + position(b_layout, matrix, 0, column);
        EACH_ROW x[i] = inverts || i >= order ? from_real(i == column && inverts) : load_element(own + sources[i] * ROW_STRIDE(b_layout));
        // A compiler finds longer loops too long to unroll.
#define FORWARDS(quarter) UNROLL for (int k = quarter * ORDER / 4; k < (quarter + 1) * ORDER / 4; k++) SOLVE(k, !inverts, i > k)
#define BACKWARDS(quarter) UNROLL for (int k = (quarter + 1) * ORDER / 4 - 1; k >= quarter * ORDER / 4; k--) SOLVE(k, inverts, i < k)
        FORWARDS(0) FORWARDS(1) FORWARDS(2) FORWARDS(3)
        BACKWARDS(3) BACKWARDS(2) BACKWARDS(1) BACKWARDS(0)
    }

    // The results take the factors' place, so that neighbours can store along the denser axis.
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    local Number* results = all_factors[team];
    EACH_ROW results[column * (ORDER + 1) + (inverts ? sources[i] : i)] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    goes_down = abs(ROW_STRIDE(b_layout)) < abs(COLUMN_STRIDE(b_layout)) || columns == 1;
    global element_t* to = b + position(b_layout, matrix, goes_down ? member : 0, goes_down ? 0 : member);
    long step = goes_down ? COLUMN_STRIDE(b_layout) : ROW_STRIDE(b_layout);
    int count = member >= (goes_down ? order : columns) ? 0 : goes_down ? columns : order;
    EACH_ROW if (i < count) store_element(to + i * step, results[goes_down ? i * (ORDER + 1) + member : member * (ORDER + 1) + i]);
}
