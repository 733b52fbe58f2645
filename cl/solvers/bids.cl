// The search for a pivot, as the highest of some bids. WARP work-items compare theirs in registers.

// The larger size wins, and then the higher rank, which an earlier row has. No bid at all is zeros.
typedef struct {
    Bits size;
    uint rank;
} Bid;

// A rank also says which group made the bid.
#define GROUP_BITS 8

INLINE uint rank_of(int row, int group) { return ~(row << GROUP_BITS | group); }
INLINE int row_of(uint rank) { return ~rank >> GROUP_BITS; }
INLINE int group_of(uint rank) { return ~rank & ((1 << GROUP_BITS) - 1); }

// A row that has been a pivot's makes no bid. NaN counts as in panel.cl.
INLINE Bid bid_for(Number x, uint rank, bool is_live, bool is_diagonal) {
    Bits size = PARTS == 1 ? AS_BITS(real_part(x)) : AS_BITS(magnitude(x));
    size &= ~(Bits)0 >> 1;
    bool is_nan = size > AS_BITS((Real)INFINITY);
    return (Bid){is_live & (is_diagonal | !is_nan) ? size : 0, is_live ? rank : 0};
}

INLINE Bid higher(Bid a, Bid b) {
    bool is_beaten = (b.size > a.size) | ((b.size == a.size) & (b.rank > a.rank));
    return (Bid){is_beaten ? b.size : a.size, is_beaten ? b.rank : a.rank};
}

#if WARP == 1
#define SYNCHRONISE_WARP
INLINE Bid highest_in_warp(Bid own) { return own; }
#else
#define SYNCHRONISE_WARP __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")

INLINE uint most_in_warp(uint x) {
    __asm__ volatile("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(x));
    return x;
}

INLINE Bid highest_in_warp(Bid own) {
    Bid best;
#if FRACTION_BITS > 32
    uint high = most_in_warp(own.size >> 32);
    best.size = upsample(high, most_in_warp(own.size >> 32 == high ? (uint)own.size : 0));
#else
    best.size = most_in_warp(own.size);
#endif
    best.rank = most_in_warp(own.size == best.size ? own.rank : 0);
    return best;
}
#endif

#define WARPS (WORK_ITEMS / WARP)

// `own` is the highest in its warp. `room` has a place for each warp, and is free again after the next barrier.
INLINE Bid highest_in_group(Bid own, local Bid* room) {
    int id = get_local_id(0);
    if (WARPS > 1 && id % WARP == 0) room[id / WARP] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (WARPS == 1) return own;
    if (WARP > 1) return highest_in_warp(room[id % WARPS]);
    for (int warp = 0; warp < WARPS; warp++) own = higher(own, room[warp]);
    return own;
}
