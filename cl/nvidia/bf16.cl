// Rounding to bf16, to nearest even, in one instruction for each pair.

INLINE uint rounded_pair(float low, float high) {
    uint pair;
    __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

INLINE ushort rounded_to_bf16x1(float x) { return rounded_pair(x, 0); }
INLINE ushort4 rounded_to_bf16x4(float4 x) { return as_ushort4((uint2)(rounded_pair(x.x, x.y), rounded_pair(x.z, x.w))); }
