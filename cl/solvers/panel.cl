// What every kernel that factors a panel shares.
//
// A panel is `rows` x `columns` of each matrix, from element (first, first) on. `record` starts at
// the panel's own pivots or scalar factors. Pivots and statuses count from 1 in the whole matrix.

#define PANEL_PARAMETERS(record_t) \
    global element_t* a, Layout a_layout, global record_t* record, Layout record_layout, \
    global int* status, Layout status_layout, long matrices, long rows, int columns, int first

// Keeps the earliest failure of a matrix. `failed` is a column counted from 1, or 0.
INLINE void report(global int* status, bool is_first_report, int failed) {
    if (is_first_report || (failed && !*status)) *status = failed;
}

// LAPACK's search passes over a NaN, unless it is the first candidate, which then stays.
typedef struct {
    Real size;
    int row;
} Candidate;

INLINE Candidate better(Candidate kept, Real size, int row) {
    return size > kept.size || (size == kept.size && row < kept.row) ? (Candidate){size, row} : kept;
}

INLINE int pivot_row(Candidate best, Number diagonal, int step) {
    return best.size > magnitude(diagonal) ? best.row : step;
}

// An element of L. A GPU's f32 division may be off by two units, and equal rows must cancel.
INLINE Number multiplier(Number x, Number pivot) {
    Number quotient = divide(x, pivot);
#if PARTS == 1
    if (sizeof(Real) == 4 && isfinite(pivot)) quotient += multiply_add(-quotient, pivot, x) / pivot;
#endif
    return quotient;
}
