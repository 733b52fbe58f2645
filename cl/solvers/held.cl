// Panels of at most COLUMNS columns that stay in registers while they are factored. Each matrix has
// `groups` work-groups, at most MOST_GROUPS of which may wait for each other.

#define HELD_PARAMETERS int groups, MAIL_PARAMETERS
#define SYNCHRONISE barrier(CLK_LOCAL_MEM_FENCE)
// A simulator runs the work-items one after another, and must let each post before any waits.
#define END_POSTING if (WARP == 1) SYNCHRONISE

typedef struct {
    global element_t* first;
    long down, across;
    int rows, columns;
} Panel;

#define OWN_PANEL(matrix) \
    (Panel){a + position(a_layout, matrix, 0, 0), ROW_STRIDE(a_layout), COLUMN_STRIDE(a_layout), rows, columns}
#define AT(row, column) (p.first + (row) * p.down + (column) * p.across)

// Every work-item of the group calls it.
INLINE Duty find_duty(const Mail* mail, int groups, local Duty* duty) {
    if (MOST_GROUPS == 1) return TOGETHER;
    if (get_local_id(0) == 0) *duty = groups == 1 ? TOGETHER : call_roll(mail, groups);
    SYNCHRONISE;
    return *duty;
}
