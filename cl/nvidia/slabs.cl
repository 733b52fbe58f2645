// Writing a warp's 16 x TILE_N sums, through a buffer of its own, while other warps go on.

// The buffer holds eight rows by SLAB columns of sums.
#define SLAB 64
#define SLAB_PITCH (SLAB + 8)

// Read anew each time, or what follows from it would be held in registers throughout the main loop.
INLINE uint own_lane(void) {
    uint lane;
    __asm__ volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

INLINE void store_slab(const Output* out, int row, int column, const local Sum* slab) {
    uint lane = own_lane();
    if (takes_lanes(out) && is_interior(out, row, column, 8, SLAB)) {
        int first = lane / 16, along = lane % 16 * WIDTH;
#if INT8 && !(SCALED && FUSED)
        SumLanes held[4];
        UNROLL for (int i = 0; i < 4; i++) held[i] = *(const local SumLanes*)(slab + (first + 2 * i) * SLAB_PITCH + along);
        UNROLL for (int i = 0; i < 4; i++) finish_interior_sums(out, row + first + 2 * i, column + along, held[i]);
#elif FUSED
        ROLLED for (int r = first; r < 8; r += 2) {
            finish_interior_sums(out, row + r, column + along, *(const local SumLanes*)(slab + r * SLAB_PITCH + along));
        }
#else
        Lanes results[4];
        UNROLL for (int i = 0; i < 4; i++) {
            Lanes lanes = *(const local Lanes*)(slab + (first + 2 * i) * SLAB_PITCH + along);
            results[i] = interior_results(out, row + first + 2 * i, column + along, lanes);
        }
        UNROLL for (int i = 0; i < 4; i++) store_output_lanes(lanes_at(out, row + first + 2 * i, column + along), results[i]);
#endif
    } else {
        int end = min(row + 8, (int)out->rows);
        ROLLED for (int at = lane; at < SLAB; at += 32) finish_column(out, row, end, 1, column + at, slab + at, SLAB_PITCH);
    }
}

INLINE void store_warp_sums(const Output* out, int row, int column, const Sum sums[SUMS], local Sum* slab) {
    uint lane = own_lane();
    local Pair* own = (local Pair*)(slab + lane / 4 * SLAB_PITCH) + lane % 4;
    UNROLL for (int left = 0; left < TILE_N; left += SLAB) UNROLL for (int lower = 0; lower < 2; lower++) {
        UNROLL for (int j = 0; j < SLAB / 8; j++) {
            int at = left / 2 + 4 * j + 2 * lower;
            own[4 * j] = (Pair)(sums[at], sums[at + 1]);
        }
        SYNC_WARP();
        store_slab(out, row + 8 * lower, column + left, slab);
        SYNC_WARP();
    }
}
