// A = L L^H for the square on top of a panel, and the rows of L below it, in one launch. Nothing above
// the diagonal is read or written. Only a square panel may end inside a column of tiles.
//
// A work-group takes a tile, subtracts the products of the tiles to its left as those are finished, and then
// factors it, or solves with the one on the diagonal. Tiles go by ticket, column by column, so a group only
// waits for groups that have started. Each row of tiles has a count of the finished ones.

#define SYNCHRONISE_ALL barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

typedef Number Column[PITCH];

typedef struct {
    // The tile of L on the diagonal.
    Column square[TILE];
    // The last four columns to be solved, and the four before.
    Column strips[2][4];
    Real roots[TILE], reciprocals[TILE];
} Finishing;

typedef union {
    Stage stages[2];
    Finishing finishing;
} Room;

typedef struct {
    int matrix, row, column;
} Tile;

INLINE Tile tile_of(int ticket, int matrices, int height) {
    int index = ticket / matrices, column = 0;
    for (; index >= height - column; column++) index -= height - column;
    return (Tile){ticket % matrices, column + index, column};
}

// Past its end, the square goes on as the identity.
INLINE void add_own_elements(Block x, Panel p, Tile tile) {
    int top = tile.row * TILE + 4 * BLOCK_DOWN, left = tile.column * TILE + 4 * BLOCK_ACROSS;
    const global element_t* start = AT(top, left);
    UNROLL for (int i = 0; i < 4; i++, start += p.down) {
        const global element_t* at = start;
        UNROLL for (int j = 0; j < 4; j++, at += p.across) {
            x[i][j] += top + i < p.rows && left + j <= top + i ? load_element(at) : from_real(top + i == left + j);
        }
    }
}

// Factors the block that starts at (at, at) of the square. Returns the first pivot, counted from 1, that
// fails or, unless it `is_careful`, that has no quick root. Branching on each would hold up every tile.
INLINE int factor_block(const Block sums, int at, local Finishing* room, bool is_careful) {
    Block x;
    EACH_OF_FOUR(i) EACH_OF_FOUR(j) x[i][j] = sums[i][j];
    int failed = 0;
    EACH_OF_FOUR(k) {
        Real diagonal = real_part(x[k][k]);
        if (!failed && !(is_careful ? diagonal > 0 : has_quick_root(diagonal))) failed = k + 1;
        Root root = is_careful && !has_quick_root(diagonal) ? careful_root(diagonal) : quick_root(diagonal);
        x[k][k] = from_real(is_careful && isinf(diagonal) ? diagonal : root.root);
        room->roots[at + k] = root.root, room->reciprocals[at + k] = root.reciprocal;
        EACH_OF_FOUR(i) if (i > k) x[i][k] = quotient_by(x[i][k], root.root, root.reciprocal);
        EACH_OF_FOUR(i) EACH_OF_FOUR(j) if (i >= j && j > k) x[i][j] = multiply_add(-x[i][k], conjugate_if(true, x[j][k]), x[i][j]);
        STORE_ALIGNED(room->square[at + k] + at, i, 0, 4, x[i][k])
    }
    return failed;
}

// Solves a block with that one, and leaves its columns in `strip`.
INLINE void solve_block(Block x, int at, const local Finishing* room, local Column* strip) {
    Real roots[4], reciprocals[4];
    Block l;
    EACH_OF_FOUR(k) {
        roots[k] = room->roots[at + k], reciprocals[k] = room->reciprocals[at + k];
        EACH_OF_FOUR(j) if (j > k) l[j][k] = conjugate_if(true, aligned_element(room->square[at + k] + at, j));
    }
    EACH_OF_FOUR(k) {
        EACH_OF_FOUR(i) x[i][k] = quotient_by(x[i][k], roots[k], reciprocals[k]);
        EACH_OF_FOUR(i) EACH_OF_FOUR(j) if (j > k) x[i][j] = multiply_add(-x[i][k], l[j][k], x[i][j]);
        STORE_ALIGNED(strip[k] + 4 * BLOCK_DOWN, i, 0, 4, x[i][k])
    }
}

// Fetches the finished tile that starts at (at, at).
INLINE void fetch_square(Panel p, int at, local Finishing* room) {
    bool goes_down = abs(p.down) < abs(p.across);
    int id = get_local_id(0), row = goes_down ? id % TILE : id / TILE, column = goes_down ? id / TILE : id % TILE;
    int rows_on = goes_down ? 0 : WORK_ITEMS / TILE, columns_on = WORK_ITEMS / TILE - rows_on;
    const global element_t* from = AT(at + row, at + column);
    long step = rows_on * p.down + columns_on * p.across;
    Number l[16];
    UNROLL for (int n = 0; n < 16; n++, from += step) l[n] = row + n * rows_on >= column + n * columns_on ? load_element(from) : (Number)0;
    UNROLL for (int n = 0; n < 16; n++) room->square[column + n * columns_on][row + n * rows_on] = l[n];
    SYNCHRONISE;
    if (id < TILE) {
        Real root = real_part(room->square[id][id]);
        if (isinf(root)) root = power_of_two(BIAS);
        room->roots[id] = root, room->reciprocals[id] = root > 0 ? 1 / root : 0;
    }
    SYNCHRONISE;
}

