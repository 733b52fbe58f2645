// z = alpha x y + beta z, element by element. z may be the very same elements as x or y.

kernel void ENTRY(long n, Number alpha, const global Input* x, long x_offset, long x_step,
                  const global Input* y, long y_offset, long y_step, Number beta,
                  global Output* z, long z_offset, long z_step) {
    x += x_offset, y += y_offset, z += z_offset;
    Share share = share_of(1, part_length(n));
    for (long index = share.first; index < share.end; index += share.step) {
        Run run = run_at(index, part_length(n));
        for (long i = run.first; i < run.end; i++) {
            Number terms[DEPTH];
            global Output* to[DEPTH];
            EACH_PART(part) {
                long at = in_part(part, i, n);
                terms[part] = scaled(alpha, product(load_input(x + at * x_step), load_input(y + at * y_step)));
                to[part] = z + at * z_step;
            }
            if (equals(alpha, 0)) {
                EACH_PART(part) terms[part] = 0;
            }
            accumulate(to, terms, beta);
        }
    }
}
