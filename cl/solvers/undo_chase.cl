// C = Q C on a CPU, where Q is the product of the reflectors that chase.cl kept, or its conjugate.
//
// Whole blocks as products would spend half of their arithmetic on zeros. So a work-item copies a
// strip of C's columns, and applies FUSED reflectors at a time, with their weights in registers. A
// launch with no columns comes first, and finds the `couplings`: each set's reflectors times each other.

#define ROWS (BAND + FUSED - 1)
#define COLUMNS (VECTORS * WIDTH)
#define EACH_FUSED(i) UNROLL for (int i = 0; i < FUSED; i++)
#define EACH_VECTOR(k) UNROLL for (int k = 0; k < VECTORS; k++)

INLINE void couple(const global element_t* v, global element_t* couplings) {
    EACH_FUSED(i) EACH_FUSED(j) {
        Number sum = 0;
        for (int row = 0; i < j && row < ROWS; row++) {
            sum = multiply_add(conjugate_if(true, load_element(v + i * HEIGHT + row)), load_element(v + j * HEIGHT + row), sum);
        }
        store_element(couplings + i * FUSED + j, sum);
    }
}

// The last reflector acts first.
INLINE void reflect_strip(const global element_t* v, const global element_t* taus, const global element_t* couplings,
                          global element_t* strip, const global element_t* ahead) {
    Lanes weights[FUSED][VECTORS];
    EACH_FUSED(i) EACH_VECTOR(k) weights[i][k] = 0;
    ROLLED for (int row = 0; row < ROWS; row++) {
        PREFETCH(ahead + row * (BLOCK_SIZE * FUSED / BAND / ROWS));
        EACH_FUSED(i) {
            Lanes factor = splat(conjugate_if(true, load_element(v + i * HEIGHT + row)));
            EACH_VECTOR(k) weights[i][k] = multiply_add_lanes(load_element_lanes(strip + row * COLUMNS + k * WIDTH), factor, weights[i][k]);
        }
    }
    UNROLL for (int i = FUSED - 1; i >= 0; i--) EACH_VECTOR(k) {
        EACH_FUSED(j) {
            if (j > i) weights[i][k] = multiply_add_lanes(weights[j][k], splat(load_element(couplings + i * FUSED + j)), weights[i][k]);
        }
        weights[i][k] = multiply_add_lanes(weights[i][k], splat(-load_element(taus + i)), (Lanes)(0));
    }
    ROLLED for (int row = 0; row < ROWS; row++) {
        Lanes sums[VECTORS];
        EACH_VECTOR(k) sums[k] = load_element_lanes(strip + row * COLUMNS + k * WIDTH);
        EACH_FUSED(i) {
            Lanes factor = splat(load_element(v + i * HEIGHT + row));
            EACH_VECTOR(k) sums[k] = multiply_add_lanes(weights[i][k], factor, sums[k]);
        }
        EACH_VECTOR(k) store_element_lanes(strip + row * COLUMNS + k * WIDTH, sums[k]);
    }
}

// `strips` has room for each work-item's, with HEIGHT rows past C's.
KERNEL(1) ENTRY(const global element_t* blocks, Layout blocks_layout, global element_t* couplings, Layout couplings_layout,
                global element_t* strips, Layout strips_layout, global element_t* c, Layout c_layout, int order, long columns,
                int conjugates) {
    blocks += position(blocks_layout, 0, 0, 0);
    couplings += position(couplings_layout, 0, 0, 0);
    long id = get_global_id(0), all = get_global_size(0), places = places_of(order);
    for (long index = id; columns == 0 && index < places * (places + 1) / 2; index += all) {
        for (int first = 0; first < BAND; first += FUSED) {
            couple(blocks + index * BLOCK_SIZE + first * (HEIGHT + 1), couplings + (index * BAND + first) * FUSED);
        }
    }
    global element_t* strip = strips + position(strips_layout, id, 0, 0);
    for (long left = id * COLUMNS; left < columns; left += all * COLUMNS) {
        int width = min((long)COLUMNS, columns - left);
        for (long row = 0; row < order + HEIGHT; row++) {
            for (int at = 0; at < COLUMNS; at++) {
                Number x = row < order && at < width ? load_element(c + position(c_layout, 0, row, left + at)) : from_real(0);
                store_element(strip + row * COLUMNS + at, conjugate_if(conjugates, x));
            }
        }
        for (int group = places - 1; group >= 0; group--) {
            for (int step = 0; group + step < places; step++) {
                long start = block_start(order, group, step), top = 1 + (long)(group + step) * BAND;
                const global element_t* next = blocks + (group + step + 1 < places ? block_start(order, group, step + 1) : start);
                for (int first = BAND - FUSED; first >= 0; first -= FUSED) {
                    reflect_strip(blocks + start + first * (HEIGHT + 1), blocks + start + HEIGHT * BAND + first,
                                  couplings + (start / BLOCK_SIZE * BAND + first) * FUSED, strip + (top + first) * COLUMNS,
                                  next + first * HEIGHT);
                }
            }
        }
        for (long row = 0; row < order; row++) {
            for (int at = 0; at < width; at++) {
                store_element(c + position(c_layout, 0, row, left + at), conjugate_if(conjugates, load_element(strip + row * COLUMNS + at)));
            }
        }
    }
}
