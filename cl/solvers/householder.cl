// The reflector H = I - tau v v^H, with v[0] = 1, for which H^H (alpha, x) = (beta, 0) and beta is
// real. Sums over x are taken of x / 2^exponent, so that they neither overflow nor underflow.

// With this exponent x is no longer than 1, so its sum with another column is no larger than that.
INLINE int scaling_exponent(Real largest, long rows) {
    return min(exponent_of(largest) + (67 - (int)clz(rows)) / 2, BIAS - 1);
}

typedef struct {
    Number tau, beta;
    // The rest of v is x * shrink * gain.
    Real shrink;
    Number gain;
    // Turns a sum of conj(x / 2^exponent) y into the sum of conj(v) y.
    Number dot_gain;
} Reflector;

INLINE Reflector reflector(Number alpha, int exponent, Real sum_of_squares) {
    if (sum_of_squares == 0 && is_zero(alpha - from_real(real_part(alpha)))) {
        return (Reflector){0, alpha, 0, 0, 0};
    }
    int common = max(exponent, exponent_of(magnitude(alpha)));
    Real shrink = power_of_two(-common), ratio = ratio_of_powers(exponent, common);
    alpha *= shrink;
    Real beta = -copysign(sqrt(squared(alpha) + sum_of_squares * ratio * ratio), real_part(alpha));
    Number gap = alpha - from_real(beta), gain = divide(from_real(1), gap);
    return (Reflector){
        -gap / beta, from_real(beta * power_of_two(common)), shrink, gain, conjugate_if(true, gain) * ratio,
    };
}

INLINE Number reflector_element(const Reflector* h, Number x) { return multiply(x * h->shrink, h->gain); }

// H^H takes v times this from a column, given its top element and the sum over the others.
INLINE Number reflected_weight(const Reflector* h, Number top, Number dot) {
    if (is_zero(h->tau)) return 0;
    return multiply(conjugate_if(true, h->tau), multiply_add(h->dot_gain, dot, top));
}
