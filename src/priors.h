/* The candidate priors of a kernel: their Tikhonov paths, their likelihoods, and their average. */
#ifndef FUNKERN_PRIORS_H
#define FUNKERN_PRIORS_H

#include "moments.h"
#include "tikhonov.h"

/* The standard deviations of a basis's leading coefficients. */
typedef struct {
  const double *deviations;
  int size;
} prior;

/* Priors that share a basis, and so one projection of the data. */
typedef struct {
  basis shared;
  const prior *members;
  int count;
} family;

/* out (points x count) = cos(k angle), for k from 0. */
void priors_cosines(const runtime *host, const double *angles, int points, int count, double *out);

/* Factorises each member's path, after `link` link' is taken off the moments. Also gives each
 * member's trace before that, and each coefficient's information after it. */
status priors_factorise(const runtime *host, family f, moments a, matrix link,
                        const tridiagonal *paths, double *traces, double *information);
/* The right-hand side of one member's path, from that of its family. */
void priors_rhs(prior member, const double *projected, double *out);

typedef struct {
  double yy, floor; /* the response's sum of squares, and the least that rounding lets be left */
  double dof;       /* the rows, less the unpenalised columns */
} path_response;

/* Turns a path's values at rising ridges into scores, in place. `explained` becomes the penalised
 * sum of squares, and `log_det` minus twice the restricted log likelihood. */
void priors_score(path_response response, int count, const path_values *values);

typedef struct {
  double ridge, edf, score;
} path_average;

/* Posterior means of log ridge and of edf along one path, and its marginal score. */
path_average priors_average_path(const double *ridges, const double *edf, const double *score,
                                 int count);

/* The number of coefficients that members of positive weight use. */
int priors_used(family f, const double *weight);
/* out (points x used) = the basis, scaled so that each coefficient is shrunk by the weighted mean
 * of the members' factors, and with its variance multiplied by `share`. */
void priors_average(family f, const double *weight, const double *lambda, const double *information,
                    double share, double *out);

#endif
