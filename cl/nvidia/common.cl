// What NVIDIA's pipelined kernels share: a ring of stages in local memory, and copies into it.
//
// A stage holds TILE_K of A's TILE_M lines, then of B's TILE_N, as rows of 128 bytes.

#define INPUT_BYTES ((int)sizeof(Input_a))
#define TILE_K (128 / INPUT_BYTES)
#define STAGE_BYTES ((TILE_M + TILE_N) * 128)
// The rows that a work-group copies in one pass.
#define ROWS_PER_PASS (WORK_ITEMS / 8)

// A product is made of STEPS instructions over 32 bytes of k each. In a split product a row holds
// two steps of high parts, then two of low parts; the small terms are added first.
#if SPLIT
#define STEPS 6
#define A_STEP(step) (0x101302 >> 4 * (step) & 3)
#define B_STEP(step) (0x103120 >> 4 * (step) & 3)
#else
#define STEPS 4
#define A_STEP(step) (step)
#define B_STEP(step) (step)
#endif

#define PTX(instruction) __asm__ volatile(instruction ::: "memory")
#define COMMIT_COPIES() PTX("cp.async.commit_group;")
#define AWAIT_COPIES(pending) __asm__ volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory")

// Reads the first `bytes` of 16, and writes zeros for the rest.
INLINE void copy_async(uint to, const global Input_a* from, int bytes) {
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"((ulong)from), "r"(bytes) : "memory");
}

// Reads all 16 if they are wanted, and otherwise leaves what the stage held.
INLINE void copy_whole_async(uint to, const global Input_a* from, int is_wanted) {
    __asm__ volatile("{\n.reg .pred p;\nsetp.ne.s32 p, %2, 0;\n@p cp.async.cg.shared.global [%0], [%1], 16;\n}"
                     ::"r"(to), "l"((ulong)from), "r"(is_wanted) : "memory");
}

// Whether a tile that lacks some lines is still copied in whole chunks. That takes registers, which
// the other kernels are short of.
#define SKIPS_LINES (!IN_DOUBLE && !RAGGED)

#if RAGGED && !SHIFTS
// The elements of the narrowest copy, which is of four bytes or more.
#define GRAIN (INPUT_BYTES == 2 ? 2 : 1)

// Reads the first `count` of them, and writes zeros for the rest. `from` is aligned to a grain.
INLINE void copy_grain_async(uint to, const global Input_a* from, int count) {
    __asm__ volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"
                     ::"r"(to), "l"((ulong)from), "n"(GRAIN * INPUT_BYTES), "r"(count * INPUT_BYTES) : "memory");
}
#endif