// Turns a tile's sums into L, four columns at a time, and stores those while it goes on.
INLINE void finish_tile(Block x, Panel p, Tile tile, local Finishing* room, local int* failed) {
    bool is_square = tile.row == tile.column, goes_down = abs(p.down) < abs(p.across);
    int id = get_local_id(0), top = tile.row * TILE, left = tile.column * TILE;
    // Each work-item's share of storing four columns.
    int row = goes_down ? id % TILE : id / 4, column = goes_down ? id / TILE : id % 4;
    int rows_on = goes_down ? 0 : WORK_ITEMS / 4, columns_on = goes_down ? WORK_ITEMS / TILE : 0;
    global element_t* to = AT(top + row, left + column);
    ROLLED for (int at = 0; at < min(TILE, p.columns - left); at += 4, to += 4 * p.across) {
        local Column* strip = is_square ? room->square + at : room->strips[at / 4 & 1];
        if (is_square) {
            if (4 * BLOCK_DOWN == at && 4 * BLOCK_ACROSS == at && factor_block(x, at, room, false)) {
                int bad = factor_block(x, at, room, true);
                if (bad) atomic_min(failed, left + at + bad);
            }
            SYNCHRONISE;
        }
        bool is_below = !is_square || 4 * BLOCK_DOWN > at;
        if (is_below && 4 * BLOCK_ACROSS == at) solve_block(x, at, room, strip);
        SYNCHRONISE;
#define EACH_SHARE UNROLL for (int n = 0; n < 4 * TILE / WORK_ITEMS; n++)
        Number solved[4 * TILE / WORK_ITEMS];
        EACH_SHARE solved[n] = strip[column + n * columns_on][row + n * rows_on];
        if (4 * BLOCK_ACROSS > at && (!is_square || BLOCK_DOWN >= BLOCK_ACROSS)) {
            EACH_OF_FOUR(k) add_outer_product(x, strip[k] + 4 * BLOCK_DOWN, room->square[at + k] + 4 * BLOCK_ACROSS, true);
        }
        EACH_SHARE {
            int i = top + row + n * rows_on, j = left + at + column + n * columns_on;
            if (i < p.rows && j <= i) store_element(to + n * rows_on * p.down + n * columns_on * p.across, solved[n]);
        }
    }
}

// How many tiles are finished in both of two rows: at least `wanted`, or -1 if the wait was given up.
// Every work-item of the group calls it.
INLINE int await_tiles(Mail* mail, int2 rows, int wanted, local int* answer) {
    if (get_local_id(0) == 0) *answer = await_counts(mail, rows, wanted);
    SYNCHRONISE_ALL;
    return *answer;
}

// Sums a tile's products and A's elements. Those come late, so that few sums are rounded at their size, but
// before the last wait. Returns false if a wait was given up.
INLINE bool sum_tile(Block x, Panel p, Tile tile, Mail* mail, local Stage* stages, local int* answer) {
    int2 rows = (int2)(tile.row, tile.column);
    int last = max(tile.column - 1, 0);
    ROLLED for (int done = 0, ready;; done = ready) {
        if (done == last) add_own_elements(x, p, tile);
        if (done == tile.column) return true;
        ready = min(await_tiles(mail, rows, done + 1, answer), max(last, done + 1));
        if (ready < 0) return false;
        subtract_products(x, p, rows * TILE, done * TILE, ready * TILE, stages);
    }
}

// With IS_ALONE, one group takes every tile in turn, which lets a simulator look for races.
KERNEL(WORK_ITEMS) ENTRY(PANEL_PARAMETERS(int), int tiles, MAIL_PARAMETERS) {
    local Room room ALIGNED;
    local int ticket, answer, failed;
    int id = get_local_id(0), height = ((int)rows + TILE - 1) / TILE;
    for (int turn = 0; turn < (IS_ALONE ? tiles : 1); turn++) {
        if (id == 0) {
            volatile global uint* tickets = OPEN_MAIL(0).counters + TICKETS;
            ticket = atomic_inc(tickets), failed = INT_MAX;
            if (ticket == tiles - 1) *tickets = 0;
        }
        SYNCHRONISE_ALL;
        Tile tile = tile_of(ticket, matrices, height);
        Panel p = OWN_PANEL(tile.matrix);
        Mail mail = OPEN_MAIL(tile.matrix);
        Block x = {0};
        bool is_sound = sum_tile(x, p, tile, &mail, room.stages, &answer);
        SYNCHRONISE_ALL;
        if (tile.row != tile.column) {
            is_sound &= await_tiles(&mail, (int2)(tile.column), tile.column + 1, &answer) >= 0;
            fetch_square(p, tile.column * TILE, &room.finishing);
        }
        if (!is_sound) EACH_OF_FOUR(i) EACH_OF_FOUR(j) x[i][j] = NAN;
        finish_tile(x, p, tile, &room.finishing, &failed);
        SYNCHRONISE_ALL;
        if (id == 0 && tile.row == tile.column) {
            report(status + position(status_layout, tile.matrix, 0, 0), first + tile.column == 0, failed < INT_MAX ? first + failed : 0);
        }
        if (id == 0) post_count(&mail, tile.row, tile.column + 1);
    }
}
