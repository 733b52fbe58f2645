// The reduction of chase.cl in one launch, with all work-groups running at once.
//
// Group s takes step s of every sweep, and keeps that step's two blocks in local memory. From one sweep to
// the next they slide one place down the diagonal. Their indices go round in a ring, so nothing moves:
// the group mails its first row to the group above, and gets a new last row from the one below. Its P
// goes down by mail too. Four neighbouring work-items share a row or a column.

// A group's letters for one sweep.
enum { VECTOR_OF_P = 0, TAU_OF_P = BAND, FIRST_ROW, DIAGONAL = FIRST_ROW + BAND, LETTERS };
#define PLACE(group, sweep, letter) ((2 * (group) + ((sweep) & 1)) * LETTERS + (letter))
#define SYNCHRONISE barrier(CLK_LOCAL_MEM_FENCE)
// It spreads those of a warp over the banks, along rows and columns alike.
#define PITCH (BAND + 4)
#define SHARE (BAND / 4)
// A work-item's places in a row or a column.
#define EACH_OWN UNROLL for (int n = 0, k = get_local_id(0) % 4; n < SHARE; n++, k += 4)

// The sum over four neighbours. The whole group calls it.
INLINE Number sum_of_four(Number x, local Number* room) {
#if WARP == 1
    int id = get_local_id(0), first = id & -4;
    room[id] = x;
    SYNCHRONISE;
    x = (room[first] + room[first + 1]) + (room[first + 2] + room[first + 3]);
    SYNCHRONISE;
#else
    UNROLL for (int distance = 1; distance < 4; distance *= 2) {
        Contents other = {x};
        UNROLL for (int w = 0; w < WORDS; w++) __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(other.words[w]) : "r"(distance));
        x += other.number;
    }
#endif
    return x;
}

// The sum of x y, or of x conj(y), over a whole row or column.
INLINE Number dot_of(const Number x[SHARE], const Number y[SHARE], bool conjugates, local Number* room) {
    Number sums[2] = {0};
    EACH_OWN sums[n % 2] = multiply_add(x[n], conjugate_if(conjugates, y[n]), sums[n % 2]);
    return sum_of_four(sums[0] + sums[1], room);
}

// The reflector of x, whose first element is at `first`. Sets `v` to this work-item's share of its vector.
// The matrix is near 1, so only a tiny x needs scaling.
INLINE Reflector reflector_of(const local Number* x, int first, Number v[SHARE], local Number* room) {
    EACH_OWN v[n] = k == first ? from_real(0) : x[k];
    Real squares = real_part(dot_of(v, v, true, room));
    int exponent = 0;
    if (squares < power_of_two(-BIAS / 2)) {
        Real largest = 0;
        ROLLED for (int k = 0; k < BAND; k++) largest = larger(largest, k == first ? 0 : magnitude(x[k]));
        exponent = scaling_exponent(largest, BAND);
        squares = 0;
        ROLLED for (int k = 0; k < BAND; k++) squares += k == first ? 0 : squared(x[k] * power_of_two(-exponent));
    }
    Reflector found = quick_reflector(x[first], exponent, squares);
    EACH_OWN v[n] = k == first ? from_real(1) : reflector_element(&found, v[n]);
    return found;
}

