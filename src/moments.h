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
/* out (zeroed) = A x. */
void moments_times(const runtime *host, moments a, matrix x, double *out);
/* out (zeroed) = B' A B. */
void moments_within(const runtime *host, moments a, basis b, double *out);
/* Takes B' link link' B off that. */
void moments_unlink(const runtime *host, basis b, matrix link, double *within);
/* out (zeroed) = B' x. */
void moments_basis_cross(const runtime *host, basis b, matrix x, double *out);

#endif
