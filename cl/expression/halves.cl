// The half types are stored as bits and computed with as f32. They round to nearest, ties to even.

INLINE Lanes_f32 from_f16(Lanes_u16 bits) { return VECTOR(vloada_half)(0, (const half*)&bits); }

INLINE Lanes_u16 to_f16(Lanes_f32 x) {
    Lanes_u16 bits;
    JOIN(VECTOR(vstorea_half), _rte)(x, 0, (half*)&bits);
    return bits;
}

INLINE Lanes_f32 from_bf16(Lanes_u16 bits) { return VECTOR(as_float)(VECTOR(convert_uint)(bits) << 16); }

// A NaN is kept apart, as the carry could make it a number.
INLINE Lanes_u16 to_bf16(Lanes_f32 x) {
    VECTOR(uint) bits = VECTOR(as_uint)(x);
    bits = x != x ? bits | 0x400000u : bits + 0x7fffu + (bits >> 16 & 1u);
    return VECTOR(convert_ushort)(bits >> 16);
}
