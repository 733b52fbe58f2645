// Adding up the sums over parts of k: those of a work-group's SLICES, and with JOINS those of all the
// work-groups that a tile is split between. The last of them to finish does that, so none waits.

#define AREA (TILE_M * TILE_N)
#define STASHED_AT(element) ((element) / TILE_N * SUMS_PITCH + (element) % TILE_N)

typedef Sum Stash[TILE_M * SUMS_PITCH];

// Leaves the total in the first slice. Work-item i writes elements i, i + WORK_ITEMS, and so on.
INLINE void add_slices(local Stash* stashed) {
    if (SLICES > 1 || JOINS) barrier(CLK_LOCAL_MEM_FENCE);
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

// A slice adds every SLICES-th part, so the order does not depend on which group came last.
INLINE void gather_parts(local Sum* to, global Sum* parts, long between, int slice, int splits) {
    enum { ITEMS = WORK_ITEMS / SLICES };
    uint first = get_local_id(0) % ITEMS;
    Sum sums[AREA / ITEMS];
    UNROLL for (int i = 0; i < AREA / ITEMS; i++) sums[i] = 0;
    ROLLED for (int part = slice; part < splits; part += SLICES) {
        UNROLL for (int i = 0; i < AREA / ITEMS; i++) sums[i] += parts[part * between + first + i * ITEMS];
    }
    UNROLL for (int i = 0; i < AREA / ITEMS; i++) to[STASHED_AT(first + i * ITEMS)] = sums[i];
}

// Returns whether this group came last, and so has the tile's whole sums in its first slice.
INLINE bool join_parts(local Stash* stashed, local int* is_last, Tile tile, uint matrices, int splits, global Sum* parts,
                       global uint* tickets) {
    uint item = get_local_id(0), slice = item / (WORK_ITEMS / SLICES);
    uint tiles = get_num_groups(0) / (matrices * splits), own = get_group_id(0) % tiles;
    parts += ((long)tile.matrix * splits * tiles + own) * AREA;
    long between = (long)tiles * AREA;
    ROLLED for (uint element = item; element < AREA; element += WORK_ITEMS) {
        parts[(tile.output_matrix - tile.matrix * splits) * between + element] = stashed[0][STASHED_AT(element)];
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item == 0) *is_last = arrives_last(tickets + tile.matrix * tiles + own, splits);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (!*is_last) return false;
    gather_parts(stashed[slice], parts, between, slice, splits);
    add_slices(stashed);
    return true;
}

// `parts` has a tile for each work-group, and `tickets` a zero for each tile of C.
#define JOIN_PARAMETERS , global Sum* parts, long parts_offset, global uint* tickets, int first_ticket
#else
#define JOIN_PARAMETERS
#endif
