// C = epilogue(A B) on a CPU: a ROWS x PANEL tile in vector registers, over cache-sized blocks.
//
// Each work-group is one worker with its own scratch. It draws tasks, blocks of C, from a counter.
// For each run of k it packs a block of B that stays in the second-level cache, and sweeps it with
// ROWS rows of A at a time, which stay in the first. An operand already in that form is not copied.

#define EACH_ROW UNROLL for (int r = 0; r < ROWS; r++)
#define EACH_VECTOR UNROLL for (int v = 0; v < VECTORS; v++)
#define LINE_NUMBERS (64 / (int)sizeof(Number))

// sums = A B, for `rows` <= ROWS dense rows of A and one panel of B. The real and the imaginary
// part of A each multiply B's lanes as they are, and meet only at the end.
INLINE void multiply_panel(Lanes sums[ROWS][VECTORS], const global sum_t* a, long a_pitch, int rows,
                           const global sum_t* b, long b_pitch, int depth, int flags) {
    const global Real* row[ROWS];
    Lanes by_part[ROWS][PARTS][VECTORS];
    EACH_ROW {
        row[r] = (const global Real*)(a + min(r, rows - 1) * a_pitch);
        UNROLL for (int p = 0; p < PARTS; p++) EACH_VECTOR by_part[r][p][v] = 0;
    }
    _Pragma("unroll 4") for (long k = 0; k < depth; k++, b += b_pitch) {
        Lanes factor[VECTORS];
        EACH_VECTOR factor[v] = load_sum_lanes(b + v * WIDTH);
        EACH_ROW UNROLL for (int p = 0; p < PARTS; p++) {
            Lanes weight = (Lanes)(row[r][k * PARTS + p]);
            EACH_VECTOR by_part[r][p][v] = weight * factor[v] + by_part[r][p][v];
        }
    }
    EACH_ROW EACH_VECTOR {
        sums[r][v] = conjugate_lanes_if(flags & CONJUGATE_B, by_part[r][0][v]);
#if PARTS == 2
        Lanes turned = times_i(conjugate_lanes_if(flags & CONJUGATE_B, by_part[r][1][v]));
        sums[r][v] += flags & CONJUGATE_A ? -turned : turned;
#endif
    }
}

NOT_INLINE void store_edge(const Output* out, long row, long column, const Unpacked* results) {
    ROLLED for (int at = 0; at < ROWS * VECTORS; at++) {
        STORE_RESULTS(out, row + at / VECTORS, column + at % VECTORS * WIDTH, results[at].lanes, results[at].at[i])
    }
}

INLINE void store_tile(const Output* out, long row, long column, Lanes sums[ROWS][VECTORS]) {
    // Without these flags the compiler leaves the bias and the activation out of the unrolled code.
    Output bare = *out;
    bare.flags = 0;
    bool is_bare = !(out->flags & (HAS_BIAS | HAS_ACTIVATION));
    if (is_bare && takes_lanes(&bare) && is_interior(&bare, row, column, ROWS, PANEL)) {
        // All loads go first: one that follows a store a multiple of 4 KB away would wait for it.
        EACH_ROW EACH_VECTOR sums[r][v] = interior_results(&bare, row + r, column + v * WIDTH, sums[r][v]);
        EACH_ROW EACH_VECTOR store_output_lanes(lanes_at(&bare, row + r, column + v * WIDTH), sums[r][v]);
    } else {
        Unpacked results[ROWS * VECTORS];
        EACH_ROW EACH_VECTOR results[r * VECTORS + v].lanes = sums[r][v];
        store_edge(out, row, column, results);
    }
}

// A block of each factor, in the form that multiply_panel reads, and where their product goes.
typedef struct {
    const global sum_t *a, *b;
    long a_pitch, b_pitch, panel_stride, row, column;
    int rows, columns, depth;
    // For a narrow output: the sums over earlier runs of k, one register tile after another.
    global sum_t* carried;
    bool is_first, is_last;
} Block;

