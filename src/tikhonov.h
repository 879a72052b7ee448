/* The Tikhonov path c(ridge) = (G + ridge I)^-1 b. One tridiagonal reduction G = Q T Q' gives every
 * criterion at O(size) per ridge, with no eigenvectors. */
#ifndef FUNKERN_TIKHONOV_H
#define FUNKERN_TIKHONOV_H

#include "linalg.h"

/* Values along the path, one for each ridge. */
typedef struct {
  double *explained; /* b'c */
  double *edf;       /* the trace of G (G + ridge I)^-1 */
  double *log_det;   /* log det(I + G / ridge) */
  double *norm;      /* |c|^2, zeroed */
  double *work;      /* of length tikhonov_work(), or NULL if the norms are not wanted */
} path_values;

static inline size_t tikhonov_work(int size) { return (size_t)size * 2 * SWEPT_RIDGES; }

/* Factorises G = diag(prior) gram diag(prior), on as many leading columns as the path has. */
void tikhonov_factorise(const runtime *host, matrix gram, const double *prior,
                        const tridiagonal *path);
/* In both, b is overwritten, and each ridge must be above the rounding error of G. */
void tikhonov_values(const runtime *host, const tridiagonal *path, double *b, const double *ridges,
                     int count, const path_values *out);
/* coef is size x count. */
void tikhonov_solve(const runtime *host, const tridiagonal *path, double *b, const double *ridges,
                    int count, double *coef);

#endif
