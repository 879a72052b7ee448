/* The Huber solver, with its sums over the data made by R, wherever the data are. */
#include "ffi_block.h"
#include "ffi_engine.h"
#include "huber.h"

#include <string.h>

typedef struct {
  SEXP problem;
  int size;
} huber_context;

/* The R function gets the problem and a vector of the coefficients, then the damping. */
static void sum_in_r(const huber_context *huber, const char *function, const double *c,
                     const double *damping, R_xlen_t length, double *out) {
  SEXP at = PROTECT(Rf_allocVector(REALSXP, huber->size + (damping != NULL)));
  memcpy(REAL(at), c, huber->size * sizeof(double));
  if (damping) {
    REAL(at)[huber->size] = *damping;
  }
  SEXP sums = PROTECT(ffi_call_back(function, huber->problem, at));
  memcpy(out, ffi_doubles(sums, length, function), length * sizeof(double));
  UNPROTECT(2);
}

static void score(const void *context, const double *c, double *out) {
  const huber_context *huber = context;
  sum_in_r(huber, "huber_score", c, NULL, huber->size, out);
}

static void curvature(const void *context, const double *c, double damping, double *out) {
  const huber_context *huber = context;
  sum_in_r(huber, "huber_curvature", c, &damping, (R_xlen_t)huber->size * huber->size, out);
}

static double *copy_field(SEXP list, const char *name, R_xlen_t length, double *out) {
  return memcpy(out, ffi_doubles(ffi_field(list, name), length, name), length * sizeof(double));
}

SEXP ffi_huber_solve(SEXP problem, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  int size = 0;
  ffi_square(ffi_field(problem, "factor"), &size, "factor");
  const R_xlen_t cells = (R_xlen_t)size * size;
  const huber_context context = {problem, size};
  const huber_problem huber = {size, ffi_doubles(ffi_field(problem, "ridge"), size, "ridge"), score,
                               curvature, &context};
  const huber_settings limits = {ffi_number_in(problem, "tolerance"),
                                 ffi_number_in(problem, "rounding"),
                                 ffi_count(ffi_field(problem, "steps"), 0, 100000, "steps")};
  const char *names[] = {"coef", "converged", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *c = copy_field(problem, "coef", size, ffi_vector_in(out, 0, size));
  double *sums = copy_field(problem, "score", size, ffi_scratch(size));
  double *factor = copy_field(problem, "factor", cells, ffi_scratch(cells));
  const status result = huber_solve(&host, &huber, limits, factor, c, sums);
  SET_VECTOR_ELT(out, 1, Rf_ScalarLogical(result == STATUS_OK));
  UNPROTECT(1);
  return out;
}
