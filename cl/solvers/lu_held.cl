// P A = L U for a panel in registers. held.cl has the groups.
//
// A work-item holds ROWS whole rows. Rows do not move: each knows the place that the swaps have given
// it, and is stored there at the end. At each step every group mails its best row to all the others.
//
// A register's index must be a constant. So the columns rotate by one at each step, and those that are
// finished come round to the end, where the pivot's row has zeros.

// A row, and then its rank.
#define PITCH (COLUMNS + VECTOR)
// Where a group's own offer lies, after all that come by mail.
#define OWN (MOST_GROUPS * PITCH)
#define LETTERS_EACH ((OWN + WORK_ITEMS - 1) / WORK_ITEMS)
#define EACH_ROW UNROLL for (int r = 0; r < ROWS; r++)
#define EACH_COLUMN UNROLL for (int c = 0; c < COLUMNS; c++)

// The same factors, by one group in global memory. Returns the first zero pivot, counted from 1.
INLINE int factor_alone(Panel p, global int* pivots, int first, local Bid* bids) {
    int id = get_local_id(0), failed = 0;
    for (int step = 0; step < p.columns; step++) {
        Bid own = {0, 0};
        for (int row = step + id; row < p.rows; row += WORK_ITEMS) {
            own = higher(own, bid_for(load_element(AT(row, step)), rank_of(row, 0), true, row == step));
        }
        int chosen = row_of(highest_in_group(highest_in_warp(own), bids).rank);
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (id == 0) pivots[step] = first + chosen + 1;
        if (id < p.columns) {
            Number x = load_element(AT(chosen, id));
            store_element(AT(chosen, id), load_element(AT(step, id)));
            store_element(AT(step, id), x);
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        Number pivot = load_element(AT(step, step));
        if (!failed && is_zero(pivot)) failed = first + step + 1;
        for (int row = step + 1 + id; row < p.rows; row += WORK_ITEMS) {
            Number l = load_element(AT(row, step));
            if (!is_zero(pivot)) store_element(AT(row, step), l = multiplier(l, pivot));
            ROLLED for (int c = step + 1; c < p.columns; c++) {
                store_element(AT(row, c), multiply_add(-l, load_element(AT(step, c)), load_element(AT(row, c))));
            }
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    return failed;
}

KERNEL(WORK_ITEMS) ENTRY(PANEL_PARAMETERS(int), HELD_PARAMETERS) {
    local Number offers[OWN + PITCH] ALIGNED;
    local Bid bids[WARPS];
    local Duty shared_duty;
    if (MOST_GROUPS == 1) groups = 1;
    int id = get_local_id(0), matrix = (uint)get_group_id(0) / groups, group = get_group_id(0) - matrix * groups;
    Panel p = OWN_PANEL(matrix);
    Mail mail = OPEN_MAIL(matrix);
    record += position(record_layout, matrix, 0, 0);
    status += position(status_layout, matrix, 0, 0);

    Number x[ROWS][COLUMNS];
    // A row past the panel's end is as one that has been a pivot's.
    int place[ROWS];
    EACH_ROW {
        int row = (group * ROWS + r) * WORK_ITEMS + id;
        place[r] = row < p.rows ? row : -1;
        const global element_t* at = AT(row, 0);
        int length = row < p.rows ? columns : 0;
        UNROLL for (int c = 0; c < COLUMNS; c++, at += p.across) x[r][c] = c < length ? load_element(at) : (Number)0;
    }
    if (MOST_GROUPS > 1 && id < PITCH) offers[OWN + id] = 0;
    Duty duty = find_duty(&mail, groups, &shared_duty);
    int failed = duty == ALONE ? factor_alone(p, record, first, bids) : 0;

    int steps = duty == TOGETHER ? min(p.rows, columns) : 0;
    Bid own;
    // At the end of a step, a compiler can mix this with the rest of the update.
#define BID(step) \
    own = (Bid){0, 0}; \
    EACH_ROW own = higher(own, bid_for(x[r][0], rank_of(place[r], group), place[r] >= (step), place[r] == (step))); \
    own = highest_in_warp(own);
    BID(0)
    ROLLED for (int step = 0; step < steps; step++) {
        uint rank = highest_in_group(own, bids).rank;
        if (own.rank == rank) {
            EACH_ROW if (place[r] == row_of(rank)) STORE_ALIGNED(offers + OWN, c, 0, COLUMNS, x[r][c])
            SYNCHRONISE_WARP;
            for (int c = id % WARP; rank != 0 && c < COLUMNS; c += WARP) {
                if (c >= COLUMNS - step) offers[OWN + c] = 0;
            }
        }
        SYNCHRONISE;

        int winner = MOST_GROUPS;
        if (groups > 1) {
            int half_box = (step & 1) * MOST_GROUPS * PITCH;
            Contents note = {0};
            note.words[0] = rank;
            if (id < PITCH) post(&mail, half_box + group * PITCH + id, step, id == COLUMNS ? note.number : offers[OWN + id]);
            END_POSTING;
            Number mailed[LETTERS_EACH];
            AWAIT_SEVERAL(&mail, mailed, LETTERS_EACH, half_box + id, WORK_ITEMS, half_box + groups * PITCH, step)
            UNROLL for (int n = 0; n < LETTERS_EACH; n++) {
                if (n * WORK_ITEMS + id < groups * PITCH) offers[n * WORK_ITEMS + id] = mailed[n];
            }
            SYNCHRONISE;
            Bid best = {0, 0};
            UNROLL for (int start = 0; start < MOST_GROUPS; start += WARP) {
                int other = min(start + id % WARP, groups - 1);
                note.number = offers[other * PITCH + COLUMNS];
                best = higher(best, bid_for(offers[other * PITCH], note.words[0], note.words[0], row_of(note.words[0]) == step));
            }
            rank = highest_in_warp(best).rank;
            winner = min(group_of(rank), groups - 1);
        }

        const local Number* above = offers + winner * PITCH;
        int chosen = min(row_of(rank), p.rows - 1);
        if (group == 0 && id == 0) record[step] = first + chosen + 1;
        Number pivot = aligned_element(above, 0), finished[ROWS], l[ROWS];
        EACH_ROW place[r] = place[r] == chosen ? step : place[r] == step ? chosen : place[r];
        if (PARTS == 2 || !(magnitude(pivot) > 0x1p-100f && magnitude(pivot) < 0x1p100f)) {
            if (!failed && is_zero(pivot)) failed = first + step + 1;
            EACH_ROW if (place[r] > step && !is_zero(pivot)) x[r][0] = multiplier(x[r][0], pivot);
            pivot = from_real(1);
        }
        Real reciprocal = quick_reciprocal(real_part(pivot));
        EACH_ROW {
            Number quotient = PARTS == 2 ? x[r][0] : quotient_by(x[r][0], real_part(pivot), reciprocal);
            finished[r] = place[r] > step ? quotient : x[r][0];
            l[r] = place[r] > step ? -quotient : (Number)0;
            x[r][0] = multiply_add(l[r], aligned_element(above, 1), x[r][1]);
        }
        BID(step + 1)
        UNROLL for (int c = 2; c < COLUMNS; c++) EACH_ROW x[r][c - 1] = multiply_add(l[r], aligned_element(above, c), x[r][c]);
        EACH_ROW x[r][COLUMNS - 1] = finished[r];
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    EACH_ROW if (duty == TOGETHER && place[r] >= 0) {
        global element_t* at = AT(place[r], 0);
        if (steps == COLUMNS) {
            UNROLL for (int c = 0; c < COLUMNS; c++, at += p.across) store_element(at, x[r][c]);
        } else EACH_COLUMN {
            int column = (c + steps) & (COLUMNS - 1);
            if (column < columns) store_element(at + column * p.across, x[r][c]);
        }
    }
    if (id == 0 && (duty == TOGETHER ? group == 0 : duty == ALONE)) report(status, first == 0, failed);
}
