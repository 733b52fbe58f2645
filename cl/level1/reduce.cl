// Reduces a whole array to one number:
//
//   DOT       addend + sum of x y        SUM       sum of x
//   ABSOLUTE  sum of |Re x| + |Im x|     NORM      sqrt(sum of |x|^2)
//   MAXIMUM, MINIMUM  of real x          PEAK      first column with the largest |Re x| + |Im x|
//
// For the last three, NaN beats every number. Each work-item reduces its part of walk.cl's mapping,
// and the group merges them in a tree. A lone group writes the result. Otherwise each group
// writes a Partial, and a second launch of one group, with `partial_count` set, merges those.
// The order depends only on the grid, so the bits are the same on every run.

enum { DOT, SUM, ABSOLUTE, NORM, MAXIMUM, MINIMUM, PEAK };
enum { CONJUGATE_X = 1, CONJUGATE_Y = 2, WIDE_X = 4, WIDE_Y = 8, RESULT_AS_INPUT = 16 };

// For NORM the sum of squares is value * 4^tag. For the last three, tag is the column of value,
// or -1 before any was seen.
typedef struct {
    Number value;
    long tag;
} Partial;

// What a work-item has seen so far.
typedef struct {
    Lanes sum, largest;
    Real prescale, best;
    long best_column;
} Seen;

INLINE bool beats(Real a, Real b) { return !(a <= b) & (b == b); }

INLINE Real sum_of_parts(Number x) {
#if PARTS == 2
    return x.x + x.y;
#else
    return x;
#endif
}

INLINE Lanes magnitudes(Lanes x) {
    x = fabs(x);
#if PARTS == 2
    x += SWAPPED_PARTS(x);
#endif
    return x;
}

// Whether any element is NaN or above a bound that is not NaN.
INLINE bool any_beats(Lanes x, Real bound) {
    return !(sum_of_parts(sum_of_lanes(x <= bound ? (Lanes)(0) : (Lanes)(1))) == 0);
}

INLINE void seek_best(Seen* seen, int operation, Lanes* xs, int packs, long column, int step, int count) {
    Lanes highest = -INFINITY;
    UNROLL for (int d = 0; d < DEPTH; d++) {
        if (d >= packs) continue;
        xs[d] = operation == PEAK ? magnitudes(xs[d]) : operation == MINIMUM ? -xs[d] : xs[d];
        highest = xs[d] > highest || xs[d] != xs[d] ? xs[d] : highest;
    }
    if (seen->best_column < 0) seen->best_column = column;
    // On a GPU, some work-item of a warp nearly always has a new best.
    if (WORK_ITEMS == 1 && (seen->best != seen->best || !any_beats(highest, seen->best))) return;
    int place = -1;
    UNROLL for (int d = 0; d < DEPTH; d++) {
        if (d >= packs) continue;
        Unpacked pack = {xs[d]};
        UNROLL for (int w = 0; w < WIDTH; w++) {
            bool wins = (w < count) & beats(real_part(pack.at[w]), seen->best);
            seen->best = wins ? real_part(pack.at[w]) : seen->best;
            place = wins ? d * WIDTH + w : place;
        }
    }
    if (place >= 0) seen->best_column = column + place / WIDTH * step + place % WIDTH;
}

// Takes in `packs` packs of `count` elements, `step` elements apart.
INLINE void absorb(Seen* seen, int operation, int flags, const global input_t* x,
                   const global input_t* y, long2 strides, int packs, long column, int step, int count) {
    Lanes xs[DEPTH], ys[DEPTH], sum = 0;
    if (packs > 1) read_ahead(x, packs);
    UNROLL for (int d = 0; d < DEPTH; d++) {
        if (d < packs) xs[d] = fetch(x + d * step, strides.x, count, flags & WIDE_X);
    }
    if (operation == DOT) {
        if (packs > 1) read_ahead(y, packs);
        UNROLL for (int d = 0; d < DEPTH; d++) {
            if (d < packs) ys[d] = fetch(y + d * step, strides.y, count, flags & WIDE_Y);
        }
        // conj(x) y = conj(x conj(y)), so x is conjugated only in the result.
        bool opposed = !(flags & CONJUGATE_X) != !(flags & CONJUGATE_Y);
        UNROLL for (int d = 0; d < DEPTH; d++) {
            if (d < packs) sum = multiply_add_lanes(xs[d], conjugate_lanes_if(opposed, ys[d]), sum);
        }
    } else if (operation == NORM) {
        Lanes largest = 0;
        UNROLL for (int d = 0; d < DEPTH; d++) {
            if (d >= packs) continue;
            Lanes size = fabs(xs[d]), scaled = size * seen->prescale;
            largest = size > largest ? size : largest;
            sum = scaled * scaled + sum;
        }
        seen->largest = largest > seen->largest ? largest : seen->largest;
    } else if (operation < NORM) {
        UNROLL for (int d = 0; d < DEPTH; d++) {
            if (d < packs) sum += operation == SUM ? xs[d] : fabs(xs[d]);
        }
    } else {
        seek_best(seen, operation, xs, packs, column, step, count);
    }
    seen->sum += sum;
}

