// Reduces a lower band of BAND diagonals below the main one to one real diagonal there, as H^H B P.
// For a Hermitian matrix P is H.
//
// Sweep j clears column j. That fills a block below the band, whose first column the next step
// clears, and so on down the matrix. Step s has the BAND rows from j + 1 + s BAND, and touches no
// others. Its blocks are always whole, since `band` has zeros past the matrix.
//
// The steps with one value of 2 j + s are independent. On a GPU a launch takes one such `wave`, with
// a work-group for each step. On a CPU one work-item takes them all.

enum { LOAD = -1 };

// A column has BAND places above the diagonal, and twice as many from it on.
#define PITCH (3 * BAND)
#define LEADING (PITCH - 1)
#define AT(row, column) (band + (long)(column) * LEADING + (row) + BAND)
#define RUNS (BAND / WIDTH)
#define OWN_RUNS (RUNS / WORK_ITEMS)
// A CPU takes this many sweeps down the matrix together, while their rows are in its cache.
#define SWEEPS 8
#if WORK_ITEMS > 1
#define SYNCHRONISE barrier(CLK_GLOBAL_MEM_FENCE)
// A GPU keeps v in registers only if its indices are constants.
#define ALONG_V UNROLL
#else
#define SYNCHRONISE
#define ALONG_V
#endif

// I - tau v v^H. Each work-item has all of it.
typedef struct {
    union {
        Lanes runs[RUNS];
        Number at[BAND];
    } v;
    Number tau;
} Householder;

// Finds the reflector that takes a vector, or its conjugate, to (beta, 0, ...). It returns beta,
// and leaves the vector all zero.
INLINE Number take_vector(Householder* h, global element_t* x, int stride, bool conjugates) {
    Real largest = 0, squares = 0;
    UNROLL for (int i = 0; i < BAND; i++) h->v.at[i] = conjugate_if(conjugates, load_element(x + i * stride));
    UNROLL for (int i = 1; i < BAND; i++) largest = larger(largest, magnitude(h->v.at[i]));
    int exponent = scaling_exponent(largest, BAND);
    UNROLL for (int i = 1; i < BAND; i++) squares += squared(h->v.at[i] * power_of_two(-exponent));
    Reflector found = reflector(h->v.at[0], exponent, squares);
    UNROLL for (int r = 0; r < RUNS; r++) h->v.runs[r] = scale_lanes(found.gain, h->v.runs[r] * found.shrink);
    h->v.at[0] = from_real(1);
    h->tau = found.tau;
    SYNCHRONISE;
    for (int i = get_local_id(0); i < BAND; i += WORK_ITEMS) store_element(x + i * stride, from_real(0));
    SYNCHRONISE;
    return found.beta;
}

// X = X H, for a square block.
INLINE void reflect_rows(const Householder* h, global element_t* x) {
    x += get_local_id(0) * OWN_RUNS * WIDTH;
    Lanes sums[OWN_RUNS];
    UNROLL for (int r = 0; r < OWN_RUNS; r++) sums[r] = 0;
    ALONG_V for (int column = 0; column < BAND; column++) {
        UNROLL for (int r = 0; r < OWN_RUNS; r++) {
            sums[r] = multiply_add_lanes(load_element_lanes(x + column * LEADING + r * WIDTH), splat(h->v.at[column]), sums[r]);
        }
    }
    UNROLL for (int r = 0; r < OWN_RUNS; r++) sums[r] = scale_lanes(-h->tau, sums[r]);
    ALONG_V for (int column = 0; column < BAND; column++) {
        Lanes factor = splat(conjugate_if(true, h->v.at[column]));
        UNROLL for (int r = 0; r < OWN_RUNS; r++) {
            global element_t* p = x + column * LEADING + r * WIDTH;
            store_element_lanes(p, multiply_add_lanes(sums[r], factor, load_element_lanes(p)));
        }
    }
    SYNCHRONISE;
}

// X = H^H X, for BAND rows.
INLINE void reflect_columns(const Householder* h, global element_t* x, int columns) {
    for (int column = get_local_id(0); column < columns; column += WORK_ITEMS) {
        global element_t* p = x + column * LEADING;
        Lanes sum = 0;
        UNROLL for (int r = 0; r < RUNS; r++) {
            sum = multiply_add_lanes(load_element_lanes(p + r * WIDTH), conjugate_lanes_if(true, h->v.runs[r]), sum);
        }
        Lanes factor = splat(multiply(-conjugate_if(true, h->tau), sum_of_lanes(sum)));
        UNROLL for (int r = 0; r < RUNS; r++) {
            store_element_lanes(p + r * WIDTH, multiply_add_lanes(h->v.runs[r], factor, load_element_lanes(p + r * WIDTH)));
        }
    }
    SYNCHRONISE;
}

