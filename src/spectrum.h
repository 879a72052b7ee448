/* Eigenpairs of a normal matrix, projections on them, and the tamed least squares estimator. */
#ifndef FUNKERN_SPECTRUM_H
#define FUNKERN_SPECTRUM_H

#include "linalg.h"

/* Descending eigenvalues and their vectors; gram (size x size) is overwritten. */
status spectrum_decompose(const runtime *host, double *gram, int size, double *values,
                          double *vectors);
/* out (count x curves) = the inner products, under mass, of the functions with each phi. */
void spectrum_project(const runtime *host, const double *functions, const double *mass,
                      const double *phi, int points, int count, int curves, double *out);

/* The event of Definition 3.1 for the leading n columns of a normal matrix: its least eigenvalue
 * exceeds values[n - 1] / 4, or under exponential decay each exceeds its own quarter. */
int tlse_passes(const runtime *host, const double *normal, int ld, const double *values, int n,
                int exponential);
/* Overwrites normal with its Cholesky factor U, and b with U^-T b, whose leading entries solve
 * every nested problem. Returns how many leading columns are independent to rounding. */
int tlse_nest(const runtime *host, double *normal, int size, double *b);

#endif
