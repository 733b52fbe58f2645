// The functions of a BLAS with f2c's conventions, for unit increments: REAL results are doubles, and
// complex ones go through a first argument, as in MKL's Intel interface.

#include <complex.h>
#include <math.h>

#define SUM(type, term) ({ type sum = 0; for (int i = 0; i < *n; i++) sum += term; sum; })
#define COMPLEX_DOT(name, type, term) \
    void name(type *result, int *n, type *x, int *incx, type *y, int *incy) { *result = SUM(type, term); }

COMPLEX_DOT(cdotu_, float complex, x[i] * y[i])
COMPLEX_DOT(cdotc_, float complex, conj(x[i]) * y[i])
COMPLEX_DOT(zdotu_, double complex, x[i] * y[i])
COMPLEX_DOT(zdotc_, double complex, conj(x[i]) * y[i])

double sdot_(int *n, float *x, int *incx, float *y, int *incy) { return SUM(float, x[i] * y[i]); }
double sdsdot_(int *n, float *b, float *x, int *incx, float *y, int *incy) { return *b + SUM(float, x[i] * y[i]); }
double snrm2_(int *n, float *x, int *incx) { return sqrt(SUM(float, x[i] * x[i])); }
double scnrm2_(int *n, float complex *x, int *incx) { return sqrt(SUM(float, x[i] * conj(x[i]))); }
double sasum_(int *n, float *x, int *incx) { return SUM(float, fabs(x[i])); }
double scasum_(int *n, float complex *x, int *incx) { return SUM(float, fabs(creal(x[i])) + fabs(cimag(x[i]))); }
