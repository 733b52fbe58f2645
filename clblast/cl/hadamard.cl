// z = alpha x y + beta z, element by element. z may be the very same elements as x or y.

// The elements in two cache lines.
#define BLOCK (int)(128 / sizeof(Input))

// A CPU's own prefetcher starts afresh on every page.
INLINE void read_ahead(const global void* p) {
#if defined(__x86_64__) || defined(__aarch64__)
    __builtin_prefetch((const void*)((size_t)p + 448));
    __builtin_prefetch((const void*)((size_t)p + 512));
#endif
}

// Elements side by side, on a CPU. All is read first, so it does not matter how z overlaps x and y.
INLINE void update_block(Number alpha, const global Input* x, const global Input* y, Number beta, global Output* z) {
    read_ahead(x), read_ahead(y), read_ahead(z);
    Number terms[BLOCK];
    for (int i = 0; i < BLOCK; i++) terms[i] = scaled(alpha, product(load_input(x + i), load_input(y + i)));
    if (!equals(beta, 0)) {
        for (int i = 0; i < BLOCK; i++) terms[i] += scaled(beta, load_output(z + i));
    }
    for (int i = 0; i < BLOCK; i++) store_output(z + i, terms[i]);
}

kernel void ENTRY(long n, Number alpha, const global Input* x, long x_offset, long x_step,
                  const global Input* y, long y_offset, long y_step, Number beta,
                  global Output* z, long z_offset, long z_step) {
    x += x_offset, y += y_offset, z += z_offset;
    Share share = share_of(1, part_length(n));
    for (long index = share.first; index < share.end; index += share.step) {
        Run run = run_at(index, part_length(n));
        long i = run.first;
        if (RUN > 1 && x_step == 1 && y_step == 1 && z_step == 1 && !equals(alpha, 0)) {
            for (; i + BLOCK <= run.end; i += BLOCK) update_block(alpha, x + i, y + i, beta, z + i);
        }
        for (; i < run.end; i++) {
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
