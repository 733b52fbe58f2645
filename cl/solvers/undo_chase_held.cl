// C = Q C in one launch, where Q is the product of the reflectors in `blocks`, or its conjugate.
//
// A work-item holds the two slabs of BAND rows that a block acts on, in one column of C, and goes down
// that column with one group of sweeps. TEAMS teams of BAND take as many groups through the same columns, each
// two slabs behind the last, so that C goes to memory once for all of them.

#define TEAMS (WORK_ITEMS / BAND)
#define RUN (BAND / 4)

// x += v tau v^H x, where v[0] is 1.
INLINE void reflect(Number* x, const local Number* v, const local Number* tau) {
    Number sums[4] = {x[0]};
    UNROLL for (int i = 1; i < BAND; i++) sums[i % 4] = multiply_add(conjugate_if(true, aligned_element(v, i)), x[i], sums[i % 4]);
    Number weight = multiply(*tau, (sums[0] + sums[1]) + (sums[2] + sums[3]));
    x[0] += weight;
    UNROLL for (int i = 1; i < BAND; i++) x[i] = multiply_add(aligned_element(v, i), weight, x[i]);
}

KERNEL(WORK_ITEMS) ENTRY(const global element_t* blocks, Layout blocks_layout, global element_t* c, Layout c_layout,
                         int order, long columns, int conjugates) {
    local Number vectors[TEAMS][BAND][BAND] ALIGNED, taus[TEAMS][BAND];
    int team = get_local_id(0) / BAND, member = get_local_id(0) % BAND, places = places_of(order);
    long column = get_group_id(0) * BAND + member, down = ROW_STRIDE(c_layout);
    int end = column < columns ? order : 0;
    blocks += position(blocks_layout, 0, 0, 0);
    c += position(c_layout, 0, 0, column);
#define EACH_OF_SLAB(slab, statement) \
    { \
        int rows = end - 1 - (slab) * BAND; \
        global element_t* at = c + (1 + (slab) * BAND) * down; \
        UNROLL for (int i = 0; i < BAND; i++, at += down) { statement; } \
    }

    ROLLED for (int leader = places - 1; leader >= 0; leader -= TEAMS) {
        int group = leader - team;
        Number x[HEIGHT];
        EACH_OF_SLAB(max(group, 0), x[i] = i < rows ? load_element(at) : (Number)0)
        ROLLED for (int turn = 0; turn < places - leader + 2 * (TEAMS - 1); turn++) {
            int step = turn - team, slab = group + step;
            bool works = group >= 0 && step >= 0 && slab < places;
            if (works) {
                const global element_t* block = blocks + block_start(order, group, step);
                UNROLL for (int k = 0; k < BAND; k++) {
                    vectors[team][k][member] = conjugate_if(conjugates, load_element(block + k * (HEIGHT + 1) + member));
                }
                taus[team][member] = -conjugate_if(conjugates, load_element(block + HEIGHT * BAND + member));
            }
            EACH_OF_SLAB(slab + 1, x[BAND + i] = works && i < rows ? load_element(at) : (Number)0)
            barrier(CLK_LOCAL_MEM_FENCE);
            if (works) {
                // A register's index must be a constant, so the rows rotate. In the end the slabs have changed places.
                ROLLED for (int top = BAND - RUN; top >= 0; top -= RUN) {
                    UNROLL for (int k = RUN - 1; k >= 0; k--) reflect(x + BAND - RUN + k, vectors[team][top + k], taus[team] + top + k);
                    Number before[HEIGHT];
                    UNROLL for (int i = 0; i < HEIGHT; i++) before[i] = x[i];
                    UNROLL for (int i = 0; i < HEIGHT; i++) x[(i + RUN) % HEIGHT] = before[i];
                }
                EACH_OF_SLAB(slab, if (i < rows) store_element(at, x[BAND + i]))
            }
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        }
    }
}
