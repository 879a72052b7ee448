#include "tikhonov.h"

#include <math.h>
#include <string.h>

void tikhonov_factorise(const runtime *host, matrix gram, const double *prior,
                        const tridiagonal *path) {
  const size_t size = path->size;
  for (size_t j = 0; j < size; j++) {
    for (size_t i = 0; i <= j; i++) {
      path->reflectors[i + j * size] = prior[i] * prior[j] * gram.values[i + j * gram.ld];
    }
  }
  linalg_tridiagonalise(host, path);
}

typedef struct {
  elimination rows;
  int count;
  double log_det[SWEPT_RIDGES];
  double *inverses, *solutions; /* size x count, the ridge varying fastest; or NULL */
} sweep;

static sweep start_sweeps(const runtime *host, const tridiagonal *path, double *b, double *work) {
  linalg_reflect(host, path, 1, b);
  return (sweep){.inverses = work,
                 .solutions = work ? work + (size_t)path->size * SWEPT_RIDGES : NULL};
}

/* Sixteen more pivots, each under 1e17, cannot make a product of 1e30 overflow. */
static void take_logarithms(sweep *s, double above) {
  for (int l = 0; l < s->count; l++) {
    if (s->rows.product[l] > above) {
      s->log_det[l] += log(s->rows.product[l]);
      s->rows.product[l] = 1;
    }
  }
}

/* Factorises I + T / ridge as L D L' for the next few ridges, and solves with L. */
static void sweep_forward(const runtime *host, const tridiagonal *path, const double *b,
                          const double *ridges, int count, sweep *s) {
  s->count = smaller(count, SWEPT_RIDGES);
  s->rows = (elimination){0};
  for (int l = 0; l < s->count; l++) {
    s->rows.scale[l] = 1 / ridges[l];
    s->rows.product[l] = 1;
    s->log_det[l] = 0;
  }
  for (size_t i = 0; i < (size_t)path->size; i++) {
    host->simd.eliminate(&s->rows, s->count, path->diagonal[i], i ? path->beside[i - 1] : 0, b[i]);
    if (s->solutions) {
      memcpy(s->inverses + i * s->count, s->rows.inverse, s->count * sizeof(double));
      memcpy(s->solutions + i * s->count, s->rows.value, s->count * sizeof(double));
    }
    if (i % 16 == 15) {
      take_logarithms(s, 1e30);
    }
  }
  take_logarithms(s, 1);
}

/* Finishes the solutions, and adds their squared norms to `norm`. */
static void sweep_backward(const tridiagonal *path, const sweep *s, double *norm) {
  const size_t size = path->size, count = s->count;
  for (size_t i = size; i-- > 0;) {
    double *row = s->solutions + i * count;
    const double *later = i + 1 < size ? row + count : row, *inverse = s->inverses + i * count;
    const double beside = i + 1 < size ? path->beside[i] : 0;
#ifdef _OPENMP
#pragma omp simd
#endif
    for (size_t l = 0; l < count; l++) {
      row[l] = (row[l] - beside * later[l]) * (inverse[l] * s->rows.scale[l]);
      norm[l] += row[l] * row[l];
    }
  }
}

void tikhonov_values(const runtime *host, const tridiagonal *path, double *b, const double *ridges,
                     int count, const path_values *out) {
  sweep s = start_sweeps(host, path, b, out->work);
  for (int first = 0; first < count; first += s.count) {
    sweep_forward(host, path, b, ridges + first, count - first, &s);
    for (int l = 0; l < s.count; l++) {
      out->explained[first + l] = s.rows.explained[l] * s.rows.scale[l];
      out->edf[first + l] = path->size > s.rows.trace[l] ? path->size - s.rows.trace[l] : 0;
      out->log_det[first + l] = s.log_det[l];
    }
    if (out->work) {
      sweep_backward(path, &s, out->norm + first);
    }
  }
}

void tikhonov_solve(const runtime *host, const tridiagonal *path, double *b, const double *ridges,
                    int count, double *coef) {
  sweep s = start_sweeps(host, path, b, host->allocate(tikhonov_work(path->size)));
  double norm[SWEPT_RIDGES] = {0};
  for (int first = 0; first < count; first += s.count) {
    sweep_forward(host, path, b, ridges + first, count - first, &s);
    sweep_backward(path, &s, norm);
    for (int l = 0; l < s.count; l++) {
      double *c = coef + (size_t)(first + l) * path->size;
      for (size_t i = 0; i < (size_t)path->size; i++) {
        c[i] = s.solutions[i * s.count + l];
      }
      linalg_reflect(host, path, 0, c);
    }
    host->poll();
  }
}
