/* The candidate priors of a kernel, and the one prior that acts as their weighted average. */
#ifndef FUNKERN_PRIORS_H
#define FUNKERN_PRIORS_H

#include "moments.h"

/* The standard deviations of a basis's leading coefficients. */
typedef struct {
  const double *deviations;
  int size;
} prior;

/* Priors that share a basis, and so one projection of the data, and their prior odds. */
typedef struct {
  basis shared;
  const prior *members;
  int count;
  double odds;
} family;

/* The coefficients whose shrinkage is averaged: none if there is one member. Its basis may then
 * depend on the data, while a mix must serve for other data too. */
static inline int mixed_coefficients(family f) { return f.count > 1 ? f.shared.columns.cols : 0; }

/* Values for each member, or for each mixed coefficient, run end to end over the families. */
typedef struct {
  const family *families;
  int count, points, members, mixed, widest;
} dictionary;

typedef struct {
  double *weight, *lambda; /* for each member */
  double *information;     /* for each mixed one: the lambda that halves it under a unit prior */
} prior_mix;

/* out (points x count) = envelope * cos(k angle), for k from 0; a NULL envelope is 1. */
void priors_cosines(const runtime *host, const double *angles, const double *envelope, int points,
                    int count, double *out);

/* Weights from scores, which are minus twice a log likelihood. Slight ones become zero. */
void priors_weigh(dictionary d, const double *score, double *weight);
/* The number of columns of the average. */
int priors_used(dictionary d, const double *weight);
/* out (points x used, zeroed) = a root of the average's covariance, when a lambda of 1 stands for a
 * ridge of `per_lambda`. */
void priors_average(dictionary d, prior_mix mix, double per_lambda, double *out);

#endif
