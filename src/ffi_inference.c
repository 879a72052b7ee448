/* Scores by cluster. */
#include "ffi_block.h"
#include "ffi_engine.h"
#include "inference_scores.h"

#include <limits.h>

SEXP ffi_cluster_scores(SEXP x, SEXP residuals, SEXP cluster, SEXP clusters, SEXP settings) {
  const block b = ffi_block(x, settings, PROTECT(Rf_allocVector(VECSXP, 1)));
  const double *r = ffi_doubles(residuals, b.rows, "residuals");
  const int *codes = ffi_integers(cluster, b.rows, "groups");
  const int count = ffi_count(clusters, 0, INT_MAX, "groups");
  SEXP out = PROTECT(ffi_new_matrix(b.width, count));
  if (b.neighbours) {
    ffi_refuse("filter");
  }
  double *work = (double *)R_alloc((size_t)b.rows + 1, sizeof(double));
  for (int s = 0; s < b.segment_count; s++) {
    for (int first = b.starts[s]; first < b.starts[s + 1];) {
      if (codes[first] < 1 || codes[first] > count) {
        ffi_refuse("groups");
      }
      const stretch run = scores_run(&b, codes, s, first);
      const void *mark = vmaxget();
      scores_add_run(&b, run, r, work, REAL(out) + (size_t)(codes[first] - 1) * b.width);
      vmaxset(mark);
      first += run.count;
    }
  }
  UNPROTECT(2);
  return out;
}

SEXP ffi_restore_clusters(SEXP z, SEXP weight, SEXP residuals, SEXP cluster, SEXP power, SEXP terms,
                          SEXP settings) {
  const runtime host = ffi_runtime(settings);
  clustered_rows x = {0};
  x.z = ffi_matrix(z, &x.rows, &x.cols, "rows");
  x.weight = ffi_doubles(weight, x.rows, "weights");
  x.cluster = ffi_integers(cluster, x.rows, "groups");
  for (int i = 0; i < x.rows; i++) {
    if (x.cluster[i] < 1 || x.cluster[i] > x.rows || x.cluster[i] == INT_MAX) {
      ffi_refuse("groups");
    }
    x.count = larger(x.count, x.cluster[i]);
  }
  const double exponent = ffi_number(power, "power");
  const int most = ffi_count(terms, 0, 1000, "terms");
  SEXP out = PROTECT(ffi_copy_vector(ffi_doubles(residuals, x.rows, "residuals"), x.rows));
  scores_restore(&host, &x, exponent, most, REAL(out));
  UNPROTECT(1);
  return out;
}
