#include "priors.h"

#include <math.h>

/* Each column is a rotation of the last, whose rounding error grows only linearly. */
void priors_cosines(const runtime *host, const double *angles, const double *envelope, int points,
                    int count, double *out) {
  double *sine = runtime_doubles(host, 3 * (size_t)points), *across = sine + points,
         *up = across + points;
  for (int i = 0; i < points; i++) {
    out[i] = envelope ? envelope[i] : 1, across[i] = cos(angles[i]), up[i] = sin(angles[i]);
  }
  for (size_t k = 1; k < (size_t)count; k++) {
    const double *last = out + (k - 1) * points;
#ifdef _OPENMP
#pragma omp simd
#endif
    for (int i = 0; i < points; i++) {
      out[i + k * points] = last[i] * across[i] - sine[i] * up[i];
      sine[i] = sine[i] * across[i] + last[i] * up[i];
    }
  }
}

void priors_weigh(dictionary d, const double *score, double *weight) {
  double least = INFINITY, most = 0, total = 0;
  for (int m = 0; m < d.members; m++) {
    least = fmin(least, score[m]);
  }
  for (int k = 0, m = 0; k < d.count; k++) {
    for (const int end = m + d.families[k].count; m < end; m++) {
      weight[m] = d.families[k].odds * exp((least - score[m]) / 2);
      most = fmax(most, weight[m]);
    }
  }
  for (int m = 0; m < d.members; m++) {
    weight[m] = weight[m] < 0.02 * most ? 0 : weight[m];
    total += weight[m];
  }
  for (int m = 0; m < d.members; m++) {
    weight[m] /= total;
  }
}

static int family_used(family f, const double *weight) {
  int used = 0;
  for (int m = 0; m < f.count; m++) {
    used = weight[m] > 0 ? larger(used, f.members[m].size) : used;
  }
  return used;
}

int priors_used(dictionary d, const double *weight) {
  int used = 0;
  for (int k = 0; k < d.count; weight += d.families[k++].count) {
    used += family_used(d.families[k], weight);
  }
  return used;
}

static double squared_weight(family f, const double *weight) {
  double sum = 0;
  for (int m = 0; m < f.count; m++) {
    sum += weight[m];
  }
  return sum * sum;
}

/* Averaging variances would let a rough prior of little weight undo the smoothing of the rest. So
 * it is the coefficient's shrinkage that is averaged, as it is when fits are averaged. */
static double average_variance(family f, prior_mix mix, int j) {
  double kept = 0, lost = 0;
  for (int m = 0; m < f.count; m++) {
    if (mix.weight[m] > 0) {
      const double deviation = j < f.members[m].size ? f.members[m].deviations[j] : 0;
      const double variance = deviation * deviation / mix.lambda[m];
      const double loss = mix.weight[m] / (1 + variance * (f.count > 1 ? mix.information[j] : 0));
      kept += loss * variance, lost += loss;
    }
  }
  return kept / lost;
}

/* Families share no coefficients, so their covariances add, each by its squared weight. */
void priors_average(dictionary d, prior_mix mix, double per_lambda, double *out) {
  double total = 0;
  for (int k = 0, m = 0; k < d.count; m += d.families[k++].count) {
    total += per_lambda * squared_weight(d.families[k], mix.weight + m);
  }
  for (const family *f = d.families; f < d.families + d.count; f++) {
    const double share = squared_weight(*f, mix.weight) / total;
    for (int j = 0, used = family_used(*f, mix.weight); j < used; j++, out += d.points) {
      basis_add_column(f->shared, j, sqrt(share * average_variance(*f, mix, j)), out);
    }
    mix.weight += f->count, mix.lambda += f->count, mix.information += mixed_coefficients(*f);
  }
}
