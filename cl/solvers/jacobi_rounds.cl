// Two-sided Jacobi rotations in local memory, for a team that is a whole work-group.
//
// A round rotates disjoint pairs of rows and columns so that their 2x2 blocks become diagonal. LINE
// work-items share a pair.

// p < q. A pair that is left as it is has q = 0.
typedef struct {
    Rotation left, right;
    int p, q;
} Pair;

typedef struct {
    Number a[ORDER * PITCH], u[ORDER * PITCH], v[ORDER * PITCH];
    Pair pairs[ORDER / 2];
} Room;

#define LEFT_VECTOR(room, at) ((room)->u + (at) * PITCH)
#define RIGHT_VECTOR(room, at) ((room)->v + (at) * PITCH)
#define DIAGONAL(room, at) (room)->a[(at) * PITCH + (at)]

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

INLINE Pair choose_rotations(local const Number* a, int p, int q, bool is_hermitian) {
    Number w = a[p * PITCH + p], x = a[q * PITCH + p], y = a[p * PITCH + q], z = a[q * PITCH + q];
    Pair pair = {{0, 0}, {0, 0}, p, q};
    if (is_negligible(larger(magnitude(y), is_hermitian ? 0 : magnitude(x)))) {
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

// Returns whether the matrix became diagonal.
INLINE bool diagonalise(local Room* room, local Real* notes, int rows, bool is_hermitian) {
    EACH(at, rows * rows) {
        int row = at % rows, column = at / rows;
        room->u[column * PITCH + row] = room->v[column * PITCH + row] = from_real(row == column);
    }
    SYNCHRONISE;
    int rounds = (rows - 1) | 1, quiet = 0;
    for (int round = 0; quiet < rounds && round < MOST_SWEEPS * rounds; round++) {
        quiet = take_round(room->a, room->u, room->v, room->pairs, rows, round % rounds, is_hermitian) ? 0 : quiet + 1;
    }
    return quiet == rounds;
}