INLINE void store_reflector(const Householder* h, global element_t* v, global element_t* tau) {
    if (get_local_id(0) > 0) return;
    UNROLL for (int r = 0; r < RUNS; r++) store_element_lanes(v + r * WIDTH, h->v.runs[r]);
    store_element(tau, h->tau);
}

INLINE void keep_reflector(const Householder* h, global element_t* blocks, int order, int sweep, int step) {
    global element_t* block = blocks + block_start(order, sweep / BAND, step);
    int column = sweep % BAND;
    store_reflector(h, block + column * (HEIGHT + 1), block + HEIGHT * BAND + column);
}

typedef struct {
    global element_t *band, *h_blocks, *p_blocks;
    int order;
    bool is_hermitian, keeps;
} Chase;

INLINE void take_step(Chase c, int sweep, int step) {
    int id = get_local_id(0), top = sweep + 1 + step * BAND, left = step > 0 ? top - BAND : sweep;
    global element_t *band = c.band, *square = AT(top, top);
    // Past the band, each sweep has room to hand the P of one step to the next.
    global element_t* handed = band + (long)(c.order + BAND) * PITCH + (long)sweep * (BAND + 1);
    Householder h;
    if (step > 0) {
        UNROLL for (int r = 0; r < RUNS; r++) h.v.runs[r] = load_element_lanes(handed + r * WIDTH);
        h.tau = load_element(handed + BAND);
        reflect_rows(&h, AT(top, left));
    }
    // The sweep before this one left all of the square's upper triangle right but its last column.
    for (int i = id; c.is_hermitian && i < BAND - 1; i += WORK_ITEMS) {
        store_element(square + (BAND - 1) * LEADING + i, conjugate_if(true, load_element(square + i * LEADING + BAND - 1)));
    }
    Number beta = take_vector(&h, AT(top, left), 1, false);
    if (id == 0) store_element(AT(top, left), beta);
    if (c.keeps) keep_reflector(&h, c.h_blocks, c.order, sweep, step);
    reflect_columns(&h, AT(top, left + 1), top + BAND - left - 1);
    if (!c.is_hermitian) {
        beta = take_vector(&h, square, LEADING, true);
        if (c.keeps) keep_reflector(&h, c.p_blocks, c.order, sweep, step);
    }
    reflect_rows(&h, square);
    if (id == 0 && !c.is_hermitian) store_element(square, beta);
    store_reflector(&h, handed, handed + BAND);
}

// Fills the band from A's lower one.
INLINE void load_band(Chase c, const global element_t* a, Layout layout) {
    for (long column = get_group_id(0); column < c.order + BAND; column += get_num_groups(0)) {
        for (int place = get_local_id(0); place < PITCH; place += WORK_ITEMS) {
            long row = column + place - BAND, lower = max(row, column), upper = min(row, column);
            bool is_stored = upper >= 0 && lower < c.order && lower <= upper + BAND && (c.is_hermitian || row >= column);
            Number x = is_stored ? load_element(a + position(layout, 0, lower, upper)) : from_real(0);
            store_element(c.band + column * PITCH + place, conjugate_if(row < column, x));
        }
    }
}

// `blocks` has H's in its first matrix, and P's in its second.
KERNEL(WORK_ITEMS) ENTRY(const global element_t* a, Layout a_layout, global element_t* band, Layout band_layout,
                         global element_t* blocks, Layout blocks_layout, int order, int is_hermitian, int keeps, int wave) {
    Chase c = {band + position(band_layout, 0, 0, 0), blocks + position(blocks_layout, 0, 0, 0),
               blocks + position(blocks_layout, 1, 0, 0), order, is_hermitian, keeps};
    if (wave == LOAD) {
        load_band(c, a, a_layout);
        return;
    }
#if WORK_ITEMS == 1
    for (int first = 0; first < order - 1; first += SWEEPS) {
        for (int turn = 0; turn <= (order - first) / BAND + 2 * SWEEPS; turn++) {
            for (int sweep = first, step = turn; sweep < first + SWEEPS && step >= 0; sweep++, step -= 2) {
                if (sweep + 1 + step * BAND < order) take_step(c, sweep, step);
            }
        }
    }
#else
    int sweep = wave / 2 - get_group_id(0);
    take_step(c, sweep, wave - 2 * sweep);
#endif
}
