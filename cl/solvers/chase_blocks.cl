// Where the reflectors of chase.cl are kept, as `kernels/solvers/chase.rs` describes it.

#define HEIGHT (2 * BAND)
#define BLOCK_SIZE (HEIGHT * (BAND + 1))

// How many blocks the first group of sweeps has.
INLINE int places_of(int order) { return (order + BAND - 2) / BAND; }

INLINE long block_start(int order, int group, int step) {
    long places = places_of(order), length = places - abs(step - group);
    return ((step > group ? (places + 1) * (places + 1) / 4 : 0) + length * length / 4 + min(group, step)) * BLOCK_SIZE;
}
