// x = A^-1 x by substitution, or with MULTIPLIES x = A x, in place, for a triangular A.
//
// The lines hold A without its diagonal; with TRANSPOSED they are its columns. One group does it all,
// so the host gives it only narrow bands and the diagonal blocks of larger triangles.

enum { LOWER = 1, TRANSPOSED = 2, CONJUGATE = 4, UNIT = 8, MULTIPLIES = 16 };

INLINE Number over_diagonal(bool unit, bool conjugate, const global input_t* diagonal, Number x) {
    return unit ? x : divide(x, conjugate_if(conjugate, load_input(diagonal)));
}

#if WORK_ITEMS == 1

// Lines of a full matrix lie too far apart for a processor to foresee the next, and are too short
// for reading ahead within one to help.
#define LINES_AHEAD 4

INLINE void prefetch_line(const StoredMatrix* lines, const global input_t* a, long i) {
    if (i < 0 || i >= lines->count || lines->stride != 1 || lines->line_stride <= lines->count) return;
    long begin = smaller(line_begin(lines, i), i), end = larger(line_end(lines, i), i + 1);
    for (long j = begin; j < end; j += 64 / sizeof(input_t)) PREFETCH(a + element_at(lines, i, j));
    PREFETCH(a + element_at(lines, i, end - 1));
}

// A line at a time: a row takes a dot product with x, and a column is added to x.
KERNEL(1) ENTRY(int flags, const global input_t* a, long4 placement, long4 extent, global output_t* x,
                Layout x_layout) {
    StoredMatrix lines = stored_matrix_of(placement, extent);
    bool multiplies = flags & MULTIPLIES, unit = flags & UNIT, conjugate = flags & CONJUGATE;
    bool forwards = !(flags & LOWER) == multiplies;
    long stride = COLUMN_STRIDE(x_layout);
    x += x_layout.s0;
    for (long step = 0; step < lines.count; step++) {
        long i = forwards ? step : lines.count - 1 - step;
        prefetch_line(&lines, a, forwards ? i + LINES_AHEAD : i - LINES_AHEAD);
        long begin = line_begin(&lines, i), length = line_end(&lines, i) - begin;
        const global input_t *line = a + element_at(&lines, i, begin), *diagonal = a + element_at(&lines, i, i);
        global output_t* others = x + begin * stride;
        Number old = load_output(x + i * stride), dot = 0;
        if (!(flags & TRANSPOSED)) {
            dot = line_dot(line, lines.stride, (const global input_t*)others, stride, conjugate, length);
            dot = conjugate_if(conjugate, dot);
        }
        Number result = multiplies ? times_diagonal(unit, conjugate, diagonal, old) + dot
                                   : over_diagonal(unit, conjugate, diagonal, old - dot);
        store_output(x + i * stride, result);
        if (flags & TRANSPOSED) {
            line_axpy(line, lines.stride, conjugate, multiplies ? old : -result, others, stride, length);
        }
    }
}

#else

// BLOCK rows at a time, each with a team. The team first sums the row's part outside the diagonal
// block; then its member 0 takes part in the substitution within the block, held in local memory.
#define TEAM (WORK_ITEMS / BLOCK)
#define IN_FLIGHT 8

INLINE Number element(const StoredMatrix* lines, int flags, const global input_t* a, long row, long column) {
    long at = flags & TRANSPOSED ? element_at(lines, column, row) : element_at(lines, row, column);
    return conjugate_if(flags & CONJUGATE, load_input(a + at));
}

KERNEL(WORK_ITEMS) ENTRY(int flags, const global input_t* a, long4 placement, long4 extent,
                         global output_t* x, Layout x_layout) {
    local Number block[BLOCK][BLOCK + 1], known[BLOCK], shared[WORK_ITEMS];
    StoredMatrix lines = stored_matrix_of(placement, extent);
    Team team = team_of(31 - clz(TEAM));
    bool multiplies = flags & MULTIPLIES, lower = flags & LOWER, unit = flags & UNIT;
    long n = lines.count, width = larger(-lines.lowest, lines.highest), blocks = (n + BLOCK - 1) / BLOCK;
    long stride = COLUMN_STRIDE(x_layout);
    x += x_layout.s0;
    for (long step = 0; step < blocks; step++) {
        long top = (lower != multiplies ? step : blocks - 1 - step) * BLOCK, row = top + team.index;
        bool owner = team.member == 0 && row < n;
        // The row's stored columns, without the diagonal.
        long begin = lower ? larger(row - width, 0) : row + 1;
        long end = row >= n ? 0 : lower ? row : smaller(row + width + 1, n);
        int first = clamp(begin - top, 0L, (long)BLOCK), last = clamp(end - top, 0L, (long)BLOCK);

        Number value = owner ? load_output(x + row * stride) : (Number)(0);
        Number diagonal = owner && !unit ? element(&lines, flags, a, row, row) : from_real(1);
        Number inner[BLOCK / TEAM];
        UNROLL for (int d = 0; d < BLOCK / TEAM; d++) {
            int k = team.member + d * TEAM;
            inner[d] = k >= first && k < last ? element(&lines, flags, a, row, top + k) : (Number)(0);
        }
        Number sum = 0;
        long stop = lower ? smaller(end, top) : end;
        for (long j = (lower ? begin : top + BLOCK) + team.member; j < stop; j += IN_FLIGHT * TEAM) {
            Number elements[IN_FLIGHT], xs[IN_FLIGHT];
            UNROLL for (int d = 0; d < IN_FLIGHT; d++) {
                long column = j + d * TEAM;
                elements[d] = column < stop ? element(&lines, flags, a, row, column) : (Number)(0);
                xs[d] = column < stop ? load_output(x + column * stride) : (Number)(0);
            }
            UNROLL for (int d = 0; d < IN_FLIGHT; d++) sum = multiply_add(elements[d], xs[d], sum);
        }
        UNROLL for (int d = 0; d < BLOCK / TEAM; d++) block[team.index][team.member + d * TEAM] = inner[d];
        sum = team_sum(team, shared, sum);

        Number old = value;
        value = multiplies ? sum + (unit ? old : multiply(diagonal, old)) : old - sum;
        int rows = smaller(n - top, BLOCK);
        ROLLED for (int turn = 0; turn < rows; turn++) {
            int k = lower ? turn : rows - 1 - turn;
            if (owner && team.index == k) {
                if (!multiplies && !unit) value = divide(value, diagonal);
                known[k] = multiplies ? old : -value;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            if (owner && k >= first && k < last) value = multiply_add(block[team.index][k], known[k], value);
        }
        if (owner) store_output(x + row * stride, value);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}

#endif
