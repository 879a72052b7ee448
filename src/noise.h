/* From a histogram of residual sizes to gamma. The sums are exact at each edge of the histogram,
 * which adds over blocks as a sorted sample would not. */
#ifndef FUNKERN_NOISE_H
#define FUNKERN_NOISE_H

#include "residuals.h"

enum { EDGES = HISTOGRAM_BINS - 2 };

/* With psi clipped at gamma: the weight on each side, and the sums of psi', psi, psi^2 and |psi|.
 */
typedef struct {
  double gamma, inside, outside, slope, psi, squares, sizes;
} edge_sums;

typedef struct {
  edge_sums edges[EDGES];
  double total, zeros; /* the weight of all the residuals, and of those that are zero */
} noise_profile;

/* The sizes are those of whole curves if `by_curve`. */
void noise_accumulate(const double *bins, double unit, int by_curve, noise_profile *out);
int noise_nearest_edge(const noise_profile *profile, double gamma);
/* The first edge that holds a share of the non-zero residuals. */
int noise_quantile_edge(const noise_profile *profile, double share);
/* The root of sum(min(r^2, gamma^2)) / gamma^2 = clipped, with `clipped` capped at half the weight
 * of the non-zero residuals. */
double noise_diverging_gamma(const noise_profile *profile, double clipped);

/* A fit draws about edf residuals towards zero, which are not counted. */
typedef struct {
  const noise_profile *profile;
  double dof, spent; /* the degrees of freedom left, and the share of the rows spent */
  int first;         /* the first edge with enough other residuals inside it to be trusted */
} fitted_noise;

fitted_noise noise_after_fit(const noise_profile *profile, double edf, double size);
/* At an edge: mean(psi'), and the variance of the pseudo-response psi / mean(psi'). */
double noise_curvature(const fitted_noise *noise, int edge);
double noise_variance(const fitted_noise *noise, int edge);
/* The centre of the edges, up to `last`, whose variance is near the least. */
int noise_efficient_edge(const fitted_noise *noise, int last);

#endif
