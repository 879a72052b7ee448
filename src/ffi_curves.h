/* The .Call routines of the curves layer, as ROUTINE(name, number of arguments). */
#ifndef FUNKERN_FFI_CURVES_H
#define FUNKERN_FFI_CURVES_H

#include "ffi.h"

SEXP ffi_curves_scan(SEXP store);
SEXP ffi_curves_rows(SEXP codes, SEXP prints);
SEXP ffi_curves_points(SEXP store, SEXP rows);
SEXP ffi_curves_ends(SEXP store, SEXP rows);
SEXP ffi_curves_interpolate(SEXP store, SEXP rows, SEXP grid, SEXP rule);
SEXP ffi_curves_filter(SEXP store, SEXP windows, SEXP degree, SEXP order);

SEXP ffi_long_codes(SEXP x);
SEXP ffi_long_spread(SEXP id, SEXP point, SEXP value, SEXP dim);

SEXP ffi_process_whiten(SEXP process, SEXP points, SEXP x);
SEXP ffi_process_factors(SEXP x, SEXP sizes, SEXP want_slopes);
SEXP ffi_whiten_factors(SEXP loadings, SEXP sizes, SEXP x);
SEXP ffi_process_smooth(SEXP process, SEXP points, SEXP grid);

#define CURVES_ROUTINES                                                                            \
  ROUTINE(ffi_curves_scan, 1)                                                                      \
  ROUTINE(ffi_curves_rows, 2)                                                                      \
  ROUTINE(ffi_curves_points, 2)                                                                    \
  ROUTINE(ffi_curves_ends, 2)                                                                      \
  ROUTINE(ffi_curves_interpolate, 4)                                                               \
  ROUTINE(ffi_curves_filter, 4)                                                                    \
  ROUTINE(ffi_long_codes, 1)                                                                       \
  ROUTINE(ffi_long_spread, 4)                                                                      \
  ROUTINE(ffi_process_whiten, 3)                                                                   \
  ROUTINE(ffi_process_factors, 3)                                                                  \
  ROUTINE(ffi_whiten_factors, 3)                                                                   \
  ROUTINE(ffi_process_smooth, 3)

#endif
