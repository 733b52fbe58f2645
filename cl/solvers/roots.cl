// The pivots of Cholesky's method.

INLINE bool has_quick_root(Real x) { return x > 0x1p-100f && x < 0x1p100f; }

// For any other pivot. One that fails is kept, and makes the rest of its column zero.
INLINE Root careful_root(Real x) {
    if (!(x > 0)) return (Root){x, 0};
    Real root = min(sqrt(x), power_of_two(BIAS));
    return (Root){root, 1 / root};
}
