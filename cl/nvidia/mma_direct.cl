// C = epilogue(A B) with `mma.sync`, on operands of any strides and alignment. Requires k >= 1.
//
// Each warp loads its elements straight into the registers that the instruction wants, STEPS
// instructions' worth at a time. SLICES sets of warps take such runs of k in turn, and their sums
// are added in local memory, so a small product with a long k needs no second launch.
//
// The generator defines Held, an element in a register, and names it for PTX: INPUT_TYPE, INPUT_REGISTER.

// The order of k is free, so a work-item takes every fourth element or chunk, and its neighbours those between.
#define PER_STEP (IN_DOUBLE ? 2 : 4)
#define RUN_K (STEPS * PER_STEP * 4)
#define LINES_A (WARP_M / 8)
#define LINES (LINES_A + WARP_N / 8)
#define WARPS_ACROSS (TILE_N / WARP_N)
#define WARPS_IN_SLICE (TILE_M / WARP_M * WARPS_ACROSS)
#define EACH_LINE UNROLL for (int line = 0; line < LINES; line++)

// A branch around each load would keep them from being in flight together. A warp's load takes little of
// each cache line, so it asks for the rest too.
INLINE Held load_if(int is_inside, const global Input_a* from) {
    Held x = 0;
    __asm__ volatile("{\n.reg .pred p;\nsetp.ne.s32 p, %2, 0;\n@p ld.global.L2::128B." INPUT_TYPE " %0, [%1];\n}"
                     : INPUT_REGISTER(x) : "l"((ulong)from), "r"(is_inside));
    return x;
}

INLINE Fragment fragment_of(const Held* x) {
#if IN_DOUBLE
    return (Fragment)(x[0], x[1]);
#else
    return (Fragment)(x[0] + (x[1] << 16), x[2] + (x[3] << 16));
#endif
}

// `left` counts k from this work-item's first element on. `is_whole` promises that a run is left.
INLINE void multiply_run(Running sums[BLOCKS_M][BLOCKS_N][4], const global Input_a* lines[LINES], int2 strides, int left,
                         bool is_whole) {
    Held held[LINES][STEPS * PER_STEP];
    UNROLL for (int at = 0; at < STEPS * PER_STEP; at++) EACH_LINE {
        held[line][at] = load_if(is_whole || 4 * at < left, lines[line] + 4L * at * (line < LINES_A ? strides.x : strides.y));
    }
    // The assembler would otherwise save registers by putting loads off until they are needed.
    __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
    UNROLL for (int at = 0; at < STEPS * PER_STEP; at += PER_STEP) EACH_BLOCK {
        multiply_add_reals(sums[i][j], fragment_of(held[2 * i] + at), fragment_of(held[2 * i + 1] + at),
                           fragment_of(held[LINES_A + j] + at));
    }
}

#if CHUNKS
// Here k is dense and aligned in both factors, and a work-item loads its share of a run as CHUNKS of 16 bytes.
#define CHUNK (16 / INPUT_BYTES)

INLINE Fragment fragment_in(const uint4* chunks, int step) {
#if !IN_DOUBLE
    return step % 2 ? chunks[step / 2].hi : chunks[step / 2].lo;
#elif INPUT_BYTES == 4
    return convert_double2(as_float2(step % 2 ? chunks[step / 2].hi : chunks[step / 2].lo));
#else
    return as_double2(chunks[step]);
#endif
}

// `shift` leads from this work-item's first single element to its first chunk.
INLINE void multiply_chunks(Running sums[BLOCKS_M][BLOCKS_N][4], const global Input_a* lines[LINES], int shift) {
    uint4 held[LINES][CHUNKS];
    UNROLL for (int at = 0; at < CHUNKS; at++) EACH_LINE {
        uint x, y, z, w;
        __asm__ volatile("ld.global.v4.b32 {%0, %1, %2, %3}, [%4];"
                         : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"((ulong)(lines[line] + shift + 4 * CHUNK * at)));
        held[line][at] = (uint4)(x, y, z, w);
    }
    __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
    UNROLL for (int step = 0; step < STEPS; step++) EACH_BLOCK {
        multiply_add_reals(sums[i][j], fragment_in(held[2 * i], step), fragment_in(held[2 * i + 1], step),
                           fragment_in(held[LINES_A + j], step));
    }
}
#endif

KERNEL(WORK_ITEMS) ENTRY(PRODUCT_PARAMETERS JOIN_PARAMETERS) {
    local Stash stashed[SLICES] __attribute__((aligned(16)));
    Tile tile = tile_numbered(get_group_id(0), size, splits, split_depth);
    Output out = OUTPUT_OF_MATRIX(IS_JOINING ? tile.matrix : tile.output_matrix);
    if (!touches_band(&out, tile.row, tile.column, TILE_M, TILE_N)) return;

    uint item = get_local_id(0), warp = item / 32 % WARPS_IN_SLICE, slice = item / 32 / WARPS_IN_SLICE;
    int row = warp / WARPS_ACROSS * WARP_M, column = warp % WARPS_ACROSS * WARP_N;
    int own_line = item % 32 / 4, own_k = item % 4, k = tile.first_k + slice * RUN_K + own_k;
    int2 strides = CHUNKS ? (int2)(1) : (int2)(COLUMN_STRIDE(a_layout), ROW_STRIDE(b_layout));
    a += position(a_layout, tile.matrix, 0, k);
    b += position(b_layout, tile.matrix, k, 0);
    // Lines past a factor's edge repeat its last one; their results are never stored.
    const global Input_a* lines[LINES];
    EACH_LINE {
        lines[line] = line < LINES_A
            ? a + (long)min(tile.row + row + own_line + 8 * line, (int)size.s1 - 1) * (int)ROW_STRIDE(a_layout)
            : b + (long)min(tile.column + column + own_line + 8 * (line - LINES_A), (int)size.s2 - 1) * (int)COLUMN_STRIDE(b_layout);
    }

    Running sums[BLOCKS_M][BLOCKS_N][4];
    EACH_SUM sums[i][j][s] = 0;
    bool is_inside = tile.row + row < size.s1 && tile.column + column < size.s2;
    int left = is_inside ? tile.depth - slice * RUN_K : 0;
    ROLLED for (; left >= RUN_K; left -= SLICES * RUN_K) {
#if CHUNKS
        multiply_chunks(sums, lines, own_k * (CHUNK - 1));
#else
        multiply_run(sums, lines, strides, left, true);
#endif
        EACH_LINE lines[line] += (long)(SLICES * RUN_K) * (line < LINES_A ? strides.x : strides.y);
    }
    if (left > 0) multiply_run(sums, lines, strides, left - own_k, false);

    stash_blocks(stashed[slice], row, column, sums);
    add_slices(stashed);
    JOIN_OR_RETURN(stashed);
    store_stashed_tile(&out, tile, stashed[0]);
}
