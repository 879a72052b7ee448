/* Tallies, gaps and measures for the screening stage. */
#include "ffi_engine.h"
#include "screen.h"

#include <R_ext/Utils.h>
#include <string.h>

/* A tally for each column of x, which has as many columns as there are centres. */
SEXP ffi_tally(SEXP x, SEXP centers, SEXP weights) {
  const int cols = ffi_short_length(centers, "center");
  const double *center = ffi_doubles(centers, cols, "center");
  const double *values = ffi_doubles(x, ANY_LENGTH, "values");
  const R_xlen_t rows = cols ? Rf_xlength(x) / cols : 0;
  const double *weight = ffi_optional(weights, rows, "weight");
  SEXP out = PROTECT(ffi_new_matrix(2 * TALLY_BINS, cols));
  for (size_t k = 0; k < (size_t)cols; k++) {
    screen_tally(values + k * rows, weight, rows, center[k], REAL(out) + k * 2 * TALLY_BINS);
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_tally_runs(SEXP x) {
  const double *values = ffi_doubles(x, ANY_LENGTH, "values");
  SEXP out = PROTECT(ffi_new_matrix(2 * TALLY_BINS, 1));
  screen_tally_runs(values, Rf_xlength(x), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_spikes(SEXP x) {
  const double *values = ffi_doubles(x, ANY_LENGTH, "values");
  SEXP out = PROTECT(ffi_new_vector(Rf_xlength(x)));
  screen_spikes(values, Rf_xlength(x), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_tally_gaps(SEXP tallies, SEXP evidence, SEXP least) {
  int bins = 0, cols = 0;
  const double *tally = ffi_matrix(tallies, &bins, &cols, "tally");
  const double wanted = ffi_number(evidence, "evidence"), lowest = ffi_number(least, "least");
  if (bins != 2 * TALLY_BINS) {
    ffi_refuse("tally");
  }
  SEXP out = PROTECT(ffi_new_matrix(2, cols));
  for (size_t k = 0; k < (size_t)cols; k++) {
    screen_gaps(tally + k * bins, wanted, lowest, REAL(out) + 2 * k);
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_measure_curves(SEXP x, SEXP centers) {
  int rows = 0, cols = 0;
  const double *values = ffi_matrix(x, &rows, &cols, "values");
  const double *center = ffi_doubles(centers, cols, "center");
  SEXP out = PROTECT(ffi_new_matrix(rows, CURVE_MEASURES));
  if (cols > 0) {
    const simd_kernels simd = simd_choose(simd_widest());
    screen_measure_curves(&simd, values, rows, cols, center, REAL(out));
  }
  UNPROTECT(1);
  return out;
}

/* The mean size of x less a centre, over each range of 1-based places. */
SEXP ffi_mean_sizes(SEXP x, SEXP center, SEXP firsts, SEXP lasts) {
  const double *values = ffi_doubles(x, ANY_LENGTH, "values"), level = ffi_number(center, "center");
  const int count = ffi_short_length(firsts, "origin");
  const int *first = ffi_integers(firsts, count, "origin");
  const int *last = ffi_integers(lasts, count, "origin");
  SEXP out = PROTECT(ffi_new_vector(count));
  for (int k = 0; k < count; k++) {
    if (first[k] < 1 || last[k] < first[k] || last[k] > Rf_xlength(x)) {
      ffi_refuse("origin");
    }
    REAL(out)[k] = screen_mean_size(values + first[k] - 1, last[k] - first[k] + 1, level);
  }
  UNPROTECT(1);
  return out;
}

/* The upper median of each column. */
SEXP ffi_column_medians(SEXP x) {
  int rows = 0, cols = 0;
  const double *values = ffi_matrix(x, &rows, &cols, "values");
  SEXP out = PROTECT(ffi_new_vector(cols));
  double *column = ffi_scratch(rows);
  for (size_t k = 0; rows > 0 && k < (size_t)cols; k++) {
    rPsort(memcpy(column, values + k * rows, rows * sizeof(double)), rows, rows / 2);
    REAL(out)[k] = column[rows / 2];
  }
  UNPROTECT(1);
  return out;
}
