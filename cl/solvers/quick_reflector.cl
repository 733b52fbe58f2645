// householder.cl's reflector, sooner, where neither alpha nor x is extreme beside 2^exponent.

INLINE Reflector quick_reflector(Number alpha, int exponent, Real sum_of_squares) {
    Real shrink = power_of_two(-exponent);
    Number scaled = alpha * shrink;
    Real squares = squared(scaled) + sum_of_squares;
    if (!(sum_of_squares > 0x1p-90f && squares < 0x1p90f)) return reflector(alpha, exponent, sum_of_squares);
    Root length = quick_root(squares);
    Real beta = -copysign(length.root, real_part(scaled));
    Number gap = scaled - from_real(beta);
#if PARTS == 1
    Number gain = quick_reciprocal(gap);
#else
    Number gain = conjugate_if(true, gap) * quick_reciprocal(squared(gap));
#endif
    Number tau = quotient_by(-gap, beta, copysign(length.reciprocal, beta));
    return (Reflector){tau, from_real(beta * power_of_two(exponent)), shrink, gain, conjugate_if(true, gain)};
}
