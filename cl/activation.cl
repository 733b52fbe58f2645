// The activations, on a real number or a vector of them. `REAL(literal)` gives it their precision.

#define RELU 32
#define GELU 64
#define SILU 256
#define GELU_TANH 512
#define HAS_ACTIVATION (RELU | GELU | SILU | GELU_TANH)

// erfc keeps the relative accuracy that 1 + erf loses for negative x, and so does the logistic form
// of 1 + tanh. The cut-offs keep 0 * infinity away.
#define ACTIVATE(Type, flags, x) \
    if ((flags) & RELU) x = x < 0 ? (Type)(0) : x; \
    if ((flags) & GELU) x = x < -40 ? (Type)(0) : x / 2 * erfc(-x * REAL(0.7071067811865476)); \
    if ((flags) & (SILU | GELU_TANH)) { \
        Type logit = x; \
        if ((flags) & GELU_TANH) logit *= REAL(1.5957691216057308) + REAL(0.07135481627260025) * x * x; \
        x = x < -800 ? (Type)(0) : x / (1 + exp(-logit)); \
    }
