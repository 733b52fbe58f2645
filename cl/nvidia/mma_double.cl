// One warp's share of a tile in the units for f64: real, complex, or widened from f32.
//
// The sums leave registers for only two warps on each matrix unit, too few to hide each other's
// waits. So a warp loads one slice ahead, across the barrier too, and copies between its products.

// Where a work-item's first elements of A and B lie in the ring.
typedef struct {
    uint a, b;
} Places;

// A step of 8 lines or 4 of k leaves a row's swizzle as it is. Told so, the compiler keeps one
// address for each factor; it has no registers for more.
INLINE Running number_at(const local uchar* ring, uint first, uint step) {
    return *(const local Number*)(ring + (first ^ step % 128) + step / 128 * 128);
}

// One line at k and k + 4. Single loads land in the registers that the instruction wants.
#define LOAD_PAIR(factor, line, k) \
    (Fragment)(number_at(ring, first.factor, place_##factor(line, k)), number_at(ring, first.factor, place_##factor(line, k + 4)))

#if PARTS == 2
// Flipping the bit keeps the f64 units free.
INLINE double2 negated_if(bool wanted, double2 x) { return as_double2(as_ulong2(x) ^ (ulong)wanted << 63); }
#endif

// A slice is one row of a warp's blocks over 8 of k.
#define STAGE_SLICES (TILE_K / 8 * BLOCKS_M)

typedef struct {
    Fragment top, bottom, b[BLOCKS_N];
} Slice;

// The slices over the same k share their B, so all but the first take it from the one `before`.
INLINE Slice load_slice(const local uchar* ring, Places first, int index, const Slice* before) {
    int i = index % BLOCKS_M, k = index / BLOCKS_M * 8;
    Slice slice;
    slice.top = LOAD_PAIR(a, 16 * i, k);
    slice.bottom = LOAD_PAIR(a, 16 * i + 8, k);
    UNROLL for (int j = 0; j < BLOCKS_N; j++) slice.b[j] = i > 0 ? before->b[j] : LOAD_PAIR(b, 8 * j, k);
    return slice;
}

INLINE void multiply_slice(Running sums[BLOCKS_N][4], const Slice* slice, int flags) {
    Fragment top = slice->top, bottom = slice->bottom;
    UNROLL for (int j = 0; j < BLOCKS_N; j++) {
        Running* sum = sums[j];
        Fragment b = slice->b[j];
#if PARTS == 1
        multiply_add_reals(sum, top, bottom, b);
#else
        bool flip_a = flags & CONJUGATE_A, flip_b = flags & CONJUGATE_B;
        double2 top_im = negated_if(flip_a, top.odd), bottom_im = negated_if(flip_a, bottom.odd);
        double4 re = (double4)(sum[0].x, sum[1].x, sum[2].x, sum[3].x);
        double4 im = (double4)(sum[0].y, sum[1].y, sum[2].y, sum[3].y);
        re = multiply_add_block(top.even, bottom.even, b.even, re);
        im = multiply_add_block(top.even, bottom.even, negated_if(flip_b, b.odd), im);
        re = multiply_add_block(top_im, bottom_im, negated_if(!flip_b, b.odd), re);
        im = multiply_add_block(top_im, bottom_im, b.even, im);
        sum[0] = (Number)(re.s0, im.s0), sum[1] = (Number)(re.s1, im.s1);
        sum[2] = (Number)(re.s2, im.s2), sum[3] = (Number)(re.s3, im.s3);
#endif
    }
}

// `first` and `slice` start a stage, and both move on to the next. `filling` is a constant, since
// a branch would keep the compiler from mixing copies and products.
INLINE void multiply_stage(Running sums[BLOCKS_M][BLOCKS_N][4], Pipeline* pipeline, const local uchar* ring,
                           Places* first, Slice* slice, int flags, Filling filling) {
    UNROLL for (int index = 0; index < STAGE_SLICES - 1; index++) {
        Slice next = load_slice(ring, *first, index + 1, slice);
        multiply_slice(sums[index % BLOCKS_M], slice, flags);
        copy_share(pipeline, index, STAGE_SLICES - 1, filling);
        *slice = next;
    }
    if (STAGE_SLICES == 1) copy_share(pipeline, 0, 1, filling);
    end_stage(pipeline);
    AWAIT_COPIES(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    int step = first->a < (STAGES - 1) * STAGE_BYTES ? STAGE_BYTES : (1 - STAGES) * STAGE_BYTES;
    first->a += step, first->b += step;
    Slice next = load_slice(ring, *first, 0, slice);
    multiply_slice(sums[BLOCKS_M - 1], slice, flags);
    *slice = next;
}

INLINE void multiply_tile(Running sums[BLOCKS_M][BLOCKS_N][4], Pipeline* pipeline, const local uchar* ring, uint row,
                          uint column, int flags) {
    AWAIT_COPIES(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint line = get_local_id(0) % 32 / 4, k = get_local_id(0) % 4;
    Places first = {place_a(row + line, k), TILE_M * 128 + place_b(column + line, k)};
    Slice slice = load_slice(ring, first, 0, 0);
#define MULTIPLY_STAGE(filling) multiply_stage(sums, pipeline, ring, &first, &slice, flags, filling)
    ROLLED while (next_filling(pipeline, 0) == WHOLE) MULTIPLY_STAGE(WHOLE);
    ROLLED while (next_filling(pipeline, 0) != EMPTY) MULTIPLY_STAGE(CLIPPED);
    ROLLED while (has_stage_left(pipeline)) MULTIPLY_STAGE(EMPTY);
}
