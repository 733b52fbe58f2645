// What every expression's kernel shares. A value is a vector of WIDTH lanes along a row.
//
// The other pieces are appended once for each TYPE, and name their functions `<name>_<TYPE>`.

#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)
#define VECTOR(part) JOIN(part, WIDTH)
#define OF(name) JOIN(name##_, TYPE)
#define LANES OF(Lanes)

// A truth in each lane: all ones or all zeros.
typedef VECTOR(int) Mask;
#define TO_MASK(x) VECTOR(convert_int)(x)

INLINE Mask and_mask(Mask a, Mask b) { return a & b; }
INLINE Mask or_mask(Mask a, Mask b) { return a | b; }
INLINE Mask xor_mask(Mask a, Mask b) { return a ^ b; }
INLINE Mask not_mask(Mask a) { return ~a; }
INLINE Mask to_i32_mask(Mask a) { return a & 1; }

INLINE long quotient(long a, long b) {
    if (a < b) return 0;
    // GPUs divide 64-bit integers slowly.
    return a >> 32 ? a / b : (uint)a / (uint)b;
}

// The four indices of an element. A walk's matrices, or else its rows, run over the leading axes
// too, and `extents` has the lengths of axes 1 and 2.
INLINE long4 index_of(long2 extents, long matrix, long row, long column) {
    long outer = quotient(row, extents.s1);
    long first = quotient(matrix + outer, extents.s0);
    return (long4)(first, matrix + outer - first * extents.s0, row - outer * extents.s1, column);
}

INLINE long distance_to(long4 index, long4 strides) {
    return index.s0 * strides.s0 + index.s1 * strides.s1 + index.s2 * strides.s2 + index.s3 * strides.s3;
}

// An index is where the element would lie in an array with these strides.
INLINE Mask indices_from(long first, long stride) {
    return VECTOR(as_int)((uint)first + VECTOR(as_uint)(LANE_NUMBERS) * (uint)stride);
}
