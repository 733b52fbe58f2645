// Y = alpha X + beta Y for each member of a batch of matrices, which has its own offsets and
// factors. What a zero multiplies is not read. A line is one row of one member.

typedef struct {
    Number alpha, beta;
    long x_offset, y_offset;
} Member;

kernel void ENTRY(const global Member* members, long count, long rows, long columns, long4 strides,
                  const global Input* x, long x_unused, global Output* y, long y_unused) {
    long x_row = strides.s0, x_column = strides.s1, y_row = strides.s2, y_column = strides.s3;
    Share share = share_of(count * rows, part_length(columns));
    for (long index = share.first; index < share.end; index += share.step) {
        Run run = run_at(index, part_length(columns));
        long at = rows == 1 ? run.line : run.line / rows, row = run.line - at * rows;
        Member member = members[at];
        const global Input* from = x + member.x_offset + row * x_row;
        global Output* to = y + member.y_offset + row * y_row;
        bool reads_x = !equals(member.alpha, 0);
        for (long i = run.first; i < run.end; i++) {
            Number terms[DEPTH];
            global Output* places[DEPTH];
            EACH_PART(part) terms[part] = 0, places[part] = to + in_part(part, i, columns) * y_column;
            if (reads_x) {
                EACH_PART(part) {
                    terms[part] = scaled(member.alpha, load_input(from + in_part(part, i, columns) * x_column));
                }
            }
            accumulate(places, terms, member.beta);
        }
    }
}
