#include "ffi_block.h"
#include "ffi_engine.h"
#include "spectrum.h"
#include "tlse_order.h"

SEXP ffi_eigen(SEXP gram, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  int size = 0;
  ffi_square(gram, &size, "gram");
  const char *names[] = {"values", "vectors", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *values = ffi_vector_in(out, 0, size);
  double *vectors = ffi_matrix_in(out, 1, size, size);
  double *copy = REAL(PROTECT(Rf_duplicate(gram)));
  if (spectrum_decompose(&host, copy, size, values, vectors) != STATUS_OK) {
    ffi_refuse("gram");
  }
  UNPROTECT(2);
  return out;
}

SEXP ffi_spectral_project(SEXP functions, SEXP mass, SEXP phi, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  int points = 0, count = 0, rows = 0, curves = 0;
  const double *psi = ffi_matrix(functions, &points, &count, "functions");
  const double *values = ffi_matrix(phi, &rows, &curves, "phi");
  if (rows != points) {
    ffi_refuse("phi");
  }
  SEXP out = PROTECT(ffi_new_matrix(count, curves));
  spectrum_project(&host, psi, ffi_doubles(mass, points, "mass"), values, points, count, curves,
                   REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_tlse_passes(SEXP normal, SEXP values, SEXP n, SEXP exponential, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  int size = 0;
  const double *square = ffi_square(normal, &size, "normal");
  return Rf_ScalarLogical(tlse_passes(&host, square, size, ffi_doubles(values, size, "values"),
                                      ffi_count(n, 1, size, "n"),
                                      ffi_count(exponential, 0, 1, "exponential")));
}

SEXP ffi_tlse_nest(SEXP normal, SEXP b, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  int size = 0;
  ffi_square(normal, &size, "normal");
  ffi_doubles(b, size, "b");
  const char *names[] = {"factor", "effects", "rank", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *factor = REAL(SET_VECTOR_ELT(out, 0, Rf_duplicate(normal)));
  double *effects = REAL(SET_VECTOR_ELT(out, 1, Rf_duplicate(b)));
  SET_VECTOR_ELT(out, 2, Rf_ScalarInteger(tlse_nest(&host, factor, size, effects)));
  UNPROTECT(1);
  return out;
}

SEXP ffi_posterior_signal(SEXP z, SEXP log_noise, SEXP values, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const int count = ffi_short_length(z, "z");
  SEXP out = PROTECT(ffi_new_vector(count));
  tlse_posterior_signal(&host, ffi_doubles(z, count, "z"),
                        ffi_doubles(log_noise, count, "variances"),
                        ffi_doubles(values, count, "values"), count, REAL(out));
  UNPROTECT(1);
  return out;
}
