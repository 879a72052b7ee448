/* Minimises  sum w H(y - X c) + sum ridge c^2 / 2,  seeing the data only through two sums. */
#ifndef FUNKERN_HUBER_H
#define FUNKERN_HUBER_H

#include "linalg.h"

typedef struct {
  int size;
  const double *ridge; /* size; 0 where unpenalised */
  /* out (size) = X' w psi(r). */
  void (*score)(void *context, const double *c, double *out);
  /* out (size x size) = X' w v X, where v is 1, or damping * gamma / |r| on a clipped row; at the
   * point of the last score. */
  void (*curvature)(void *context, double damping, double *out);
  void *context;
} huber_problem;

typedef struct {
  double tolerance; /* on g' H^-1 g, which is about twice the distance to the least objective */
  double rounding;  /* below this, a decrement that has stopped falling is rounding error */
  int most_steps;
} huber_settings;

/* Improves c in place. `factor` is the Cholesky factor of a guess at the Hessian, and is
 * overwritten. So is `score`, which holds the score at c. The last score asked for is at the
 * result. */
status huber_solve(const runtime *host, const huber_problem *problem, huber_settings settings,
                   double *factor, double *c, double *score);

#endif
