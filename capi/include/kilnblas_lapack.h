/* LAPACK's solvers in kilnblas, for callers in C, with 32-bit integers and gfortran's conventions.
 *
 * Matrices are column-major. A void pointer points to complex numbers, each a real part and then an
 * imaginary part. The hidden lengths of the character arguments are never read. */

#ifndef KILNBLAS_LAPACK_H
#define KILNBLAS_LAPACK_H

#ifdef __cplusplus
extern "C" {
#endif

void sgetrf_(const int *m, const int *n, float *a, const int *lda, int *ipiv, int *info);
void dgetrf_(const int *m, const int *n, double *a, const int *lda, int *ipiv, int *info);
void cgetrf_(const int *m, const int *n, void *a, const int *lda, int *ipiv, int *info);
void zgetrf_(const int *m, const int *n, void *a, const int *lda, int *ipiv, int *info);

void sgetrs_(const char *trans, const int *n, const int *nrhs, const float *a, const int *lda, const int *ipiv,
    float *b, const int *ldb, int *info);
void dgetrs_(const char *trans, const int *n, const int *nrhs, const double *a, const int *lda, const int *ipiv,
    double *b, const int *ldb, int *info);
void cgetrs_(const char *trans, const int *n, const int *nrhs, const void *a, const int *lda, const int *ipiv, void *b,
    const int *ldb, int *info);
void zgetrs_(const char *trans, const int *n, const int *nrhs, const void *a, const int *lda, const int *ipiv, void *b,
    const int *ldb, int *info);

void sgesv_(const int *n, const int *nrhs, float *a, const int *lda, int *ipiv, float *b, const int *ldb, int *info);
void dgesv_(const int *n, const int *nrhs, double *a, const int *lda, int *ipiv, double *b, const int *ldb, int *info);
void cgesv_(const int *n, const int *nrhs, void *a, const int *lda, int *ipiv, void *b, const int *ldb, int *info);
void zgesv_(const int *n, const int *nrhs, void *a, const int *lda, int *ipiv, void *b, const int *ldb, int *info);

void sgetri_(const int *n, float *a, const int *lda, const int *ipiv, float *work, const int *lwork, int *info);
void dgetri_(const int *n, double *a, const int *lda, const int *ipiv, double *work, const int *lwork, int *info);
void cgetri_(const int *n, void *a, const int *lda, const int *ipiv, void *work, const int *lwork, int *info);
void zgetri_(const int *n, void *a, const int *lda, const int *ipiv, void *work, const int *lwork, int *info);

void sgecon_(const char *norm, const int *n, const float *a, const int *lda, const float *anorm, float *rcond,
    float *work, int *iwork, int *info);
void dgecon_(const char *norm, const int *n, const double *a, const int *lda, const double *anorm, double *rcond,
    double *work, int *iwork, int *info);
void cgecon_(const char *norm, const int *n, const void *a, const int *lda, const float *anorm, float *rcond,
    void *work, float *rwork, int *info);
void zgecon_(const char *norm, const int *n, const void *a, const int *lda, const double *anorm, double *rcond,
    void *work, double *rwork, int *info);

void spotrf_(const char *uplo, const int *n, float *a, const int *lda, int *info);
void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info);
void cpotrf_(const char *uplo, const int *n, void *a, const int *lda, int *info);
void zpotrf_(const char *uplo, const int *n, void *a, const int *lda, int *info);

void spotrs_(const char *uplo, const int *n, const int *nrhs, const float *a, const int *lda, float *b, const int *ldb,
    int *info);
void dpotrs_(const char *uplo, const int *n, const int *nrhs, const double *a, const int *lda, double *b,
    const int *ldb, int *info);
void cpotrs_(const char *uplo, const int *n, const int *nrhs, const void *a, const int *lda, void *b, const int *ldb,
    int *info);
void zpotrs_(const char *uplo, const int *n, const int *nrhs, const void *a, const int *lda, void *b, const int *ldb,
    int *info);

void sposv_(const char *uplo, const int *n, const int *nrhs, float *a, const int *lda, float *b, const int *ldb,
    int *info);
void dposv_(const char *uplo, const int *n, const int *nrhs, double *a, const int *lda, double *b, const int *ldb,
    int *info);
void cposv_(const char *uplo, const int *n, const int *nrhs, void *a, const int *lda, void *b, const int *ldb,
    int *info);
void zposv_(const char *uplo, const int *n, const int *nrhs, void *a, const int *lda, void *b, const int *ldb,
    int *info);

