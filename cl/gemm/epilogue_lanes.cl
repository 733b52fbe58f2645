// The epilogue for WIDTH neighbours in a row, starting at a multiple of WIDTH.

INLINE bool takes_lanes(const Output* out) {
    return ALIGNED_LANES ? out->flags & ALIGNED_OUTPUT : out->column_stride == 1;
}

INLINE global output_t* lanes_at(const Output* out, long row, long column) {
    return out->c + row * out->row_stride + column;
}

// Requires takes_lanes, and that all the elements are interior.
INLINE Lanes interior_results(const Output* out, long row, long column, Lanes sums) {
    Lanes x = scale_lanes(out->alpha, sums);
    if (!is_zero(out->beta)) x += scale_lanes(out->beta, load_output_lanes(lanes_at(out, row, column)));
#if FUSED
    if (out->flags & HAS_BIAS) {
        Unpacked bias;
        UNROLL for (int i = 0; i < WIDTH; i++) bias.at[i] = bias_at(out, row, column + i);
        x += bias.lanes;
    }
#if PARTS == 1
    ACTIVATE(Lanes, out->flags, x)
#endif
#endif
    return x;
}

INLINE void store_interior_results(const Output* out, long row, long column, Lanes sums) {
    store_output_lanes(lanes_at(out, row, column), interior_results(out, row, column, sums));
}

// Writes those of the elements that are part of the output.
#define STORE_RESULTS(out, row, column, lanes, number_at_i) \
    if (takes_lanes(out) && is_interior(out, row, column, 1, WIDTH)) { \
        store_interior_results(out, row, column, lanes); \
    } else { \
        ROLLED for (int i = 0; i < WIDTH; i++) store_result(out, row, (column) + i, number_at_i); \
    }
