// Plane rotations, for Jacobi's methods. TEAM work-items share a matrix, whose largest element is about 1.

#define MOST_SWEEPS 60
#define PITCH (ORDER + 1)
#define MEMBER ((int)get_local_id(0) % TEAM)
#define EACH(i, count) for (int i = MEMBER; i < (count); i += TEAM)
#if WORK_ITEMS > 1
#define SYNCHRONISE barrier(CLK_LOCAL_MEM_FENCE)
#else
#define SYNCHRONISE
#endif

// The unitary matrix whose first column is (c, s), and whose second is (-conj(s), conj(c)).
typedef struct {
    Number c, s;
} Rotation;

INLINE Number conjugate(Number x) { return conjugate_if(true, x); }

INLINE bool is_negligible(Real size) { return size <= power_of_two(-FRACTION_BITS - 1); }

// The smaller rotation that makes a Hermitian 2x2 matrix diagonal. `rise` is the second diagonal
// element less the first.
INLINE Rotation diagonalising(Real rise, Number below) {
#if defined(WARP) && FRACTION_BITS > 32
    // A whole team waits for this, and `below` is never tiny here.
    Real length = fabs(rise) + quick_root(rise * rise + 4 * squared(below)).root;
    Number tangent = below * (copysign((Real)2, rise) * quick_reciprocal(length));
    Real c = quick_root(1 + squared(tangent)).reciprocal;
#else
    Real length = fabs(rise) + sqrt(rise * rise + 4 * squared(below));
    Number tangent = length > power_of_two(-BIAS / 2) ? below * (copysign((Real)2, rise) / length) : from_real(0);
    Real c = 1 / sqrt(1 + squared(tangent));
#endif
    return (Rotation){from_real(c), -tangent * c};
}
