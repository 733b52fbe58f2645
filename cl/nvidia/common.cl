// What NVIDIA's matrix-unit kernels share: asynchronous copies into a ring of stages in local
// memory, and writing a tile of sums from there.
//
// A stage holds TILE_K of A's TILE_M lines, then of B's TILE_N, as rows of 128 bytes. The generator
// defines Sum, which is int for int8, with its Pair and its constraint for PTX, SUM_REGISTER.

#if !INT8
typedef Lanes SumLanes;
#define finish_sum store_result
#define finish_interior_sums store_interior_results
#endif

#define INPUT_BYTES ((int)sizeof(Input_a))
#define TILE_K (128 / INPUT_BYTES)
#define STAGE_BYTES ((TILE_M + TILE_N) * 128)
// The rows that a work-group copies with one instruction.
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

INLINE void copy_whole_async(uint to, const global Input_a* from) {
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"((ulong)from) : "memory");
}

// The padding keeps a warp's eight rows of accumulators in different banks.
#define SUMS_PITCH (TILE_N + 8)

// A thread of a warp holds two neighbouring sums of rows lane / 4 and lane / 4 + 8 of a 16 x 8 block.
INLINE void stash_block(local Sum* sums, int row, int column, Sum top_left, Sum top_right, Sum bottom_left,
                        Sum bottom_right) {
    uint lane = get_local_id(0) % 32;
    local Pair* to = (local Pair*)(sums + (row + lane / 4) * SUMS_PITCH + column) + lane % 4;
    to[0] = (Pair)(top_left, top_right);
    to[4 * SUMS_PITCH] = (Pair)(bottom_left, bottom_right);
}

// Going through local memory lets each warp write whole cache lines.
INLINE void store_stashed_tile(const Output* out, Tile tile, const local Sum* sums) {
    uint item = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    int rows = min(TILE_M, (int)out->rows - tile.row);
    if (takes_lanes(out) && is_interior(out, tile.row, tile.column, rows, TILE_N)) {
        int column = item % (TILE_N / WIDTH) * WIDTH;
        _Pragma("unroll 4") for (int row = item / (TILE_N / WIDTH); row < rows; row += WORK_ITEMS * WIDTH / TILE_N) {
            SumLanes lanes = *(const local SumLanes*)(sums + row * SUMS_PITCH + column);
            finish_interior_sums(out, tile.row + row, tile.column + column, lanes);
        }
    } else {
        _Pragma("unroll 4") for (uint at = item; at < rows * TILE_N; at += WORK_ITEMS) {
            uint row = at / TILE_N, column = at % TILE_N;
            finish_sum(out, tile.row + row, tile.column + column, sums[row * SUMS_PITCH + column]);
        }
    }
}
