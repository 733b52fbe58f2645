// Jacobi rotations of a Hermitian matrix in registers, for teams of ORDER / 2 work-items.
//
// The indices stand in a line. A round rotates and exchanges every other pair of neighbours, and the next
// round the others, so a sweep of ORDER rounds pairs each with each and reverses the line. The line is bent
// into a ring that turns by one place after a round, which makes all rounds alike: member k has columns 2k
// and 2k + 1 of A and those rows of U, each counted from element 2k, and hands one column on.

typedef struct {
    // The last 8 put neighbouring teams in different banks.
    Number a[ORDER * PITCH + 8];
    Rotation rotations[TEAM];
} Room;

// The result takes A's place.
#define LEFT_VECTOR(room, at) ((room)->a + (at) * PITCH)
#define RIGHT_VECTOR LEFT_VECTOR
#define DIAGONAL(room, at) (room)->a[(at) * PITCH + ORDER]

#define EACH_PLACE UNROLL for (int i = 0; i < ORDER; i++)

// (y, x) = (x, y) R, for a real c. The line's two ends have (0, 1), which leaves them as they are.
INLINE void rotate_and_exchange(Rotation r, Number* x, Number* y) {
    Real c = real_part(r.c);
    Number first = multiply_add(*y, r.s, *x * c);
    *x = multiply_add(*x, c == 0 ? r.s : -conjugate(r.s), *y * c);
    *y = first;
}

// Columns x and y, and rows p and q. Returns whether this member's pair was rotated.
INLINE bool take_round(local Room* room, Number* x, Number* y, Number* p, Number* q, bool are_ends, bool may_rotate) {
    bool rotates = may_rotate && !are_ends && !is_negligible(magnitude(x[1]));
    Rotation own = {from_real(!are_ends), from_real(are_ends)};
    if (rotates) own = diagonalising(real_part(y[1]) - real_part(x[0]), x[1]);
    room->rotations[MEMBER] = own;
    SYNCHRONISE;
    EACH_PLACE rotate_and_exchange(own, x + i, y + i);
    UNROLL for (int i = 0; i < ORDER; i += 2) {
        Rotation r = room->rotations[(MEMBER + i / 2) % TEAM], adjoint = {r.c, conjugate(r.s)};
        rotate_and_exchange(adjoint, x + i, x + i + 1);
        rotate_and_exchange(adjoint, y + i, y + i + 1);
        rotate_and_exchange(r, p + i, p + i + 1);
        rotate_and_exchange(r, q + i, q + i + 1);
    }
    if (rotates) x[1] = y[0] = from_real(0);
    EACH_PLACE room->a[(i + 1) % ORDER * TEAM + (MEMBER + TEAM - 1) % TEAM] = x[i];
    SYNCHRONISE;
    Number first_p = p[0], first_q = q[0];
    EACH_PLACE {
        x[i] = y[(i + 1) % ORDER];
        p[i] = i + 1 < ORDER ? p[(i + 1) % ORDER] : first_p;
        q[i] = i + 1 < ORDER ? q[(i + 1) % ORDER] : first_q;
    }
    EACH_PLACE y[i] = room->a[i * TEAM + MEMBER];
    return rotates;
}

// Returns whether the matrix became diagonal. A team that is done waits for the others with no change.
INLINE bool diagonalise(local Room* room, local Real* notes, int rows, bool is_hermitian) {
    Number x[ORDER], y[ORDER], p[ORDER], q[ORDER];
    int own = 2 * MEMBER, sweeps = 0;
    SYNCHRONISE;
    EACH_PLACE {
        int other = (own + i) % ORDER;
        x[i] = own < rows && other < rows ? room->a[own * PITCH + other] : from_real(0);
        y[i] = own + 1 < rows && other < rows ? room->a[(own + 1) * PITCH + other] : from_real(0);
        p[i] = from_real(i == 0), q[i] = from_real(i == 1);
    }
    bool is_busy = true;
    for (bool any_is_busy = true; any_is_busy && sweeps < MOST_SWEEPS; sweeps++) {
        bool rotated = false;
        ROLLED for (int round = 0; round < ORDER; round++) {
            rotated |= take_round(room, x, y, p, q, (own + round) % ORDER == ORDER - 1, is_busy);
        }
        notes[get_local_id(0)] = rotated;
        SYNCHRONISE;
        is_busy = any_is_busy = false;
        for (int id = 0; id < WORK_ITEMS; id++) {
            any_is_busy |= notes[id] != 0;
            is_busy |= notes[id] != 0 && id / TEAM == get_local_id(0) / TEAM;
        }
    }
    int reversal = sweeps % 2 * (ORDER - 1);
    EACH_PLACE {
        local Number* column = LEFT_VECTOR(room, (own + i) % ORDER ^ reversal);
        column[own] = p[i], column[own + 1] = q[i];
    }
    DIAGONAL(room, own ^ reversal) = x[0];
    DIAGONAL(room, (own + 1) ^ reversal) = y[1];
    SYNCHRONISE;
    return !is_busy;
}
