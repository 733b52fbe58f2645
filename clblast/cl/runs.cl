// Shares out lines of equal length, on any grid. They are cut into runs of up to RUN elements.
// On a CPU a work-item takes one stretch of long runs. On a GPU a run is one element, and
// neighbouring work-items take neighbouring ones.
//
// One load at a time leaves a GPU's memory idle. So a kernel may share out only the first of DEPTH
// equal parts of each line, and take the same place in the other parts too. On a CPU, DEPTH is 1.

typedef struct {
    long first, end, step;
} Share;

typedef struct {
    long line, first, end;
} Run;

INLINE long runs_in(long length) { return (length + RUN - 1) / RUN; }

INLINE long part_length(long length) { return (length + DEPTH - 1) / DEPTH; }

// The element that corresponds to `i` in another part. Past the line's end, `i` stands in for it.
INLINE long in_part(int part, long i, long length) {
    long at = i + part * part_length(length);
    return part > 0 && at < length ? at : i;
}

// The indices of this work-item's runs.
INLINE Share share_of(long lines, long length) {
    long runs = lines * runs_in(length), id = get_global_id(0), all = get_global_size(0);
    long each = (runs + all - 1) / all;
    Share stretch = {id * each, min((id + 1) * each, runs), 1}, interleaved = {id, runs, all};
    return RUN > 1 ? stretch : interleaved;
}

INLINE Run run_at(long index, long length) {
    long line = index < runs_in(length) ? 0 : index / runs_in(length);
    long first = (index - line * runs_in(length)) * RUN;
    Run run = {line, first, RUN > 1 ? min(first + RUN, length) : first + 1};
    return run;
}
