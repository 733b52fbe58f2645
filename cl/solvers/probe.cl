// One step of estimating the norm of a matrix M that is known only by its products with vectors.
//
// x holds the last product. The step raises `estimate` to the bound that x proves, or to infinity if
// x is not finite, and replaces x with the next vector. Work-groups take matrices in turn.
//
// Where M is the inverse of a matrix whose norm is given as `scale`, the vectors are sqrt(scale)
// times as long, which keeps both them and the products in range. The estimate is then scale ||M||.
// With a `limit` above 0, `verdicts` says whether the estimate has reached it.

// Hager's method for the 1-norm, with Higham's last vector; and the power method for the 2-norm.
enum { UNIFORM, SIGNS, PEAK, ALTERNATING, SCATTERED, NORMALISED };

KERNEL(WORK_ITEMS) ENTRY(global element_t* vectors, Layout vectors_layout, global Real* estimates, Layout estimates_layout,
                         const global Real* scales, Layout scales_layout, int has_scale, global int* verdicts,
                         Layout verdicts_layout, Real limit, long matrices, int order, int next) {
    local Real room[WORK_ITEMS];
    local int places[WORK_ITEMS];
    bool is_first = next == UNIFORM || next == SCATTERED;
    for (long matrix = get_group_id(0); matrix < matrices; matrix += get_num_groups(0)) {
        global element_t* x = vectors + position(vectors_layout, matrix, 0, 0);
        Real length = has_scale ? sqrt(scales[position(scales_layout, matrix, 0, 0)]) : 1;
        Norms norms = vector_norms(x, 1, is_first ? 0 : order, true, room);
        // The sizes are computed anew here, and may be rounded differently.
        int peak = order - 1;
        for (int i = get_local_id(0); next == PEAK && i < peak; i += WORK_ITEMS) {
            if (modulus(load_element(x + i)) >= norms.largest * (1 - 0x1p-20f)) peak = i;
        }
        peak = group_least(peak, places);
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_local_id(0) == 0) {
            global Real* estimate = estimates + position(estimates_layout, matrix, 0, 0);
            Real bound = length * (next == PEAK ? norms.largest : next == NORMALISED ? norms.euclidean : norms.sum);
            *estimate = is_first ? 0 : isnan(bound) ? INFINITY : larger(*estimate, bound);
            if (limit > 0) verdicts[position(verdicts_layout, matrix, 0, 0)] = *estimate >= limit;
        }
        for (int i = get_local_id(0); i < order; i += WORK_ITEMS) {
            Number old = is_first ? 0 : load_element(x + i), value = from_real((Real)1 / order);
            if (next == SIGNS) value = is_zero(old) ? from_real(1) : old / modulus(old);
            if (next == PEAK) value = from_real(i == peak);
            if (next == ALTERNATING) value *= (i & 1 ? -2 : 2) * (1 + (Real)i / max(order - 1, 1)) / 3;
            // No simple pattern, to which the wanted direction could be orthogonal.
            if (next == SCATTERED) value = from_real((int)((i + 1) * (i + 2u) * 0x9E3779B1u) * 0x1p-31f * rsqrt((Real)order));
            if (next == NORMALISED) value = old / norms.euclidean;
            store_element(x + i, value * length);
        }
    }
}
