// The first index with the greatest `sign` times x, or times |x|. A complex number counts as
// |Re x| + |Im x|. NaN is passed over, and if there is nothing else the index is 0.
//
// A lone work-group writes the index. Otherwise each writes a Best, and a second launch of one
// group, with `partial_count` set, merges those. A group's size is a power of two.

#define NONE UINT_MAX

typedef struct {
    Real key;
    uint index;
} Best;

INLINE Best better(Best a, Best b) {
    return b.key > a.key || (b.key == a.key && b.index < a.index) ? b : a;
}

INLINE Real key_of(Number x, int absolute) {
#if COMPLEX
    return fabs(x.x) + fabs(x.y);
#else
    return absolute ? fabs(x) : x;
#endif
}

kernel void ENTRY(long n, int absolute, int sign, const global Input* x, long x_offset, long x_step,
                  global Best* partials, int partial_count, global uint* result, long result_offset) {
    int id = get_local_id(0);
    Best mine = {-INFINITY, NONE};
    for (int i = id; i < partial_count; i += get_local_size(0)) mine = better(mine, partials[i]);
    long length = partial_count == 0 ? n : 0;
#if RUN > 1
    Share share = share_of(1, length);
    for (long i = share.first * RUN; i < min(share.end * RUN, length); i++) {
        Real key = sign * key_of(load_input(x + x_offset + i * x_step), absolute);
        if (key >= mine.key) mine = better(mine, (Best){key, i});
    }
#else
    // From the end backwards, one comparison finds the first of equal keys.
    uint all = get_global_size(0), count = (length + all - 1 - get_global_id(0)) / all;
    uint i = get_global_id(0) + count * all;
    const global Input* from = x + x_offset + (get_global_id(0) + (long)count * all) * x_step;
    _Pragma("unroll 8") for (; count > 0; count--) {
        from -= all * x_step, i -= all;
        Real key = sign * key_of(load_input(from), absolute);
        if (key >= mine.key) mine = (Best){key, i};
    }
    local Best shared[LARGEST_GROUP];
    for (int distance = get_local_size(0) / 2; distance > 0; distance /= 2) {
        if (id >= distance && id < 2 * distance) shared[id] = mine;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < distance) mine = better(mine, shared[id + distance]);
    }
#endif
    if (id > 0) return;
    if (get_num_groups(0) > 1) partials[get_group_id(0)] = mine;
    else result[result_offset] = mine.index == NONE ? 0 : mine.index;
}
