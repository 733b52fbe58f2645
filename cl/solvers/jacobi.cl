// A = U diag(values) W^T for each small matrix of a batch, which has no more columns than rows, by
// two-sided Jacobi rotations. A Hermitian A is read from its lower triangle, and has only U.
//
// A round rotates disjoint pairs of rows and columns so that their 2x2 blocks become diagonal. U and W
// are products of rotations, so they are orthogonal whatever the rank. A tall A is taken to have
// columns of zeros, which no rotation mixes with the others. Work-groups take matrices in turn,
// and LINE work-items share a pair.

enum { DONE, NOT_FINITE, NO_CONVERGENCE };

#define MOST_SWEEPS 60
#define PITCH (ORDER + 1)
#define EACH(i, count) for (int i = get_local_id(0); i < (count); i += WORK_ITEMS)
#if WORK_ITEMS > 1
#define SYNCHRONISE barrier(CLK_LOCAL_MEM_FENCE)
#else
#define SYNCHRONISE
#endif

// The unitary matrix whose first column is (c, s), and whose second is (-conj(s), conj(c)).
typedef struct {
    Number c, s;
} Rotation;

// p < q. A pair that is left as it is has q = 0.
typedef struct {
    Rotation left, right;
    int p, q;
} Pair;

INLINE Number conjugate(Number x) { return conjugate_if(true, x); }

// (x, y) = (x, y) R.
INLINE void rotate_pair(Rotation r, Number* x, Number* y) {
    Number first = multiply_add(*x, r.c, multiply(*y, r.s));
    *y = multiply_add(*y, conjugate(r.c), -multiply(*x, conjugate(r.s)));
    *x = first;
}

INLINE void rotate_stored(Rotation r, local Number* x, local Number* y) {
    Number first = *x, second = *y;
    rotate_pair(r, &first, &second);
    *x = first, *y = second;
}

// The smaller rotation that makes a Hermitian 2x2 matrix diagonal. `rise` is the second diagonal
// element less the first.
INLINE Rotation diagonalising(Real rise, Number below) {
    Real length = fabs(rise) + sqrt(rise * rise + 4 * squared(below));
    Number tangent = length > power_of_two(-BIAS / 2) ? below * (copysign((Real)2, rise) / length) : from_real(0);
    Real c = 1 / sqrt(1 + squared(tangent));
    return (Rotation){from_real(c), -tangent * c};
}

INLINE Pair choose_rotations(local const Number* a, int p, int q, bool is_hermitian) {
    Number w = a[p * PITCH + p], x = a[q * PITCH + p], y = a[p * PITCH + q], z = a[q * PITCH + q];
    Pair pair = {{0, 0}, {0, 0}, p, q};
    // The largest element of A is about 1.
    if (larger(magnitude(y), is_hermitian ? 0 : magnitude(x)) <= power_of_two(-FRACTION_BITS - 1)) {
        pair.q = 0;
    } else if (is_hermitian) {
        pair.left = pair.right = diagonalising(real_part(z) - real_part(w), y);
    } else {
        // The right rotation makes the columns orthogonal, and the longer one gives the left.
        Number product = multiply_add(conjugate(x), w, multiply(conjugate(z), y));
        pair.right = diagonalising(squared(x) + squared(z) - squared(w) - squared(y), product);
        rotate_pair(pair.right, &w, &x);
        rotate_pair(pair.right, &y, &z);
        Real first = squared(w) + squared(y), second = squared(x) + squared(z), length = sqrt(larger(first, second));
        pair.left = first >= second ? (Rotation){w / length, y / length} : (Rotation){conjugate(z) / length, -conjugate(x) / length};
    }
    return pair;
}

// Every pair meets once in `places - 1` rounds. Returns whether any was rotated.
INLINE bool take_round(local Number* a, local Number* u, local Number* v, local Pair* pairs, int rows, int round, bool is_hermitian) {
    int count = (rows + 1) / 2, last = 2 * count - 1;
    EACH(k, count) {
        int one = (round + k) % last, other = k == 0 ? last : (round + last - k) % last;
        Pair pair = choose_rotations(a, min(one, other), min(max(one, other), rows - 1), is_hermitian);
        if (other == rows) pair.q = 0;
        pairs[k] = pair;
    }
    SYNCHRONISE;
    bool rotates = false;
    for (int k = 0; k < count; k++) rotates |= pairs[k].q > 0;
    for (int k = get_local_id(0) / LINE; k < count; k += WORK_ITEMS / LINE) {
        Pair pair = pairs[k];
        for (int i = get_local_id(0) % LINE; pair.q > 0 && i < rows; i += LINE) {
            int p = pair.p * PITCH + i, q = pair.q * PITCH + i;
            rotate_stored(pair.right, a + p, a + q);
            rotate_stored(pair.left, u + p, u + q);
            if (!is_hermitian) rotate_stored(pair.right, v + p, v + q);
        }
    }
    SYNCHRONISE;
    for (int k = get_local_id(0) / LINE; k < count; k += WORK_ITEMS / LINE) {
        Pair pair = pairs[k];
        Rotation adjoint = {conjugate(pair.left.c), conjugate(pair.left.s)};
        for (int i = get_local_id(0) % LINE; pair.q > 0 && i < rows; i += LINE) {
            rotate_stored(adjoint, a + i * PITCH + pair.p, a + i * PITCH + pair.q);
            if (i == pair.p || i == pair.q) a[i * PITCH + pair.p + pair.q - i] = 0;
        }
    }
    SYNCHRONISE;
    return rotates;
}

