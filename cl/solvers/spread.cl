// Panels too tall for local memory, of at most COLUMNS columns, in one launch for each column and
// one more. Launch `step` finishes column `step - 1` and prepares column `step`, so no work-group
// waits for another.
//
// Each of a matrix's `groups` work-groups owns a run of `height` >= COLUMNS rows. A work-item keeps
// to one column, and takes every SLICES-th row of the run. Groups tell each other what they found
// through `exchange`. For even and for odd steps it has a row from each group, and then a copy of
// the panel's row `step`.

#define SLICES (WORK_ITEMS / COLUMNS)
#define SPREAD_PARAMETERS \
    global element_t* exchange, Layout exchange_layout, global int* notes, Layout notes_layout, int groups, long height, int step
#define SYNCHRONISE barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

typedef struct {
    long matrix, start, end;
    int group, column, slice;
} Share;

INLINE Share take_share(Layout layout, long rows, int groups, long height) {
    int id = get_local_id(0), group = get_group_id(0) % groups;
    bool goes_down = abs(ROW_STRIDE(layout)) < abs(COLUMN_STRIDE(layout));
    return (Share){
        get_group_id(0) / groups, group * height, min(rows, (group + 1) * height), group,
        goes_down ? id / SLICES : id % COLUMNS, goes_down ? id % SLICES : id / COLUMNS,
    };
}

// These need the kernel's parameters, and its share as `s`.
#define AT(row, column) (a + position(a_layout, s.matrix, row, column))
#define EXCHANGED(step, group, column) \
    (exchange + position(exchange_layout, s.matrix, ((step) & 1) * (groups + 1) + (group), column))
#define NOTE(step, group) notes[position(notes_layout, s.matrix, (step) & 1, group)]
