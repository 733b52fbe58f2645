// Writing a warp's 16 x TILE_N sums, through a buffer of its own, while other warps go on.

// The buffer holds eight rows by SLAB columns of sums, or sixteen of results in a half type.
#define SLAB 64
#define SLAB_PITCH (SLAB + 8)

INLINE void store_slab(const Output* out, int row, int column, const local Sum* slab) {
    uint lane = get_local_id(0) % 32;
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

#ifdef HALF_PAIR
// Rounds before the buffer, which halves its traffic and the waits. Requires beta = 0.
// The generator defines HALF_PAIR, two results in PTX, where there is no more to the epilogue.
INLINE void store_warp_halves(const Output* out, int row, int column, const float* sums, local ushort* slab) {
    uint lane = get_local_id(0) % 32, own = (uint)(size_t)(slab + lane % 16 * SLAB_PITCH + lane / 16 * 8);
    int rows = min(16, (int)out->rows - row), columns = (int)out->columns - column;
    uint misfit = out->column_stride == 1 ? ((ulong)out->c / 2 | out->row_stride | columns) % 8 : 1;
    global ushort* c = out->c + row * out->row_stride + column * out->column_stride;
    UNROLL for (int left = 0; left < TILE_N; left += SLAB) {
        UNROLL for (int j = 0; j < SLAB / 16; j++) {
            uint pairs[4];
            UNROLL for (int i = 0; i < 4; i++) {
                int at = left / 2 + 8 * j + 2 * i;
                __asm__("cvt.rn." HALF_PAIR ".f32 %0, %1, %2;" : "=r"(pairs[i]) : "f"(out->alpha * sums[at + 1]), "f"(out->alpha * sums[at]));
            }
            __asm__ volatile(HOPPER_MARK "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};\n"
                             ::"r"(own + 32 * j), "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3]) : "memory");
        }
        SYNC_WARP();
        if (misfit == 0) {
            int first = lane / 8, along = lane % 8 * 8;
            uint4 held[4];
            UNROLL for (int i = 0; i < 4; i++) held[i] = *(const local uint4*)(slab + (first + 4 * i) * SLAB_PITCH + along);
            UNROLL for (int i = 0; i < 4; i++) {
                if (first + 4 * i < rows && left + along < columns) *(global uint4*)(c + (first + 4 * i) * out->row_stride + left + along) = held[i];
            }
        } else if (misfit % 2 == 0) {
            global ushort* to = c + left + 2 * lane;
            int own_rows = left + 2 * (int)lane < columns ? rows : 0;
            _Pragma("unroll 4") for (int r = 0; r < own_rows; r++, to += out->row_stride) {
                *(global uint*)to = ((const local uint*)(slab + r * SLAB_PITCH))[lane];
            }
        } else {
            ROLLED for (int along = lane; along < min(SLAB, columns - left); along += 32) {
                global ushort* to = c + (left + along) * out->column_stride;
                _Pragma("unroll 4") for (int r = 0; r < rows; r++, to += out->row_stride) *to = slab[r * SLAB_PITCH + along];
            }
        }
        SYNC_WARP();
    }
}
#endif

INLINE void store_warp_sums(const Output* out, int row, int column, const Sum sums[SUMS], local Sum* slab) {
#ifdef HALF_PAIR
    if (is_zero(out->beta)) {
        store_warp_halves(out, row, column, sums, (local ushort*)slab);
        return;
    }
#endif
    uint lane = get_local_id(0) % 32;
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
