// Element-wise routines on arrays of one shape:
//
//   COMBINE          z = alpha x + beta y, reading no operand whose factor is zero
//   SCALE            z = alpha x, even for a zero alpha
//   MULTIPLY         z = x y
//   SWAP             (x, y) = (y, x)
//   ROTATE           (x, y) = (alpha x + beta y, alpha y - conj(beta) x)
//   ROTATE_MODIFIED  (x, y) = H (x, y), with z the five numbers that describe H
//
// An output may be the very same elements as an input, but must not overlap one otherwise.
// With CONVERTS, z has another type, and only the first two apply. walk.cl has the mapping.
// A `height` says that it walks matrices of that many rows as if they were stacked into one.

enum { COMBINE, SCALE, MULTIPLY, SWAP, ROTATE, ROTATE_MODIFIED };
enum { CONJUGATE_X = 1, CONJUGATE_Y = 2, WIDE_X = 4, WIDE_Y = 8, WIDE_Z = 16, SQUARES = 32 };
enum { ABSENT, REAL, COMPLEX, CONJUGATED };

INLINE Number stored_number(const global Real* p, long kind) {
#if PARTS == 2
    if (kind != REAL) return conjugate_if(kind == CONJUGATED, (Number)(p[0], p[1]));
#endif
    return from_real(p[0]);
}

// `where` has the offsets of the numerator and the denominator, then their kinds.
INLINE Number factor(Number given, const global Real* numerator, const global Real* denominator,
                     long4 where) {
    if (where.s2 == ABSENT && where.s3 == ABSENT) return given;
    Number x = where.s2 == ABSENT ? from_real(1) : stored_number(numerator + where.s0, where.s2);
    if (where.s3 != ABSENT) x = divide(x, stored_number(denominator + where.s1, where.s3));
    return scale(given, x);
}

// x' = xx x + xy y and y' = yx x + yy y, or z = xx x + xy y.
typedef struct {
    int operation, flags;
    bool reads_x, reads_y;
    Number xx, xy, yx, yy;
} Rule;

// A copy keeps its bits, even on a device that flushes subnormal numbers.
INLINE Lanes times(Number factor, Lanes x) {
    return is_zero(factor - from_real(1)) ? x : scale_lanes(factor, x);
}

#if NARROWS_TWICE
// bf16 is reached through f32. Rounding to odd there keeps the second rounding correct.
INLINE Lanes ready_to_store(Lanes x) {
    Unpacked pack = {x};
    UNROLL for (int w = 0; w < WIDTH; w++) {
        float nearest = pack.at[w];
        uint truncated = as_uint(nearest) - (fabs((Real)nearest) > fabs(pack.at[w]));
        pack.at[w] = as_float(truncated | (nearest != pack.at[w]));
    }
    return pack.lanes;
}
#else
INLINE Lanes ready_to_store(Lanes x) { return x; }
#endif

INLINE Lanes combined(const Rule* rule, Lanes x, Lanes y) {
    x = conjugate_lanes_if(rule->flags & CONJUGATE_X, x);
    y = conjugate_lanes_if(rule->flags & CONJUGATE_Y, y);
    if (!CONVERTS && rule->operation == MULTIPLY) return multiply_add_lanes(x, y, -(Lanes)(0));
    if (!rule->reads_y) return rule->reads_x ? times(rule->xx, x) : (Lanes)(0);
    return rule->reads_x ? times(rule->xx, x) + times(rule->xy, y) : times(rule->xy, y);
}

INLINE void rotate_pair(const Rule* rule, Lanes* x, Lanes* y) {
    Lanes old_x = *x, old_y = *y;
    bool swaps = rule->operation == SWAP;
    *x = swaps ? old_y : scale_lanes(rule->xx, old_x) + scale_lanes(rule->xy, old_y);
    *y = swaps ? old_x : scale_lanes(rule->yx, old_x) + scale_lanes(rule->yy, old_y);
}

// A short pack is filled with its first element, since a zero times an infinite factor is invalid.
INLINE Lanes fetch_filled(const global input_t* p, long stride, int count, bool wide) {
    Unpacked pack = {fetch(p, stride, count, wide)};
    if (count < WIDTH) {
        UNROLL for (int w = 1; w < WIDTH; w++) pack.at[w] = w < count ? pack.at[w] : pack.at[0];
    }
    return pack.lanes;
}

// Applies the rule to `packs` packs of `count` elements, `step` elements apart.
INLINE void apply(const Rule* rule, global input_t* x, global input_t* y, global output_t* z,
                  long4 strides, int wide, int packs, int step, int count) {
    Lanes xs[DEPTH], ys[DEPTH];
    UNROLL for (int d = 0; d < DEPTH; d++) xs[d] = ys[d] = 0;
    if (rule->reads_x) {
        if (packs > 1) read_ahead(x, packs);
        UNROLL for (int d = 0; d < DEPTH; d++) {
            if (d < packs) xs[d] = fetch_filled(x + d * step, strides.x, count, wide & WIDE_X);
        }
    }
    if (rule->reads_y) {
        if (packs > 1) read_ahead(y, packs);
        UNROLL for (int d = 0; d < DEPTH; d++) {
            if (d < packs) ys[d] = fetch_filled(y + d * step, strides.y, count, wide & WIDE_Y);
        }
    }
    UNROLL for (int d = 0; d < DEPTH; d++) {
        if (d >= packs) continue;
        if (CONVERTS || rule->operation < SWAP) {
            Lanes result = ready_to_store(combined(rule, xs[d], ys[d]));
            put(z + d * step, strides.z, count, wide & WIDE_Z, result);
        } else {
            rotate_pair(rule, &xs[d], &ys[d]);
            put((global output_t*)(x + d * step), strides.x, count, wide & WIDE_X, xs[d]);
            put((global output_t*)(y + d * step), strides.y, count, wide & WIDE_Y, ys[d]);
        }
    }
}

