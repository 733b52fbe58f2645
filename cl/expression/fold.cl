// One total of the values TERM(in) over part of a tile: START, folded with each by COMBINE. With
// POSITION(in) it also has the position of an extreme: the lowest, if several are equal or NaN.
//
// It is appended once for each FOLD, and names its functions `<name>_<FOLD>`. The order of the terms
// depends only on the tile and the team.

#define HERE(name) JOIN(name##_, FOLD)
#define TOTAL HERE(Total)

typedef struct {
    LANES value;
#ifdef POSITION
    Mask position;
#endif
} TOTAL;

INLINE TOTAL HERE(chosen)(Mask m, TOTAL a, TOTAL b) {
    a.value = OF(select)(m, a.value, b.value);
#ifdef POSITION
    a.position = m ? a.position : b.position;
#endif
    return a;
}

INLINE TOTAL HERE(combined)(TOTAL a, TOTAL b) {
#ifdef POSITION
    Mask is_tie = OF(equal)(a.value, b.value) | (OF(is_nan)(a.value) & OF(is_nan)(b.value));
    Mask is_beaten = ~OF(is_nan)(a.value) & ~OF(equal)(COMBINE(a.value, b.value), a.value);
    return HERE(chosen)(is_tie ? b.position < a.position : is_beaten, b, a);
#else
    a.value = COMBINE(a.value, b.value);
    return a;
#endif
}

// Every lane of the result is the total of them all.
INLINE TOTAL HERE(across_lanes)(TOTAL x) {
    UNROLL for (int distance = WIDTH / 2; distance > 0; distance /= 2) {
        TOTAL other = {OF(partners)(x.value, distance)};
#ifdef POSITION
        other.position = partners_i32(x.position, distance);
#endif
        x = HERE(combined)(x, other);
    }
    return x;
}

// Gives the total to each of `count` work-items that are `spacing` apart, where this one is number
// `rank`. The whole group must call it.
INLINE TOTAL HERE(across_items)(TOTAL x, local Shared* shared, int rank, int count, int spacing) {
#if WORK_ITEMS > 1
    local TOTAL* own = (local TOTAL*)shared + get_local_id(0);
    for (int distance = count / 2; distance > 0; distance /= 2) {
        if (rank >= distance && rank < 2 * distance) *own = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (rank < distance) x = HERE(combined)(x, own[distance * spacing]);
    }
    if (rank == 0) *own = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x = own[-rank * spacing];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return x;
}

// This work-item's share, lane by lane. It is folded in runs, since a sum that has grown large
// loses the digits of single terms.
INLINE TOTAL HERE(share)(Tile part, Team team, const Statistics* known, PARAMETERS) {
    TOTAL none = {OF(constant)(START)};
#ifdef POSITION
    none.position = INT_MAX;
#endif
    TOTAL earlier = none, total = none;
    int step = team.size * WIDTH, run = 0;
    ROLLED for (long row = part.top + team.index; row < part.bottom; row += team.count) {
        long4 index = index_of(extents, part.matrix, row, 0);
        ROLLED for (long at = part.left + team.member * WIDTH; at < part.right; at += DEPTH * step) {
            FETCH_PACKS(in, index, at, step, part.right)
            FOR_EACH_PACK(index, at, step, part.right) {
                TOTAL term = {TERM(in[d], known, ARGUMENTS)};
#ifdef POSITION
                term.position = POSITION(in[d], known, ARGUMENTS);
#endif
                total = HERE(chosen)(LANE_NUMBERS < count, HERE(combined)(total, term), total);
            }
            run += DEPTH;
            if (run == LONGEST_RUN) {
                earlier = HERE(combined)(earlier, total);
                total = none;
                run = 0;
            }
        }
    }
    return HERE(combined)(earlier, total);
}

// The total of each team's row, in all its lanes. `band` has at most one row for each team.
INLINE LANES HERE(of_row)(Tile band, Team team, local Shared* shared, const Statistics* known, PARAMETERS) {
    TOTAL total = HERE(across_lanes)(HERE(share)(band, team, known, ARGUMENTS));
    return HERE(across_items)(total, shared, team.member, team.size, 1).value;
}

// The same, of the packs that a team holds. Each member has those at multiples of `step` below `left`.
INLINE LANES HERE(of_held_row)(const Inputs* in, int step, int left, Team team, local Shared* shared, const Statistics* known, PARAMETERS) {
    TOTAL total = {OF(constant)(START)};
    UNROLL for (int d = 0; d < DEPTH; d++) {
        TOTAL term = {TERM(in[d], known, ARGUMENTS)};
        if (d * step < left) total = HERE(combined)(total, term);
    }
    LANES x = OF(first_in_all)(HERE(across_lanes)(total).value);
    local LANES* own = (local LANES*)shared + get_local_id(0);
    // Each round leaves a quarter of the members with a total.
    for (int count = team.size; count > 1;) {
        if (team.member < count) *own = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        int parts = min(count, 4);
        count = count >> 2 | (count == 2);
        if (team.member < count) {
            x = COMBINE(x, OF(first_in_all)(own[count]));
            if (parts == 4) x = COMBINE(x, COMBINE(OF(first_in_all)(own[2 * count]), OF(first_in_all)(own[3 * count])));
        }
    }
    if (team.member == 0) *own = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x = OF(first_in_all)(own[-team.member]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return x;
}
