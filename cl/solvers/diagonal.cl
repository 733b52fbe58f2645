// What the diagonal of a triangular factor says. One work-item takes a run of the matrices.
//
// `status` gets the place of the first zero, counted from 1, or 0. Or else the determinant is
// `fraction` times 2 to the power of `status`, and includes that of the swaps or the reflectors.

enum { FIRST_ZERO, DETERMINANT, WITH_SWAPS, WITH_REFLECTORS };

INLINE Number normalised(Number x, int* exponent) {
    int shift = exponent_of(magnitude(x));
    *exponent += shift;
    return x * power_of_two(-shift);
}

KERNEL(WORK_ITEMS) ENTRY(const global element_t* a, Layout a_layout, const global int* record, Layout record_layout,
                         global element_t* fraction, Layout fraction_layout, global int* status, Layout status_layout,
                         long matrices, int order, int task) {
    long id = get_global_id(0), items = get_global_size(0);
    for (long matrix = matrices * id / items; matrix < matrices * (id + 1) / items; matrix++) {
        Number product = from_real(1);
        int exponent = 0, first_zero = 0;
        for (int i = 0; i < order; i++) {
            Number x = load_element(a + position(a_layout, matrix, i, i));
            if (!first_zero && is_zero(x)) first_zero = i + 1;
            if (task == FIRST_ZERO) continue;
            x = normalised(x, &exponent);
            product = normalised(scale(x, product), &exponent);
            long at = position(record_layout, matrix, 0, i);
            if (task == WITH_SWAPS && record[at] != i + 1) product = -product;
            if (task == WITH_REFLECTORS) {
                // det H = -tau / conj(tau), unless H is the identity.
                Number tau = load_element((const global element_t*)record + at);
                if (!is_zero(tau)) product = PARTS == 1 ? -product : -multiply(product, divide(tau, conjugate_if(true, tau)));
            }
        }
        status[position(status_layout, matrix, 0, 0)] = task == FIRST_ZERO ? first_zero : exponent;
        if (task != FIRST_ZERO) store_element(fraction + position(fraction_layout, matrix, 0, 0), product);
    }
}