// Brings a column to unit length, which the rounding of many rotations has not quite kept, and
// turns it by `phase`. Returns the length that it had.
INLINE Real normalise(local Number* column, int rows, Number phase) {
    Real squares = 0;
    for (int i = 0; i < rows; i++) squares += squared(column[i]);
    for (int i = 0; i < rows; i++) column[i] = multiply(column[i], phase) / sqrt(squares);
    return sqrt(squares);
}

// Finishes one pair of vectors, and returns their value.
INLINE Real settle(Number diagonal, local Number* u, local Number* v, int rows, bool is_hermitian) {
    Real size = modulus(diagonal);
    Real length = normalise(u, rows, is_hermitian || size < power_of_two(-BIAS / 2) ? from_real(1) : diagonal / size);
    return is_hermitian ? real_part(diagonal) / (length * length) : size / (length * normalise(v, rows, from_real(1)));
}

INLINE void store_column(local const Number* from, int length, bool conjugates, global element_t* to, long stride) {
    for (int i = 0; i < length; i++) store_element(to + i * stride, conjugate_if(conjugates, from[i]));
}

// Eigenvalues ascend, and singular values descend. `kept` is the first column of U that is stored, and
// the numbers of columns of U and of W.
KERNEL(WORK_ITEMS) ENTRY(const global element_t* x, Layout x_layout, global element_t* values, Layout values_layout,
                         global element_t* u_out, Layout u_layout, global element_t* w_out, Layout w_layout,
                         global int* status, Layout status_layout, long matrices, int rows, int columns, int4 kept,
                         int is_hermitian, int conjugates) {
    local Number a[ORDER * PITCH], u[ORDER * PITCH], v[ORDER * PITCH];
    local Pair pairs[ORDER / 2];
    local Real room[WORK_ITEMS], found[ORDER];
    for (long matrix = get_group_id(0); matrix < matrices; matrix += get_num_groups(0)) {
        Real largest = 0;
        EACH(at, rows * rows) {
            int row = at / rows, column = at % rows;
            bool is_mirrored = is_hermitian && row < column;
            long from = position(x_layout, matrix, is_mirrored ? column : row, is_mirrored ? row : column);
            Number element = column < columns ? conjugate_if(conjugates != is_mirrored, load_element(x + from)) : from_real(0);
            if (is_hermitian && row == column) element = from_real(real_part(element));
            Real size = magnitude(element * (Real)0.5f);
            largest = size == size ? larger(largest, size) : INFINITY;
            a[column * PITCH + row] = element;
            u[column * PITCH + row] = v[column * PITCH + row] = from_real(row == column);
        }
        largest = group_largest(largest, room);
        int exponent = exponent_of(largest), outcome = isfinite(largest) ? NO_CONVERGENCE : NOT_FINITE;
        // Two factors reach from the least subnormal number.
        int rest = exponent_of(largest * power_of_two(-exponent));
        if (largest == 0) rest = 0;
        EACH(at, rows * rows) {
            local Number* element = a + at % rows * PITCH + at / rows;
            *element = *element * power_of_two(-exponent) * power_of_two(-rest);
        }
        SYNCHRONISE;
        int rounds = (rows - 1) | 1;
        for (int round = 0, quiet = 0; outcome == NO_CONVERGENCE && round < MOST_SWEEPS * rounds; round++) {
            quiet = take_round(a, u, v, pairs, rows, round % rounds, is_hermitian) ? 0 : quiet + 1;
            if (quiet == rounds) outcome = DONE;
        }
        EACH(at, rows) found[at] = settle(a[at * PITCH + at], u + at * PITCH, v + at * PITCH, rows, is_hermitian);
        SYNCHRONISE;
        EACH(at, outcome == DONE ? rows : 0) {
            int place = at < columns ? 0 : at;
            for (int other = 0; at < columns && other < columns; other++) {
                place += found[other] == found[at] ? other < at : (found[other] < found[at]) == is_hermitian;
            }
            Number value = from_real(found[at] * power_of_two(rest) * power_of_two(exponent));
            if (place < columns) store_element(values + position(values_layout, matrix, 0, place), value);
            if (place >= kept.s0 && place < kept.s0 + kept.s1) {
                global element_t* to = u_out + position(u_layout, matrix, 0, place - kept.s0);
                store_column(u + at * PITCH, rows, false, to, ROW_STRIDE(u_layout));
            }
            if (place < kept.s2) {
                store_column(v + at * PITCH, columns, true, w_out + position(w_layout, matrix, 0, place), ROW_STRIDE(w_layout));
            }
        }
        if (get_local_id(0) == 0) status[position(status_layout, matrix, 0, 0)] = outcome;
        SYNCHRONISE;
    }
}
