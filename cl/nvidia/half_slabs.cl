// What slabs.cl does, for dense rows of a half type with no more to their epilogue than alpha. The sums
// are rounded before the buffer, which halves its traffic and the waits.
//
// The generator defines HALF_PAIR, two results in PTX.

INLINE uint scaled_pair(float alpha, const float* sums) {
    uint pair;
    __asm__("cvt.rn." HALF_PAIR ".f32 %0, %1, %2;" : "=r"(pair) : "f"(alpha * sums[1]), "f"(alpha * sums[0]));
    return pair;
}

// Rows in whole chunks of 16 bytes. The buffer holds all sixteen, by SLAB columns.
INLINE void store_aligned_halves(const Output* out, global ushort* c, int rows, int columns, const float* sums, local ushort* slab) {
    uint lane = own_lane(), own = (uint)(size_t)(slab + lane % 16 * SLAB_PITCH + lane / 16 * 8);
    UNROLL for (int left = 0; left < TILE_N; left += SLAB) {
        UNROLL for (int j = 0; j < SLAB / 16; j++) {
            uint pairs[4];
            UNROLL for (int i = 0; i < 4; i++) pairs[i] = scaled_pair(out->alpha, sums + left / 2 + 8 * j + 2 * i);
            __asm__ volatile(HOPPER_MARK "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};\n"
                             ::"r"(own + 32 * j), "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3]) : "memory");
        }
        SYNC_WARP();
        int first = lane / 8, along = lane % 8 * 8;
        uint4 held[4];
        UNROLL for (int i = 0; i < 4; i++) held[i] = *(const local uint4*)(slab + (first + 4 * i) * SLAB_PITCH + along);
        UNROLL for (int i = 0; i < 4; i++) {
            if (first + 4 * i < rows && left + along < columns) *(global uint4*)(c + (first + 4 * i) * out->row_stride + left + along) = held[i];
        }
        SYNC_WARP();
    }
}

// The elements in 32 bytes. Stores of whole such sectors are the fastest.
#define SECTOR 16
// The buffer also holds eight rows of twice the width, with room to shift each.
#define WIDE_SLAB (2 * SLAB)
#define WIDE_PITCH (2 * SLAB_PITCH)
#define SHIFT_OF(first, row) (int)(((uint)(ulong)(first) / 2 + (row) * (uint)out->row_stride) % SECTOR)

// Writes `count` of the `width` columns of up to eight rows. Each half of the warp takes a row at a time, and
// a work-item takes one of the elements outside its whole sectors, and eight of the others.
INLINE void store_shifted_rows(const Output* out, global ushort* c, const local ushort* slab, int rows, int count, int width, int lane) {
    int own = lane % 16, eight = SECTOR + 8 * own;
    UNROLL for (int pair = 0; pair < 4; pair++) {
        int r = 2 * pair + lane / 16, shift = SHIFT_OF(c, r), end = r < rows ? shift + count : 0;
        global ushort* to = c + r * out->row_stride - shift;
        const local ushort* from = slab + r * WIDE_PITCH;
        int single = own < shift ? width + own : own;
        ushort one = from[single];
        uint4 chunk = *(const local uint4*)(from + eight);
        if (single < end) to[single] = one;
        if (eight + 8 <= min(end, width)) *(global uint4*)(to + eight) = chunk;
    }
    // C's last column may leave part of a chunk.
    ROLLED for (int r = lane / 8; count < width && r < min(rows, 8); r += 4) {
        int shift = SHIFT_OF(c, r), end = min(shift + count, width), at = max(SECTOR, end & -8) + lane % 8;
        if (at < end) c[r * out->row_stride - shift + at] = slab[r * WIDE_PITCH + at];
    }
}

// Rows that start anywhere. Each lies as far into a sector in the buffer as it does in C.
INLINE void store_shifted_halves(const Output* out, global ushort* c, int rows, int columns, const float* sums, local ushort* slab) {
    int lane = own_lane();
    UNROLL for (int left = 0; left < TILE_N; left += WIDE_SLAB) UNROLL for (int top = 0; top < 16; top += 8) {
        int width = TILE_N - left < WIDE_SLAB ? TILE_N - left : WIDE_SLAB, count = min(width, columns - left);
        local ushort* own = slab + lane / 4 * WIDE_PITCH + SHIFT_OF(c, top + lane / 4) + lane % 4 * 2;
        // With a count that depended on `left`, NVIDIA's compiler would move the sums out of registers.
        UNROLL for (int j = 0; j < WIDE_SLAB / 8; j++) if (left + 8 * j < TILE_N) {
            uint pair = scaled_pair(out->alpha, sums + left / 2 + 4 * j + top / 4);
            own[8 * j] = pair, own[8 * j + 1] = pair >> 16;
        }
        SYNC_WARP();
        store_shifted_rows(out, c + top * out->row_stride + left, slab, rows - top, count, width, lane);
        SYNC_WARP();
    }
}

// Returns false, having written nothing, unless beta is zero and C's rows are dense.
INLINE bool store_warp_halves(const Output* out, int row, int column, const float* sums, local ushort* slab) {
    if (!is_zero(out->beta) || out->column_stride != 1) return false;
    int rows = min(16, (int)out->rows - row), columns = (int)out->columns - column;
    global ushort* c = out->c + row * out->row_stride + column;
    if (((ulong)c / 2 | out->row_stride | columns) % 8 == 0) {
        store_aligned_halves(out, c, rows, columns, sums, slab);
    } else {
        store_shifted_halves(out, c, rows, columns, sums, slab);
    }
    return true;
}
