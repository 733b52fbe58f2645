// a / d for Numbers.

// Division by d is multiplication by `turn`, then division by `length`. This is Smith's method,
// which never forms |d|^2 and so does not overflow before the quotient does.
typedef struct {
    Number turn;
    Real length;
} Divisor;

INLINE Divisor divisor(Number d) {
#if PARTS == 1
    return (Divisor){1, d};
#else
    bool mostly_real = fabs(d.x) >= fabs(d.y);
    Real larger = mostly_real ? d.x : d.y, smaller = mostly_real ? d.y : d.x;
    Real ratio = smaller / (smaller == 0 ? 1 : larger);
    Number turn = mostly_real ? (Number)(1, -ratio) : (Number)(ratio, -1);
    return (Divisor){turn, smaller * ratio + larger};
#endif
}

INLINE Number divide(Number a, Number d) {
    Divisor by = divisor(d);
    return scale(by.turn, a) / by.length;
}