#if WORK_ITEMS == 1
// Applies a rule that writes z, whose rows are wide, to a tile. As a call, it compiles sooner.
NOT_INLINE void apply_in_squares(Rule rule, Tile tile,
                                 const global input_t* x, long2 x_strides,
                                 const global input_t* y, long2 y_strides,
                                 global output_t* z, long z_stride) {
    Unpacked xs[WIDTH], ys[WIDTH];
    ROLLED for (int i = 0; i < WIDTH; i++) xs[i].lanes = ys[i].lanes = 0;
    ROLLED for (long row = tile.top; row < tile.bottom; row += WIDTH) {
        ROLLED for (long at = tile.left; at < tile.right; at += WIDTH) {
            int height = pack_length(row, tile.bottom), width = pack_length(at, tile.right);
#define FETCH(rows, p, strides) fetch_square(rows, p + row * strides.s0 + at * strides.s1, strides.s0, strides.s1, height, width)
            if (rule.reads_x) FETCH(xs, x, x_strides);
            if (rule.reads_y) FETCH(ys, y, y_strides);
            ROLLED for (int i = 0; i < height; i++) {
                Lanes result = ready_to_store(combined(&rule, xs[i].lanes, ys[i].lanes));
                put_square_row(z + (row + i) * z_stride + at, width, result);
            }
        }
    }
}
#endif

KERNEL(WORK_ITEMS) ENTRY(long4 size, long4 tiling, int operation, int flags, uint height,
                         global input_t* x, Layout x_layout, global input_t* y, Layout y_layout,
                         global output_t* z, Layout z_layout,
                         Number alpha, const global Real* alpha_numerator,
                         const global Real* alpha_denominator, long4 alpha_where,
                         Number beta, const global Real* beta_numerator,
                         const global Real* beta_denominator, long4 beta_where) {
    alpha = factor(alpha, alpha_numerator, alpha_denominator, alpha_where);
    beta = factor(beta, beta_numerator, beta_denominator, beta_where);
    Rule rule = {operation, flags, operation != COMBINE || !is_zero(alpha),
                 !CONVERTS && (operation > SCALE || !is_zero(beta)),
                 alpha, beta, -conjugate_if(true, beta), alpha};
#if PARTS == 1 && !CONVERTS
    if (operation == ROTATE_MODIFIED) {
        const global output_t* h = z + z_layout.s0;
        long next = COLUMN_STRIDE(z_layout);
        Real form = load_output(h);
        if (form == -2) return;
        rule.xx = form == 0 ? 1 : load_output(h + next);
        rule.yx = form > 0 ? -1 : load_output(h + 2 * next);
        rule.xy = form > 0 ? 1 : load_output(h + 3 * next);
        rule.yy = form == 0 ? 1 : load_output(h + 4 * next);
    }
#endif

#if WORK_ITEMS == 1
    if (flags & SQUARES) {
        for (long index = get_group_id(0); index < tile_count(size, tiling); index += get_num_groups(0)) {
            Tile tile = tile_at(index, size, tiling);
            apply_in_squares(rule, tile, x + position(x_layout, tile.matrix, 0, 0), x_layout.hi,
                             y + position(y_layout, tile.matrix, 0, 0), y_layout.hi,
                             z + position(z_layout, tile.matrix, 0, 0), ROW_STRIDE(z_layout));
        }
        return;
    }
#endif

    const int all_wide = WIDE_X | WIDE_Y | WIDE_Z;
    Team team = team_of(size.s3);
    int step = team.size * WIDTH;
    long4 strides = (long4)(COLUMN_STRIDE(x_layout), COLUMN_STRIDE(y_layout), COLUMN_STRIDE(z_layout), 0);
    for (long index = get_group_id(0); index < tile_count(size, tiling); index += get_num_groups(0)) {
        Tile tile = tile_at(index, size, tiling);
        for (long row = tile.top + team.index; row < tile.bottom; row += team.count) {
            long matrix = tile.matrix, own_row = row;
            if (WORK_ITEMS > 1 && height) matrix = (uint)row / height, own_row = (uint)row % height;
            global input_t* x_row = x + position(x_layout, matrix, own_row, 0);
            global input_t* y_row = y + position(y_layout, matrix, own_row, 0);
            global output_t* z_row = z + position(z_layout, matrix, own_row, 0);
            long at = tile.left + team.member * WIDTH;
            if ((flags & all_wide) == all_wide) {
                ROLLED for (; has_full_depth(at, step, tile.right); at += DEPTH * step) {
                    apply(&rule, x_row + at, y_row + at, z_row + at, strides, all_wide, DEPTH, step, WIDTH);
                }
            }
            ROLLED for (; at < tile.right; at += step) {
                apply(&rule, x_row + at * strides.x, y_row + at * strides.y, z_row + at * strides.z,
                      strides, flags, 1, 0, pack_length(at, tile.right));
            }
        }
    }
}
