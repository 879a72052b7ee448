/* Summaries of residuals, and the choice of gamma from them. */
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

/* The sums at some consecutive edges, as a vector for each kind. */
static SEXP list_edges(const fitted_noise *noise, int first, int last) {
  const char *names[] = {"gamma", "psi", "squares", "sizes", "variance", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *columns[5];
  for (int k = 0; k < 5; k++) {
    columns[k] = ffi_vector_in(out, k, last - first + 1);
  }
  for (int edge = first; edge <= last; edge++) {
    const edge_sums at = noise->profile->edges[edge];
    const double row[] = {at.gamma, at.psi, at.squares, at.sizes, noise_variance(noise, edge)};
    for (int k = 0; k < 5; k++) {
      columns[k][edge - first] = row[k];
    }
  }
  UNPROTECT(1);
  return out;
}

static double choose_gamma(SEXP request, const fitted_noise *noise, double diverging) {
  SEXP wanted = ffi_field(request, "gamma");
  const noise_profile *profile = noise->profile;
  if (!Rf_isNull(wanted) && !Rf_isString(wanted)) {
    return ffi_number(wanted, "gamma");
  }
  const double least = ffi_number_in(request, "least");
  const double chosen =
      Rf_isString(wanted)
          ? diverging
          : profile->edges[noise_efficient_edge(noise, noise_nearest_edge(profile, diverging))]
                .gamma;
  return chosen > least ? chosen : least;
}

SEXP ffi_describe_noise(SEXP bins, SEXP request) {
  noise_profile profile;
  noise_accumulate(ffi_doubles(bins, (R_xlen_t)HISTOGRAM_SUMS * HISTOGRAM_BINS, "bins"),
                   ffi_number_in(request, "unit"), ffi_number_in(request, "by_curve") != 0,
                   &profile);
  const double size = ffi_number_in(request, "size");
  const fitted_noise noise = noise_after_fit(&profile, ffi_number_in(request, "edf"), size);
  const double diverging = noise_diverging_gamma(&profile, ffi_number_in(request, "clipped"));
  const double gamma = choose_gamma(request, &noise, diverging);
  const int edge = noise_nearest_edge(&profile, gamma), upper = noise_quantile_edge(&profile, 0.85);
  const char *names[] = {"gamma",   "curvature", "squares", "variance", "size",
                         "clipped", "total",     "wider",   "upper",    ""};
  const double numbers[] = {gamma,
                            noise_curvature(&noise, edge),
                            profile.edges[edge].squares,
                            noise_variance(&noise, edge),
                            size,
                            profile.edges[edge].outside,
                            profile.total};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  for (int k = 0; k < 7; k++) {
    SET_VECTOR_ELT(out, k, Rf_ScalarReal(numbers[k]));
  }
  const int wide = larger(edge, noise_nearest_edge(&profile, diverging));
  SET_VECTOR_ELT(out, 7, list_edges(&noise, edge, wide));
  SET_VECTOR_ELT(out, 8, list_edges(&noise, upper, upper));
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
