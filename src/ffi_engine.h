/* The .Call routines of the engine layer, as ROUTINE(name, number of arguments). */
#ifndef FUNKERN_FFI_ENGINE_H
#define FUNKERN_FFI_ENGINE_H

#include "ffi.h"

SEXP ffi_forward(SEXP x, SEXP theta, SEXP settings);
SEXP ffi_residuals(SEXP x, SEXP y, SEXP theta, SEXP settings);
SEXP ffi_adjoint(SEXP x, SEXP residuals, SEXP gamma, SEXP weight, SEXP settings);
SEXP ffi_gram(SEXP x, SEXP weight, SEXP settings);
SEXP ffi_rows(SEXP x, SEXP index, SEXP settings);
SEXP ffi_filter(SEXP x, SEXP values, SEXP settings);
SEXP ffi_rough_scale(SEXP y, SEXP center);
SEXP ffi_histogram(SEXP residuals, SEXP weight, SEXP unit);
SEXP ffi_lag_products(SEXP x, SEXP residuals, SEXP unit, SEXP lags, SEXP settings);
SEXP ffi_revise_ar(SEXP sums, SEXP share, SEXP choose, SEXP present);
SEXP ffi_gram_within(SEXP held, SEXP x, SEXP columns, SEXP link, SEXP settings);
SEXP ffi_profile_out(SEXP held, SEXP x, SEXP ridge, SEXP settings);
SEXP ffi_semidefinite_root(SEXP x, SEXP settings);
SEXP ffi_product(SEXP a, SEXP b, SEXP transposed, SEXP settings);
SEXP ffi_divide(SEXP a, SEXP factor, SEXP settings);
SEXP ffi_cosines(SEXP angles, SEXP count, SEXP envelope, SEXP settings);
SEXP ffi_factorise_paths(SEXP kernel, SEXP held, SEXP others, SEXP settings);
SEXP ffi_path_values(SEXP paths, SEXP target, SEXP ridges, SEXP settings);
SEXP ffi_path_solve(SEXP paths, SEXP b, SEXP member, SEXP ridges, SEXP settings);
SEXP ffi_fit_penalised(SEXP problem, SEXP wanted, SEXP work, SEXP settings);
SEXP ffi_eigen(SEXP gram, SEXP settings);
SEXP ffi_spectral_project(SEXP functions, SEXP mass, SEXP phi, SEXP settings);
SEXP ffi_tlse_passes(SEXP normal, SEXP values, SEXP n, SEXP exponential, SEXP settings);
SEXP ffi_tlse_nest(SEXP normal, SEXP b, SEXP settings);
SEXP ffi_posterior_signal(SEXP z, SEXP log_noise, SEXP values, SEXP settings);

#define ENGINE_ROUTINES                                                                            \
  ROUTINE(ffi_forward, 3)                                                                          \
  ROUTINE(ffi_residuals, 4)                                                                        \
  ROUTINE(ffi_adjoint, 5)                                                                          \
  ROUTINE(ffi_gram, 3)                                                                             \
  ROUTINE(ffi_rows, 3)                                                                             \
  ROUTINE(ffi_filter, 3)                                                                           \
  ROUTINE(ffi_rough_scale, 2)                                                                      \
  ROUTINE(ffi_histogram, 3)                                                                        \
  ROUTINE(ffi_lag_products, 5)                                                                     \
  ROUTINE(ffi_revise_ar, 4)                                                                        \
  ROUTINE(ffi_gram_within, 5)                                                                      \
  ROUTINE(ffi_profile_out, 4)                                                                      \
  ROUTINE(ffi_semidefinite_root, 2)                                                                \
  ROUTINE(ffi_product, 4)                                                                          \
  ROUTINE(ffi_divide, 3)                                                                           \
  ROUTINE(ffi_cosines, 4)                                                                          \
  ROUTINE(ffi_factorise_paths, 4)                                                                  \
  ROUTINE(ffi_path_values, 4)                                                                      \
  ROUTINE(ffi_path_solve, 5)                                                                       \
  ROUTINE(ffi_fit_penalised, 4)                                                                    \
  ROUTINE(ffi_eigen, 2)                                                                            \
  ROUTINE(ffi_spectral_project, 4)                                                                 \
  ROUTINE(ffi_tlse_passes, 5)                                                                      \
  ROUTINE(ffi_tlse_nest, 3)                                                                        \
  ROUTINE(ffi_posterior_signal, 4)

#endif
