// A tile of TILE x TILE sums in a work-group's registers, less the products of two runs of rows.
//
// Each work-item has a block of 4 x 4. A warp's blocks lie 8 down and 4 across, as NVIDIA's f64
// instructions want them.

#define SIDE (TILE / 4)
#define BLOCK_DOWN ((int)get_local_id(0) / 4 % SIDE)
#define BLOCK_ACROSS ((int)get_local_id(0) % 4 + (int)get_local_id(0) / TILE * 4)
#define EACH_OF_FOUR(i) UNROLL for (int i = 0; i < 4; i++)

// Products take DEPTH columns at a time. The padding lets rows be stored across the banks.
#define DEPTH 16
#define PITCH (TILE + VECTOR)
#define PASSES (TILE * DEPTH / WORK_ITEMS)

typedef Number Block[4][4];
// For each factor, column by column.
typedef Number Stage[2][DEPTH][PITCH];

// x += left right^T, for four aligned numbers of each.
INLINE void add_outer_product(Block x, const local Number* left, const local Number* right, bool subtracts_adjoint) {
    Number l[4], r[4];
    EACH_OF_FOUR(i) l[i] = aligned_element(left, i), r[i] = aligned_element(right, i);
    EACH_OF_FOUR(i) EACH_OF_FOUR(j) x[i][j] = multiply_add(subtracts_adjoint ? -l[i] : l[i], conjugate_if(subtracts_adjoint, r[j]), x[i][j]);
}

#if USES_UNITS
INLINE void add_stage(Block x, const local Stage* stage) {
    int lane = get_local_id(0) % 32, column = BLOCK_ACROSS / 4 * 16 + lane / 8 * 4 + lane / 4 % 2;
    UNROLL for (int step = 0; step < DEPTH / 4; step++) {
        // Any four columns serve, and these lie in different banks.
        int k = lane % 2 + lane % 4 / 2 * 4 + step % 2 * 2 + step / 2 * 8;
        double l[4];
        EACH_OF_FOUR(i) l[i] = aligned_element((*stage)[0][k] + 4 * BLOCK_DOWN, i);
        UNROLL for (int j = 0; j < 4; j += 2) {
            double r = (*stage)[1][k][column + j];
            UNROLL for (int i = 0; i < 4; i += 2) {
                __asm__ volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                                 : "+d"(x[i][j]), "+d"(x[i][j + 1]), "+d"(x[i + 1][j]), "+d"(x[i + 1][j + 1])
                                 : "d"(l[i]), "d"(l[i + 1]), "d"(r));
            }
        }
    }
}
#else
INLINE void add_stage(Block x, const local Stage* stage) {
    UNROLL for (int k = 0; k < DEPTH; k++) add_outer_product(x, (*stage)[0][k] + 4 * BLOCK_DOWN, (*stage)[1][k] + 4 * BLOCK_ACROSS, false);
}
#endif

// x -= L R^H, over the columns from `start` to `end`, which are multiples of DEPTH. L and R are the
// TILE rows of the panel from `tops`, and those past its end count as zero. `stages` has room for two.
INLINE void subtract_products(Block x, Panel p, int2 tops, int start, int end, local Stage* stages) {
    // Neighbours read along the denser axis.
    bool goes_down = abs(p.down) < abs(p.across);
    int id = get_local_id(0), row = goes_down ? id % TILE : id / DEPTH, column = goes_down ? id / TILE : id % DEPTH;
    int rows_on = goes_down ? 0 : WORK_ITEMS / DEPTH, columns_on = goes_down ? WORK_ITEMS / TILE : 0;
    long step = rows_on * p.down + columns_on * p.across;
    const global element_t* from[2] = {AT(tops.x + row, start + column), AT(tops.y + row, start + column)};
    int rows_left[2] = {p.rows - tops.x - row, p.rows - tops.y - row};
    Number next[2][PASSES];
#define EACH_FETCHED UNROLL for (int side = 0; side < 2; side++) UNROLL for (int pass = 0; pass < PASSES; pass++)
#define FETCH EACH_FETCHED next[side][pass] = pass * rows_on < rows_left[side] ? load_element(from[side] + pass * step) : (Number)0
    FETCH;
    ROLLED for (int k = start; k < end; k += DEPTH) {
        local Stage* stage = stages + (k / DEPTH & 1);
        EACH_FETCHED (*stage)[side][column + pass * columns_on][row + pass * rows_on] = side ? conjugate_if(true, next[1][pass]) : -next[0][pass];
        SYNCHRONISE;
        from[0] += DEPTH * p.across, from[1] += DEPTH * p.across;
        if (k + DEPTH < end) FETCH;
        add_stage(x, stage);
    }
}
