#include "noise.h"

#include <math.h>

static double mean_size(const double *bin) { return bin[0] > 0 ? sqrt(bin[1] / bin[0]) : 0; }

static void add_inside(const double *bins, double unit, noise_profile *out) {
  edge_sums sums = {.inside = bins[0]};
  double octave = ldexp(unit, -HISTOGRAM_OCTAVES);
  for (int edge = 0; edge < EDGES; edge++) {
    const double *bin = bins + (size_t)HISTOGRAM_SUMS * (edge + 1);
    sums.gamma = octave * (1 + 0.125 * (edge % 8));
    sums.inside += bin[0], sums.squares += bin[1], sums.psi += bin[3];
    sums.sizes += bin[0] * mean_size(bin);
    out->edges[edge] = sums;
    octave *= edge % 8 == 7 ? 2 : 1;
  }
}

void noise_accumulate(const double *bins, double unit, int by_curve, noise_profile *out) {
  add_inside(bins, unit, out);
  double outside = 0, signs = 0, bend = 0;
  for (int edge = EDGES - 1; edge >= 0; edge--) {
    const double *bin = bins + (size_t)HISTOGRAM_SUMS * (edge + 2);
    edge_sums *sums = out->edges + edge;
    outside += bin[0], signs += bin[2];
    /* A clipped curve keeps the curvature gamma / size in all directions but its own. */
    bend += by_curve ? bin[0] / fmax(mean_size(bin), sums->gamma) : 0;
    sums->outside = outside;
    sums->slope = sums->inside + sums->gamma * bend;
    sums->psi += sums->gamma * signs;
    sums->sizes += sums->gamma * outside;
    sums->squares += sums->gamma * outside * sums->gamma;
  }
  out->zeros = bins[0];
  out->total = out->edges[EDGES - 1].inside + out->edges[EDGES - 1].outside;
}

int noise_nearest_edge(const noise_profile *profile, double gamma) {
  const edge_sums *edges = profile->edges;
  int above = 1;
  while (above < EDGES - 1 && edges[above].gamma < gamma) {
    above++;
  }
  return above - (gamma / edges[above - 1].gamma <= edges[above].gamma / gamma);
}

int noise_quantile_edge(const noise_profile *profile, double share) {
  const double wanted = profile->zeros + share * (profile->total - profile->zeros);
  int edge = 0;
  while (edge < EDGES - 1 && profile->edges[edge].inside < wanted * (1 - 1e-9)) {
    edge++;
  }
  return edge;
}

static double censored_moment(const edge_sums *sums) {
  return sums->squares / (sums->gamma * sums->gamma);
}

double noise_diverging_gamma(const noise_profile *profile, double clipped) {
  const double wanted = fmin(clipped, (profile->total - profile->zeros) / 2);
  int above = 0;
  while (above < EDGES && censored_moment(profile->edges + above) > wanted) {
    above++;
  }
  if (above == 0 || above == EDGES) {
    return profile->edges[larger(above - 1, 0)].gamma;
  }
  const edge_sums *high = profile->edges + above, *low = high - 1;
  const double share =
      (censored_moment(low) - wanted) / (censored_moment(low) - censored_moment(high));
  const double ratio = low->gamma / high->gamma;
  return low->gamma / sqrt(1 - share + share * ratio * ratio);
}

fitted_noise noise_after_fit(const noise_profile *profile, double edf, double size) {
  const double dof = fmax(size - edf, 1), spent = 1 - dof / fmax(size, 1);
  const double share = spent + (1 - spent) * fmax(0.2, fmin(0.7, 10 / dof));
  return (fitted_noise){profile, dof, spent, noise_quantile_edge(profile, share)};
}

/* Below the first edge that can be trusted, it is taken as proportional to gamma. */
double noise_curvature(const fitted_noise *noise, int edge) {
  const edge_sums *edges = noise->profile->edges, *trusted = edges + larger(edge, noise->first);
  const double mean = (trusted->slope / noise->profile->total - noise->spent) / (1 - noise->spent);
  return edge > noise->first ? mean : fmax(mean, 0.05) * edges[edge].gamma / trusted->gamma;
}

double noise_variance(const fitted_noise *noise, int edge) {
  const double curvature = noise_curvature(noise, edge);
  return noise->profile->edges[edge].squares / (noise->dof * curvature * curvature);
}

/* The log variance is raised by half its standard error, since a small gamma's is the less certain.
 * Clipping is also charged by the share of rows that the fit spends: unequal leverages give the
 * residuals unequal spreads, which look like heavy tails. */
static double variance_bound(const fitted_noise *noise, int edge) {
  const double curvature = fmin(noise_curvature(noise, edge), 1);
  return log(noise_variance(noise, edge) + 1e-300) +
         sqrt((1 - curvature) / (curvature * noise->dof)) + 7 * noise->spent * (1 - curvature);
}

int noise_efficient_edge(const fitted_noise *noise, int last) {
  const int first = smaller(noise->first, last);
  double bounds[EDGES], least = INFINITY, total = 0, centre = 0;
  for (int edge = first; edge <= last; edge++) {
    bounds[edge] = variance_bound(noise, edge);
    least = fmin(least, bounds[edge]);
  }
  for (int edge = first; edge <= last; edge++) {
    const double weight = exp((least - bounds[edge]) / 0.02);
    total += weight, centre += weight * edge;
  }
  return (int)fmin(last, fmax(first, floor(centre / total + 0.5)));
}
