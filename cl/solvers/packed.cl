// A CPU's copy of a panel, in which a vector holds WIDTH rows of one column: a block.
//
// Each work-item is a worker with its own workspace, and takes a run of the matrices. The copy is
// stored in strips of STRIP columns, each block by block, and is padded with zeros. A finished row
// moves to the row-major `top` and leaves zeros behind, so that no loop over blocks needs a mask.

#define PACKED_PARAMETERS global element_t* workspace, Layout workspace_layout, long blocks, int pitch
#define EACH_IN_STRIP UNROLL for (int s = 0; s < STRIP; s++)

typedef struct {
    global Unpacked* packed;
    // It has `columns` rows of `pitch` elements, and a vector may start at any of the first `columns`.
    global element_t* top;
    // Even.
    long blocks;
    long rows;
    int columns, pitch;
} Panel;

INLINE Panel workers_panel(PACKED_PARAMETERS, long rows, int columns) {
    global element_t* top = workspace + position(workspace_layout, get_global_id(0), 0, 0);
    return (Panel){(global Unpacked*)(top + columns * pitch), top, blocks, rows, columns, pitch};
}

#define EACH_MATRIX \
    for (long matrix = matrices * get_global_id(0) / get_global_size(0), \
              end = matrices * (get_global_id(0) + 1) / get_global_size(0); matrix < end; matrix++)

INLINE global Unpacked* block_at(const Panel* p, long block, uint column) {
    return p->packed + (column / STRIP * p->blocks + block) * STRIP + column % STRIP;
}

#define ELEMENT(p, row, column) block_at(p, (ulong)(row) / WIDTH, column)->at[(ulong)(row) % WIDTH]

INLINE Number top_element(const Panel* p, int row, int column) {
    return load_element(p->top + row * p->pitch + column);
}

// Copies one tile of WIDTH x WIDTH that lies wholly in the panel, and has a dense axis.
INLINE void move_tile(const Panel* p, global element_t* tile, Layout layout, long block, int left, bool packs) {
    bool is_turned = ROW_STRIDE(layout) != 1;
    long stride = is_turned ? ROW_STRIDE(layout) : COLUMN_STRIDE(layout);
    Lanes square[WIDTH];
    UNROLL for (int i = 0; i < WIDTH; i++) {
        square[i] = packs ? load_element_lanes(tile + i * stride) : block_at(p, block, left + i)->lanes;
        if (is_turned) PREFETCH(tile + (i + WIDTH) * stride);
    }
    if (is_turned) transpose(square);
    UNROLL for (int i = 0; i < WIDTH; i++) {
        if (packs) block_at(p, block, left + i)->lanes = square[i];
        else store_element_lanes(tile + i * stride, square[i]);
    }
}

// Fills the copy from `a`, or empties it there. With `is_lower`, `a` has nothing above its diagonal.
INLINE void move_panel(const Panel* p, global element_t* a, Layout layout, bool is_lower, bool packs) {
    int padded = (p->columns + STRIP - 1) / STRIP * STRIP;
    long across = (padded + WIDTH - 1) / WIDTH;
    bool goes_down = ROW_STRIDE(layout) == 1, is_dense = goes_down || COLUMN_STRIDE(layout) == 1;
    for (long outer = 0; outer < (goes_down ? across : p->blocks); outer++) {
        for (long inner = 0; inner < (goes_down ? p->blocks : across); inner++) {
            long block = goes_down ? inner : outer, top = block * WIDTH;
            int left = (goes_down ? outer : inner) * WIDTH;
            global element_t* tile = a + top * ROW_STRIDE(layout) + left * COLUMN_STRIDE(layout);
            bool is_whole = top + WIDTH <= p->rows && left + WIDTH <= p->columns;
            if (is_dense && is_whole && (!is_lower || top > left)) {
                move_tile(p, tile, layout, block, left, packs);
                continue;
            }
            ROLLED for (int j = 0; j < min(WIDTH, padded - left); j++) {
                global Unpacked* copy = block_at(p, block, left + j);
                if (packs) copy->lanes = 0;
                int height = left + j < p->columns ? min((long)WIDTH, p->rows - top) : 0;
                ROLLED for (long i = is_lower ? max(left + j - top, 0L) : 0; i < height; i++) {
                    global element_t* at = tile + i * ROW_STRIDE(layout) + j * COLUMN_STRIDE(layout);
                    if (packs) copy->at[i] = load_element(at);
                    else store_element(at, copy->at[i]);
                }
            }
        }
    }
}

// Row `from` becomes row `step` of `top`, and row `step` takes its place.
INLINE void finish_row(const Panel* p, int step, long from) {
    global element_t* to = p->top + step * p->pitch;
    for (int left = 0; left < p->columns; left += STRIP) {
        global Unpacked *taken = block_at(p, from / WIDTH, left), *moved = block_at(p, step / WIDTH, left);
        EACH_IN_STRIP {
            store_element(to + left + s, taken[s].at[from % WIDTH]);
            taken[s].at[from % WIDTH] = moved[s].at[step % WIDTH];
            moved[s].at[step % WIDTH] = 0;
        }
    }
}

INLINE void restore_top(const Panel* p, int steps) {
    for (int row = 0; row < steps; row++) {
        ROLLED for (int column = 0; column < p->columns; column++) {
            ELEMENT(p, row, column) = top_element(p, row, column);
        }
    }
}

// The strip at column `left` loses the columns before it times their rows of `top`.
INLINE void update_strip(const Panel* p, int left) {
    for (long block = left / WIDTH & -2; left > 0 && block < p->blocks; block += 2) {
        Lanes sums[2][STRIP];
        EACH_IN_STRIP sums[0][s] = sums[1][s] = 0;
        const global element_t* weights = p->top + left;
        for (int done = 0; done < left; done += STRIP) {
            const global Unpacked* from = block_at(p, block, done);
            ROLLED for (int k = 0; k < STRIP; k++, weights += p->pitch) {
                Lanes upper = from[k].lanes, lower = from[STRIP + k].lanes;
                EACH_IN_STRIP {
                    Lanes weight = splat(load_element(weights + s));
                    sums[0][s] = multiply_add_lanes(upper, weight, sums[0][s]);
                    sums[1][s] = multiply_add_lanes(lower, weight, sums[1][s]);
                }
            }
        }
        global Unpacked* to = block_at(p, block, left);
        EACH_IN_STRIP {
            to[s].lanes -= sums[0][s];
            to[STRIP + s].lanes -= sums[1][s];
        }
    }
}

// The same for one block of column `left + count`, and the columns before it in its strip.
INLINE Lanes updated_block(const Panel* p, const global Unpacked* strip, int left, int count) {
    Lanes x = strip[count].lanes;
    ROLLED for (int k = 0; k < count; k++) {
        x = multiply_add_lanes(strip[k].lanes, splat(-top_element(p, left + k, left + count)), x);
    }
    return x;
}
