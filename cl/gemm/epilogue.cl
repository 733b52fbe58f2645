// The last step of every product: c = activation(alpha * sum + beta * c + bias).
//
// With beta = 0, c is not read. Without FUSED there is no bias, no activation and no band, and
// with it each is a run-time choice, so that one more program serves all their combinations.
// If GATED, the first gates[gate] matrices of the output have no elements to write.

// activation.cl has the other flags.
#define CONJUGATE_A 1
#define CONJUGATE_B 2
#define CONJUGATE_BIAS 4
#define BIAS_OF_INPUTS 8
#define BIAS_OF_NUMBERS 16
#define HAS_BIAS (BIAS_OF_INPUTS | BIAS_OF_NUMBERS)
#define ALIGNED_OUTPUT 128

#if FUSED
#define FUSED_PARAMETERS , const global input_t* bias, Layout bias_layout, long2 band
#define FUSED_ARGUMENTS , bias, bias_layout, band
#else
#define FUSED_PARAMETERS
#define FUSED_ARGUMENTS
#endif

#if GATED
#define GATE_PARAMETERS , const global int* gates, long gate
#define GATE_ARGUMENTS , gates, gate
#else
#define GATE_PARAMETERS
#define GATE_ARGUMENTS
#endif

// These are for int8/finish.cl.
#if SCALED
#define SCALE_PARAMETERS \
    , const global float* row_scales, Layout row_layout, const global float* column_scales, Layout column_layout
#define SCALE_ARGUMENTS , row_scales, row_layout, column_scales, column_layout
#else
#define SCALE_PARAMETERS
#define SCALE_ARGUMENTS
#endif

// `size` is (batch, m, n, k).
#define OUTPUT_PARAMETERS \
    long4 size, int flags, Number alpha, Number beta, global output_t* c, Layout c_layout \
    FUSED_PARAMETERS GATE_PARAMETERS SCALE_PARAMETERS
#define OUTPUT_OF_MATRIX(matrix) \
    output_of_matrix(matrix, size, flags, alpha, beta, c, c_layout FUSED_ARGUMENTS GATE_ARGUMENTS SCALE_ARGUMENTS)

// The sum over k may be cut into `splits` runs of `split_depth`. Run s of product i then goes to
// output matrix i * splits + s, and `size` counts those matrices, unless the kernel joins the runs itself.
#define PRODUCT_PARAMETERS \
    const global Input_a* restrict a, Layout a_layout, const global Input_b* restrict b, Layout b_layout, \
    int splits, long split_depth, OUTPUT_PARAMETERS

// One matrix of the output.
typedef struct {
    global output_t* c;
    long rows, columns, row_stride, column_stride;
    Number alpha, beta;
    int flags;
#if FUSED
    const global input_t* bias;
    Layout bias_layout;
    long2 band;
#endif
#if GATED
    int matrix;
#endif
#if SCALED
    const global float *row_scales, *column_scales;
    long row_scale_stride, column_scale_stride;
#endif
} Output;

INLINE Output output_of_matrix(long matrix, OUTPUT_PARAMETERS) {
    Output out;
    out.c = c + position(c_layout, matrix, 0, 0);
    out.rows = size.s1;
    out.columns = size.s2;
    out.row_stride = ROW_STRIDE(c_layout);
    out.column_stride = COLUMN_STRIDE(c_layout);
    out.alpha = alpha;
    out.beta = beta;
    out.flags = flags;
#if FUSED
    out.bias = bias;
    out.bias_layout = bias_layout;
    out.bias_layout.s0 = position(bias_layout, matrix, 0, 0);
    out.band = band;
#endif
#if GATED
    out.matrix = matrix;
    if (matrix < gates[gate]) out.rows = 0;
#endif
#if SCALED
    out.row_scales = row_scales + row_layout.s0;
    out.column_scales = column_scales + column_layout.s0;
    out.row_scale_stride = ROW_STRIDE(row_layout);
    out.column_scale_stride = COLUMN_STRIDE(column_layout);
#endif
    return out;
}

// Whether any element of a block is to be written.
INLINE bool touches_band(const Output* out, long row, long column, long rows, long columns) {
    if (GATED && out->rows == 0) return false;
#if FUSED
    return column + columns - 1 - row >= out->band.x && column - (row + rows - 1) <= out->band.y;
#else
    return true;
#endif
}

// Whether every element of a block is to be written.
INLINE bool is_interior(const Output* out, long row, long column, long rows, long columns) {
#if FUSED
    if (column - (row + rows - 1) < out->band.x || column + columns - 1 - row > out->band.y) return false;
#endif
    return row + rows <= out->rows && column + columns <= out->columns;
}

#if FUSED
INLINE Number bias_at(const Output* out, long row, long column) {
    long at = position(out->bias_layout, 0, row, column);
    Number bias = out->flags & BIAS_OF_INPUTS ? load_input(out->bias + at)
                                              : load_sum((const global sum_t*)out->bias + at);
    return conjugate_if(out->flags & CONJUGATE_BIAS, bias);
}
#endif

// Writes one element, if it is part of the output.
INLINE void store_result(const Output* out, long row, long column, Number sum) {
    if (!is_interior(out, row, column, 1, 1)) return;
    global output_t* c = out->c + row * out->row_stride + column * out->column_stride;
    Number x = scale(out->alpha, sum);
    if (!is_zero(out->beta)) x += scale(out->beta, load_output(c));
#if FUSED
    if (out->flags & HAS_BIAS) x += bias_at(out, row, column);
#if PARTS == 1
    ACTIVATE(Number, out->flags, x)
#endif
#endif
    store_output(c, x);
}
