// sums[part, i] = sum of x[i, j] over the columns j of one part.
//
// `size` is (rows, columns, rows in a task, columns in a part), and groups take tasks in turn.
// On a GPU each row of a task has a team. On a CPU, packs run along whichever axis is nearer in
// memory; a task has at most CPU_PACKS packs of rows.

enum { CONJUGATE = 1, ALONG_ROWS = 2, WIDE = 4 };

KERNEL(WORK_ITEMS) ENTRY(long4 size, long parts, int team_shift, int flags, const global input_t* x,
                         Layout x_layout, global output_t* sums, Layout sums_layout) {
    long down = ROW_STRIDE(x_layout), across = COLUMN_STRIDE(x_layout);
    long blocks = (size.s0 + size.s2 - 1) / size.s2;
#if WORK_ITEMS > 1
    local Number shared[WORK_ITEMS];
#endif
    for (long task = get_group_id(0); task < blocks * parts; task += get_num_groups(0)) {
        long part = task / blocks, top = task % blocks * size.s2, left = part * size.s3;
        long rows = smaller(size.s2, size.s0 - top), columns = smaller(size.s3, size.s1 - left);
        const global input_t* block = x + position(x_layout, 0, top, left);
        global output_t* out = sums + position(sums_layout, 0, part, top);
        long next = COLUMN_STRIDE(sums_layout);
#if WORK_ITEMS > 1
        Team team = team_of(team_shift);
        Lanes sum = 0;
        if (team.index < rows) {
            const global input_t* row = block + team.index * down;
            // A pack gathers every team.size-th element, so that neighbours read neighbours.
            long j = team.member;
            for (; j + (WIDTH - 1) * team.size < columns; j += WIDTH * team.size) {
                sum += gather(row + j * across, team.size * across, WIDTH);
            }
            sum += gather(row + j * across, team.size * across, (columns - j + team.size - 1) >> team_shift);
        }
        Number total = conjugate_if(flags & CONJUGATE, team_sum(team, shared, sum_of_lanes(sum)));
        if (team.member == 0 && team.index < rows) store_output(out + team.index * next, total);
#else
        if (flags & ALONG_ROWS) {
            for (long i = 0; i < rows; i++) {
                Lanes sum = 0;
                for (long j = 0; j < columns; j += WIDTH) {
                    sum += fetch(block + i * down + j * across, across, pack_length(j, columns), flags & WIDE);
                }
                store_output(out + i * next, conjugate_if(flags & CONJUGATE, sum_of_lanes(sum)));
            }
            continue;
        }
        Lanes totals[CPU_PACKS];
        for (long i = 0; i < rows; i += WIDTH) totals[i / WIDTH] = 0;
        for (long j = 0; j < columns; j++) {
            for (ulong i = 0; i < rows; i += WIDTH) {
                totals[i / WIDTH] += fetch(block + i * down + j * across, down, pack_length(i, rows), flags & WIDE);
            }
        }
        for (long i = 0; i < rows; i += WIDTH) {
            Lanes total = conjugate_lanes_if(flags & CONJUGATE, totals[i / WIDTH]);
            put(out + i * next, next, pack_length(i, rows), false, total);
        }
#endif
    }
}
