#include <limits.h>

#include "ffi.h"
#include "ffi_engine.h"
#include "overhang.h"

/* A vector of decaying_means() for each of the `decays`. */
SEXP ffi_decaying_means(SEXP set, SEXP segments, SEXP level, SEXP window, SEXP decays) {
  SEXP values = ffi_field(set, "values");
  const int count = ffi_short_length(segments, "segments");
  const lagged_runs runs = {.values = ffi_doubles(values, ANY_LENGTH, "values"),
                            .origin = ffi_integers(ffi_field(set, "origin"), count, "origin"),
                            .age = ffi_integers(ffi_field(set, "age"), count, "age"),
                            .length = ffi_integers(segments, count, "segments"),
                            .size = ffi_short_length(values, "values"),
                            .count = count};
  const int lags = ffi_count(window, 1, INT_MAX, "lags");
  int rows = 0;
  for (int k = 0; k < count; k++) {
    if (runs.age[k] < 0 || runs.age[k] >= runs.origin[k] || runs.length[k] < 0 ||
        runs.length[k] > INT_MAX - rows || runs.length[k] > INT_MAX - runs.origin[k] ||
        runs.origin[k] + runs.length[k] - lags - 2 > runs.size) {
      ffi_refuse("origin");
    }
    rows += runs.length[k];
  }
  const int scales = ffi_short_length(decays, "decays");
  const double *decay = ffi_doubles(decays, scales, "decays");
  const double shift = ffi_number(level, "level");
  SEXP out = PROTECT(Rf_allocVector(VECSXP, scales));
  for (int j = 0; j < scales; j++) {
    decaying_means(&runs, shift, lags, decay[j], REAL(ffi_new_element(out, j, REALSXP, rows)));
  }
  UNPROTECT(1);
  return out;
}