NOT_INLINE void multiply_block(const Block* restrict block, const Output* restrict out) {
    global sum_t* carried = block->carried;
    for (int i = 0; i < block->rows; i += ROWS) {
        const global sum_t *a = block->a + i * block->a_pitch, *b = block->b;
        int fetched = 0;
        for (int j = 0; j < block->columns; j += PANEL, b += block->panel_stride, carried += ROWS * PANEL) {
            long row = block->row + i, column = block->column + j;
            if (!touches_band(out, row, column, ROWS, PANEL)) continue;
            EACH_ROW {
                const global output_t* c = out->c + (row + r) * out->row_stride + column;
                UNROLL for (int at = 0; at < PANEL; at += LINE_NUMBERS) PREFETCH(c + at);
                PREFETCH(c + PANEL - 1);
            }
            // The next rows of A arrive a little at a time, behind the arithmetic.
            for (int line = 0; line < 2 && fetched < block->depth; line++, fetched += LINE_NUMBERS) {
                EACH_ROW PREFETCH(a + (ROWS + r) * block->a_pitch + fetched);
            }
            Lanes sums[ROWS][VECTORS];
            multiply_panel(sums, a, block->a_pitch, block->rows - i, b, block->b_pitch, block->depth, out->flags);
#if NARROW_OUTPUT
            if (!block->is_first) EACH_ROW EACH_VECTOR sums[r][v] += load_sum_lanes(carried + r * PANEL + v * WIDTH);
            if (!block->is_last) {
                EACH_ROW EACH_VECTOR store_sum_lanes(carried + r * PANEL + v * WIDTH, sums[r][v]);
                continue;
            }
#endif
            store_tile(out, row, column, sums);
        }
    }
}

// `blocking` is (rows of a task, columns of a task, depth of a block, columns of a block).
// `regions` is the offset of (the first worker's scratch, each next worker's), and within it of
// (packed A, carried sums). A pitch of 0 means that the operand is read in place.
KERNEL(1) ENTRY(PRODUCT_PARAMETERS, int4 blocking, global sum_t* scratch, long4 regions, int2 pitches,
                volatile global uint* counter, long tasks_per_turn) {
    global sum_t* packed_b = scratch + regions.s0 + get_group_id(0) * regions.s1;
    global sum_t* packed_a = packed_b + regions.s2;
    long down = (size.s1 + blocking.s0 - 1) / blocking.s0, across = (size.s2 + blocking.s1 - 1) / blocking.s1;
    long tasks = size.s0 * down * across, turns = (tasks + tasks_per_turn - 1) / tasks_per_turn;

    long turn;
    while ((turn = atomic_inc(counter)) < turns) {
        for (long task = turn * tasks_per_turn; task < min((turn + 1) * tasks_per_turn, tasks); task++) {
            long output_matrix = task / (down * across), matrix = output_matrix / splits;
            long first_k = output_matrix % splits * split_depth, end_k = min(first_k + split_depth, size.s3);
            long first_column = task % across * blocking.s1;
            int columns = min((long)blocking.s1, size.s2 - first_column);
            Output out = OUTPUT_OF_MATRIX(output_matrix);
            Block block;
            block.row = task / across % down * blocking.s0;
            block.rows = min((long)blocking.s0, size.s1 - block.row);
            if (!touches_band(&out, block.row, first_column, block.rows, columns)) continue;

            for (long k = first_k; k == first_k || k < end_k; k += blocking.s2) {
                block.depth = min((long)blocking.s2, end_k - k);
                block.is_first = k == first_k;
                block.is_last = k + block.depth == end_k;
                if (!NARROW_OUTPUT) {
                    // C itself carries the sum from one run of k to the next.
                    out.beta = block.is_first ? beta : from_real(1);
                    out.flags = block.is_last ? flags : flags & ~(HAS_BIAS | HAS_ACTIVATION);
                }
                const global Input_a* a_block = a + position(a_layout, matrix, block.row, k);
                block.a = pitches.x ? packed_a : (const global sum_t*)a_block;
                block.a_pitch = pitches.x ? pitches.x : ROW_STRIDE(a_layout);
                if (pitches.x) {
                    pack_a(packed_a, pitches.x, PANEL, a_block, ROW_STRIDE(a_layout), COLUMN_STRIDE(a_layout), block.rows, block.depth);
                }
                for (int j = 0; j < columns; j += blocking.s3) {
                    block.column = first_column + j;
                    block.columns = min(blocking.s3, columns - j);
                    block.carried = packed_b + regions.s3 + (long)j * blocking.s0;
                    const global Input_b* b_block = b + position(b_layout, matrix, k, block.column);
                    block.b = pitches.y ? packed_b : (const global sum_t*)b_block;
                    block.b_pitch = pitches.y ? PANEL : ROW_STRIDE(b_layout);
                    // The extra row keeps the panels from falling into the same cache sets.
                    block.panel_stride = pitches.y ? (block.depth + 1) * PANEL : PANEL;
                    if (pitches.y) {
                        pack_b(packed_b, PANEL, block.panel_stride, b_block, ROW_STRIDE(b_layout), COLUMN_STRIDE(b_layout), block.depth, block.columns);
                    }
                    multiply_block(&block, &out);
                }
            }
        }
    }
    // Every worker draws one turn too many, and the last of them leaves the counter at zero.
    if (turn == turns + get_num_groups(0) - 1) atomic_xchg(counter, 0);
}
