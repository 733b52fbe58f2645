// The quadratic work of a merge in divide and conquer, in double precision. `divide_and_conquer/secular.rs`
// and `merge.rs` have the same methods for the host, and say why they are so.
//
// A work-group takes one root, one element of z, or one vector.

#define MOST_STEPS 400
#define EACH_POLE for (int i = get_local_id(0); i < e.count; i += WORK_ITEMS)

GROUP_REDUCTION(group_product, Real, x * y)
GROUP_REDUCTION(group_sums, double4, x + y)

typedef struct {
    const global double *poles, *z;
    int count;
    bool is_squared;
} Equation;

typedef struct {
    double origin, offset;
} Root;

INLINE double gap(Equation e, double pole, double origin) { return (pole - origin) * (e.is_squared ? pole + origin : 1); }

INLINE double distance_from(Equation e, double pole, Root root) { return gap(e, pole, root.origin) - root.offset; }

INLINE double root_between(double constant_term, double near, double far, double width) {
    double linear = constant_term * width + near + far, other = constant_term * width - near + far;
    double radical = sqrt(other * other + 4 * near * far);
    return linear > 0 ? 2 * near * width / (linear + radical) : (linear - radical) / (2 * constant_term);
}

INLINE Root find_root(Equation e, int index, local double4* room) {
    bool is_last = index == e.count - 1;
    double lower = e.poles[index], upper = e.poles[min(index + 1, e.count - 1)], weights = 0;
    EACH_POLE weights += is_last ? e.z[i] * e.z[i] : 0;
    weights = group_sums((double4)(weights), room).x;
    double width = is_last ? weights : gap(e, upper, lower);
    Root root = {lower, is_last ? width : width / 2};
    double least = 0, most = root.offset;
    bool is_found = false;
    for (int step = 0; step < MOST_STEPS && !is_found; step++) {
        // The terms of the poles up to this one and their slope, and then the others'.
        double4 sums = 0;
        EACH_POLE {
            double ratio = e.z[i] / distance_from(e, e.poles[i], root);
            double2 term = (double2)(e.z[i], ratio) * ratio;
            sums += i <= index ? (double4)(term, 0, 0) : (double4)(0, 0, term);
        }
        sums = group_sums(sums, room);
        double value = 1 + sums.x + sums.z;
        is_found = fabs(value) <= 2 * DBL_EPSILON * (1 + sums.z - sums.x);
        if (!is_last && step == 0 && value < 0) root = (Root){upper, -root.offset}, least = root.offset, most = 0;
        if (value > 0) most = root.offset;
        else least = root.offset;

        double down = distance_from(e, lower, root), up = distance_from(e, upper, root);
        double constant_term = value - down * sums.y - up * sums.w, lower_weight = down * down * sums.y, upper_weight = up * up * sums.w;
        double guess = is_last ? lower_weight / constant_term
                       : root.origin == lower ? root_between(constant_term, lower_weight, upper_weight, width)
                                              : -root_between(-constant_term, upper_weight, lower_weight, width);
        double next = least < guess && guess < most ? guess : (least + most) / 2;
        is_found |= fabs(guess - root.offset) <= 2 * DBL_EPSILON * fabs(guess) || fabs(next - root.offset) <= 2 * DBL_EPSILON * fabs(next);
        if (!is_found) root.offset = next;
    }
    return root;
}

INLINE double corrected(Equation e, int index, const global Root* roots, local double* room) {
    double pole = e.poles[index], product = 1;
    EACH_POLE product *= distance_from(e, pole, roots[i]) / (i == e.count - 1 ? -1 : gap(e, pole, e.poles[i + (i >= index)]));
    return copysign(sqrt(group_product(product, room)), e.z[index]);
}

INLINE double element_of_vector(Equation e, int i, Root root, bool is_left) {
    double element = e.z[i] / distance_from(e, e.poles[i], root);
    return !is_left ? element : i == 0 ? -1 : element * e.poles[i];
}

// `numbers` has the poles and z. The roots and the corrected z are appended to them. For vectors
// of `length`, these follow instead: each row's pole, or -1; each vector's root and -1, or two zeros and its one row;
// and the `rotations`, as two rows, a cosine and a sine.
KERNEL(WORK_ITEMS) ENTRY(global double* numbers, global output_t* vectors, int count, int is_squared, int is_left, int length,
                         int rotations) {
    local double4 room[WORK_ITEMS];
    Equation e = {numbers, numbers + count, count, is_squared};
    int index = get_group_id(0), id = get_local_id(0);
    numbers += 2 * count;
#if FINDS_ROOTS
    Root root = find_root(e, index, room);
    if (id == 0) ((global Root*)numbers)[index] = root;
#elif CORRECTS_Z
    double z = corrected(e, index, (const global Root*)numbers, (local double*)room);
    if (id == 0) numbers[2 * count + index] = z;
#else
    const global double *own = numbers + length + 3 * index, *turns = numbers + length + 3 * get_num_groups(0);
    Root root = {own[0], own[1]};
    int only_row = own[2];
    double squares = 0;
    EACH_POLE squares += only_row < 0 ? squared(element_of_vector(e, i, root, is_left)) : 1;
    double factor = 1 / sqrt(group_sum(squares, (local double*)room));
    vectors += (long)index * length;
    for (int row = id; row < length; row += WORK_ITEMS) {
        int pole = numbers[row];
        store_output(vectors + row, only_row >= 0 || pole < 0 ? row == only_row : factor * element_of_vector(e, pole, root, is_left));
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    // Rotations of one row follow each other, and it is rounded once for all of them.
    for (int at = id == 0 ? rotations - 1 : -1; at >= 0;) {
        int kept = turns[4 * at];
        double x = load_output(vectors + kept);
        for (; at >= 0 && turns[4 * at] == kept; at--) {
            global output_t* dropped = vectors + (int)turns[4 * at + 1];
            double y = load_output(dropped), cosine = turns[4 * at + 2], sine = turns[4 * at + 3];
            store_output(dropped, sine * x + cosine * y);
            x = cosine * x - sine * y;
        }
        store_output(vectors + kept, x);
    }
#endif
}
