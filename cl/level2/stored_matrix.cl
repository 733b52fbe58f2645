// A stored matrix as lines: its rows or its columns, whichever lie nearer together in memory.
//
// Element j of line i exists if lowest <= j - i <= highest. It lies at
// offset + i line_stride + growth i (i + 1) / 2 + j stride, which covers full, band and packed storage.

typedef struct {
    long offset, line_stride, stride, growth;
    long count, columns, lowest, highest;
} StoredMatrix;

INLINE StoredMatrix stored_matrix_of(long4 placement, long4 extent) {
    StoredMatrix lines = {placement.s0, placement.s1, placement.s2, placement.s3,
                   extent.s0, extent.s1, extent.s2, extent.s3};
    return lines;
}

INLINE long element_at(const StoredMatrix* lines, long i, long j) {
    return lines->offset + i * lines->line_stride + lines->growth * (i * (i + 1) >> 1) + j * lines->stride;
}

INLINE long line_begin(const StoredMatrix* lines, long i) { return larger(i + lines->lowest, 0); }
INLINE long line_end(const StoredMatrix* lines, long i) { return smaller(i + lines->highest + 1, lines->columns); }

// Takes indices from both ends in turn. PoCL hands each thread a run of groups, and over a triangle
// this gives all runs the same work.
INLINE long from_both_ends(long index, long count) {
    return WORK_ITEMS > 1 ? index : index & 1 ? count - 1 - (index >> 1) : index >> 1;
}

INLINE Number times_diagonal(bool unit, bool conjugate, const global input_t* diagonal, Number x) {
    return unit ? x : multiply(conjugate_if(conjugate, load_input(diagonal)), x);
}

// A single stream must be asked for earlier than each of several.
#define FARTHER (3072 / sizeof(input_t))

#if WORK_ITEMS == 1

// A line that is at least a pack long ends with a whole pack, which overlaps the one before it.

// The sum of a[j] x[j] over `length` elements.
INLINE Number line_dot(const global input_t* a, long a_stride, const global input_t* x, long x_stride,
                       bool conjugate_x, long length) {
    Lanes sum = 0;
    long j = 0, last = length - WIDTH;
    if (a_stride == 1 && x_stride == 1 && last >= 0) {
        ROLLED for (; j < last; j += WIDTH) {
            read_ahead(a + j + FARTHER, 1);
            Lanes xs = conjugate_lanes_if(conjugate_x, load_input_lanes(x + j));
            sum = multiply_add_lanes(load_input_lanes(a + j), xs, sum);
        }
        Unpacked places;
        UNROLL for (int w = 0; w < WIDTH; w++) places.at[w] = (Number)(w);
        Lanes xs = conjugate_lanes_if(conjugate_x, load_input_lanes(x + last));
        return sum_of_lanes(places.lanes < (Real)(j - last) ? sum : multiply_add_lanes(load_input_lanes(a + last), xs, sum));
    }
    ROLLED for (; j < length; j += WIDTH) {
        int count = pack_length(j, length);
        Lanes xs = conjugate_lanes_if(conjugate_x, fetch(x + j * x_stride, x_stride, count, x_stride == 1));
        sum = multiply_add_lanes(fetch(a + j * a_stride, a_stride, count, a_stride == 1), xs, sum);
    }
    return sum_of_lanes(sum);
}

// y[j] += a[j] factor over `length` elements.
INLINE void line_axpy(const global input_t* a, long a_stride, bool conjugate_a, Number factor,
                      global output_t* y, long y_stride, long length) {
    long j = 0, last = length - WIDTH;
    if (a_stride == 1 && y_stride == 1 && last >= 0) {
#define UPDATED(j, old) multiply_add_lanes(conjugate_lanes_if(conjugate_a, load_input_lanes(a + (j))), splat(factor), old)
        Lanes old_last = load_output_lanes(y + last);
        ROLLED for (; j < last; j += WIDTH) {
            read_ahead(a + j + FARTHER, 1);
            store_output_lanes(y + j, UPDATED(j, load_output_lanes(y + j)));
        }
        store_output_lanes(y + last, UPDATED(last, old_last));
        return;
    }
    ROLLED for (; j < length; j += WIDTH) {
        int count = pack_length(j, length);
        Lanes as = conjugate_lanes_if(conjugate_a, fetch(a + j * a_stride, a_stride, count, a_stride == 1));
        Lanes ys = fetch((const global input_t*)y + j * y_stride, y_stride, count, y_stride == 1);
        put(y + j * y_stride, y_stride, count, y_stride == 1, multiply_add_lanes(as, splat(factor), ys));
    }
}

#endif