INLINE Seen survey(long4 size, long4 tiling, int operation, int flags, const global input_t* x,
                   Layout x_layout, const global input_t* y, Layout y_layout, Real prescale) {
    Seen seen = {(Lanes)(0), (Lanes)(0), prescale, -INFINITY, -1};
    Team team = team_of(size.s3);
    int step = team.size * WIDTH;
    long2 strides = (long2)(COLUMN_STRIDE(x_layout), COLUMN_STRIDE(y_layout));
    for (long index = get_group_id(0); index < tile_count(size, tiling); index += get_num_groups(0)) {
        Tile tile = tile_at(index, size, tiling);
        // Summing each tile apart keeps the rounding error of a long array small.
        Lanes earlier = seen.sum;
        seen.sum = 0;
        for (long row = tile.top + team.index; row < tile.bottom; row += team.count) {
            const global input_t* x_row = x + position(x_layout, tile.matrix, row, 0);
            const global input_t* y_row = y + position(y_layout, tile.matrix, row, 0);
            long at = tile.left + team.member * WIDTH;
            if (flags & WIDE_X && flags & WIDE_Y) {
                ROLLED for (; has_full_depth(at, step, tile.right); at += DEPTH * step) {
                    absorb(&seen, operation, flags | WIDE_X | WIDE_Y, x_row + at, y_row + at, strides,
                           DEPTH, at, step, WIDTH);
                }
            }
            ROLLED for (; at < tile.right; at += step) {
                absorb(&seen, operation, flags, x_row + at * strides.x, y_row + at * strides.y, strides,
                       1, at, 0, pack_length(at, tile.right));
            }
        }
        seen.sum += earlier;
    }
    return seen;
}

// The power of two to divide by, so that squares of numbers up to `largest` stay in range.
INLINE int rescaling(Lanes largest) {
    if (any_beats(largest, SAFE_LIMIT)) return RESCALING;
    return any_beats(largest, 0) && !any_beats(largest, 1 / SAFE_LIMIT) ? -RESCALING : 0;
}

INLINE Partial merged(int operation, Partial a, Partial b) {
    if (operation > NORM) {
        Real first = real_part(a.value), second = real_part(b.value);
        bool earlier = b.tag < a.tag && !beats(first, second);
        return a.tag < 0 || (b.tag >= 0 && (beats(second, first) || earlier)) ? b : a;
    }
    if (a.tag != b.tag) {
        if (is_zero(a.value) || is_zero(b.value)) return is_zero(a.value) ? b : a;
        long tag = larger(a.tag, b.tag);
        a.value = ldexp(a.value, (int)(2 * (a.tag - tag)));
        b.value = ldexp(b.value, (int)(2 * (b.tag - tag)));
        a.tag = tag;
    }
    a.value += b.value;
    return a;
}

INLINE void store_total(int operation, int flags, Partial total, Number addend, global Real* result,
                        long offset) {
    if (operation <= SUM) {
        Number sum = conjugate_if(flags & CONJUGATE_X, total.value) + addend;
        if (flags & RESULT_AS_INPUT) store_input((global input_t*)result + offset, sum);
        else store_output((global output_t*)result + offset, sum);
    } else if (operation == ABSOLUTE) {
        result[offset] = sum_of_parts(total.value);
    } else if (operation == NORM) {
        result[offset] = ldexp(sqrt(sum_of_parts(total.value)), (int)total.tag);
    } else if (operation == PEAK) {
        ((global long*)result)[offset] = total.tag;
    } else {
        result[offset] = real_part(operation == MINIMUM ? -total.value : total.value);
    }
}

KERNEL(WORK_ITEMS) ENTRY(long4 size, long4 tiling, int operation, int flags,
                         const global input_t* x, Layout x_layout, const global input_t* y, Layout y_layout,
                         Number addend, global Real* result, long result_offset,
                         global Partial* partials, long partials_offset, int partial_count) {
    int id = get_local_id(0);
    partials = (global Partial*)((global long*)partials + partials_offset);
    Partial mine = {(Number)(0), operation > NORM ? -1 : 0};
    if (partial_count > 0) {
        for (int i = id; i < partial_count; i += WORK_ITEMS) mine = merged(operation, mine, partials[i]);
    } else {
        // Ordinary data is read once. Only a work-item whose squares left the range reads again.
        Seen seen;
        int exponent = 0;
        ROLLED for (int pass = 0; pass < 2; pass++) {
            Real prescale = exponent == 0 ? 1 : exponent < 0 ? UPSCALE : 1 / UPSCALE;
            seen = survey(size, tiling, operation, flags, x, x_layout, y, y_layout, prescale);
            exponent = rescaling(seen.largest);
            if (exponent == 0) break;
        }
        mine.value = operation > NORM ? from_real(seen.best) : sum_of_lanes(seen.sum);
        mine.tag = operation > NORM ? seen.best_column : exponent;
    }
#if WORK_ITEMS > 1
    local Partial shared[WORK_ITEMS];
    for (int distance = WORK_ITEMS / 2; distance > 0; distance /= 2) {
        if (id >= distance && id < 2 * distance) shared[id] = mine;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < distance) mine = merged(operation, mine, shared[id + distance]);
    }
#endif
    if (id > 0) return;
    if (get_num_groups(0) > 1) partials[get_group_id(0)] = mine;
    else store_total(operation, flags, mine, addend, result, result_offset);
}
