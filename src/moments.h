/* Algebra on a Gram matrix A, held as itself or as the rows R of which it is the product R R'. */
#ifndef FUNKERN_MOMENTS_H
#define FUNKERN_MOMENTS_H

#include "linalg.h"

typedef struct {
  matrix held;
  int is_rows;
} moments;

/* Columns over some consecutive coefficients. A diagonal basis holds only its diagonal. */
typedef struct {
  matrix columns;
  int is_diagonal;
} basis;

/* The part of A that belongs to `count` coefficients from `first`. */
moments moments_part(moments all, int first, int count);
/* out (zeroed) = B' x. */
void basis_cross(const runtime *host, basis b, matrix x, double *out);
/* out (zeroed) = B' A B. */
void moments_within(const runtime *host, moments a, basis b, double *out);

/* With U'U = B' A B + diag(ridge): whitened (zeroed) = B U^-1, and link (zeroed) = A B U^-1. */
status moments_profile_out(const runtime *host, moments a, matrix b, const double *ridge,
                           double *whitened, double *link);

/* Ridge regression in a basis. Every matrix is square, and starts zeroed. */
typedef struct {
  double *gram;             /* B' A B */
  double *factor, *inverse; /* of gram + diag(ridge) */
  double *leverage;         /* each column's share of the degrees of freedom */
  double *rhs, *coef;       /* B' b, and the solution */
} ridge_system;

status moments_solve(const runtime *host, moments a, matrix b, const double *ridge,
                     const double *rhs, const ridge_system *out);

/* Gram-Schmidt in place, in the inner product of A. A column that adds nothing becomes zero. */
void moments_orthonormalise(const runtime *host, moments a, double *columns, int count);

#endif
