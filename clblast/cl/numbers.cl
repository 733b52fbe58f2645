// Arrays hold Input and Output, and arithmetic is in Number.

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double Real;
typedef double2 Pair;
#else
typedef float Real;
typedef float2 Pair;
#endif

// Unrolling is a wish, and a driver would print on stderr when it is not granted.
#pragma clang diagnostic ignored "-Wpass-failed"

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
// See runs.cl.
#define EACH_PART(part) UNROLL for (int part = 0; part < DEPTH; part++)

#if COMPLEX
typedef Pair Number;
INLINE bool equals(Number x, Real value) { return x.x == value && x.y == 0; }
INLINE Number product(Number a, Number b) { return a.x * b + a.y * (Number)(-b.y, b.x); }
#else
typedef Real Number;
INLINE bool equals(Number x, Real value) { return x == value; }
INLINE Number product(Number a, Number b) { return a * b; }
#endif

#if HALF_INPUT
typedef ushort Input;
INLINE Number load_input(const global Input* p) { return vload_half(0, (const global half*)p); }
#else
typedef Number Input;
INLINE Number load_input(const global Input* p) { return *p; }
#endif

#if HALF_OUTPUT
typedef ushort Output;
INLINE Number load_output(const global Output* p) { return vload_half(0, (const global half*)p); }
INLINE void store_output(global Output* p, Number x) { vstore_half_rte(x, 0, (global half*)p); }
#else
typedef Number Output;
INLINE Number load_output(const global Output* p) { return *p; }
INLINE void store_output(global Output* p, Number x) { *p = x; }
#endif

// An infinite part times the zero in a complex 1 would be NaN.
INLINE Number scaled(Number factor, Number x) {
    return COMPLEX && equals(factor, 1) ? x : product(factor, x);
}

// *to[part] = terms[part] + beta *to[part], which reads nothing if beta is zero. All is read before
// anything is written, so a place may be listed twice with the same term.
INLINE void accumulate(global Output* to[DEPTH], Number terms[DEPTH], Number beta) {
    if (!equals(beta, 0)) {
        EACH_PART(part) terms[part] += scaled(beta, load_output(to[part]));
    }
    EACH_PART(part) store_output(to[part], terms[part]);
}
