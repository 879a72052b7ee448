/* The Tikhonov paths of all a kernel's candidate priors, given everything else in the model. */
#ifndef FUNKERN_PATHS_H
#define FUNKERN_PATHS_H

#include "priors.h"
#include "tikhonov.h"

/* Combinations of the design's columns, each with its penalty. */
typedef struct {
  matrix basis;
  const double *ridge;
} penalised_basis;

/* A set lives in one stretch of memory, so that it can be kept and handed about. */
typedef struct {
  dictionary priors;
  int first, width, others;  /* the kernel's first column; all the columns; those taken out */
  double *free, *others_edf; /* one number each: the others that are unpenalised, and their edf */
  double *whitened, *link;   /* width x others, as from moments_profile_out() */
  double *traces;            /* for each member: the scale of its ridges */
  double *information;       /* for each mixed coefficient, once the others are taken out */
  double *factors;
} path_set;

size_t paths_length(dictionary priors, int width, int others);
path_set paths_in(double *memory, dictionary priors, int first, int width, int others);
/* The set's memory must be zeroed. */
status paths_factorise(const runtime *host, const path_set *set, moments a, penalised_basis others);

/* A response's products with the columns and with itself, and its effective number of rows. */
typedef struct {
  const double *b;
  double yy, size;
} path_target;

/* `count` rising ridges for each member, with values at each. `explained` is replaced by the
 * penalised sum of squares, and `log_det` by minus twice the restricted log likelihood, which is
 * infinite where a fit is not allowed. */
void paths_score(const runtime *host, const path_set *set, path_target target, const double *ridges,
                 int count, const path_values *out);
/* theta (width x count, zeroed) = the whole model's coefficients along one member's path. */
void paths_solve(const runtime *host, const path_set *set, const double *b, int member,
                 const double *ridges, int count, double *theta);

typedef struct {
  double ridge, edf, score;
} path_choice;

/* Posterior means of log ridge and of edf along one path, and its marginal score. */
path_choice paths_average(const double *ridges, const double *edf, const double *score, int count);

#endif
