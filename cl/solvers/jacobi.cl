// A = U diag(values) W^T for each small matrix of a batch, which has no more columns than rows, by
// two-sided Jacobi rotations. A Hermitian A is read from its lower triangle, and has only U.
//
// U and W are products of rotations, so they are orthogonal whatever the rank. A tall A is taken to have
// columns of zeros, which no rotation mixes with the others. Teams take matrices in turn. Another piece
// has their Room and `diagonalise`.

enum { DONE, NOT_FINITE, NO_CONVERGENCE };

#define TEAMS (WORK_ITEMS / TEAM)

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
    local Room rooms[TEAMS];
    local Real notes[WORK_ITEMS], all_found[TEAMS * ORDER];
    int team = get_local_id(0) / TEAM;
    local Room* room = rooms + team;
    local Real* found = all_found + team * ORDER;
    for (long first = get_group_id(0) * TEAMS; first < matrices; first += get_num_groups(0) * TEAMS) {
        // Teams past the end of the batch repeat its last matrix, and store nothing.
        long matrix = min(first + team, matrices - 1);
        bool stores = matrix == first + team;
        Real largest = 0;
        EACH(at, rows * rows) {
            int row = at / rows, column = at % rows;
            bool is_mirrored = is_hermitian && row < column;
            long from = position(x_layout, matrix, is_mirrored ? column : row, is_mirrored ? row : column);
            Number element = column < columns ? conjugate_if(conjugates != is_mirrored, load_element(x + from)) : from_real(0);
            if (is_hermitian && row == column) element = from_real(real_part(element));
            Real size = magnitude(element * (Real)0.5f);
            largest = size == size ? larger(largest, size) : INFINITY;
            room->a[column * PITCH + row] = element;
        }
        notes[get_local_id(0)] = largest;
        SYNCHRONISE;
        for (int member = 0; member < TEAM; member++) largest = larger(largest, notes[team * TEAM + member]);
        // Two factors reach from the least subnormal number.
        int exponent = exponent_of(largest), rest = largest == 0 ? 0 : exponent_of(largest * power_of_two(-exponent));
        EACH(at, rows * rows) {
            local Number* element = room->a + at % rows * PITCH + at / rows;
            *element = isfinite(largest) ? *element * power_of_two(-exponent) * power_of_two(-rest) : from_real(0);
        }
        bool is_diagonal = diagonalise(room, notes, rows, is_hermitian);
        int outcome = !isfinite(largest) ? NOT_FINITE : is_diagonal ? DONE : NO_CONVERGENCE;
        EACH(at, rows) found[at] = settle(DIAGONAL(room, at), LEFT_VECTOR(room, at), RIGHT_VECTOR(room, at), rows, is_hermitian);
        SYNCHRONISE;
        EACH(at, stores && outcome == DONE ? rows : 0) {
            int place = at < columns ? 0 : at;
            for (int other = 0; at < columns && other < columns; other++) {
                place += found[other] == found[at] ? other < at : (found[other] < found[at]) == is_hermitian;
            }
            Number value = from_real(found[at] * power_of_two(rest) * power_of_two(exponent));
            if (place < columns) store_element(values + position(values_layout, matrix, 0, place), value);
            if (place >= kept.s0 && place < kept.s0 + kept.s1) {
                global element_t* to = u_out + position(u_layout, matrix, 0, place - kept.s0);
                store_column(LEFT_VECTOR(room, at), rows, false, to, ROW_STRIDE(u_layout));
            }
            if (place < kept.s2) {
                store_column(RIGHT_VECTOR(room, at), columns, true, w_out + position(w_layout, matrix, 0, place), ROW_STRIDE(w_layout));
            }
        }
        if (stores && MEMBER == 0) status[position(status_layout, matrix, 0, 0)] = outcome;
        SYNCHRONISE;
    }
}
