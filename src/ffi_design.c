/* Passes over a block. */
#include "ffi_block.h"
#include "ffi_engine.h"

SEXP ffi_forward(SEXP x, SEXP theta, SEXP settings) {
  const block b = ffi_block(x, settings, PROTECT(Rf_allocVector(VECSXP, 1)));
  SEXP out = PROTECT(ffi_new_vector(b.rows));
  design_forward(&b, ffi_doubles(theta, b.width, "theta"), REAL(out));
  UNPROTECT(2);
  return out;
}

SEXP ffi_project(SEXP x, SEXP basis, SEXP settings) {
  const block b = ffi_block(x, settings, PROTECT(Rf_allocVector(VECSXP, 1)));
  int rows = 0, cols = 0;
  const double *values = ffi_matrix(basis, &rows, &cols, "basis");
  if (rows != b.width) {
    ffi_refuse("basis");
  }
  SEXP out = PROTECT(ffi_new_matrix(b.rows, cols));
  design_project(&b, as_matrix(values, rows, cols), REAL(out));
  UNPROTECT(2);
  return out;
}

SEXP ffi_adjoint(SEXP x, SEXP values, SEXP weight, SEXP settings) {
  const block b = ffi_block(x, settings, PROTECT(Rf_allocVector(VECSXP, 1)));
  const double *w = ffi_optional(weight, b.rows, "weight");
  SEXP out = PROTECT(ffi_new_vector(b.width));
  design_adjoint(&b, ffi_doubles(values, b.rows, "residuals"), w,
                 w || columns_filtered(&b) ? b.host.allocate(b.rows) : NULL, REAL(out));
  UNPROTECT(2);
  return out;
}

SEXP ffi_gram(SEXP x, SEXP weight, SEXP settings) {
  const block b = ffi_block(x, settings, PROTECT(Rf_allocVector(VECSXP, 1)));
  SEXP out = PROTECT(ffi_new_matrix(b.width, b.width));
  design_gram(&b, ffi_optional(weight, b.rows, "weight"), REAL(out));
  UNPROTECT(2);
  return out;
}

SEXP ffi_level_sums(SEXP x, SEXP codes, SEXP levels, SEXP multipliers, SEXP settings) {
  const block b = ffi_block(x, settings, PROTECT(Rf_allocVector(VECSXP, 1)));
  int rows = 0, cols = 0;
  const double *z = ffi_matrix(multipliers, &rows, &cols, "multipliers");
  const int count = ffi_count(levels, 1, (1 << 24) / larger(cols, 1), "levels");
  if (rows != b.rows) {
    ffi_refuse("multipliers");
  }
  SEXP out = PROTECT(ffi_new_matrix(b.width, count * cols));
  design_level_sums(&b, ffi_codes(codes, b.rows, count), count, as_matrix(z, rows, cols),
                    REAL(out));
  UNPROTECT(2);
  return out;
}

SEXP ffi_rows(SEXP x, SEXP index, SEXP settings) {
  const block b = ffi_block(x, settings, PROTECT(Rf_allocVector(VECSXP, 1)));
  const int *chosen = ffi_integers(index, ANY_LENGTH, "index");
  const int count = Rf_length(index);
  int *rows = runtime_integers(&b.host, count);
  for (int i = 0; i < count; i++) {
    if (chosen[i] < 1 || chosen[i] > b.rows) {
      ffi_refuse("index");
    }
    rows[i] = chosen[i] - 1;
  }
  SEXP out = PROTECT(ffi_new_matrix(b.width, count));
  const row_workspace work = design_row_workspace(&b);
  design_rows(&b, rows, b.width > 0 ? count : 0, REAL(out), b.width, &work);
  UNPROTECT(2);
  return out;
}

SEXP ffi_filter(SEXP x, SEXP values, SEXP settings) {
  const block b = ffi_block(x, settings, PROTECT(Rf_allocVector(VECSXP, 1)));
  SEXP out = PROTECT(ffi_copy_vector(ffi_doubles(values, b.rows, "y"), b.rows));
  filter_forward(&b, REAL(out));
  UNPROTECT(2);
  return out;
}