void spotri_(const char *uplo, const int *n, float *a, const int *lda, int *info);
void dpotri_(const char *uplo, const int *n, double *a, const int *lda, int *info);
void cpotri_(const char *uplo, const int *n, void *a, const int *lda, int *info);
void zpotri_(const char *uplo, const int *n, void *a, const int *lda, int *info);

void spocon_(const char *uplo, const int *n, const float *a, const int *lda, const float *anorm, float *rcond,
    float *work, int *iwork, int *info);
void dpocon_(const char *uplo, const int *n, const double *a, const int *lda, const double *anorm, double *rcond,
    double *work, int *iwork, int *info);
void cpocon_(const char *uplo, const int *n, const void *a, const int *lda, const float *anorm, float *rcond,
    void *work, float *rwork, int *info);
void zpocon_(const char *uplo, const int *n, const void *a, const int *lda, const double *anorm, double *rcond,
    void *work, double *rwork, int *info);

void strtri_(const char *uplo, const char *diag, const int *n, float *a, const int *lda, int *info);
void dtrtri_(const char *uplo, const char *diag, const int *n, double *a, const int *lda, int *info);
void ctrtri_(const char *uplo, const char *diag, const int *n, void *a, const int *lda, int *info);
void ztrtri_(const char *uplo, const char *diag, const int *n, void *a, const int *lda, int *info);

void sgeqrf_(const int *m, const int *n, float *a, const int *lda, float *tau, float *work, const int *lwork,
    int *info);
void dgeqrf_(const int *m, const int *n, double *a, const int *lda, double *tau, double *work, const int *lwork,
    int *info);
void cgeqrf_(const int *m, const int *n, void *a, const int *lda, void *tau, void *work, const int *lwork, int *info);
void zgeqrf_(const int *m, const int *n, void *a, const int *lda, void *tau, void *work, const int *lwork, int *info);

void sorgqr_(const int *m, const int *n, const int *k, float *a, const int *lda, const float *tau, float *work,
    const int *lwork, int *info);
void dorgqr_(const int *m, const int *n, const int *k, double *a, const int *lda, const double *tau, double *work,
    const int *lwork, int *info);
void cungqr_(const int *m, const int *n, const int *k, void *a, const int *lda, const void *tau, void *work,
    const int *lwork, int *info);
void zungqr_(const int *m, const int *n, const int *k, void *a, const int *lda, const void *tau, void *work,
    const int *lwork, int *info);

void sormqr_(const char *side, const char *trans, const int *m, const int *n, const int *k, const float *a,
    const int *lda, const float *tau, float *c, const int *ldc, float *work, const int *lwork, int *info);
void dormqr_(const char *side, const char *trans, const int *m, const int *n, const int *k, const double *a,
    const int *lda, const double *tau, double *c, const int *ldc, double *work, const int *lwork, int *info);
void cunmqr_(const char *side, const char *trans, const int *m, const int *n, const int *k, const void *a,
    const int *lda, const void *tau, void *c, const int *ldc, void *work, const int *lwork, int *info);
void zunmqr_(const char *side, const char *trans, const int *m, const int *n, const int *k, const void *a,
    const int *lda, const void *tau, void *c, const int *ldc, void *work, const int *lwork, int *info);

void sgels_(const char *trans, const int *m, const int *n, const int *nrhs, float *a, const int *lda, float *b,
    const int *ldb, float *work, const int *lwork, int *info);
void dgels_(const char *trans, const int *m, const int *n, const int *nrhs, double *a, const int *lda, double *b,
    const int *ldb, double *work, const int *lwork, int *info);
void cgels_(const char *trans, const int *m, const int *n, const int *nrhs, void *a, const int *lda, void *b,
    const int *ldb, void *work, const int *lwork, int *info);
void zgels_(const char *trans, const int *m, const int *n, const int *nrhs, void *a, const int *lda, void *b,
    const int *ldb, void *work, const int *lwork, int *info);

void ssyevd_(const char *jobz, const char *uplo, const int *n, float *a, const int *lda, float *w, float *work,
    const int *lwork, int *iwork, const int *liwork, int *info);
void dsyevd_(const char *jobz, const char *uplo, const int *n, double *a, const int *lda, double *w, double *work,
    const int *lwork, int *iwork, const int *liwork, int *info);
void cheevd_(const char *jobz, const char *uplo, const int *n, void *a, const int *lda, float *w, void *work,
    const int *lwork, float *rwork, const int *lrwork, int *iwork, const int *liwork, int *info);
