/* Functions on the product of two grids, with the first varying fastest. */
#include "ffi_engine.h"

#include <limits.h>

/* Column k is the outer product of column firsts[k] of s with column seconds[k] of t. */
SEXP ffi_side_products(SEXP s, SEXP t, SEXP firsts, SEXP seconds) {
  int s_rows = 0, s_cols = 0, t_rows = 0, t_cols = 0;
  const double *along_s = ffi_matrix(s, &s_rows, &s_cols, "basis");
  const double *along_t = ffi_matrix(t, &t_rows, &t_cols, "basis");
  const int count = ffi_short_length(firsts, "columns");
  const int *first = ffi_integers(firsts, count, "columns");
  const int *second = ffi_integers(seconds, count, "columns");
  if ((double)s_rows * t_rows > INT_MAX) {
    ffi_refuse("basis");
  }
  SEXP out = PROTECT(ffi_new_matrix(s_rows * t_rows, count));
  double *values = REAL(out);
  for (int k = 0; k < count; k++) {
    if (first[k] < 1 || first[k] > s_cols || second[k] < 1 || second[k] > t_cols) {
      ffi_refuse("columns");
    }
    const double *a = along_s + (size_t)(first[k] - 1) * s_rows;
    const double *b = along_t + (size_t)(second[k] - 1) * t_rows;
    for (int j = 0; j < t_rows; j++, values += s_rows) {
      for (int i = 0; i < s_rows; i++) {
        values[i] = a[i] * b[j];
      }
    }
  }
  UNPROTECT(1);
  return out;
}
