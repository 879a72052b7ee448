#include "ffi_operator.h"

#include "operator_forecast.h"
#include "operator_layout.h"

#include <limits.h>
#include <string.h>

static Placement read_placement(SEXP placement) {
  SEXP slot = ffi_field(placement, "slot");
  const Placement at = {.curves = ffi_count_in(placement, "curves", 1, INT_MAX),
                        .columns = ffi_short_length(slot, "slot"),
                        .size = ffi_count_in(placement, "size", 1, INT_MAX),
                        .slot = ffi_integers(slot, ANY_LENGTH, "slot")};
  if ((double)at.curves * at.columns > INT_MAX) {
    ffi_refuse("slot");
  }
  return at;
}

SEXP ffi_lay_out(SEXP values, SEXP placement, SEXP padding) {
  const Placement at = read_placement(placement);
  const double *data = ffi_doubles(values, (R_xlen_t)at.curves * at.columns, "values");
  const Padding pad = {.before = ffi_count_in(padding, "before", 0, INT_MAX),
                       .after = ffi_count_in(padding, "after", 0, INT_MAX),
                       .cycle = ffi_count_in(padding, "cycle", 0, at.size)};
  const double length = ((double)pad.before + at.size + pad.after) * at.curves;
  if (length > INT_MAX) {
    ffi_refuse("padding");
  }
  SEXP out = Rf_allocVector(REALSXP, (R_xlen_t)length);
  lay_out_curves(data, &at, &pad, REAL(out));
  return out;
}

static Window read_window(SEXP window, int curves) {
  SEXP u = ffi_field(window, "u");
  SEXP from = ffi_field(window, "from");
  const int ranges = ffi_short_length(from, "from");
  return (Window){.u = ffi_doubles(u, ANY_LENGTH, "u"),
                  .stride = ffi_short_length(u, "u") / curves,
                  .before = ffi_count_in(window, "before", 0, INT_MAX),
                  .ranges = ranges,
                  .from = ffi_integers(from, ranges, "from"),
                  .to = ffi_integers(ffi_field(window, "to"), ranges, "to")};
}

static const Window *read_windows(SEXP windows, int curves) {
  if (TYPEOF(windows) != VECSXP) {
    ffi_refuse("windows");
  }
  const int count = ffi_short_length(windows, "windows");
  Window *read = (Window *)R_alloc((size_t)count + 1, sizeof(Window));
  for (int w = 0; w < count; w++) {
    read[w] = read_window(VECTOR_ELT(windows, w), curves);
  }
  return read;
}

/* R's logical NA is negative, which is how classify_points() wants a missing point. */
static const int *read_keep(SEXP keep, R_xlen_t cells) {
  if (Rf_isNull(keep)) {
    return NULL;
  }
  if (TYPEOF(keep) != LGLSXP || XLENGTH(keep) != cells) {
    ffi_refuse("keep");
  }
  return LOGICAL_RO(keep);
}

static SEXP list_runs(const Placement *at, const unsigned char *status, const int *counts) {
  const char *names[] = {"curve", "column", "length", "counts", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  const int runs = find_runs(at, status, NULL, NULL, NULL);
  int *part[3];
  for (int i = 0; i < 3; i++) {
    part[i] = INTEGER(ffi_new_element(out, i, INTSXP, runs));
  }
  find_runs(at, status, part[0], part[1], part[2]);
  memcpy(INTEGER(ffi_new_element(out, 3, INTSXP, 2)), counts, 2 * sizeof(int));
  UNPROTECT(1);
  return out;
}

SEXP ffi_valid_runs(SEXP windows, SEXP placement, SEXP f, SEXP keep) {
  const Placement at = read_placement(placement);
  const R_xlen_t cells = (R_xlen_t)at.curves * at.columns;
  const Window *window = read_windows(windows, at.curves);
  const double *output = ffi_optional(f, cells, "f");
  const int *wanted = read_keep(keep, cells);
  unsigned char *blocked = (unsigned char *)R_alloc((size_t)at.size, 1);
  unsigned char *status = (unsigned char *)R_alloc((size_t)cells + 1, 1);
  int counts[2] = {0};
  for (int m = 0; m < at.curves; m++) {
    memset(blocked, 0, (size_t)at.size);
    for (R_xlen_t w = 0; w < XLENGTH(windows); w++) {
      block_incomplete(window + w, m, at.size, blocked);
    }
    classify_points(&at, m, output, wanted, blocked, status + (ptrdiff_t)m * at.columns, counts);
  }
  return list_runs(&at, status, counts);
}

SEXP ffi_interpolate_even(SEXP u, SEXP start, SEXP step, SEXP t) {
  const double *points = ffi_doubles(u, ANY_LENGTH, "u");
  const double *places = ffi_doubles(t, ANY_LENGTH, "t");
  SEXP out = PROTECT(Rf_allocVector(REALSXP, XLENGTH(t)));
  interpolate_even(points, ffi_short_length(u, "u"), ffi_number(start, "start"),
                   ffi_number(step, "step"), places, XLENGTH(t), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_forecast_noise(SEXP noise, SEXP ar, SEXP direct, SEXP ahead) {
  int n = 0;
  int curves = 0;
  const double *values = ffi_matrix(noise, &n, &curves, "noise");
  const Forecaster model = {.order = ffi_short_length(ar, "ar"),
                            .ahead = ffi_count(ahead, 1, INT_MAX, "ahead"),
                            .ar = ffi_doubles(ar, ANY_LENGTH, "ar"),
                            .direct = ffi_doubles(direct, Rf_xlength(ar), "direct")};
  const char *names[] = {"forecast", "age", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *forecast = ffi_matrix_in(out, 0, n, curves);
  double *age = ffi_matrix_in(out, 1, n, curves);
  double *filled = ffi_scratch((size_t)n);
  for (ptrdiff_t m = 0; m < curves && n > 0; m++) {
    memcpy(filled, values + m * n, (size_t)n * sizeof(double));
    forecast_noise(&model, filled, n, forecast + m * n, age + m * n);
  }
  UNPROTECT(1);
  return out;
}
