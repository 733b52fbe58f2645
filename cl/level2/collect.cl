// y = alpha A x + beta y for a structured A, whose diagonal may be given apart from its lines.
//
// With FROM_TILES it adds up what tiles.cl left, in a fixed order, and reads only x[i] for y[i], so y
// may be x. Without, it reads A itself, which suits narrow bands and small matrices and needs no
// scratch. With beta = 0, y is not read. `size` is (outputs, outputs in a task, team shift, unused).
// Groups take tasks in turn, and each output has a team. With DIAGONAL_IN_TILES, the tiles' sums have
// the diagonal's terms already.

// This member's share of p[begin stride] + ... + p[(end - 1) stride].
INLINE Number strided_sum(Team team, const global input_t* p, long stride, long begin, long end) {
    Number sum = 0;
    for (long k = begin + team.member; k < end; k += DEPTH * team.size) {
        Number terms[DEPTH];
        UNROLL for (int d = 0; d < DEPTH; d++) {
            long at = k + d * team.size;
            terms[d] = at < end ? load_input(p + at * stride) : (Number)(0);
        }
        UNROLL for (int d = 0; d < DEPTH; d++) sum += terms[d];
    }
    return sum;
}

// This member's share of the sums that panels `begin` to `end` left for column j.
INLINE Number sum_over_panels(Team team, const StoredMatrix* lines, long4 tiling, const global input_t* across,
                              Layout layout, long j, long begin, long end) {
    Number sum = 0;
    for (long p = begin + team.member; p < end; p += DEPTH * team.size) {
        Number terms[DEPTH];
        UNROLL for (int d = 0; d < DEPTH; d++) {
            long at = p + d * team.size, column = j - panel_at(lines, tiling, at).origin;
            terms[d] = at < end ? load_input(across + layout.s0 + at * ROW_STRIDE(layout) + column) : (Number)(0);
        }
        UNROLL for (int d = 0; d < DEPTH; d++) sum += terms[d];
    }
    return sum;
}

// This member's share of output i from elements `begin` to `end` of line i, or of column i.
INLINE Number direct_sum(Team team, const StoredMatrix* lines, bool along, const global input_t* a,
                         const global input_t* x, long x_stride, bool conjugate_x, long i, long begin, long end) {
    Number sum = 0;
    long k = begin + team.member;
#if WORK_ITEMS > 1
    // A GPU spends the time waiting for loads, so it has many in flight.
    for (; k < end; k += 2 * DEPTH * team.size) {
        Number elements[2 * DEPTH], factors[2 * DEPTH];
        UNROLL for (int d = 0; d < 2 * DEPTH; d++) {
            long at = k + d * team.size;
            elements[d] = at < end ? load_input(a + (along ? element_at(lines, i, at) : element_at(lines, at, i))) : (Number)(0);
            factors[d] = at < end ? load_input(x + at * x_stride) : (Number)(0);
        }
        UNROLL for (int d = 0; d < 2 * DEPTH; d++) sum = multiply_add(elements[d], conjugate_if(conjugate_x, factors[d]), sum);
    }
#else
    for (; k < end; k++) {
        Number element = load_input(a + (along ? element_at(lines, i, k) : element_at(lines, k, i)));
        sum = multiply_add(element, conjugate_if(conjugate_x, load_input(x + k * x_stride)), sum);
    }
#endif
    return sum;
}

// The same teams, but with a team's members `count` work-items apart.
INLINE Team interleaved(Team team) {
    int id = team.index * team.size + team.member;
    Team crew = {team.size, id / team.count, id % team.count, team.count};
    return crew;
}

// Hands each value to the work-item that has the same place in the ordinary teams.
INLINE Number from_interleaved(Team crew, local Number* shared, Number x) {
#if WORK_ITEMS > 1
    shared[crew.index * crew.size + crew.member] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x = shared[get_local_id(0)];
#endif
    return x;
}

KERNEL(WORK_ITEMS) ENTRY(int flags, long4 tiling, const global input_t* a, long4 placement, long4 extent,
                         const global input_t* x, Layout x_layout, const global input_t* along, Layout along_layout,
                         const global input_t* across, Layout across_layout,
                         long4 size, Number alpha, Number beta, global output_t* y, Layout y_layout) {
    local Number shared[WORK_ITEMS];
    StoredMatrix lines = stored_matrix_of(placement, extent);
    Team team = team_of(size.s2);
    long x_stride = COLUMN_STRIDE(x_layout);
    x += x_layout.s0;
    for (long task = get_group_id(0) * size.s1; task < size.s0; task += get_num_groups(0) * size.s1) {
        for (long first = task; first < smaller(task + size.s1, size.s0); first += team.count) {
            long i = first + team.index;
            Number sum = 0, part;
            if (flags & ALONG && i < lines.count) {
                if (flags & FROM_TILES) {
                    Panel panel = panel_at(&lines, tiling, i / tiling.s0);
                    long tiles = (panel.end - panel.origin + tiling.s1 - 1) / tiling.s1;
                    part = strided_sum(team, along + along_layout.s0 + i, ROW_STRIDE(along_layout), 0, tiles);
                } else {
                    part = direct_sum(team, &lines, true, a, x, x_stride, conjugates_x(flags, CONJUGATE_ALONG),
                                      i, line_begin(&lines, i), line_end(&lines, i));
                }
                sum = conjugate_if(flags & CONJUGATE_ALONG, part);
            }
            // Across the lines, neighbours in memory belong to different outputs, so teams are interleaved.
            Team crew = interleaved(team);
            long j = first + crew.index;
            // The lines that have column j.
            long begin = larger(j - lines.highest, 0), end = smaller(j - lines.lowest + 1, lines.count);
            part = 0;
            if (flags & ACROSS && j < lines.columns && begin < end) {
                if (flags & FROM_TILES) {
                    part = sum_over_panels(crew, &lines, tiling, across, across_layout, j, begin / tiling.s0,
                                           (end - 1) / tiling.s0 + 1);
                } else {
                    part = direct_sum(crew, &lines, false, a, x, x_stride, conjugates_x(flags, CONJUGATE_ACROSS),
                                      j, begin, end);
                }
            }
            sum += conjugate_if(flags & CONJUGATE_ACROSS, from_interleaved(crew, shared, part));
            sum = team_sum(team, shared, sum);
            if (team.member == 0 && i < size.s0) {
                if (flags & (UNIT_DIAGONAL | STORED_DIAGONAL | REAL_DIAGONAL) && !(flags & DIAGONAL_IN_TILES)) {
                    const global input_t* diagonal = a + element_at(&lines, i, i);
                    Number own = conjugate_if(flags & CONJUGATE_X, load_input(x + i * x_stride));
                    sum += flags & REAL_DIAGONAL
                               ? real_part(load_input(diagonal)) * own
                               : times_diagonal(flags & UNIT_DIAGONAL, flags & CONJUGATE_ALONG, diagonal, own);
                }
                global output_t* out = y + position(y_layout, 0, 0, i);
                sum = scale(alpha, sum);
                store_output(out, is_zero(beta) ? sum : sum + scale(beta, load_output(out)));
            }
        }
    }
}
