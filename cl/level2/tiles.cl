// The first stage of y = A x: the sums of each tile, reading every stored element once.
//
// Groups take the tiles of panels.cl in turn, and go through STEP lines at a time. What is not stored
// takes no part in any arithmetic, so an infinity in x reaches only the outputs that depend on it.

// One tile, with where its sums go: along[i] and across[j].
typedef struct {
    const global input_t *a, *x;
    global output_t *along, *across;
    long x_stride, top, bottom, left, right;
    int flags;
} Work;

INLINE Number factor_of_line(const Work* work, long i) {
    Number x = load_input(work->x + i * work->x_stride);
    return conjugate_if(conjugates_x(work->flags, CONJUGATE_ACROSS), x);
}

#if WORK_ITEMS == 1

// Streams STEP lines side by side over columns that all of them have, in whole packs.
INLINE void sum_block(const Work* work, const StoredMatrix* lines, long i, long begin, long end, Number* dots) {
    const global input_t* rows[STEP];
    Lanes sums[STEP], factors[STEP];
    UNROLL for (int s = 0; s < STEP; s++) {
        rows[s] = work->a + element_at(lines, i + s, 0);
        sums[s] = 0;
        factors[s] = work->flags & ACROSS ? splat(factor_of_line(work, i + s)) : (Lanes)(0);
    }
    // Near the end of these lines, what is read soon is the start of the next ones.
    long turn = end - BYTES_AHEAD / sizeof(input_t), jump = element_at(lines, i + STEP, begin) - element_at(lines, i, end);
    for (long j = begin; j < end; j += WIDTH) {
        Lanes a[STEP];
        long ahead = j + 512 / sizeof(input_t);
        if (ahead >= turn) ahead += jump;
        UNROLL for (int s = 0; s < STEP; s++) read_ahead(rows[s] + ahead, 1), a[s] = load_input_lanes(rows[s] + j);
        if (work->flags & ALONG) {
            Lanes x = conjugate_lanes_if(conjugates_x(work->flags, CONJUGATE_ALONG), load_input_lanes(work->x + j));
            UNROLL for (int s = 0; s < STEP; s++) sums[s] = multiply_add_lanes(a[s], x, sums[s]);
        }
        if (work->flags & ACROSS) {
            Lanes sum = load_output_lanes(work->across + j);
            UNROLL for (int s = 0; s < STEP; s++) sum = multiply_add_lanes(a[s], factors[s], sum);
            store_output_lanes(work->across + j, sum);
        }
    }
    UNROLL for (int s = 0; s < STEP; s++) dots[s] = sum_of_lanes(sums[s]);
}

INLINE void sum_tile(const Work* work, const StoredMatrix* lines) {
    if (work->flags & ACROSS) {
        for (long j = work->left; j < work->right; j++) store_output(work->across + j, (Number)(0));
    }
    // The lines of a narrow band are one stream, which a CPU reads best from end to end.
    long diagonals = lines->highest - lines->lowest + 1;
    bool is_narrow_band = diagonals < 8192 / sizeof(input_t) && 2 * diagonals < lines->count;
    bool wide = work->flags & WIDE && (work->x_stride == 1 || !(work->flags & ALONG)) && !is_narrow_band;
    for (long i = work->top; i < work->bottom; i += STEP) {
        Number dots[STEP] = {0};
        long begin = larger(line_begin(lines, i + STEP - 1), work->left);
        long end = begin + ((smaller(line_end(lines, i), work->right) - begin) & -WIDTH);
        if (wide && i + STEP <= work->bottom && begin < end) {
            sum_block(work, lines, i, begin, end, dots);
        } else {
            begin = end = work->left;
        }
        // What each line has before and after the block.
        ROLLED for (int s = 0; s < STEP && i + s < work->bottom; s++) {
            ROLLED for (int after = 0; after < 2; after++) {
                long from = larger(line_begin(lines, i + s), after ? end : work->left);
                long length = smaller(line_end(lines, i + s), after ? work->right : begin) - from;
                if (length <= 0) continue;
                const global input_t* a = work->a + element_at(lines, i + s, from);
                if (work->flags & ALONG) {
                    dots[s] += line_dot(a, lines->stride, work->x + from * work->x_stride, work->x_stride,
                                        conjugates_x(work->flags, CONJUGATE_ALONG), length);
                }
                if (work->flags & ACROSS) {
                    line_axpy(a, lines->stride, false, factor_of_line(work, i + s), work->across + from, 1, length);
                }
            }
            if (work->flags & DIAGONAL_IN_TILES) {
                Number diagonal = load_input(work->a + element_at(lines, i + s, i + s));
                Number x = conjugate_if(conjugates_x(work->flags, CONJUGATE_ALONG), load_input(work->x + (i + s) * work->x_stride));
                dots[s] += work->flags & REAL_DIAGONAL ? real_part(diagonal) * x : multiply(diagonal, x);
            }
            if (work->flags & ALONG) store_output(work->along + i + s, dots[s]);
        }
    }
}

#else

// Each work-item owns one pack of columns. Its sums across the lines stay in registers, and the sums
// along them pass through local memory, where a team of TEAM work-items adds up each line.
#define TEAM (WORK_ITEMS / STEP)
// The padding puts the teams of one warp on different banks.
#define PITCH (WORK_ITEMS + TEAM)

