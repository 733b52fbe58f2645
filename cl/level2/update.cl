// A[i, j] += alpha p[i] u[j], plus beta q[i] v[j] with RANK_TWO, over the stored elements of A.
//
// With REAL_DIAGONAL the lines leave out the diagonal, which is updated apart and loses its imaginary
// part. The mapping is that of level1/walk.cl, with lines as its rows.

enum {
    CONJUGATE_P = 1, CONJUGATE_U = 2, CONJUGATE_Q = 4, CONJUGATE_V = 8, WIDE_A = 16, WIDE_U = 32,
    WIDE_V = 64, RANK_TWO = 128, REAL_DIAGONAL = 256
};

// One line's share of a term: factor times a vector.
typedef struct {
    Number factor;
    const global input_t* vector;
    long stride;
    // A wide vector is still read by elements where the line's packs are shifted against its own.
    bool conjugate, wide, shifted;
} Term;

// Adds the term to `packs` packs from column j on. Several packs are all whole and wide.
INLINE void add_term(const Term* term, Lanes* sums, long j, int packs, int step, int count) {
    UNROLL for (int d = 0; d < DEPTH; d++) {
        if (d >= packs) continue;
        Lanes values = packs > 1 ? fetch(term->vector + j + d * step, 1, WIDTH, !term->shifted)
                                 : fetch(term->vector + j * term->stride, term->stride, count, term->wide && !term->shifted);
        sums[d] = multiply_add_lanes(conjugate_lanes_if(term->conjugate, values), splat(term->factor), sums[d]);
    }
}

// Updates `packs` packs of `count` elements, `step` elements apart, from column j on.
INLINE void update(global output_t* line, long stride, bool wide, const Term* first, const Term* second,
                   bool rank_two, long j, int packs, int step, int count) {
    Lanes sums[DEPTH];
    line += j * stride;
    UNROLL for (int d = 0; d < DEPTH; d++) {
        if (d < packs) sums[d] = fetch((const global input_t*)line + d * step, stride, count, wide);
    }
    add_term(first, sums, j, packs, step, count);
    if (rank_two) add_term(second, sums, j, packs, step, count);
    UNROLL for (int d = 0; d < DEPTH; d++) {
        if (d < packs) put(line + d * step, stride, count, wide, sums[d]);
    }
}

INLINE Number element_of(const global input_t* vector, Layout layout, bool conjugate, long i) {
    return conjugate_if(conjugate, load_input(vector + position(layout, 0, 0, i)));
}

KERNEL(WORK_ITEMS) ENTRY(long4 size, long4 tiling, int flags, global output_t* a, long4 placement, long4 extent,
                         Number alpha, const global input_t* p, Layout p_layout, const global input_t* u,
                         Layout u_layout, Number beta, const global input_t* q, Layout q_layout,
                         const global input_t* v, Layout v_layout) {
    StoredMatrix lines = stored_matrix_of(placement, extent);
    Team team = team_of(size.s3);
    int step = team.size * WIDTH;
    bool rank_two = flags & RANK_TWO;
    Term first = {alpha, u + u_layout.s0, COLUMN_STRIDE(u_layout), flags & CONJUGATE_U, flags & WIDE_U, false};
    Term second = {beta, v + v_layout.s0, COLUMN_STRIDE(v_layout), flags & CONJUGATE_V, flags & WIDE_V, false};
    long tiles = tile_count(size, tiling);
    for (long index = get_group_id(0); index < tiles; index += get_num_groups(0)) {
        Tile tile = tile_at(from_both_ends(index, tiles), size, tiling);
        for (long i = tile.top + team.index; i < tile.bottom; i += team.count) {
            long begin = larger(line_begin(&lines, i), tile.left), end = smaller(line_end(&lines, i), tile.right);
            bool has_diagonal = flags & REAL_DIAGONAL && tile.left <= i && i < tile.right;
            if (begin >= end && !has_diagonal) continue;
            first.factor = scale(alpha, element_of(p, p_layout, flags & CONJUGATE_P, i));
            if (rank_two) second.factor = scale(beta, element_of(q, q_layout, flags & CONJUGATE_Q, i));
            global output_t* line = a + element_at(&lines, i, 0);

            if (has_diagonal && team.member == 0) {
                Number sum = multiply(first.factor, element_of(u, u_layout, flags & CONJUGATE_U, i));
                if (rank_two) sum += multiply(second.factor, element_of(v, v_layout, flags & CONJUGATE_V, i));
                global output_t* diagonal = line + i * lines.stride;
                store_output(diagonal, from_real(real_part(load_output(diagonal)) + real_part(sum)));
            }
            // On a GPU packs start at aligned addresses. Member 0 takes what comes before the first.
            int shift = WORK_ITEMS > 1 ? element_at(&lines, i, 0) & (WIDTH - 1) : 0;
            first.shifted = second.shifted = shift != 0;
            long aligned = ((begin + shift + WIDTH - 1) & -WIDTH) - shift, j = aligned + team.member * WIDTH;
            if (team.member == 0 && begin < smaller(aligned, end)) {
                update(line, lines.stride, false, &first, &second, rank_two, begin, 1, 0, smaller(aligned, end) - begin);
            }
            // The strided forms stay out of this loop, where they would crowd the registers.
            if (flags & WIDE_A && first.wide && second.wide) {
                ROLLED for (; has_full_depth(j, step, end); j += DEPTH * step) {
                    read_ahead((const global input_t*)line + j + FARTHER, DEPTH);
                    update(line, 1, true, &first, &second, rank_two, j, DEPTH, step, WIDTH);
                }
            }
            ROLLED for (; j < end; j += step) {
                update(line, lines.stride, flags & WIDE_A, &first, &second, rank_two, j, 1, 0, pack_length(j, end));
            }
        }
    }
}
