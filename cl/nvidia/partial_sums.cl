// Adding up the sums over parts of k: those of a work-group's SLICES, and with JOINS those of all the
// work-groups that a tile is split between. The last of them to finish does that, so none waits.

#define AREA (TILE_M * TILE_N)
#define STASHED_AT(element) ((element) / TILE_N * SUMS_PITCH + (element) % TILE_N)

typedef Sum Stash[TILE_M * SUMS_PITCH];

// Leaves the total in the first slice. Work-item i writes elements i, i + WORK_ITEMS, and so on.
INLINE void add_slices(local Stash* stashed) {
    if (SLICES > 1) barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (uint element = get_local_id(0); SLICES > 1 && element < AREA; element += WORK_ITEMS) {
        Sum sum = stashed[0][STASHED_AT(element)];
        UNROLL for (int other = 1; other < SLICES; other++) sum += stashed[other][STASHED_AT(element)];
        stashed[0][STASHED_AT(element)] = sum;
    }
}

#if JOINS
// Publishes this group's writes, and sees those of earlier arrivals. The last leaves the ticket at zero.
INLINE bool arrives_last(global uint* ticket, uint arrivals) {
    uint earlier;
    __asm__ volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;" : "=r"(earlier) : "l"((ulong)ticket), "r"(arrivals - 1) : "memory");
    return earlier == arrivals - 1;
}

// Only the vectors of a tile that reach C are exchanged: `count` of them, in rows of `across`.
typedef struct {
    uint across, count;
} Vectors;

INLINE local SumLanes* stashed_vector(local Sum* stash, Vectors vectors, uint at) {
    return (local SumLanes*)(stash + at / vectors.across * SUMS_PITCH) + at % vectors.across;
}

// A slice adds every SLICES-th part, so the order does not depend on which group came last.
INLINE void gather_parts(local Sum* to, Vectors vectors, const global SumLanes* parts, int slice, int splits) {
    // More loads in flight would take registers from the main loop.
    enum { ITEMS = WORK_ITEMS / SLICES, AT_ONCE = AREA / WIDTH >= 4 * ITEMS ? 4 : 1, PARTS_AT_ONCE = AT_ONCE > 1 ? 2 : 4 };
    ROLLED for (uint first = get_local_id(0) % ITEMS; first < vectors.count; first += AT_ONCE * ITEMS) {
        SumLanes sums[AT_ONCE];
        UNROLL for (int i = 0; i < AT_ONCE; i++) sums[i] = 0;
        ROLLED for (int part = slice; part < splits; part += PARTS_AT_ONCE * SLICES) {
            SumLanes terms[PARTS_AT_ONCE][AT_ONCE];
            UNROLL for (int p = 0; p < PARTS_AT_ONCE; p++) UNROLL for (int i = 0; i < AT_ONCE; i++) {
                long own = min(part + p * SLICES, splits - 1);
                terms[p][i] = parts[own * (AREA / WIDTH) + min(first + i * ITEMS, vectors.count - 1)];
            }
            UNROLL for (int p = 0; p < PARTS_AT_ONCE; p++) UNROLL for (int i = 0; i < AT_ONCE; i++) {
                sums[i] += part + p * SLICES < splits ? terms[p][i] : (SumLanes)(0);
            }
        }
        UNROLL for (int i = 0; i < AT_ONCE; i++) {
            if (first + i * ITEMS < vectors.count) *stashed_vector(to, vectors, first + i * ITEMS) = sums[i];
        }
    }
}

// Returns whether this group came last, and so has the tile's whole sums in its first slice.
INLINE bool join_parts(local Stash* stashed, Tile tile, long4 size, int splits, global Sum* all_parts, global uint* tickets) {
    uint item = get_local_id(0), slice = item / (WORK_ITEMS / SLICES);
    uint tiles = get_num_groups(0) / ((uint)size.s0 * splits), own = tile.matrix * tiles + get_group_id(0) % tiles;
    global SumLanes* parts = (global SumLanes*)(all_parts + (long)own * splits * AREA);
    Vectors vectors;
    vectors.across = (min(TILE_N, (int)size.s2 - tile.column) + WIDTH - 1) / WIDTH;
    vectors.count = min(TILE_M, (int)size.s1 - tile.row) * vectors.across;
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (uint at = item; at < vectors.count; at += WORK_ITEMS) {
        parts[(long)(tile.output_matrix - tile.matrix * splits) * (AREA / WIDTH) + at] = *stashed_vector(stashed[0], vectors, at);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    // The padding after the first row is free.
    local int* is_last = (local int*)(stashed[0] + TILE_N);
    if (item == 0) *is_last = arrives_last(tickets + own, splits);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (!*is_last) return false;
    gather_parts(stashed[slice], vectors, parts, slice, splits);
    add_slices(stashed);
    return true;
}

#define JOIN_OR_RETURN(stashed) \
    if (IS_JOINING && !join_parts(stashed, tile, size, splits, parts + starts.x, tickets + starts.y)) return
// From their `starts`, `parts` has a tile for each work-group, and `tickets` a zero for each tile of C. In a
// launch that leaves its parts apart, or has only one, the tickets start at -1.
#define JOIN_PARAMETERS , global Sum* parts, global uint* tickets, long2 starts
#define IS_JOINING ((int)starts.y >= 0)
#else
#define IS_JOINING false
#define JOIN_OR_RETURN(stashed)
#define JOIN_PARAMETERS
#endif
