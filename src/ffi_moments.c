/* Algebra on Gram matrices. */
#include "ffi_moments.h"
#include "ffi_engine.h"

moments ffi_moments(SEXP x, SEXP columns) {
  SEXP gram = ffi_field(x, "gram");
  const int is_rows = Rf_isNull(gram);
  int rows = 0, cols = 0;
  const double *values = ffi_matrix(is_rows ? ffi_field(x, "rows") : gram, &rows, &cols, "gram");
  const moments all = {as_matrix(values, rows, cols), is_rows};
  if (!is_rows && rows != cols) {
    ffi_refuse("gram");
  }
  if (Rf_isNull(columns)) {
    return all;
  }
  const int *places = ffi_integers(columns, ANY_LENGTH, "columns"), count = Rf_length(columns);
  for (int i = 0; i < count; i++) {
    if (places[i] < 1 || places[i] > rows || places[i] - i != places[0]) {
      ffi_refuse("columns");
    }
  }
  return moments_part(all, count > 0 ? places[0] - 1 : 0, count);
}

basis ffi_basis(SEXP x) {
  const int is_diagonal = !Rf_isMatrix(x);
  int rows = Rf_length(x), cols = rows;
  const double *values =
      is_diagonal ? ffi_doubles(x, rows, "basis") : ffi_matrix(x, &rows, &cols, "basis");
  return (basis){as_matrix(values, rows, cols), is_diagonal};
}

matrix ffi_columns(SEXP x, int rows, const char *what) {
  const basis b = ffi_basis(x);
  if (b.is_diagonal || b.columns.rows != rows) {
    ffi_refuse(what);
  }
  return b.columns;
}

SEXP ffi_gram_within(SEXP held, SEXP x, SEXP columns, SEXP link, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const moments a = ffi_moments(held, columns);
  const basis b = ffi_basis(x);
  if (b.columns.rows != a.held.rows) {
    ffi_refuse("basis");
  }
  SEXP out = PROTECT(ffi_new_matrix(b.columns.cols, b.columns.cols));
  moments_within(&host, a, b, REAL(out));
  if (!Rf_isNull(link)) {
    moments_unlink(&host, b, ffi_columns(link, a.held.rows, "link"), REAL(out));
  }
  UNPROTECT(1);
  return out;
}

/* NULL if the columns are collinear. */
SEXP ffi_profile_out(SEXP held, SEXP x, SEXP ridge, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const moments a = ffi_moments(held, R_NilValue);
  const matrix b = ffi_columns(x, a.held.rows, "basis");
  const char *names[] = {"whitened", "link", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *whitened = ffi_matrix_in(out, 0, b.rows, b.cols);
  double *link = ffi_matrix_in(out, 1, b.rows, b.cols);
  const status result =
      moments_profile_out(&host, a, b, ffi_doubles(ridge, b.cols, "ridge"), whitened, link);
  UNPROTECT(1);
  return result == STATUS_OK ? out : R_NilValue;
}

SEXP ffi_semidefinite_root(SEXP x, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  int size = 0;
  const double *values = ffi_square(x, &size, "covariance");
  double *root = ffi_scratch((size_t)size * size);
  const int rank = linalg_semidefinite_root(
      &host, linalg_copy(&host, as_matrix(values, size, size)), size, root);
  return ffi_copy_matrix(root, size, rank);
}

SEXP ffi_product(SEXP a, SEXP b, SEXP transposed, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const int crossed = ffi_count(transposed, 0, 1, "transposed");
  const matrix left = ffi_columns(a, Rf_isMatrix(a) ? Rf_nrows(a) : 0, "basis");
  const matrix right = ffi_columns(b, crossed ? left.rows : left.cols, "basis");
  SEXP out = PROTECT(ffi_new_matrix(crossed ? left.cols : left.rows, right.cols));
  (crossed ? linalg_cross : linalg_times)(&host, left, right, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_divide(SEXP a, SEXP factor, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  int size = 0, rows = 0, cols = 0;
  const double *u = ffi_square(factor, &size, "factor"), *x = ffi_matrix(a, &rows, &cols, "basis");
  if (cols != size) {
    ffi_refuse("factor");
  }
  SEXP out = PROTECT(ffi_copy_matrix(x, rows, cols));
  linalg_divide_right(&host, u, size, REAL(out), rows);
  UNPROTECT(1);
  return out;
}
