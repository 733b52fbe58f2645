// The reduction of chase.cl in one launch, with all work-groups running at once.
//
// Group s takes step s of every sweep, and keeps that step's two blocks in local memory. From one sweep to
// the next they slide one place down the diagonal. Their indices go round in a ring, so nothing moves:
// the group mails its first row to the group above, and gets a new last row from the one below. Its P
// goes down by mail too. Four teams of BAND work-items share the work.

// A group's letters for one sweep.
enum { VECTOR_OF_P = 0, TAU_OF_P = BAND, FIRST_ROW, DIAGONAL = FIRST_ROW + BAND, LETTERS };
#define PLACE(group, sweep, letter) ((2 * (group) + ((sweep) & 1)) * LETTERS + (letter))
#define SYNCHRONISE barrier(CLK_LOCAL_MEM_FENCE)
#define PITCH (BAND + 1)

// The sum of x[i stride] y[i], or with conj(y[i]).
INLINE Number dot_of(const local Number* x, int stride, const local Number* y, bool conjugates) {
    Number sums[4] = {0};
    UNROLL for (int i = 0; i < BAND; i++) {
        sums[i % 4] = multiply_add(x[i * stride], conjugate_if(conjugates, aligned_element(y, i)), sums[i % 4]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// The reflector of (alpha, x). The matrix is near 1, so only a tiny x needs scaling.
INLINE Reflector reflector_of(Number alpha, const local Number* x) {
    Real squares = real_part(dot_of(x, 1, x, true));
    int exponent = 0;
    if (squares < power_of_two(-BIAS / 2)) {
        Real largest = 0;
        ROLLED for (int i = 0; i < BAND; i++) largest = larger(largest, magnitude(x[i]));
        exponent = scaling_exponent(largest, BAND);
        squares = 0;
        ROLLED for (int i = 0; i < BAND; i++) squares += squared(x[i] * power_of_two(-exponent));
    }
    return quick_reflector(alpha, exponent, squares);
}

// One work-item's element of a reflector, and its scalar factor.
INLINE void keep_reflector(global element_t* blocks, int order, int sweep, int step, int index, Number v, Number tau) {
    global element_t* block = blocks + block_start(order, sweep / BAND, step);
    int column = sweep % BAND;
    store_element(block + column * (HEIGHT + 1) + index, v);
    if (index == 0) store_element(block + HEIGHT * BAND + column, tau);
}

// An element of the band, from A's lower one.
INLINE Number band_element(const global element_t* a, Layout layout, int order, bool is_hermitian, int row, int column) {
    int lower = max(row, column), upper = min(row, column);
    bool is_stored = upper >= 0 && lower < order && lower <= upper + BAND && (is_hermitian || row >= column);
    return is_stored ? conjugate_if(row < column, load_element(a + position(layout, 0, lower, upper))) : from_real(0);
}

KERNEL(4 * BAND) ENTRY(const global element_t* a, Layout a_layout, global element_t* diagonals, Layout diagonals_layout,
                       global element_t* blocks, Layout blocks_layout, int order, int is_hermitian, int keeps, MAIL_PARAMETERS) {
    local Number left[BAND][PITCH], square[BAND][PITCH];
    // P from above and this step's own, H, the vector to be reflected, and two vectors of weights.
    local Number p[BAND] ALIGNED, own_p[BAND] ALIGNED, h[BAND] ALIGNED, x[BAND] ALIGNED, y[BAND], z[BAND];
    local Number alpha, tau_of_p, tau_of_own_p, tau_of_h;
    int step = get_group_id(0), team = get_local_id(0) / BAND, i = get_local_id(0) % BAND;
    Mail mail = OPEN_MAIL(0);
    global element_t *h_blocks = blocks + position(blocks_layout, 0, 0, 0), *p_blocks = blocks + position(blocks_layout, 1, 0, 0);
#define RESULT(row, column) (diagonals + position(diagonals_layout, 0, row, column))
#define EACH_OF_SHARE(c, shares, share) UNROLL for (int n = 0, c = (share); n < BAND / (shares); n++, c += (shares))

    for (int c = team, top = 1 + step * BAND; c < BAND; c += 4) {
        left[i][c] = band_element(a, a_layout, order, is_hermitian, top + i, top - BAND + c);
        square[i][c] = band_element(a, a_layout, order, is_hermitian, top + i, top + c);
    }
    if (step == 0 && get_local_id(0) == 0) {
        store_element(RESULT(0, 0), load_element(a + position(a_layout, 0, 0, 0)));
        store_element(RESULT(1, order - 1), from_real(0));
    }
    SYNCHRONISE;

    ROLLED for (int sweep = 0; sweep + 1 + step * BAND < order; sweep++) {
        int first = sweep & (BAND - 1), last = (sweep - 1) & (BAND - 1), index = (i - sweep) & (BAND - 1);
        bool slides = sweep > 0, has_row_below = sweep + (step + 1) * BAND < order;
#define FROM_BELOW(letter) (has_row_below ? await(&mail, PLACE(step + 1, sweep - 1, letter), sweep - 1) : from_real(0))
#define FROM_ABOVE(letter) (step > 0 ? await(&mail, PLACE(step - 1, sweep, letter), sweep) : from_real(0))
#define POST(letter, value) post(&mail, PLACE(step, sweep, letter), sweep, value)
        if (team == 0) p[i] = FROM_ABOVE(VECTOR_OF_P + i);
        if (team == 1 && i == 0) tau_of_p = FROM_ABOVE(TAU_OF_P);
        if (team == 2 && slides && i != last) left[i][last] = square[i][last], left[last][i] = 0;
        if (team == 3 && slides && i == 0) left[last][last] = FROM_BELOW(FIRST_ROW + last);
        SYNCHRONISE;

        // The first step clears the one column that its left block has.
        if (team == 0) {
            y[i] = multiply(-tau_of_p, dot_of(left[i], 1, p, false));
            Number element = step == 0 ? left[i][last] : left[i][first] + y[i];
            x[i] = i == first ? from_real(0) : element;
            if (i == first) alpha = element;
        }
        SYNCHRONISE;

        if (team == 0) {
            Reflector found = reflector_of(alpha, x);
            Number v = i == first ? from_real(1) : reflector_element(&found, x[i]);
            if (is_hermitian) POST(VECTOR_OF_P + i, v);
            if (i == first) {
                if (is_hermitian) POST(TAU_OF_P, found.tau);
                POST(FIRST_ROW + i, found.beta);
                tau_of_h = tau_of_own_p = found.tau;
                if (step == 0) store_element(RESULT(1, sweep), found.beta);
            }
            h[i] = own_p[i] = v;
            if (keeps) keep_reflector(h_blocks, order, sweep, step, index, v, found.tau);
        } else if (team < 3) {
            EACH_OF_SHARE(c, 2, team - 1) left[i][c] = multiply_add(y[i], conjugate_if(true, p[c]), left[i][c]);
        } else if (slides) {
            Number element = FROM_BELOW(i == last ? DIAGONAL : FIRST_ROW + i);
            square[i][last] = is_hermitian ? conjugate_if(true, element) : from_real(0);
            square[last][i] = element;
        }
        SYNCHRONISE;

        if (team < 2) {
            Number weight = multiply(-conjugate_if(true, tau_of_h), dot_of(team == 0 ? &left[0][i] : &square[0][i], PITCH, h, true));
            if (team == 0 && i != first) POST(FIRST_ROW + i, left[first][i] + weight);
            (team == 0 ? y : z)[i] = weight;
            if (team == 1) {
                Number element = conjugate_if(true, square[first][i] + weight);
                x[i] = i == first ? from_real(0) : element;
                if (i == first) alpha = element;
            }
        }
        SYNCHRONISE;

        if (team == 0 && !is_hermitian) {
            Reflector found = reflector_of(alpha, x);
            Number v = i == first ? from_real(1) : reflector_element(&found, x[i]);
            POST(VECTOR_OF_P + i, v);
            if (i == first) POST(TAU_OF_P, found.tau), tau_of_own_p = found.tau;
            own_p[i] = v;
            if (keeps) keep_reflector(p_blocks, order, sweep, step, index, v, found.tau);
        } else if (team == 1) {
            EACH_OF_SHARE(c, 1, 0) left[i][c] = multiply_add(h[i], y[c], left[i][c]);
        } else if (team > 1) {
            EACH_OF_SHARE(c, 2, team - 2) square[i][c] = multiply_add(h[i], z[c], square[i][c]);
        }
        SYNCHRONISE;

        if (team == 0) {
            y[i] = multiply(-tau_of_own_p, dot_of(square[i], 1, own_p, false));
            Number diagonal = from_real(real_part(square[i][i] + y[i]));
            if (i == first) POST(DIAGONAL, diagonal);
            if (i == first && step == 0) store_element(RESULT(0, sweep + 1), diagonal);
        }
        SYNCHRONISE;
        for (int c = team; c < BAND; c += 4) square[i][c] = multiply_add(y[i], conjugate_if(true, own_p[c]), square[i][c]);
        SYNCHRONISE;
    }
}