void zheevd_(const char *jobz, const char *uplo, const int *n, void *a, const int *lda, double *w, void *work,
    const int *lwork, double *rwork, const int *lrwork, int *iwork, const int *liwork, int *info);

void ssyevr_(const char *jobz, const char *range, const char *uplo, const int *n, float *a, const int *lda,
    const float *vl, const float *vu, const int *il, const int *iu, const float *abstol, int *m, float *w, float *z,
    const int *ldz, int *isuppz, float *work, const int *lwork, int *iwork, const int *liwork, int *info);
void dsyevr_(const char *jobz, const char *range, const char *uplo, const int *n, double *a, const int *lda,
    const double *vl, const double *vu, const int *il, const int *iu, const double *abstol, int *m, double *w,
    double *z, const int *ldz, int *isuppz, double *work, const int *lwork, int *iwork, const int *liwork, int *info);
void cheevr_(const char *jobz, const char *range, const char *uplo, const int *n, void *a, const int *lda,
    const float *vl, const float *vu, const int *il, const int *iu, const float *abstol, int *m, float *w, void *z,
    const int *ldz, int *isuppz, void *work, const int *lwork, float *rwork, const int *lrwork, int *iwork,
    const int *liwork, int *info);
void zheevr_(const char *jobz, const char *range, const char *uplo, const int *n, void *a, const int *lda,
    const double *vl, const double *vu, const int *il, const int *iu, const double *abstol, int *m, double *w, void *z,
    const int *ldz, int *isuppz, void *work, const int *lwork, double *rwork, const int *lrwork, int *iwork,
    const int *liwork, int *info);

void sgesdd_(const char *jobz, const int *m, const int *n, float *a, const int *lda, float *s, float *u, const int *ldu,
    float *vt, const int *ldvt, float *work, const int *lwork, int *iwork, int *info);
void dgesdd_(const char *jobz, const int *m, const int *n, double *a, const int *lda, double *s, double *u,
    const int *ldu, double *vt, const int *ldvt, double *work, const int *lwork, int *iwork, int *info);
void cgesdd_(const char *jobz, const int *m, const int *n, void *a, const int *lda, float *s, void *u, const int *ldu,
    void *vt, const int *ldvt, void *work, const int *lwork, float *rwork, int *iwork, int *info);
void zgesdd_(const char *jobz, const int *m, const int *n, void *a, const int *lda, double *s, void *u, const int *ldu,
    void *vt, const int *ldvt, void *work, const int *lwork, double *rwork, int *iwork, int *info);

void sgesvd_(const char *jobu, const char *jobvt, const int *m, const int *n, float *a, const int *lda, float *s,
    float *u, const int *ldu, float *vt, const int *ldvt, float *work, const int *lwork, int *info);
void dgesvd_(const char *jobu, const char *jobvt, const int *m, const int *n, double *a, const int *lda, double *s,
    double *u, const int *ldu, double *vt, const int *ldvt, double *work, const int *lwork, int *info);
void cgesvd_(const char *jobu, const char *jobvt, const int *m, const int *n, void *a, const int *lda, float *s,
    void *u, const int *ldu, void *vt, const int *ldvt, void *work, const int *lwork, float *rwork, int *info);
void zgesvd_(const char *jobu, const char *jobvt, const int *m, const int *n, void *a, const int *lda, double *s,
    void *u, const int *ldu, void *vt, const int *ldvt, void *work, const int *lwork, double *rwork, int *info);

void sgelsd_(const int *m, const int *n, const int *nrhs, float *a, const int *lda, float *b, const int *ldb, float *s,
    const float *rcond, int *rank, float *work, const int *lwork, int *iwork, int *info);
void dgelsd_(const int *m, const int *n, const int *nrhs, double *a, const int *lda, double *b, const int *ldb,
    double *s, const double *rcond, int *rank, double *work, const int *lwork, int *iwork, int *info);
void cgelsd_(const int *m, const int *n, const int *nrhs, void *a, const int *lda, void *b, const int *ldb, float *s,
    const float *rcond, int *rank, void *work, const int *lwork, float *rwork, int *iwork, int *info);
void zgelsd_(const int *m, const int *n, const int *nrhs, void *a, const int *lda, void *b, const int *ldb, double *s,
    const double *rcond, int *rank, void *work, const int *lwork, double *rwork, int *iwork, int *info);

#ifdef __cplusplus
}
#endif

#endif
