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
/* Adds a multiple of one column to out. */
void basis_add_column(basis b, int column, double factor, double *out);
/* out (zeroed) = A x. */
void moments_times(const runtime *host, moments a, matrix x, double *out);
/* out (zeroed) = B' A B. */
void moments_within(const runtime *host, moments a, basis b, double *out);

/* Takes B' link link' B off that. */
void moments_unlink(const runtime *host, basis b, matrix link, double *within);

/* With U'U = B' A B + diag(ridge): whitened (zeroed) = B U^-1, and link (zeroed) = A B U^-1. */
status moments_profile_out(const runtime *host, moments a, matrix b, const double *ridge,
                           double *whitened, double *link);

/* The Cholesky factor of gram + diag(ridge), and its inverse (zeroed). */
status moments_invert(const runtime *host, matrix gram, const double *ridge, double *factor,
                      double *inverse);

/* Ridge regression in a basis. It lives in one stretch of zeroed memory. */
typedef struct {
  double *gram;             /* B' A B */
  double *factor, *inverse; /* of gram + diag(ridge) */
  double *leverage;         /* each column's share of the degrees of freedom */
  double *rhs, *coef;       /* B' b, and the solution */
} ridge_system;

size_t moments_system_length(int size);
ridge_system moments_system_in(double *memory, int size);
status moments_solve(const runtime *host, moments a, matrix b, const double *ridge,
                     const double *rhs, const ridge_system *out);

/* Gram-Schmidt in place, in the inner product of A. A column that adds nothing becomes zero. */
void moments_orthonormalise(const runtime *host, moments a, double *columns, int count);

#endif
