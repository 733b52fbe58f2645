// One stage's product with Hopper's `wgmma`. Each 128 work-items multiply 64 rows of A by all of
// B's TILE_N columns, straight from local memory.
//
// The compiler's target lacks these instructions. They go out as comments behind HOPPER_MARK,
// which the host removes from the PTX. The generator defines WGMMA(sums, a, b, keep).

#define HOPPER(instruction) PTX(HOPPER_MARK instruction "\n")
#define AWAIT_PRODUCTS(pending) HOPPER("wgmma.wait_group.sync.aligned " #pending ";")
#define SUMS (TILE_N / 2)
#define EACH_SUM UNROLL for (int i = 0; i < SUMS; i++)

// Keeps the compiler from reading the sums before the wait that precedes this.
#define PIN(sums) EACH_SUM __asm__ volatile("" : SUM_REGISTER(sums[i])::"memory")

// The swizzle pattern repeats every 1024 bytes of address.
INLINE uint ring_in(const local uint4* memory) { return ((uint)(size_t)memory + 1023) & -1024; }

// A matrix descriptor: its address, the distances between spans of 64 lines and between groups of
// eight rows, all in units of 16 bytes, and the 128-byte swizzle.
INLINE ulong describe(uint address, bool k_major, int step) {
    uint low = ((address & 0x3ffff) >> 4 | (k_major ? 1 : 512) << 16) + step * (k_major ? 2 : 128);
    return upsample(64u | 1u << 30, low);
}

// Starts adding a stage's product to `sums`, or with `restart` replacing them by it.
INLINE void multiply_stage(Sum sums[SUMS], uint stage, bool restart) {
    uint own_rows = get_local_id(0) / 128 * 64 * 128;
    HOPPER("wgmma.fence.sync.aligned;");
    UNROLL for (int step = 0; step < STEPS; step++) {
        ulong a = describe(stage + own_rows, IS_K_MAJOR_a, A_STEP(step));
        ulong b = describe(stage + TILE_M * 128, IS_K_MAJOR_b, B_STEP(step));
        if (restart && step == 0) {
            WGMMA(sums, a, b, "0");
        } else {
            WGMMA(sums, a, b, "1");
        }
    }
    HOPPER("wgmma.commit_group.sync.aligned;");
}

// The matrix units truncate as they add, so in a split product they only hold the short sum `run`.
#if SPLIT
#define DECLARE_SUMS Sum sums[SUMS], run[SUMS]; EACH_SUM sums[i] = run[i] = 0
#define END_RUN AWAIT_PRODUCTS(0); PIN(run); EACH_SUM sums[i] += run[i]
#else
#define DECLARE_SUMS Sum sums[SUMS]; EACH_SUM sums[i] = 0
#define run sums
#define END_RUN
#endif
