/* The .Call routines of the engine layer, as ROUTINE(name, number of arguments). */
#ifndef FUNKERN_FFI_ENGINE_H
#define FUNKERN_FFI_ENGINE_H

#include "ffi.h"

SEXP ffi_forward(SEXP x, SEXP theta, SEXP settings);
SEXP ffi_project(SEXP x, SEXP basis, SEXP settings);
SEXP ffi_adjoint(SEXP x, SEXP values, SEXP weight, SEXP settings);
SEXP ffi_gram(SEXP x, SEXP weight, SEXP settings);
SEXP ffi_level_sums(SEXP x, SEXP codes, SEXP levels, SEXP multipliers, SEXP settings);
SEXP ffi_rows(SEXP x, SEXP index, SEXP settings);
SEXP ffi_decaying_means(SEXP set, SEXP segments, SEXP level, SEXP window, SEXP decays);
SEXP ffi_filter(SEXP x, SEXP values, SEXP settings);
SEXP ffi_cluster_scores(SEXP x, SEXP residuals, SEXP cluster, SEXP clusters, SEXP settings);
SEXP ffi_restore_clusters(SEXP z, SEXP weight, SEXP residuals, SEXP cluster, SEXP power, SEXP terms,
                          SEXP settings);
SEXP ffi_loss_rows(SEXP x, SEXP memory, SEXP theta, SEXP loss, SEXP wanted);
SEXP ffi_loss_score(SEXP x, SEXP memory, SEXP theta, SEXP loss);
SEXP ffi_loss_histogram(SEXP x, SEXP memory, SEXP theta, SEXP loss);
SEXP ffi_loss_lag_products(SEXP x, SEXP memory, SEXP theta, SEXP loss, SEXP center, SEXP lags);
SEXP ffi_loss_neighbour_products(SEXP x, SEXP memory, SEXP theta, SEXP loss, SEXP center,
                                 SEXP neighbours);
SEXP ffi_loss_level_scores(SEXP x, SEXP memory, SEXP theta, SEXP loss, SEXP codes, SEXP levels);
SEXP ffi_tally(SEXP x, SEXP centers, SEXP weights);
SEXP ffi_tally_runs(SEXP x);
SEXP ffi_spikes(SEXP x);
SEXP ffi_tally_gaps(SEXP tallies, SEXP evidence, SEXP least);
SEXP ffi_measure_curves(SEXP x, SEXP centers);
SEXP ffi_mean_sizes(SEXP x, SEXP center, SEXP firsts, SEXP lasts);
SEXP ffi_column_medians(SEXP x);
SEXP ffi_interpolate(SEXP x, SEXP places);
SEXP ffi_cubic(SEXP nodes, SEXP x, SEXP bends, SEXP at);
SEXP ffi_node_means(SEXP x, SEXP places, SEXP cells, SEXP weights, SEXP settings);
SEXP ffi_node_detail(SEXP x, SEXP places, SEXP means, SEXP residuals, SEXP weight);
SEXP ffi_gram_within(SEXP held, SEXP x, SEXP columns, SEXP link, SEXP settings);
SEXP ffi_gram_times(SEXP held, SEXP x, SEXP settings);
SEXP ffi_product(SEXP a, SEXP b, SEXP transposed, SEXP settings);
SEXP ffi_side_products(SEXP s, SEXP t, SEXP firsts, SEXP seconds);
SEXP ffi_blocks_times(SEXP blocks, SEXP x, SEXP settings);
SEXP ffi_row_squares(SEXP x);
SEXP ffi_ridge_factor(SEXP gram, SEXP ridge, SEXP settings);
SEXP ffi_semidefinite_root(SEXP x, SEXP settings);
SEXP ffi_cosines(SEXP angles, SEXP count, SEXP envelope, SEXP settings);
SEXP ffi_factorise_paths(SEXP gram, SEXP priors, SEXP settings);
SEXP ffi_path_values(SEXP paths, SEXP b, SEXP ridges, SEXP norms, SEXP settings);
SEXP ffi_path_solve(SEXP paths, SEXP b, SEXP member, SEXP ridges, SEXP settings);
SEXP ffi_minimise(SEXP system, SEXP coef, SEXP sums, SEXP limits, SEXP settings);
SEXP ffi_eigen(SEXP gram, SEXP settings);
SEXP ffi_spectral_project(SEXP functions, SEXP mass, SEXP phi, SEXP settings);
SEXP ffi_tlse_passes(SEXP normal, SEXP values, SEXP n, SEXP exponential, SEXP settings);
SEXP ffi_tlse_nest(SEXP normal, SEXP b, SEXP settings);
SEXP ffi_posterior_signal(SEXP z, SEXP log_noise, SEXP values, SEXP settings);

/* clang-format off */
#define ENGINE_ROUTINES \
  ROUTINE(ffi_forward, 3) \
  ROUTINE(ffi_project, 3) \
  ROUTINE(ffi_adjoint, 4) \
  ROUTINE(ffi_gram, 3) \
  ROUTINE(ffi_level_sums, 5) \
  ROUTINE(ffi_rows, 3) \
  ROUTINE(ffi_decaying_means, 5) \
  ROUTINE(ffi_filter, 3) \
  ROUTINE(ffi_cluster_scores, 5) \
  ROUTINE(ffi_restore_clusters, 7) \
  ROUTINE(ffi_loss_rows, 5) \
  ROUTINE(ffi_loss_score, 4) \
  ROUTINE(ffi_loss_histogram, 4) \
  ROUTINE(ffi_loss_lag_products, 6) \
  ROUTINE(ffi_loss_neighbour_products, 6) \
  ROUTINE(ffi_loss_level_scores, 6) \
  ROUTINE(ffi_tally, 3) \
  ROUTINE(ffi_tally_runs, 1) \
  ROUTINE(ffi_spikes, 1) \
  ROUTINE(ffi_tally_gaps, 3) \
  ROUTINE(ffi_measure_curves, 2) \
  ROUTINE(ffi_mean_sizes, 4) \
  ROUTINE(ffi_column_medians, 1) \
  ROUTINE(ffi_interpolate, 2) \
  ROUTINE(ffi_cubic, 4) \
  ROUTINE(ffi_node_means, 5) \
  ROUTINE(ffi_node_detail, 5) \
  ROUTINE(ffi_gram_within, 5) \
  ROUTINE(ffi_gram_times, 3) \
  ROUTINE(ffi_product, 4) \
  ROUTINE(ffi_side_products, 4) \
  ROUTINE(ffi_blocks_times, 3) \
  ROUTINE(ffi_row_squares, 1) \
  ROUTINE(ffi_ridge_factor, 3) \
  ROUTINE(ffi_semidefinite_root, 2) \
  ROUTINE(ffi_cosines, 4) \
  ROUTINE(ffi_factorise_paths, 3) \
  ROUTINE(ffi_path_values, 5) \
  ROUTINE(ffi_path_solve, 5) \
  ROUTINE(ffi_minimise, 5) \
  ROUTINE(ffi_eigen, 2) \
  ROUTINE(ffi_spectral_project, 4) \
  ROUTINE(ffi_tlse_passes, 5) \
  ROUTINE(ffi_tlse_nest, 3) \
  ROUTINE(ffi_posterior_signal, 4)
/* clang-format on */

#endif
