// Fills the parts of Z below, on and above its diagonal, each by its own rule. X has Z's shape, and
// is read only where a rule copies it. lines.cl has the mapping.

enum { KEEP, ZERO, ONE, COPY, COPY_REAL_PART };

KERNEL(WORK_ITEMS) ENTRY(long4 size, long run, const global element_t* x, Layout x_layout, global element_t* z,
                         Layout z_layout, int4 rules, int conjugates) {
    EACH_ROW(size, run) EACH_COLUMN(size) {
        int rule = column < row ? rules.s0 : column == row ? rules.s1 : rules.s2;
        if (rule == KEEP) continue;
        Number value = from_real(rule == ONE);
        if (rule >= COPY) value = conjugate_if(conjugates, load_element(x + position(x_layout, matrix, row, column)));
        store_element(z + position(z_layout, matrix, row, column), rule == COPY_REAL_PART ? from_real(real_part(value)) : value);
    }
}
