// What the vector kernels share: moving packs of WIDTH elements, and summing over a team.
//
// An operand is "wide" if its elements are side by side and, on a GPU, its packs are aligned.

// Packs that a work-item loads before it uses any, so that the loads overlap.
#define DEPTH 4

// Short, which suits loops over two streams. Others add to it.
#define BYTES_AHEAD 448

// Asks for the cache lines that a CPU will reach soon after these packs. Its own prefetcher starts
// afresh on every page, and OpenCL's prefetch() does nothing on PoCL.
INLINE void read_ahead(const global input_t* p, int packs) {
#if WORK_ITEMS == 1 && (defined(__x86_64__) || defined(__aarch64__))
    UNROLL for (int byte = 0; byte < DEPTH * WIDTH * sizeof(input_t); byte += 64) {
        if (byte < packs * WIDTH * sizeof(input_t)) __builtin_prefetch((const void*)((size_t)p + BYTES_AHEAD + byte));
    }
#endif
}

// The first `count` elements of a pack; the rest are zero.
INLINE Lanes gather(const global input_t* p, long stride, int count) {
    Unpacked pack;
    UNROLL for (int w = 0; w < WIDTH; w++) {
        pack.at[w] = w < count ? load_input(p + w * stride) : (Number)(0);
    }
    return pack.lanes;
}

INLINE Lanes fetch(const global input_t* p, long stride, int count, bool wide) {
    if (count < WIDTH) return gather(p, stride, count);
    return wide ? load_input_lanes(p) : gather(p, stride, WIDTH);
}

INLINE void put(global output_t* p, long stride, int count, bool wide, Lanes x) {
    if (wide && count == WIDTH) {
        store_output_lanes(p, x);
        return;
    }
    Unpacked pack = {x};
    UNROLL for (int w = 0; w < WIDTH; w++) {
        if (w < count) store_output(p + w * stride, pack.at[w]);
    }
}

// Member 0 gets the team's total. The whole group must call it; `shared` has WORK_ITEMS entries.
INLINE Number team_sum(Team team, local Number* shared, Number x) {
#if WORK_ITEMS > 1
    int id = get_local_id(0);
    for (int distance = team.size / 2; distance > 0; distance /= 2) {
        if (team.member >= distance && team.member < 2 * distance) shared[id] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (team.member < distance) x += shared[id + distance];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return x;
}