// row = row H, or column = H^H column. Returns the new element at `first`, to the work-item that has it.
INLINE Number reflect_line(local Number* line, bool is_column, const Number v[SHARE], Number tau, int first, local Number* room) {
    int stride = is_column ? PITCH : 1;
    Number x[SHARE], before = first % 4 == get_local_id(0) % 4 ? line[first * stride] : from_real(0);
    EACH_OWN x[n] = line[k * stride];
    Number weight = multiply(-conjugate_if(is_column, tau), dot_of(x, v, is_column, room));
    EACH_OWN line[k * stride] = multiply_add(conjugate_if(!is_column, v[n]), weight, x[n]);
    return before + weight;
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
    local Number left[BAND][PITCH], square[BAND][PITCH], room[WARP == 1 ? 4 * BAND : 1];
    // The P from above with its scalar factor, and the vector that the next reflector comes from.
    local Number p[BAND + 1], x[BAND];
    int step = get_group_id(0), id = get_local_id(0), line = id / 4, team = id / BAND, i = id % BAND;
    Mail mail = OPEN_MAIL(0);
    global element_t *h_blocks = blocks + position(blocks_layout, 0, 0, 0), *p_blocks = blocks + position(blocks_layout, 1, 0, 0);
#define RESULT(row, column) (diagonals + position(diagonals_layout, 0, row, column))

    for (int c = team, top = 1 + step * BAND; c < BAND; c += 4) {
        left[i][c] = band_element(a, a_layout, order, is_hermitian, top + i, top - BAND + c);
        square[i][c] = band_element(a, a_layout, order, is_hermitian, top + i, top + c);
    }
    if (step == 0 && id == 0) {
        store_element(RESULT(0, 0), load_element(a + position(a_layout, 0, 0, 0)));
        store_element(RESULT(1, order - 1), from_real(0));
    }
    SYNCHRONISE;

    ROLLED for (int sweep = 0; sweep + 1 + step * BAND < order; sweep++) {
        int first = sweep & (BAND - 1), last = (sweep - 1) & (BAND - 1), index = (i - sweep) & (BAND - 1);
        bool slides = sweep > 0, has_row_below = sweep + (step + 1) * BAND < order, has_first = id % 4 == first % 4;
#define FROM_BELOW(letter) (has_row_below ? await(&mail, PLACE(step + 1, sweep - 1, letter), sweep - 1) : from_real(0))
#define FROM_ABOVE(letter) (step > 0 ? await(&mail, PLACE(step - 1, sweep, letter), sweep) : from_real(0))
#define POST(letter, value) post(&mail, PLACE(step, sweep, letter), sweep, value)
#define OWN_ELEMENT(h) (i == first ? from_real(1) : reflector_element(&h, x[i]))
        if (id <= BAND) p[id] = FROM_ABOVE(VECTOR_OF_P + id);
        if (team == 2 && slides && i != last) left[i][last] = square[i][last], left[last][i] = 0;
        if (team == 3 && slides && i == 0) left[last][last] = FROM_BELOW(FIRST_ROW + last);
        SYNCHRONISE;

        Number v[SHARE];
        EACH_OWN v[n] = p[k];
        Number element = reflect_line(left[line], false, v, p[BAND], first, room);
        // The first step clears the one column that its left block has.
        if (step == 0 ? id % 4 == last % 4 : has_first) x[line] = step == 0 ? left[line][last] : element;
        SYNCHRONISE;

        Reflector h = reflector_of(x, first, v, room);
        if (team == 0 && is_hermitian) POST(VECTOR_OF_P + i, OWN_ELEMENT(h));
        if (team == 1 && i < 2 && (i == 0 || is_hermitian)) POST(i == 0 ? FIRST_ROW + first : TAU_OF_P, i == 0 ? h.beta : h.tau);
        if (team == 1 && i == 0 && step == 0) store_element(RESULT(1, sweep), h.beta);
        if (team == 2 && keeps) keep_reflector(h_blocks, order, sweep, step, index, OWN_ELEMENT(h), h.tau);
        if (team == 3 && slides) {
            element = FROM_BELOW(i == last ? DIAGONAL : FIRST_ROW + i);
            square[i][last] = is_hermitian ? conjugate_if(true, element) : from_real(0);
            square[last][i] = element;
        }
        element = reflect_line(&left[0][line], true, v, h.tau, first, room);
        if (has_first && line != first) POST(FIRST_ROW + line, element);
        SYNCHRONISE;

        element = reflect_line(&square[0][line], true, v, h.tau, first, room);
        if (has_first) x[line] = conjugate_if(true, element);
        SYNCHRONISE;

        if (!is_hermitian) {
            h = reflector_of(x, first, v, room);
            if (id <= BAND) POST(VECTOR_OF_P + id, id == BAND ? h.tau : OWN_ELEMENT(h));
            if (team == 2 && keeps) keep_reflector(p_blocks, order, sweep, step, index, OWN_ELEMENT(h), h.tau);
        }
        element = from_real(real_part(reflect_line(square[line], false, v, h.tau, first, room)));
        if (has_first && line == first) {
            POST(DIAGONAL, element);
            if (step == 0) store_element(RESULT(0, sweep + 1), element);
        }
        SYNCHRONISE;
    }
}
