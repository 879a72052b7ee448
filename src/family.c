#include "family.h"

#include <Rmath.h>
#include <float.h>
#include <math.h>

/* A mean stays this far inside its range, so that every variance is positive and finite. */
static const double LEAST_MEAN = 1e-100, MOST_MEAN = 1e100;

static double within(double x, double low, double high) {
  return x > low ? (x < high ? x : high) : low;
}

static fitted_mean inverse_link(link kind, double x) {
  switch (kind) {
  case LOG:
    x = exp(within(x, -230, 230));
    return (fitted_mean){x, x, 0};
  case SQRT:
    x = within(x, LEAST_MEAN, MOST_MEAN);
    return (fitted_mean){x * x, 2 * x, 0};
  case INVERSE:
    x = 1 / copysign(within(fabs(x), LEAST_MEAN, MOST_MEAN), x);
    return (fitted_mean){x, -x * x, 0};
  case INVERSE_SQUARE:
    x = 1 / sqrt(within(x, LEAST_MEAN, MOST_MEAN));
    return (fitted_mean){x, -x * x * x / 2, 0};
  case LOGIT:
    x = 1 / (1 + exp(-within(x, -30, 30)));
    return (fitted_mean){x, x * (1 - x), 0};
  case PROBIT:
    x = within(x, -7.5, 7.5);
    return (fitted_mean){erfc(-x * M_SQRT1_2) / 2, M_1_SQRT_2PI * exp(-x * x / 2), 0};
  case CLOGLOG:
    x = exp(within(x, -30, 3.4));
    return (fitted_mean){-expm1(-x), x * exp(-x), 0};
  case CAUCHIT:
    x = within(x, -1e12, 1e12);
    return (fitted_mean){0.5 + atan(x) / M_PI, 1 / (M_PI * (1 + x * x)), 0};
  default:
    return (fitted_mean){x, 1, 0};
  }
}

fitted_mean family_mean(const family *f, double predictor) {
  /* Past the pole of an inverse link a positive mean is infinite, and not zero. */
  const int past = f->link == INVERSE && f->variance != CONSTANT && predictor < 0;
  fitted_mean m = inverse_link(f->link, past ? 0 : predictor);
  if (f->variance == BERNOULLI) {
    m.mean = within(m.mean, DBL_EPSILON, 1 - DBL_EPSILON);
  } else if (f->variance != CONSTANT) {
    m.mean = within(m.mean, LEAST_MEAN, MOST_MEAN);
  }
  const double x = m.mean, variances[] = {1, x, x * x, x * x * x, x * (1 - x)};
  m.variance = variances[f->variance] + f->excess * x * x;
  return m;
}

double family_variance_slope(const family *f, double mean) {
  const double slopes[] = {0, 1, 2 * mean, 3 * mean * mean, 1 - 2 * mean};
  return slopes[f->variance] + 2 * f->excess * mean;
}

/* The means of 1, y and y^2 over the responses up to some value. */
typedef struct {
  double mass, first, second;
} partial_moments;

/* From those up to each end of the range that is not clipped. */
static clipped_moments clip_between(partial_moments low, partial_moments high, double mean,
                                    double sd, double limit) {
  const double mass = high.mass - low.mass, first = high.first - low.first;
  const double square =
      (high.second - low.second - 2 * mean * first + mean * mean * mass) / sd / sd;
  /* The residuals have mean zero, so those above cancel all the others. */
  const double below = (low.first - mean * low.mass) / sd, inside = (first - mean * mass) / sd;
  return (clipped_moments){inside + limit * (1 - high.mass - low.mass),
                           square + limit * limit * (1 - mass),
                           square - limit * (2 * below + inside)};
}

/* Weighting by y, and by y (y - 1), gives a law of the same kind. */
static partial_moments counts_up_to(double most, double mean, double variance) {
  const double size = variance > mean * (1 + 1e-6) ? mean * mean / (variance - mean) : INFINITY;
  double mass[3];
  for (int k = 0; k < 3; k++) {
    mass[k] = isinf(size) ? ppois(floor(most) - k, mean, 1, 0)
                          : pnbinom(floor(most) - k, size + k, mean / variance, 1, 0);
  }
  return (partial_moments){mass[0], mean * mass[1],
                           mean * (mass[1] + mean * (1 + 1 / size) * mass[2])};
}

static partial_moments trials_up_to(double most, double chance, double trials) {
  double mass[3];
  for (int k = 0; k < 3; k++) {
    mass[k] = pbinom(floor(most) - k, fmax(trials - k, 0), chance, 1, 0);
  }
  const double mean = chance * trials;
  return (partial_moments){mass[0], mean * mass[1],
                           mean * (mass[1] + chance * (trials - 1) * mass[2])};
}

static partial_moments gamma_up_to(double most, double shape) {
  return (partial_moments){pgamma(most, shape, 1, 1, 0), shape * pgamma(most, shape + 1, 1, 1, 0),
                           shape * (shape + 1) * pgamma(most, shape + 2, 1, 1, 0)};
}

/* Past this mean over standard deviation the moments about zero would cancel. */
static const double MOST_SPREADS = 1e3;

clipped_moments clipped_continuous(double skewness, double limit) {
  const double size = fmax(fabs(skewness), 2 / MOST_SPREADS), sd = 2 / size, shape = sd * sd;
  clipped_moments m = clip_between(gamma_up_to(shape - limit * sd, shape),
                                   gamma_up_to(shape + limit * sd, shape), shape, sd, limit);
  m.mean *= skewness / size;
  return m;
}

clipped_moments clipped_counts(double mean, double variance, double limit) {
  const double sd = sqrt(variance);
  if (mean > MOST_SPREADS * sd) {
    return clipped_continuous((2 * variance / mean - 1) / sd, limit);
  }
  return clip_between(counts_up_to(mean - limit * sd, mean, variance),
                      counts_up_to(mean + limit * sd, mean, variance), mean, sd, limit);
}

clipped_moments clipped_trials(double chance, double trials, double limit) {
  const double rarer = fmin(chance, 1 - chance), whole = fmax(round(trials), 1);
  const double mean = rarer * whole, sd = sqrt(mean * (1 - rarer));
  clipped_moments m =
      mean > MOST_SPREADS * sd
          ? clipped_continuous((1 - 2 * rarer) / sd, limit)
          : clip_between(trials_up_to(mean - limit * sd, rarer, whole),
                         trials_up_to(mean + limit * sd, rarer, whole), mean, sd, limit);
  m.mean *= chance > rarer ? -1 : 1;
  return m;
}
