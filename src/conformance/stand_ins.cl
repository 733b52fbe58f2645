// The built-in functions of Intel's and AMD's matrix units, in portable OpenCL C.
//
// Each is written from its vendor's account of which lane and register hold an element (Intel's
// extension specifications, and AMD's matrix instruction calculator), and uses none of the kernels'
// own indexing. A call that breaks one of the vendor's rules gives NaN.

// Every instruction has barriers here, and PoCL is slow to compile many of them.
#undef UNROLL
#define UNROLL ROLLED
#define CALLED __attribute__((noinline))

// Lanes see each other's operands in local memory, as Reals: OPERANDS for each work-item.
#define OPERANDS (INPUT_BYTES == 2 ? 16 : 1)
#define DECLARE_EXCHANGE local Real given_a[WORK_ITEMS * OPERANDS], given_b[WORK_ITEMS * OPERANDS];
#define OF_LANE(operand, lane) (operand + (lane) * OPERANDS)
#define AT(operand, lane, element) taken(OF_LANE(operand, lane) + (element))

#ifdef FINDS_RACES
// Atomics need no fence. One here would hide from Oclgrind a barrier that the kernel lacks.
#define EXCHANGE_FENCE 0
#define EACH_WORD for (int w = 0; w < sizeof(Real) / 4; w++)
typedef union { Real x; uint words[2]; } Words;
INLINE void put(local Real* to, Real x) {
    Words value = {x};
    EACH_WORD atomic_xchg((local uint*)to + w, value.words[w]);
}
INLINE Real taken(const local Real* from) {
    Words value;
    EACH_WORD value.words[w] = atomic_or((local uint*)from + w, 0);
    return value.x;
}
#else
#define EXCHANGE_FENCE CLK_LOCAL_MEM_FENCE
#define put(to, x) (*(to) = (x))
#define taken(from) (*(from))
#endif

#define GIVER(name, Type, value) \
    CALLED void name(local Real* to, const Type* from, int count) { \
        for (int e = 0; e < count; e++) put(to + e, value); \
    }
GIVER(give_f16, ushort, vload_half(e, (const half*)from))
GIVER(give_bf16, ushort, as_float((uint)from[e] << 16))
GIVER(give_real, Real, from[e])

// `compute` gives this lane's results from the operands of all `lanes`, each of `count` elements.
#define COLLECTIVE(compute, lanes, give, A, count_a, B, count_b, a, b, c) ({ \
    A own_a = a; \
    B own_b = b; \
    give(OF_LANE(given_a, get_local_id(0)), (const void*)&own_a, count_a); \
    give(OF_LANE(given_b, get_local_id(0)), (const void*)&own_b, count_b); \
    barrier(EXCHANGE_FENCE); \
    int own_lane = get_local_id(0) % (lanes), lane_0 = get_local_id(0) - own_lane; \
    Sums result = compute(OF_LANE(given_a, lane_0), OF_LANE(given_b, lane_0), own_lane, c); \
    barrier(EXCHANGE_FENCE); \
    result; \
})

// D = A B + C, where element (i, j) of C and D is in register `c_register` of lane `c_lane`.
#define INSTRUCTION(name, m, n, depth, a_ik, b_kj, c_lane, c_register) \
    CALLED Sums name(const local Real* a, const local Real* b, int lane, Sums c) { \
        int j = lane % (n); \
        ROLLED for (int i = 0; i < (m); i++) { \
            if ((c_lane) != lane) continue; \
            Real sum = ((Real*)&c)[c_register]; \
            for (int k = 0; k < (depth); k++) sum += (a_ik) * (b_kj); \
            ((Real*)&c)[c_register] = sum; \
        } \
        return c; \
    }

// AMD. The device may have no `half`, so such vectors stay bits.

#define __builtin_amdgcn_sched_barrier(mask)
#undef as_half8
#undef as_half16
#define as_half8 as_ushort8
#define as_half16 as_ushort16

// RDNA 3 wants the same operands in both halves of the wave.
#define TWICE(x, lane, k) (AT(x, lane, k) == AT(x, (lane) + 16, k) ? AT(x, lane, k) : NAN)
INSTRUCTION(rdna3, 16, 16, 16, TWICE(a, i, k), TWICE(b, j, k), 16 * i % 32 + j, i / 2)
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c) \
    COLLECTIVE(rdna3, 32, give_f16, ushort16, 16, ushort16, 16, a, b, c)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(a, b, c) \
    COLLECTIVE(rdna3, 32, give_bf16, short16, 16, short16, 16, a, b, c)

#define RDNA4_AT(x, line) AT(x, 16 * (k / 4 % 2) + (line), 2 * (2 * (k / 8) + k / 2 % 2) + k % 2)
INSTRUCTION(rdna4, 16, 16, 16, RDNA4_AT(a, i), RDNA4_AT(b, j), 16 * (i / 8) + j, i % 8)
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c) \
    COLLECTIVE(rdna4, 32, give_f16, ushort8, 8, ushort8, 8, a, b, c)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(a, b, c) \
    COLLECTIVE(rdna4, 32, give_bf16, short8, 8, short8, 8, a, b, c)

INSTRUCTION(cdna_16, 16, 16, 16, AT(a, 16 * (k / 4) + i, k % 4), AT(b, 16 * (k / 4) + j, k % 4),
            16 * (i / 4) + j, i % 4)
