// Constructs a plane rotation that zeroes the second of two numbers, with the conventions of
// reference BLAS 3.11: rotg from (a, b, c, s), or with `modified`, rotmg from (d1, d2, x1, y1, param).
//
// One work-item. `offsets` locates the first four arguments.

#if PARTS == 1

INLINE void givens(global Real* a, global Real* b, global Real* c, global Real* s) {
    Real f = *a, g = *b;
    if (f == 0 || g == 0) {
        *c = g == 0;
        *s = *b = g != 0;
        *a = g == 0 ? f : g;
        return;
    }
    bool f_leads = fabs(f) > fabs(g);
    Real lead = f_leads ? f : g;
    // One of the two becomes 1, so the squares stay in range and r takes the sign of the larger.
    Real unit = isinf(lead) ? copysign((Real)1, lead) : lead;
    f /= unit;
    g /= unit;
    Real length = sqrt(f * f + g * g), cosine = f / length, sine = g / length;
    *a = unit * length;
    *b = f_leads ? sine : 1 / (cosine != 0 ? cosine : 1);
    *c = cosine;
    *s = sine;
}

#define GAMMA ((Real)4096)

// Brings a weight within (GAMMA^-2, GAMMA^2), and returns the factor for its row of H.
INLINE Real rebalance(Real* weight) {
    Real row = 1;
    while (*weight != 0 && isfinite(*weight)) {
        bool small = fabs(*weight) <= 1 / (GAMMA * GAMMA);
        if (!small && fabs(*weight) < GAMMA * GAMMA) break;
        *weight *= small ? GAMMA * GAMMA : 1 / (GAMMA * GAMMA);
        row *= small ? 1 / GAMMA : GAMMA;
    }
    return row;
}

INLINE void modified_givens(global Real* d1, global Real* d2, global Real* x1, Real y1,
                            global Real* param, long next) {
    Real p1 = *d1 * *x1, p2 = *d2 * y1, q1 = p1 * *x1, q2 = p2 * y1;
    if (!(*d1 < 0) && p2 == 0) {
        param[0] = -2;
        return;
    }
    bool x_leads = fabs(q1) > fabs(q2);
    // The operands are chosen first, since the quotients that are not wanted may divide by zero.
    Real p_ratio = (x_leads ? p2 : p1) / (x_leads ? p1 : p2);
    Real ratio = (x_leads ? y1 : *x1) / (x_leads ? *x1 : y1);
    Real h11 = x_leads ? 1 : p_ratio, h12 = x_leads ? p_ratio : 1;
    Real h21 = x_leads ? -ratio : -1, h22 = x_leads ? 1 : ratio;
    Real u = x_leads ? 1 - h12 * h21 : 1 + h11 * h22;
    if (*d1 < 0 || (x_leads ? !(u > 0) : q2 < 0)) {
        param[0] = -1;
        *d1 = *d2 = *x1 = param[next] = param[2 * next] = param[3 * next] = param[4 * next] = 0;
        return;
    }
    Real first = (x_leads ? *d1 : *d2) / u, second = (x_leads ? *d2 : *d1) / u;
    Real top = rebalance(&first), bottom = rebalance(&second);
    bool full = top != 1 || bottom != 1;
    *x1 = (x_leads ? *x1 : y1) * u * top;
    *d1 = first;
    *d2 = second;
    param[0] = full ? -1 : x_leads ? 0 : 1;
    if (full || !x_leads) {
        param[next] = h11 * top;
        param[4 * next] = h22 * bottom;
    }
    if (full || x_leads) {
        param[2 * next] = h21 * bottom;
        param[3 * next] = h12 * top;
    }
}

#else

INLINE Real larger_part(Number z) { return fmax(fabs(z.x), fabs(z.y)); }
INLINE Real squared(Number z) { return z.x * z.x + z.y * z.y; }

INLINE void givens(global input_t* a, global input_t* b, global Real* c, global input_t* s) {
    Number f = load_input(a), g = load_input(b), phase = from_real(1);
    if (is_zero(g)) {
        *c = 1;
        store_input(s, (Number)(0));
        return;
    }
    Real unit = fmax(larger_part(f), larger_part(g)), f_length = 0;
    if (!is_zero(f)) {
        // f is scaled by itself, since it may vanish beside g.
        phase = f / larger_part(f);
        f_length = sqrt(squared(phase));
        phase /= f_length;
        f_length *= larger_part(f) / unit;
    }
    Number given = g;
    g /= unit;
    Real length = sqrt(f_length * f_length + squared(g));
    *c = is_zero(f) ? 0 : f_length / length;
    store_input(s, multiply(phase, conjugate_if(true, g)) / length);
    if (!is_zero(f)) store_input(a, phase * length * unit);
    else if (given.x == 0 || given.y == 0) store_input(a, from_real(fabs(given.x + given.y)));
    else store_input(a, from_real(length * unit));
}

#endif

KERNEL(1) ENTRY(int modified, global input_t* first, global input_t* second, global Real* third,
                global input_t* fourth, long4 offsets, global Real* param, Layout param_layout) {
    first += offsets.s0;
    second += offsets.s1;
    third += offsets.s2;
    fourth += offsets.s3;
#if PARTS == 1
    if (modified) {
        modified_givens(first, second, third, *fourth, param + param_layout.s0, COLUMN_STRIDE(param_layout));
        return;
    }
#endif
    givens(first, second, third, fourth);
}
