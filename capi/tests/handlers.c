// A library with its own handlers of illegal arguments, as R and NumPy have. They print its NAME
// and what they were given.

#include <stddef.h>
#include <stdio.h>

int illegal_arguments;

void xerbla_(const char *routine, const int *position, size_t length) {
    illegal_arguments++;
#ifdef NAME
    printf(NAME " %.*s:%d\n", (int)length, routine, *position);
#endif
}

#ifndef FORTRAN_ONLY
void cblas_xerbla(int position, const char *routine, const char *format, ...) {
    illegal_arguments++;
#ifdef NAME
    printf(NAME " %s:%d\n", routine, position);
#endif
}
#endif
