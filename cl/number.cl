// Arithmetic on one Number: a Real, or a (real, imaginary) pair when PARTS is 2.
// The generator defines Real, Number and PARTS.

// a * b + c may be one fused operation. fma() would be emulated where the hardware has none.
#pragma OPENCL FP_CONTRACT ON

// Unrolling is a wish. Some drivers print on stderr when it is not granted, even with -w.
#pragma clang diagnostic ignored "-Wpass-failed"

#define INLINE static inline __attribute__((always_inline))
#define NOT_INLINE static __attribute__((noinline))
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define KERNEL(work_items) kernel __attribute__((reqd_work_group_size(work_items, 1, 1))) void

#if PARTS == 1

INLINE Number from_real(Real x) { return x; }
INLINE Real real_part(Number x) { return x; }
INLINE bool is_zero(Number x) { return x == 0; }
INLINE Number conjugate_if(bool wanted, Number x) { return x; }
INLINE Number multiply(Number a, Number b) { return a * b; }
INLINE Number multiply_add(Number a, Number b, Number sum) { return a * b + sum; }
INLINE Number scale(Number factor, Number x) { return factor * x; }

#else

INLINE Number from_real(Real x) { return (Number)(x, 0); }
INLINE Real real_part(Number x) { return x.x; }
INLINE bool is_zero(Number x) { return x.x == 0 && x.y == 0; }
INLINE Number conjugate_if(bool wanted, Number x) { return (Number)(x.x, wanted ? -x.y : x.y); }

INLINE Number multiply(Number a, Number b) {
    return (Number)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE Number multiply_add(Number a, Number b, Number sum) {
    sum.x = a.x * b.x + sum.x;
    sum.y = a.x * b.y + sum.y;
    sum.x = -a.y * b.y + sum.x;
    sum.y = a.y * b.x + sum.y;
    return sum;
}

// A real factor must not turn an infinite part into NaN through 0 * infinity.
INLINE Number scale(Number factor, Number x) {
    return factor.y == 0 ? factor.x * x : multiply(factor, x);
}

#endif

// Where a batch of matrices lies in its buffer, counted in elements.
typedef long4 Layout;
#define BATCH_STRIDE(layout) (layout).s1
#define ROW_STRIDE(layout) (layout).s2
#define COLUMN_STRIDE(layout) (layout).s3

INLINE long position(Layout layout, long matrix, long row, long column) {
    return layout.s0 + matrix * layout.s1 + row * layout.s2 + column * layout.s3;
}