INSTRUCTION(cdna_32, 16, 16, 4, AT(a, 16 * k + i, 0), AT(b, 16 * k + j, 0), 16 * (i / 4) + j, i % 4)
INSTRUCTION(cdna_64, 16, 16, 4, AT(a, 16 * k + i, 0), AT(b, 16 * k + j, 0), 16 * (i % 4) + j, i / 4)
// The last three arguments would broadcast or negate operands.
#define MFMA_WITH(compute, give, Type, count, a, b, c, cbsz, abid, blgp) \
    COLLECTIVE(compute, 64, give, Type, count, Type, count, a, b, (cbsz) | (abid) | (blgp) ? (Sums)(NAN) : c)
#define __builtin_amdgcn_mfma_f32_16x16x16f16(...) MFMA_WITH(cdna_16, give_f16, ushort4, 4, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(...) MFMA_WITH(cdna_16, give_bf16, short4, 4, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_16x16x4f32(...) MFMA_WITH(cdna_32, give_real, float, 1, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f64_16x16x4f64(...) MFMA_WITH(cdna_64, give_real, double, 1, __VA_ARGS__)

// Intel.

#undef cl_intel_split_work_group_barrier
#define intel_reqd_sub_group_size(size)
#undef get_sub_group_id
#undef get_sub_group_local_id
#define get_sub_group_id() ((uint)get_local_id(0) / SUB_GROUP)
#define get_sub_group_local_id() ((uint)get_local_id(0) % SUB_GROUP)

// Component i of `a` is a lane's share of row i: two elements in sub-groups of 8, and one in 16.
#if SUB_GROUP == 8
INSTRUCTION(dpas, 8, 8, 16, AT(a, k / 2, 2 * i + k % 2), AT(b, j, k), j, i)
#define DPAS(give, a, b, c) COLLECTIVE(dpas, 8, give, int8, 16, int8, 16, a, b, c)
#else
INSTRUCTION(dpas, 8, 16, 16, AT(a, k, i), AT(b, j, k), j, i)
#define DPAS(give, a, b, c) COLLECTIVE(dpas, 16, give, short8, 8, int8, 16, a, b, c)
#endif
#define intel_sub_group_f16_f16_matrix_mad_k16(a, b, c) DPAS(give_f16, a, b, c)
#define intel_sub_group_bf16_bf16_matrix_mad_k16(a, b, c) DPAS(give_bf16, a, b, c)

#define BLOCK_READ(name, Type) \
    Type##8 name(const local Type* p) { \
        Type values[8]; \
        for (int e = 0; e < 8; e++) values[e] = p[get_sub_group_local_id() + e * SUB_GROUP]; \
        return (size_t)p % 16 == 0 ? vload8(0, values) : (Type##8)(-1); \
    }
BLOCK_READ(local_block_read_32, uint)
BLOCK_READ(local_block_read_16, ushort)
#undef intel_sub_group_block_read8
#undef intel_sub_group_block_read_us8
#define intel_sub_group_block_read8 local_block_read_32
#define intel_sub_group_block_read_us8 local_block_read_16

#define REGION global void* base, int width, int height, int pitch

// The 16 bits at column x and row y of a region, or zero outside it. `first_x` starts the block.
CALLED uint region_at(REGION, int first_x, int x, int y) {
    bool is_defined = SUB_GROUP == 16 && first_x % 2 == 0 && (size_t)base % 64 == 0 && width >= 64
                      && width <= 1 << 24 && width % 4 == 0 && height > 0 && height <= 1 << 24
                      && pitch >= width && pitch % 16 == 0;
    if (!is_defined) return 0xffff;
    if (x < 0 || 2 * x >= width || y < 0 || y >= height) return 0;
    return ((const global ushort*)base)[(long)y * pitch / 2 + x];
}
#define REGION_AT(first_x, right, down) \
    region_at(base, width, height, pitch, first_x, (first_x) + (right), coord.y + (down))

// The kernels pass vectors of other types as destinations.
typedef ushort __attribute__((may_alias)) AnyUshort;
typedef uint __attribute__((may_alias)) AnyUint;

void read_32r16x2c(REGION, int2 coord, private AnyUshort* to) {
    for (int block = 0; block < 2; block++) for (int row = 0; row < 32; row++) {
        *to++ = REGION_AT(coord.x, 16 * block + get_sub_group_local_id(), row);
    }
}

void read_transform_32r16x2c(REGION, int2 coord, private AnyUint* to) {
    for (int block = 0; block < 2; block++) for (int row = 0; row < 32; row += 2) {
        int column = 16 * block + get_sub_group_local_id();
        *to++ = REGION_AT(coord.x, column, row) | REGION_AT(coord.x, column, row + 1) << 16;
    }
}

void read_transpose_16r8x1c(REGION, int2 coord, private AnyUint* to) {
    for (int column = 0; column < 16; column += 2) {
        int row = get_sub_group_local_id();
        *to++ = REGION_AT(2 * coord.x, column, row) | REGION_AT(2 * coord.x, column + 1, row) << 16;
    }
}

#define intel_sub_group_2d_block_read_16b_32r16x2c read_32r16x2c
#define intel_sub_group_2d_block_read_transform_16b_32r16x2c read_transform_32r16x2c
#define intel_sub_group_2d_block_read_transpose_32b_16r8x1c read_transpose_16r8x1c
#define intel_sub_group_2d_block_prefetch_16b_8r16x2c(...)
