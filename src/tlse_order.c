#include "tlse_order.h"

#include <math.h>

typedef struct {
  int count;
  const double *z, *log_noise;
  double *clear, *noise, *log_value, *log_index; /* `clear` is 1 for a significant coefficient */
  double *shape, *snr; /* of the law in hand: log snr at tau = 1, and snr */
  double *means, *ends, *end_prior;
  /* The sums of weight times mean, and of weight, in units of exp(top). */
  double *sums, total, top;
} posterior;

static void make_room(posterior *p, double log_weight) {
  if (log_weight > p->top) {
    const double scale = exp(p->top - log_weight);
    for (int k = 0; k < p->count; k++) {
      p->sums[k] *= scale;
    }
    p->total *= scale, p->top = log_weight;
  }
}

/* Adds a weight to the total, and returns it on the scale of the sums. */
static double take_weight(posterior *p, double log_weight) {
  make_room(p, log_weight);
  const double weight = log_weight > p->top - 100 ? exp(log_weight - p->top) : 0;
  p->total += weight;
  return weight;
}

/* Errors are judged relative to the best truncation's. Without this weight, a law that explains one
 * stray late coefficient would dominate the average by the size of its losses. */
static double relative_loss_weight(double least_risk) { return -0.75 * log1p(least_risk); }

static void set_shape(const posterior *p, double b, double a) {
  for (int k = 0; k < p->count; k++) {
    p->shape[k] = b * p->log_value[k] - a * p->log_index[k] - p->log_noise[k];
  }
}

static void set_level(const posterior *p, double log_tau) {
  for (int k = 0; k < p->count; k++) {
    p->snr[k] = exp(p->shape[k] + log_tau < 300 ? p->shape[k] + log_tau : 300);
  }
}

static double implied_level(const posterior *p, int k) {
  return 2 * log(fmax(p->z[k], 1)) - p->shape[k];
}

static const double SCATTER = 0.1 * 0.1;

/* Each |theta_k| is within about 10% of the law, with either sign. */
static void add_close_law(posterior *p, double score) {
  double least_risk = 0;
  for (int k = 0; k < p->count; k++) {
    const double z = p->z[k], size = sqrt(p->snr[k]), pull = 1 / (1 + SCATTER * p->snr[k]);
    const double flipped = z * size * pull < 20 ? exp(-2 * z * size * pull) : 0;
    score += log(sqrt(pull) * (1 + flipped) / 2) - pull * (z - size) * (z - size) / 2;
    least_risk += p->noise[k] * (p->snr[k] < 1 ? p->snr[k] : 1);
    p->means[k] = z + pull * (size * (1 - flipped) / (1 + flipped) - z);
  }
  const double weight = take_weight(p, score + relative_loss_weight(least_risk));
  for (int k = 0; k < p->count; k++) {
    p->sums[k] += weight * p->means[k];
  }
}

static void add_close_shape(posterior *p, double prior) {
  double precision = 0, centre = 0;
  for (int k = 0; k < p->count; k++) {
    if (p->clear[k] > 0) {
      const double own = 1 / (4 * SCATTER + 4 / fmax(p->z[k] * p->z[k], 1));
      precision += own, centre += own * implied_level(p, k);
    }
  }
  const double step = 1.3 / sqrt(precision);
  for (int level = 0; level < 4; level++) {
    set_level(p, centre / precision + step * (level - 1.5));
    add_close_law(p, log(step * prior));
  }
}

/* A `share` of the theta_k are normal with the law's variance, up to an index after which the
 * kernel has none. The rest are zero. */
static void add_loose_law(posterior *p, double score, double share) {
  double least_risk = 0, best = -INFINITY, reaching = 0;
  for (int k = 0; k < p->count; k++) {
    const double z = p->z[k], pull = 1 / (1 + p->snr[k]);
    const double present = share * (sqrt(pull) * exp(-pull * z * z / 2) + 1e-300);
    const double likelihood = present + (share < 1 ? (1 - share) * exp(-z * z / 2) : 0);
    score += log(likelihood);
    least_risk += p->noise[k] * (p->snr[k] < 1 ? p->snr[k] : 1);
    p->means[k] = z * (1 - pull) * present / likelihood;
    p->ends[k] = score + p->end_prior[k] + relative_loss_weight(least_risk);
    best = p->ends[k] > best ? p->ends[k] : best;
  }
  make_room(p, best);
  for (int k = p->count - 1; k >= 0; k--) {
    reaching += take_weight(p, p->ends[k]);
    p->sums[k] += reaching * p->means[k];
  }
}

static void add_loose_shape(posterior *p, double prior) {
  double lowest = INFINITY, highest = -INFINITY;
  for (int k = 0; k < p->count; k++) {
    if (p->clear[k] > 0) {
      lowest = fmin(lowest, implied_level(p, k));
      highest = fmax(highest, implied_level(p, k) + 1.5);
    }
  }
  const double step = fmax(highest - lowest, 5) / 5;
  for (int level = 0; level < 6; level++) {
    set_level(p, highest - step * level);
    add_loose_law(p, log(0.3 * prior * fmin(step, 2)), 1);
    add_loose_law(p, log(0.1 * prior * fmin(step, 2)), 0.4);
  }
}

static void add_laws(posterior *p) {
  const double close_a[] = {0, 1, 2, 4}, chance_a[] = {0.4, 0.4, 0.15, 0.05};
  const double loose_b[] = {0, 0.5, 1, 2}, loose_a[] = {0, 1, 3};
  /* The chance of b = i / 4 falls geometrically, over 13 values. */
  const double fall = exp(-1.0 / 6), first = (1 - fall) / (1 - pow(fall, 13));
  for (int i = 0; i < 13; i++) {
    for (int j = 0; j < 4; j++) {
      set_shape(p, i / 4.0, close_a[j]);
      add_close_shape(p, 0.6 * first * pow(fall, i) * chance_a[j]);
    }
  }
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 3; j++) {
      set_shape(p, loose_b[i], loose_a[j]);
      add_loose_shape(p, 1.0 / 12);
    }
  }
}

/* Only coefficients near the clearly significant ones are modelled; the rest count as noise. The
 * bar for significance rises with what a false alarm would cost. */
void tlse_posterior_signal(const runtime *host, const double *z, const double *log_noise,
                           const double *values, int count, double *out) {
  posterior p = {.z = z, .log_noise = log_noise, .sums = out, .top = -INFINITY};
  double **vectors[] = {&p.clear, &p.noise, &p.log_value, &p.log_index, &p.shape,
                        &p.snr,   &p.means, &p.ends,      &p.end_prior};
  for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
    *vectors[i] = runtime_doubles(host, count);
  }
  for (int k = 0; k < count; k++) {
    p.log_index[k] = log(k + 1);
    p.clear[k] = k == 0 || z[k] * z[k] > 6 + 3 * p.log_index[k] + fmax(log_noise[k], 0);
    p.count = p.clear[k] > 0 ? smaller(count, 2 * k + 12) : p.count;
  }
  double unexplained = 0;
  for (int k = p.count - 1; k >= 0; k--) {
    p.noise[k] = exp(fmin(log_noise[k], 300));
    p.log_value[k] = log(values[k]) - log(values[0]);
    p.end_prior[k] = log(k == p.count - 1 ? 0.7 : 0.3 * pow(k + 1.5, -1.5)) - unexplained;
    unexplained += z[k] * z[k] / 2;
  }
  add_laws(&p);
  for (int k = 0; k < p.count; k++) {
    out[k] /= p.total;
  }
}
