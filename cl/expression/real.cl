// Arithmetic and functions on real numbers.

INLINE LANES OF(add)(LANES a, LANES b) { return a + b; }
INLINE LANES OF(subtract)(LANES a, LANES b) { return a - b; }
INLINE LANES OF(multiply)(LANES a, LANES b) { return a * b; }
INLINE LANES OF(divide)(LANES a, LANES b) { return a / b; }
INLINE LANES OF(shrunk)(LANES x, long divisor) { return x / (PART)divisor; }
INLINE LANES OF(negate)(LANES x) { return -x; }
INLINE LANES OF(recip)(LANES x) { return 1 / x; }
INLINE LANES OF(abs)(LANES x) { return fabs(x); }
INLINE LANES OF(im)(LANES x) { return 0; }
INLINE LANES OF(sigmoid)(LANES x) { return 1 / (1 + exp(-x)); }
INLINE LANES OF(pow)(LANES x, LANES y) { return pow(x, y); }
INLINE LANES OF(atan2)(LANES y, LANES x) { return atan2(y, x); }

// As Rust's `as` does.
INLINE Mask OF(to_i32)(LANES x) { return JOIN(VECTOR(convert_int), _sat)(x != x ? (LANES)(0) : x); }

#define BUILT_IN(name) INLINE LANES JOIN(name##_, TYPE)(LANES x) { return name(x); }
BUILT_IN(sqrt) BUILT_IN(rsqrt) BUILT_IN(exp) BUILT_IN(expm1)
BUILT_IN(log) BUILT_IN(log1p) BUILT_IN(log2) BUILT_IN(log10)
BUILT_IN(asin) BUILT_IN(acos) BUILT_IN(atan)
BUILT_IN(sinh) BUILT_IN(cosh) BUILT_IN(tanh) BUILT_IN(erf)
BUILT_IN(floor) BUILT_IN(ceil) BUILT_IN(round)
#undef BUILT_IN

// One large lane spoils the small ones in PoCL 3.1's vector forms, so then each lane goes alone.
#define PERIODIC(name) \
    INLINE LANES JOIN(name##_, TYPE)(LANES x) { \
        if (WORK_ITEMS > 1 || all(fabs(x) < 100000)) return name(x); \
        OF(Unpacked) pack = {x}; \
        ROLLED for (int w = 0; w < WIDTH; w++) pack.at[w] = name(pack.at[w]); \
        return pack.lanes; \
    }
PERIODIC(sin) PERIODIC(cos) PERIODIC(tan)
#undef PERIODIC

INLINE LANES OF(relu)(LANES x) { ACTIVATE(LANES, RELU, x) return x; }
INLINE LANES OF(gelu)(LANES x) { ACTIVATE(LANES, GELU, x) return x; }
INLINE LANES OF(silu)(LANES x) { ACTIVATE(LANES, SILU, x) return x; }
INLINE LANES OF(gelu_tanh)(LANES x) { ACTIVATE(LANES, GELU_TANH, x) return x; }

// These two make the softmax of a row that is all masked zero, not NaN.
INLINE LANES OF(unmasked)(LANES largest) { return largest == -INFINITY ? (LANES)(0) : largest; }
INLINE LANES OF(recip_unless_zero)(LANES sum) { return 1 / (sum == 0 ? (LANES)(1) : sum); }
