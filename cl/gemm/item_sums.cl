// A work-item's ITEM_M x ITEM_N sums, as rows of vectors in registers.
//
// An array that is indexed at run time is kept in memory. So the rolled loops of the general
// epilogue always take the first element, and move the others down.

#define VECTORS_M (ITEM_M / WIDTH)
#define VECTORS_N (ITEM_N / WIDTH)
#define EACH_SUM UNROLL for (int r = 0; r < ITEM_M; r++) UNROLL for (int v = 0; v < VECTORS_N; v++)

// Gives the sums in row-major order, one vector at each call.
INLINE Lanes take_first(Lanes sums[ITEM_M][VECTORS_N]) {
    Lanes first = sums[0][0];
    UNROLL for (int at = 1; at < ITEM_M * VECTORS_N; at++) {
        sums[(at - 1) / VECTORS_N][(at - 1) % VECTORS_N] = sums[at / VECTORS_N][at % VECTORS_N];
    }
    return first;
}

INLINE Number take_first_lane(Unpacked* x) {
    Number first = x->at[0];
    UNROLL for (int i = 1; i < WIDTH; i++) x->at[i - 1] = x->at[i];
    return first;
}

// Writes those of WIDTH neighbours that are part of the output.
INLINE void store_lanes(const Output* out, long row, long column, Lanes sums) {
    Unpacked left = {sums};
    STORE_RESULTS(out, row, column, sums, take_first_lane(&left))
}
