/* Algebra on Gram matrices. */
#include "ffi_moments.h"

#include "ffi_block.h"
#include "ffi_engine.h"
#include "levels.h"

#include <string.h>

/* A list that holds `gram` or `rows`. `columns` is NULL, or consecutive places in it. */
static moments read_moments(SEXP x, SEXP columns) {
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

/* A matrix, or a vector that stands for one column. */
static matrix read_columns(SEXP x, int rows, const char *what) {
  const basis b = ffi_basis(x);
  if (b.columns.rows != rows) {
    ffi_refuse(what);
  }
  return b.is_diagonal ? as_matrix(b.columns.values, rows, 1) : b.columns;
}

SEXP ffi_gram_within(SEXP held, SEXP x, SEXP columns, SEXP link, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const moments a = read_moments(held, columns);
  const basis b = ffi_basis(x);
  if (b.columns.rows != a.held.rows) {
    ffi_refuse("basis");
  }
  SEXP out = PROTECT(ffi_new_matrix(b.columns.cols, b.columns.cols));
  moments_within(&host, a, b, REAL(out));
  if (!Rf_isNull(link)) {
    moments_unlink(&host, b, read_columns(link, a.held.rows, "link"), REAL(out));
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_gram_times(SEXP held, SEXP x, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const moments a = read_moments(held, R_NilValue);
  const matrix columns = read_columns(x, a.held.rows, "basis");
  SEXP out = PROTECT(ffi_new_matrix(columns.rows, columns.cols));
  moments_times(&host, a, columns, REAL(out));
  UNPROTECT(1);
  return out;
}

/* a b, or a'b if `transposed`. */
SEXP ffi_product(SEXP a, SEXP b, SEXP transposed, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const int cross = ffi_count(transposed, 0, 1, "transposed");
  const matrix left = read_columns(a, Rf_nrows(a), "basis");
  const matrix right = read_columns(b, cross ? left.rows : left.cols, "basis");
  SEXP out = PROTECT(ffi_new_matrix(cross ? left.cols : left.rows, right.cols));
  (cross ? linalg_cross : linalg_times)(&host, left, right, REAL(out));
  UNPROTECT(1);
  return out;
}

/* The result is a vector if `x` is. */
SEXP ffi_blocks_times(SEXP blocks, SEXP x, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const matrix a = read_columns(blocks, Rf_nrows(blocks), "blocks");
  const matrix b = read_columns(x, a.rows, "basis");
  if (a.cols == 0 || a.rows % a.cols != 0) {
    ffi_refuse("blocks");
  }
  SEXP out = PROTECT(Rf_isMatrix(x) ? ffi_new_matrix(b.rows, b.cols) : ffi_new_vector(b.rows));
  levels_times(&host, a, b, REAL(out));
  UNPROTECT(1);
  return out;
}

/* Each row's sum of squares. */
SEXP ffi_row_squares(SEXP x) {
  int rows = 0, cols = 0;
  const double *column = ffi_matrix(x, &rows, &cols, "rows");
  SEXP out = PROTECT(ffi_new_vector(rows));
  double *sums = REAL(out);
  for (int j = 0; j < cols; j++, column += rows) {
#ifdef _OPENMP
#pragma omp simd
#endif
    for (int i = 0; i < rows; i++) {
      sums[i] += column[i] * column[i];
    }
  }
  UNPROTECT(1);
  return out;
}

/* The Cholesky factor of gram + diag(ridge), and its inverse; NULL if that matrix is singular. */
SEXP ffi_ridge_factor(SEXP gram, SEXP ridge, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const int size = ffi_short_length(ridge, "ridge");
  const double *added = ffi_doubles(ridge, size, "ridge");
  const double *values = ffi_doubles(gram, (R_xlen_t)size * size, "gram");
  const char *names[] = {"factor", "inverse", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *factor = ffi_matrix_in(out, 0, size, size), *inverse = ffi_matrix_in(out, 1, size, size);
  for (size_t j = 0; j < (size_t)size; j++) {
    memcpy(factor + j * size, values + j * size, (j + 1) * sizeof(double));
    factor[j + j * size] += added[j];
  }
  const status result = linalg_cholesky(&host, factor, size);
  if (result == STATUS_OK) {
    linalg_triangular_inverse(&host, factor, size, inverse);
  }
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
