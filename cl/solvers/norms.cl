// Norms of one strided vector, by a whole work-group. Each is NaN if an element is.

typedef struct {
    Real sum, largest, euclidean;
} Norms;

// The Euclidean norm takes a second pass, and is left out unless it is wanted.
INLINE Norms vector_norms(const global element_t* x, long stride, long length, bool wants_euclidean, local Real* room) {
    Real sum = 0, largest = 0, squares = 0, lost = 0;
    for (long i = get_local_id(0); i < length; i += WORK_ITEMS) {
        Real size = modulus(load_element(x + i * stride));
        sum += size;
        largest = larger(largest, size);
    }
    sum = group_sum(sum, room);
    largest = group_largest(largest, room);
    int exponent = exponent_of(largest);
    // Kahan's summation, since a CPU's one work-item may add millions of terms.
    for (long i = get_local_id(0); wants_euclidean && i < length && isfinite(largest); i += WORK_ITEMS) {
        Real term = squared(load_element(x + i * stride) * power_of_two(-exponent)) - lost, next = squares + term;
        lost = (next - squares) - term;
        squares = next;
    }
    squares = group_sum(squares, room);
    return (Norms){sum, isnan(sum) ? sum : largest, isfinite(largest) ? sqrt(squares) * power_of_two(exponent) : sum};
}
