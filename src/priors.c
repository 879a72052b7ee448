#include "priors.h"

#include <math.h>

/* Each column is a rotation of the last, whose rounding error grows only linearly. */
void priors_cosines(const runtime *host, const double *angles, int points, int count, double *out) {
  double *sine = host->allocate(3 * (size_t)points), *across = sine + points, *up = across + points;
  for (int i = 0; i < points; i++) {
    out[i] = 1, across[i] = cos(angles[i]), up[i] = sin(angles[i]);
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

status priors_factorise(const runtime *host, family f, moments a, matrix link,
                        const tridiagonal *paths, double *traces, double *information) {
  const int size = f.shared.columns.cols;
  double *gram = host->allocate((size_t)size * (size + link.cols));
  double *linked = gram + (size_t)size * size;
  moments_within(host, a, f.shared, gram);
  for (int m = 0; m < f.count; m++) {
    const prior member = f.members[m];
    for (size_t j = 0; j < (size_t)member.size; j++) {
      traces[m] += member.deviations[j] * member.deviations[j] * gram[j + j * size];
    }
    traces[m] = fmax(traces[m], 1e-290);
  }
  basis_cross(host, f.shared, link, linked);
  linalg_add_outer(host, as_matrix(linked, size, link.cols), -1, gram);
  for (size_t j = 0; j < (size_t)size; j++) {
    information[j] = fmax(gram[j + j * size], 0);
  }
  status result = STATUS_OK;
  for (int m = 0; m < f.count && result == STATUS_OK; m++) {
    result =
        tikhonov_factorise(host, as_matrix(gram, size, size), f.members[m].deviations, paths + m);
  }
  return result;
}

void priors_rhs(prior member, const double *projected, double *out) {
  for (int j = 0; j < member.size; j++) {
    out[j] = member.deviations[j] * projected[j];
  }
}

/* A fit that interpolates says nothing of the noise. The largest ridge is always allowed. */
void priors_score(path_response response, int count, const path_values *values) {
  for (int i = 0; i < count; i++) {
    const double left = response.yy - values->explained[i];
    const int allowed = values->edf[i] <= response.dof - 1 || i == count - 1;
    values->explained[i] = left > response.floor ? left : response.floor;
    values->log_det[i] += allowed ? response.dof * log(values->explained[i]) : INFINITY;
  }
}

/* The prior is nearly uniform in log ridge, with some more mass where the first degrees of freedom
 * enter, so that a weak signal is not shrunk to exactly nothing. */
path_average priors_average_path(const double *ridges, const double *edf, const double *score,
                                 int count) {
  double least = INFINITY, prior_mass = 0, mass = 0, log_ridge = 0, mean_edf = 0;
  for (int i = 0; i < count; i++) {
    least = score[i] < least ? score[i] : least;
  }
  for (int i = 0; i < count; i++) {
    const double before = 1 + edf[larger(i - 1, 0)], after = 1 + edf[smaller(i + 1, count - 1)];
    const double chance = fabs(after - before) / (before * after) + 0.02;
    prior_mass += chance;
    /* The rest are lost in rounding. */
    if (score[i] < least + 75) {
      const double weight = chance * exp((least - score[i]) / 2);
      mass += weight, log_ridge += weight * log(ridges[i]), mean_edf += weight * edf[i];
    }
  }
  return (path_average){exp(log_ridge / mass), mean_edf / mass, least - 2 * log(mass / prior_mass)};
}

int priors_used(family f, const double *weight) {
  int used = 0;
  for (int m = 0; m < f.count; m++) {
    used = weight[m] > 0 ? larger(used, f.members[m].size) : used;
  }
  return used;
}

static double average_variance(family f, const double *weight, const double *lambda, int j,
                               double information) {
  double kept = 0, lost = 0;
  for (int m = 0; m < f.count; m++) {
    if (weight[m] > 0) {
      const double deviation = j < f.members[m].size ? f.members[m].deviations[j] : 0;
      const double variance = deviation * deviation / lambda[m];
      const double loss = weight[m] / (1 + variance * information);
      kept += loss * variance, lost += loss;
    }
  }
  return kept / lost;
}

void priors_average(family f, const double *weight, const double *lambda, const double *information,
                    double share, double *out) {
  const matrix columns = f.shared.columns;
  for (int j = 0, used = priors_used(f, weight); j < used; j++, out += columns.rows) {
    const double scale = sqrt(share * average_variance(f, weight, lambda, j, information[j]));
    if (f.shared.is_diagonal) {
      out[j] = scale * columns.values[j];
      continue;
    }
    for (int i = 0; i < columns.rows; i++) {
      out[i] = scale * columns.values[i + (size_t)j * columns.ld];
    }
  }
}
