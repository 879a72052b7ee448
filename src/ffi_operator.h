/* The .Call routines of the operator layer, as ROUTINE(name, number of arguments). */
#ifndef FUNKERN_FFI_OPERATOR_H
#define FUNKERN_FFI_OPERATOR_H

#include "ffi.h"

/* `placement` is a list of curves, size and slot, as in operator_layout.h. */
SEXP ffi_lay_out(SEXP values, SEXP placement, SEXP padding);
/* Returns the runs' curve, column and length, and the counts of missing and incomplete points. */
SEXP ffi_valid_runs(SEXP windows, SEXP placement, SEXP f, SEXP keep);
SEXP ffi_interpolate_even(SEXP u, SEXP start, SEXP step, SEXP t);
/* `noise` has a column per curve. Returns the forecasts and their ages, shaped like it. */
SEXP ffi_forecast_noise(SEXP noise, SEXP ar, SEXP direct, SEXP ahead);
SEXP ffi_radial_columns(SEXP x, SEXP settings);

#define OPERATOR_ROUTINES                                                                          \
  ROUTINE(ffi_lay_out, 3)                                                                          \
  ROUTINE(ffi_valid_runs, 4)                                                                       \
  ROUTINE(ffi_interpolate_even, 4)                                                                 \
  ROUTINE(ffi_forecast_noise, 4) ROUTINE(ffi_radial_columns, 2)

#endif
