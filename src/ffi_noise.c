/* Summaries of residuals, and their autoregression. */
#include "autoregression.h"
#include "ffi_block.h"
#include "ffi_engine.h"
#include "noise.h"

#include <R_ext/Utils.h>
#include <math.h>

/* Reorders x. */
static double median(double *x, int count) {
  if (count == 0) {
    return 0;
  }
  rPsort(x, count, count / 2);
  const double upper = x[count / 2];
  if (count % 2 == 1) {
    return upper;
  }
  rPsort(x, count / 2, count / 2 - 1);
  return upper / 2 + x[count / 2 - 1] / 2;
}

/* The median of y, or 0 unless `center`; then the median distance of the other values from that. */
SEXP ffi_rough_scale(SEXP y, SEXP center) {
  ffi_doubles(y, ANY_LENGTH, "y");
  const int count = Rf_length(y);
  double *x = REAL(PROTECT(Rf_duplicate(y)));
  const double shift = ffi_count(center, 0, 1, "center") ? median(x, count) : 0;
  int others = 0;
  for (int i = 0; i < count; i++) {
    x[others] = fabs(x[i] - shift);
    others += x[others] > 0;
  }
  SEXP out = ffi_new_vector(2);
  REAL(out)[0] = shift, REAL(out)[1] = median(x, others);
  UNPROTECT(1);
  return out;
}

SEXP ffi_histogram(SEXP residuals, SEXP weight, SEXP unit) {
  const double *r = ffi_doubles(residuals, ANY_LENGTH, "residuals");
  SEXP out = PROTECT(ffi_new_matrix(HISTOGRAM_SUMS, HISTOGRAM_BINS));
  residuals_histogram(r, ffi_optional(weight, XLENGTH(residuals), "weight"), XLENGTH(residuals),
                      ffi_number(unit, "unit"), REAL(out));
  UNPROTECT(1);
  return out;
}

/* The residuals are clipped at three times their upper quartile in size, and then centred. */
SEXP ffi_lag_products(SEXP x, SEXP residuals, SEXP unit, SEXP lags, SEXP settings) {
  const block b = ffi_block(x, settings, PROTECT(Rf_allocVector(VECSXP, 1)));
  const int most = ffi_count(lags, 0, STRETCH_ROWS, "lags");
  const double *r = ffi_doubles(residuals, b.rows, "residuals");
  SEXP weight = ffi_field(x, "weight");
  noise_profile profile;
  noise_accumulate(REAL(PROTECT(ffi_histogram(residuals, weight, unit))), Rf_asReal(unit), 0,
                   &profile);
  const double quartile = profile.edges[noise_quantile_edge(&profile, 0.75)].gamma;
  const edge_sums clip = profile.edges[noise_nearest_edge(&profile, 3 * quartile)];
  const double mean = profile.total > 0 ? clip.psi / profile.total : 0;
  double *clipped = (double *)R_alloc((size_t)b.rows + 1, sizeof(double));
  residuals_clip(r, NULL, b.rows, clip.gamma, clipped);
  for (int i = 0; i < b.rows; i++) {
    clipped[i] -= mean;
  }
  SEXP out = PROTECT(ffi_new_matrix(LAG_PRODUCT_SUMS, most + 1));
  residuals_lag_products(&b, clipped, ffi_optional(weight, b.rows, "weight"), most, REAL(out));
  UNPROTECT(3);
  return out;
}

/* From sums of lag products, of which each pair is worth `share` of an independent one. Returns
 * NULL if the `present` coefficients are as good. */
SEXP ffi_revise_ar(SEXP sums, SEXP share, SEXP choose, SEXP present) {
  int kinds = 0, lags = 0;
  const double *at = ffi_matrix(sums, &kinds, &lags, "sums");
  const double *old = ffi_doubles(present, ANY_LENGTH, "ar"), worth = ffi_number(share, "share");
  const int old_order = Rf_length(present);
  if (kinds != LAG_PRODUCT_SUMS || lags > MOST_AR_ORDER + 1 || old_order >= lags) {
    ffi_refuse("sums");
  }
  double correlation[MOST_AR_ORDER + 1], pairs[MOST_AR_ORDER + 1], ar[MOST_AR_ORDER];
  for (int lag = 0; lag < lags; lag++, at += kinds) {
    pairs[lag] = worth * at[0], correlation[lag] = at[1] / fmax(at[2], 1e-300);
  }
  const int order =
      autoregression_fit(correlation, pairs, lags - 1, ffi_count(choose, 0, 1, "choose"), ar);
  const int better = old_order == 0 ? order > 0
                                    : autoregression_innovation(correlation, old, old_order) >
                                          1.001 * autoregression_innovation(correlation, ar, order);
  return better ? ffi_copy_vector(ar, order) : R_NilValue;
}
