// C = epilogue(A B) with `wgmma`, for large products. Requires k >= 1.
//
// Each multiprocessor runs one work-group, which takes every get_num_groups(0)-th tile. Its last
// warp starts the copies, and its first WORK_ITEMS work-items multiply, so the next tile's
// operands arrive while the last one is being written. Each stage has two barriers: one that says
// it is full, and one that says it is free.

#define WARPS (WORK_ITEMS / 32)

// A place in the ring of stages.
typedef struct {
    uint index, parity;
} Turn;

INLINE void advance(Turn* turn) {
    if (++turn->index == STAGES) turn->index = 0, turn->parity ^= 1;
}

#define FULL(index) (barriers + (index) * 8)
#define FREE(index) (barriers + (STAGES + (index)) * 8)
#define EACH_TILE \
    ROLLED for (uint number = get_group_id(0); number < tiles; number += get_num_groups(0))
#define TAKE_TILE \
    Tile tile = tile_numbered(number, size, splits, split_depth); \
    Output out = OUTPUT_OF_MATRIX(tile.output_matrix); \
    if (!touches_band(&out, tile.row, tile.column, TILE_M, TILE_N)) continue

// `maps` has 256 bytes for each work-group, after 128 that are not this kernel's.
KERNEL(WORK_ITEMS + 32) ENTRY(PRODUCT_PARAMETERS, global uchar* maps, uint tiles) {
    local uint4 memory[LOCAL_BYTES / 16];
    uint item = get_local_id(0), ring = ring_in(memory);
    local Sum* slabs = (local Sum*)memory + (ring - (uint)(size_t)memory + STAGES * STAGE_BYTES) / 4;
    uint barriers = ring + STAGES * STAGE_BYTES + WARPS * 8 * SLAB_PITCH * 4;
    if (item < STAGES) {
        start_barrier(FULL(item), 1);
        start_barrier(FREE(item), WARPS);
        HOPPER("fence.proxy.async.shared::cta;");
    }
    // Publishing waits for memory, so two warps do it side by side. The slabs are not in use yet.
    ulong a_map = (ulong)(maps + 128 + get_group_id(0) * 256), b_map = a_map + 128;
    long matrices = (uint)size.s0 / splits;
    if (item / 32 == 1) {
        publish_map(a_map, (local uint*)slabs, a + a_layout.s0, IS_K_MAJOR_a, TILE_M, size.s1, size.s3, matrices,
                    ROW_STRIDE(a_layout), COLUMN_STRIDE(a_layout), BATCH_STRIDE(a_layout));
    } else if (item / 32 == 2) {
        publish_map(b_map, (local uint*)slabs + 32, b + b_layout.s0, IS_K_MAJOR_b, TILE_N, size.s2, size.s3, matrices,
                    COLUMN_STRIDE(b_layout), ROW_STRIDE(b_layout), BATCH_STRIDE(b_layout));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    Turn turn = {0, 0};

    if (item >= WORK_ITEMS) {
        acquire_map(a_map);
        acquire_map(b_map);
        if (item != WORK_ITEMS) return;
        EACH_TILE {
            TAKE_TILE;
            const int run_depth = STAGES_PER_RUN * TILE_K;
            ROLLED for (int done = 0; done < (tile.depth + run_depth - 1) / run_depth * run_depth; done += TILE_K, advance(&turn)) {
                // Past the end of the factors there are zeros, which fill up the last run.
                int k = done < tile.depth ? tile.first_k + done : ((int)size.s3 + TILE_K - 1) & -TILE_K;
                uint stage = ring + turn.index * STAGE_BYTES, full = FULL(turn.index);
                await_phase(FREE(turn.index), turn.parity ^ 1);
                arrive_expecting(full, STAGE_BYTES);
                copy_tile(stage, a_map, IS_K_MAJOR_a, TILE_M, tile.row, k, BATCH_STRIDE(a_layout) ? tile.matrix : 0, full);
                copy_tile(stage + TILE_M * 128, b_map, IS_K_MAJOR_b, TILE_N, tile.column, k,
                          BATCH_STRIDE(b_layout) ? tile.matrix : 0, full);
            }
        }
        return;
    }

    EACH_TILE {
        TAKE_TILE;
        DECLARE_SUMS;
        // The barrier of the stage whose instructions may still be running, or 0.
        uint in_use = 0;
        ROLLED for (int left = tile.depth; left > 0; left -= STAGES_PER_RUN * TILE_K) {
            UNROLL for (int part = 0; part < STAGES_PER_RUN; part++, advance(&turn)) {
                await_phase(FULL(turn.index), turn.parity);
                multiply_stage(run, ring + turn.index * STAGE_BYTES, SPLIT && part == 0);
                AWAIT_PRODUCTS(1);
                if (in_use && item % 32 == 0) arrive(in_use);
                in_use = FREE(turn.index);
            }
            END_RUN;
        }
        AWAIT_PRODUCTS(0);
        PIN(sums);
        if (item % 32 == 0) arrive(in_use);
        int row = tile.row + item / 32 * 16;
        local Sum* slab = slabs + item / 32 * 8 * SLAB_PITCH;
#ifdef HALF_PAIR
        if (store_warp_halves(&out, row, tile.column, sums, (local ushort*)slab)) continue;
#endif
        store_warp_sums(&out, row, tile.column, sums, slab);
    }
}