// Lines i to i + STEP of the pack at column j. Every path loads all it needs before it uses any.
INLINE void sum_block(const Work* work, const StoredMatrix* lines, long i, long j, Lanes x, Number* dots, Lanes* across) {
    UNROLL for (int s = 0; s < STEP; s++) dots[s] = 0;
    if (j >= smaller(line_end(lines, i + STEP - 1), work->right) || j + WIDTH <= line_begin(lines, i)) return;

    Number factors[STEP];
    UNROLL for (int s = 0; s < STEP; s++) {
        factors[s] = work->flags & ACROSS && i + s < work->bottom ? factor_of_line(work, i + s) : (Number)(0);
    }
    const global input_t* first = work->a + element_at(lines, i, j);
    long next = lines->line_stride + lines->growth * i;
#define LINE(s) (first + (s) * next + lines->growth * ((s) * ((s) + 1) / 2))

    if (i + STEP <= work->bottom && j >= line_begin(lines, i + STEP - 1) && j + WIDTH <= line_end(lines, i)) {
        Lanes a[STEP];
        if (work->flags & WIDE) {
            UNROLL for (int s = 0; s < STEP; s++) a[s] = load_input_lanes(first + s * next);
        } else {
            UNROLL for (int s = 0; s < STEP; s++) a[s] = gather(LINE(s), lines->stride, WIDTH);
        }
        UNROLL for (int s = 0; s < STEP; s++) {
            dots[s] = sum_of_lanes(multiply_add_lanes(a[s], x, (Lanes)(0)));
            *across = multiply_add_lanes(a[s], splat(factors[s]), *across);
        }
        return;
    }

    // The block is near an edge, so these differences are clamped to what matters for it.
    int lowest = clamp(lines->lowest - (j - i), (long)-STEP, (long)WIDTH);
    int highest = clamp(lines->highest - (j - i), (long)-STEP, (long)WIDTH);
    int height = smaller(work->bottom - i, STEP), count = pack_length(j, work->right);
#define IS_STORED(s, w) ((s) < height && (w) < count && (w) - (s) >= lowest && (w) - (s) <= highest)
    Number a[STEP][WIDTH];
    UNROLL for (int s = 0; s < STEP; s++) {
        UNROLL for (int w = 0; w < WIDTH; w++) {
            a[s][w] = IS_STORED(s, w) ? load_input(LINE(s) + w * lines->stride) : (Number)(0);
        }
    }
    Unpacked xs = {x}, sums = {*across};
    UNROLL for (int s = 0; s < STEP; s++) {
        UNROLL for (int w = 0; w < WIDTH; w++) {
            dots[s] = multiply_add(a[s][w], IS_STORED(s, w) ? xs.at[w] : (Number)(0), dots[s]);
            sums.at[w] = multiply_add(a[s][w], IS_STORED(s, w) ? factors[s] : (Number)(0), sums.at[w]);
        }
    }
    *across = sums.lanes;
}

INLINE void sum_tile(const Work* work, const StoredMatrix* lines, local Number* terms, local Number* subtotals) {
    int id = get_local_id(0);
    long j = work->left + id * WIDTH;
    int count = larger(smaller(work->right - j, WIDTH), 0);
    Lanes x = gather(work->x + j * work->x_stride, work->x_stride, work->flags & ALONG ? count : 0), across = 0;
    x = conjugate_lanes_if(conjugates_x(work->flags, CONJUGATE_ALONG), x);
    // Two loops, because PoCL 3.1 miscompiles one that sometimes skips its barriers.
    long middle = work->flags & ALONG ? work->top : work->bottom;
    Number dots[STEP];
    ROLLED for (long i = work->top; i < middle; i += STEP) sum_block(work, lines, i, j, x, dots, &across);
    ROLLED for (long i = middle; i < work->bottom; i += STEP) {
        sum_block(work, lines, i, j, x, dots, &across);
        UNROLL for (int s = 0; s < STEP; s++) terms[s * PITCH + id] = dots[s];
        barrier(CLK_LOCAL_MEM_FENCE);
        Number sum = 0;
        UNROLL for (int k = 0; k < STEP; k++) sum += terms[id / TEAM * PITCH + id % TEAM + k * TEAM];
        subtotals[id] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < STEP && i + id < work->bottom) {
            sum = 0;
            UNROLL for (int k = 0; k < TEAM; k++) sum += subtotals[id * TEAM + k];
            store_output(work->along + i + id, sum);
        }
    }
    if (work->flags & ACROSS) put(work->across + j, 1, count, true, across);
}

#endif

KERNEL(WORK_ITEMS) ENTRY(int flags, long4 tiling, const global input_t* a, long4 placement, long4 extent,
                         const global input_t* x, Layout x_layout, global output_t* along, Layout along_layout,
                         global output_t* across, Layout across_layout) {
    StoredMatrix lines = stored_matrix_of(placement, extent);
#if WORK_ITEMS > 1
    local Number terms[STEP * PITCH], subtotals[WORK_ITEMS];
#endif
    for (long task = get_group_id(0); task < tiling.s2 * tiling.s3; task += get_num_groups(0)) {
        long index = from_both_ends(task / tiling.s3, tiling.s2), tile = task % tiling.s3;
        Panel panel = panel_at(&lines, tiling, index);
        long left = panel.origin + tile * tiling.s1;
        if (left >= panel.end) continue;
        Work work = {a, x + x_layout.s0, along + position(along_layout, 0, tile, 0),
                     across + position(across_layout, 0, index, -panel.origin), COLUMN_STRIDE(x_layout),
                     panel.top, panel.bottom, left, smaller(left + tiling.s1, panel.end),
                     tile == 0 ? flags : flags & ~DIAGONAL_IN_TILES};
#if WORK_ITEMS == 1
        sum_tile(&work, &lines);
#else
        sum_tile(&work, &lines, terms, subtotals);
#endif
    }
}
