// Moves eight 16-bit elements from any even address to an aligned one in local memory.

// Two aligned blocks of 16 bytes, or zeros for one that is not wanted. A block that has a wanted
// element lies within its buffer's allocation, and its other elements are dropped.
INLINE uint8 load_blocks(ulong address, int wants_first, int wants_second) {
    uint w[8] = {0};
#define LOAD_BLOCK(i, wanted) \
    __asm__ volatile("{\n.reg .pred p;\nsetp.ne.s32 p, %5, 0;\n@p ld.global.nc.v4.b32 {%0, %1, %2, %3}, [%4];\n}" \
                     : "+r"(w[i]), "+r"(w[i + 1]), "+r"(w[i + 2]), "+r"(w[i + 3]) : "l"(address + 4 * i), "r"(wanted))
    LOAD_BLOCK(0, wants_first);
    LOAD_BLOCK(4, wants_second);
    return (uint8)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]);
}

// Stores the `count` elements that start `offset` bytes into the blocks, and zeros after them.
INLINE void store_chunk(uint to, uint8 blocks, uint offset, int count) {
    uint w[8] = {blocks.s0, blocks.s1, blocks.s2, blocks.s3, blocks.s4, blocks.s5, blocks.s6, blocks.s7};
    // A choice between two of the array's elements would become an index, and move it to memory.
#define CHOOSE(i, step) \
    __asm__("{\n.reg .pred p;\nsetp.ne.u32 p, %2, 0;\nselp.b32 %0, %1, %0, p;\n}" : "+r"(w[i]) : "r"(w[i + step]), "r"(offset & 4 * step))
    UNROLL for (int i = 0; i < 6; i++) CHOOSE(i, 2);
    UNROLL for (int i = 0; i < 5; i++) CHOOSE(i, 1);
    UNROLL for (int i = 0; i < 4; i++) {
        __asm__("shf.r.wrap.b32 %0, %0, %1, %2;" : "+r"(w[i]) : "r"(w[i + 1]), "r"(offset * 8));
        w[i] &= count > 2 * i + 1 ? ~0u : count > 2 * i ? 0xffffu : 0u;
    }
    __asm__ volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3]) : "memory");
}
