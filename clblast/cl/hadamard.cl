// z = alpha x y + beta z, element by element. z may be the very same elements as x or y.

kernel void ENTRY(long n, Number alpha, const global Input* x, long x_offset, long x_step,
                  const global Input* y, long y_offset, long y_step, Number beta,
                  global Output* z, long z_offset, long z_step) {
    x += x_offset, y += y_offset, z += z_offset;
    Share share = share_of(1, n);
    for (long index = share.first; index < share.end; index += share.step) {
        Run run = run_at(index, n);
        for (long i = run.first; i < run.end; i++) {
            Number both = product(load_input(x + i * x_step), load_input(y + i * y_step));
            accumulate(z + i * z_step, equals(alpha, 0) ? (Number)(0) : scaled(alpha, both), beta);
        }
    }
}
