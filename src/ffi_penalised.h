/* The penalised estimator's link to R. The environment `work` holds the `job` and its kernels'
 * `parts`, which R's side of each service may replace. */
#ifndef FUNKERN_FFI_PENALISED_H
#define FUNKERN_FFI_PENALISED_H

#include "ffi_paths.h"
#include "penalised.h"

typedef struct {
  SEXP work, settings;
  SEXP slots;  /* a list: the estimator's slots */
  SEXP held;   /* a list that keeps alive what the fit points into */
  int whitens; /* may the noise be autoregressive? */
  int shared;  /* do other responses have the same moments? */
  /* Rows in memory, under a loss on single points, are passed over without R. */
  int direct;
  block rows;
  const double *y, *weight;
  double *residuals, *residuals_theta;
} r_context;

enum { HELD_PROBLEM, HELD_CUSTOM_ROWS, HELD_FAMILIES, HELD_COUNT };

extern const penalised_services ffi_services;

/* Points a fit at a problem made by penalised_problem() in R, keeping what it has learned. */
void ffi_read_problem(penalised_fit *fit, SEXP problem);
void ffi_read_families(penalised_fit *fit, int term, SEXP families);
/* The fit as it stands, unprotected. The system's `factor` is included if asked for. */
SEXP ffi_list_estimate(const penalised_fit *fit, int factor);

#endif
