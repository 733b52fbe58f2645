// The last step of a product of int8. Its sums are stored as they are, or SCALED by row and by column
// on their way to gemm/epilogue.cl, or stored as RESIDUES, one byte each. WIDTH is 4.

typedef int4 SumLanes;

#if SCALED

// With alpha = 0, no scale reaches C, even one that is not finite.
INLINE float row_scale(const Output* out, long row) { return out->alpha == 0 ? 0 : out->row_scales[row * out->row_scale_stride]; }
INLINE float column_scale(const Output* out, long column) { return out->alpha == 0 ? 0 : out->column_scales[column * out->column_scale_stride]; }

INLINE void finish_interior_sums(const Output* out, long row, long column, int4 sums) {
    Unpacked scales;
    UNROLL for (int i = 0; i < 4; i++) scales.at[i] = column_scale(out, column + i);
    store_interior_results(out, row, column, convert_float4(sums) * (row_scale(out, row) * scales.lanes));
}

INLINE void finish_sum(const Output* out, long row, long column, int sum) {
    if (!is_interior(out, row, column, 1, 1)) return;
    store_result(out, row, column, (float)sum * (row_scale(out, row) * column_scale(out, column)));
}

#elif RESIDUES

// From 0 to the modulus less one. The sums are far enough from -2^31 for a multiple to lift them.
INLINE uchar4 residues_of(const Output* out, int4 sums) {
    uint modulus = MODULI[out->matrix].x, reciprocal = MODULI[out->matrix].y;
    uint4 lifted = as_uint4(sums) + reciprocal / 2 * modulus;
    uint4 left = lifted - mul_hi(lifted, (uint4)(reciprocal)) * modulus;
    return convert_uchar4(min(left, left - modulus));
}

INLINE void finish_interior_sums(const Output* out, long row, long column, int4 sums) {
    *(global uint*)((global uchar*)lanes_at(out, row, 0) + column) = as_uint(residues_of(out, sums));
}

INLINE void finish_sum(const Output* out, long row, long column, int sum) {
    if (!is_interior(out, row, column, 1, 1)) return;
    ((global uchar*)lanes_at(out, row, 0))[column] = residues_of(out, (int4)(sum)).x;
}

#else

INLINE void finish_interior_sums(const Output* out, long row, long column, int4 sums) {
    *(global int4*)lanes_at(out, row, column) = sums;
}

INLINE void finish_sum(const Output* out, long row, long column, int sum) {
    if (!is_interior(out, row, column, 1, 1)) return;
    ((global int*)out->c)[row * out->row_stride + column * out->column_stride] = sum;
}

#endif
