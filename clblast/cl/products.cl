// C = alpha A B + beta C for each member of a batch, which has its own offsets and factors. What a zero
// multiplies is not read. For GPUs: a work-group takes a square of C, and a work-item SPAN x SPAN of that.

#define SPAN 4
#define ACROSS (SQUARE / SPAN)
#define WORK_ITEMS (ACROSS * ACROSS)
// The terms that are in local memory at a time.
#define TERMS (sizeof(Number) == 4 ? 16 : 8)
#define PITCH (SQUARE + SPAN)

typedef struct {
    Number alpha, beta;
    long a_offset, b_offset, c_offset;
} Member;

// Rows of A or columns of B. `steps` lead to the next line and to the next term.
typedef struct {
    const global Input* first;
    long2 steps;
    int lines;
    bool conjugates;
} Factor;

// A work-item's lines are ACROSS apart in C, so that its neighbours store beside it, and side by side here.
INLINE void fetch(local Number* room, Factor factor, int terms) {
    bool goes_along = abs(factor.steps.y) < abs(factor.steps.x);
    UNROLL for (int pass = 0; pass < SQUARE * TERMS / WORK_ITEMS; pass++) {
        uint index = pass * WORK_ITEMS + get_local_id(0);
        int line = goes_along ? index / TERMS : index % SQUARE, term = goes_along ? index % TERMS : index / SQUARE;
        Number value = 0;
        if (line < factor.lines && term < terms) value = load_input(factor.first + line * factor.steps.x + term * factor.steps.y);
#if COMPLEX
        if (factor.conjugates) value.y = -value.y;
#endif
        room[term * PITCH + line % ACROSS * SPAN + line / ACROSS] = value;
    }
}

// `sizes` has m, n and k, and `conjugates` a bit for A and one for B.
kernel __attribute__((reqd_work_group_size(WORK_ITEMS, 1, 1)))
void ENTRY(const global Member* members, int4 sizes, long2 a_steps, long2 b_steps, long2 c_steps, int conjugates,
           const global Input* a, long a_unused, const global Input* b, long b_unused, global Output* c, long c_unused) {
    local Number left[TERMS * PITCH] __attribute__((aligned(16))), right[TERMS * PITCH] __attribute__((aligned(16)));
    uint across = (sizes.s1 + SQUARE - 1) / SQUARE, squares = (sizes.s0 + SQUARE - 1) / SQUARE * across;
    uint group = get_group_id(0), square = group % squares;
    int top = square / across * SQUARE, start = square % across * SQUARE;
    int row = get_local_id(0) / ACROSS, column = get_local_id(0) % ACROSS;
    Member member = members[group / squares];
    Factor rows = {a + member.a_offset + top * a_steps.x, a_steps, sizes.s0 - top, conjugates & 1};
    Factor columns = {b + member.b_offset + start * b_steps.x, b_steps, sizes.s1 - start, conjugates & 2};

    Number sums[SPAN * SPAN];
    UNROLL for (int i = 0; i < SPAN * SPAN; i++) sums[i] = 0;
    int k = equals(member.alpha, 0) ? 0 : sizes.s2;
    for (int done = 0; done < k; done += TERMS) {
        fetch(left, rows, k - done);
        fetch(right, columns, k - done);
        rows.first += (int)TERMS * a_steps.y, columns.first += (int)TERMS * b_steps.y;
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int term = 0; term < TERMS; term++) {
            UNROLL for (int i = 0; i < SPAN * SPAN; i++) {
                sums[i] += product(left[term * PITCH + row * SPAN + i / SPAN], right[term * PITCH + column * SPAN + i % SPAN]);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    c += member.c_offset + (top + row) * c_steps.x + (start + column) * c_steps.y;
#define EACH_RESULT(statement) \
    UNROLL for (int i = 0; i < SPAN * SPAN; i++) { \
        int down = i / SPAN * ACROSS, along = i % SPAN * ACROSS; \
        global Output* at = c + down * c_steps.x + along * c_steps.y; \
        if (row + down < rows.lines && column + along < columns.lines) statement; \
    }
    EACH_RESULT(sums[i] = scaled(member.alpha, sums[i]))
    if (!equals(member.beta, 0)) {
        EACH_RESULT(sums[i] += scaled(member.beta, load_output(at)))
    }
    EACH_RESULT(store_output(at, sums[i]))
}
