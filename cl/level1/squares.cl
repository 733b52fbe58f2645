// How a CPU reads an operand that may be transposed: in squares of WIDTH x WIDTH. Gathering a row would
// take a cache line for each element.

// A CPU does not foresee the WIDTH runs of memory that a square crosses.
#if defined(__x86_64__) || defined(__aarch64__)
#define EXPECT_MORE_AFTER(p) __builtin_prefetch((const void*)((size_t)(p) + 128), 0, 2)
#else
#define EXPECT_MORE_AFTER(p)
#endif

// The rows of the square at `p`. One of the strides is 1. A short row is filled with its last element.
NOT_INLINE void fetch_square(Unpacked* rows, const global input_t* p, long row_stride,
                             long column_stride, int height, int width) {
    if (height < WIDTH || width < WIDTH) {
        ROLLED for (int i = 0; i < height; i++) {
            ROLLED for (int j = 0; j < WIDTH; j++) {
                rows[i].at[j] = load_input(p + i * row_stride + min(j, width - 1) * column_stride);
            }
        }
        return;
    }
    long stride = column_stride == 1 ? row_stride : column_stride;
    Lanes square[WIDTH];
    UNROLL for (int i = 0; i < WIDTH; i++) {
        square[i] = load_input_lanes(p + i * stride);
        EXPECT_MORE_AFTER(p + i * stride);
    }
    if (column_stride != 1) transpose(square);
    UNROLL for (int i = 0; i < WIDTH; i++) rows[i].lanes = square[i];
}

INLINE void put_square_row(global output_t* p, int width, Lanes x) {
    if (width == WIDTH) {
        store_output_lanes(p, x);
        EXPECT_MORE_AFTER(p);
        return;
    }
    Unpacked pack = {x};
    ROLLED for (int j = 0; j < width; j++) store_output(p + j, pack.at[j]);
}
