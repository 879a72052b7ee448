/* Half a family's deviance. With a finite gamma its standardised residuals are clipped, less the
 * mean of that under the noise's law, which keeps the fit consistent (Cantoni and Ronchetti, 2001).
 *
 * The rows' weights are the curvature near the fit, so the score and curvature are divided by them.
 * The user's own weights are `prior`. */
#include "family.h"
#include "loss.h"

#include <math.h>
#include <string.h>

enum { PARAMETERS = 8 };

/* Clipped moments take several distribution functions each. They depend on one number, the mean or
 * the skewness, so they are interpolated in its logarithm between nodes that are filled on demand.
 */
enum { NODES_PER_UNIT = 32, REACH = 24, NODES = 2 * REACH * NODES_PER_UNIT + 2 };

typedef struct {
  loss_rows rows;
  family f;
  char filled[NODES];
  clipped_moments nodes[NODES];
} family_rows;

/* A row's residual in its law's `sd`, the `limit` at which that is clipped, and its `pull`: the
 * score of a unit change in the mean. */
typedef struct {
  fitted_mean at;
  double prior, pull, sd, residual, limit;
  clipped_moments clipped;
} family_row;

static int choice(double x, int last) { return x >= 0 && x <= last ? (int)x : 0; }

static void start(loss_rows rows, family_rows *out) {
  const double *p = rows.parameters;
  out->rows = rows;
  out->f = (family){(link)choice(p[0], CAUCHIT),
                    (variance_function)choice(p[1], BERNOULLI),
                    p[2],
                    (noise_law)choice(p[3], CONTINUOUS),
                    p[4],
                    p[5],
                    p[6] != 0,
                    p[7]};
  memset(out->filled, 0, sizeof out->filled);
}

/* A relative gamma is raised to its Cornish-Fisher quantile, so that a skewed law keeps its tail.
 */
static double limit_of(const family_rows *all, double skewness, double sd_in_pearson_units) {
  const double gamma = all->rows.gamma;
  return all->f.relative ? gamma + fabs(skewness) * (gamma * gamma - 1) / 6
                         : gamma / sd_in_pearson_units;
}

static double count_variance(const family *f, double mean) {
  return mean * (f->dispersion + f->spread * mean);
}

static double count_limit(const family_rows *all, double mean, double sd) {
  const double pearson = all->f.relative ? 1 : sd / sqrt(mean * (1 + all->f.excess * mean));
  return limit_of(all, 2 * sd / mean - 1 / sd, pearson);
}

static clipped_moments node(family_rows *all, int index) {
  if (!all->filled[index]) {
    const double x = exp((double)index / NODES_PER_UNIT - REACH);
    const double variance = count_variance(&all->f, x);
    all->nodes[index] = all->f.law == COUNTS
                            ? clipped_counts(x, variance, count_limit(all, x, sqrt(variance)))
                            : clipped_continuous(x, limit_of(all, x, sqrt(all->f.dispersion)));
    all->filled[index] = 1;
  }
  return all->nodes[index];
}

static clipped_moments interpolate(family_rows *all, double logarithm) {
  const double inside = logarithm > -REACH ? (logarithm < REACH ? logarithm : REACH) : -REACH;
  const double place = (inside + REACH) * NODES_PER_UNIT, share = place - (int)place;
  const clipped_moments a = node(all, (int)place), b = node(all, (int)place + 1);
  return (clipped_moments){a.mean + share * (b.mean - a.mean),
                           a.square + share * (b.square - a.square),
                           a.slope + share * (b.slope - a.slope)};
}

static family_row row_at(family_rows *all, int i, double shift) {
  const loss_rows *rows = &all->rows;
  const family *f = &all->f;
  const double predictor = rows->predictor[i] + (rows->offset ? rows->offset[i] : 0) + shift;
  family_row row = {.at = family_mean(f, predictor), .limit = INFINITY, .clipped = {0, 1, 1}};
  const double mean = row.at.mean;
  row.prior = rows->prior ? rows->prior[i] : 1;
  row.pull = row.prior * row.at.slope / row.at.variance;
  row.sd =
      sqrt(f->law == COUNTS ? count_variance(f, mean)
                            : f->dispersion * row.at.variance / (row.prior > 0 ? row.prior : 1));
  const double y = rows->y[i] + f->nudge * (f->variance == BERNOULLI ? 0.5 - rows->y[i] : 1);
  row.residual = (y - mean) / row.sd;
  if (isinf(rows->gamma)) {
    return row;
  }
  if (f->law == COUNTS) {
    row.limit = count_limit(all, mean, row.sd);
    row.clipped = interpolate(all, f->link == LOG ? predictor : log(mean));
    return row;
  }
  const double skewness = family_variance_slope(f, mean) * row.sd / row.at.variance;
  row.limit = limit_of(all, skewness, sqrt(f->dispersion));
  if (f->law == TRIALS) {
    row.clipped = clipped_trials(mean, row.prior, row.limit);
  } else {
    row.clipped = interpolate(all, log(fabs(skewness)));
    row.clipped.mean *= skewness < 0 ? -1 : 1;
  }
  return row;
}

static double clip(family_row row) {
  return row.residual < row.limit ? (row.residual > -row.limit ? row.residual : -row.limit)
                                  : row.limit;
}

static double per_weight(const loss_rows *rows, int i, double x) {
  return !rows->weight ? x : rows->weight[i] > 0 ? x / rows->weight[i] : 0;
}

/* It exceeds gamma just where the row is clipped. */
static void size(loss_rows rows, double *out) {
  family_rows all;
  start(rows, &all);
  for (int i = 0; i < rows.count; i++) {
    const family_row row = row_at(&all, i, 0);
    out[i] = isinf(rows.gamma) ? row.residual : row.residual * rows.gamma / row.limit;
  }
}

static double row_score(family_row row) {
  return row.pull * row.sd * (clip(row) - row.clipped.mean);
}

/* Its expected value, as in Fisher scoring, so that no row loses it by being clipped. */
static double row_curvature(family_row row) { return row.pull * row.at.slope * row.clipped.slope; }

/* Each row's `value`, averaged over a normal blur of its predictor by Gauss and Hermite's rule of
 * five points: the roots of x^5 - 10 x^3 + 15 x. */
static void blurred(loss_rows rows, double (*value)(family_row), double *out) {
  static const double nodes[] = {0, 1.355626179974266, -1.355626179974266, 2.856970013872806,
                                 -2.856970013872806};
  static const double shares[] = {8.0 / 15, 0.2220759220056126, 0.2220759220056126,
                                  0.01125741132772069, 0.01125741132772069};
  family_rows all;
  start(rows, &all);
  for (int i = 0; i < rows.count; i++) {
    double mean = rows.blur ? 0 : value(row_at(&all, i, 0));
    for (int k = 0; rows.blur && k < 5; k++) {
      mean += shares[k] * value(row_at(&all, i, nodes[k] * rows.blur[i]));
    }
    out[i] = per_weight(&rows, i, mean);
  }
}

static void score(loss_rows rows, double *out) { blurred(rows, row_score, out); }

static void curvature(loss_rows rows, double *out) { blurred(rows, row_curvature, out); }

static void spread(loss_rows rows, double *out) {
  family_rows all;
  start(rows, &all);
  for (int i = 0; i < rows.count; i++) {
    const family_row row = row_at(&all, i, 0);
    out[i] = clip(row) * clip(row) / row.clipped.square;
  }
}

const loss_kind loss_family = {.name = "family",
                               .parameters = PARAMETERS,
                               .size = size,
                               .score = score,
                               .curvature = curvature,
                               .spread = spread};
