/* The product of the design's transpose with clipped, weighted residuals. */
#include "design_pass.h"
#include "residuals.h"

#include <math.h>
#include <string.h>

typedef struct {
  pass plan;
  const double *residuals, *weight;
  double gamma;
  double *sums;  /* for an operator's taps, or for each column; a copy per thread */
  size_t stride; /* between those copies; the last entry of each sums the rows */
} adjoint;

static void adjoint_aggregation(const pass *p, stretch at, const double *window, const double *r,
                                double *sums) {
  double flux[STRETCH_ROWS + 2];
  const double *u = window + p->set->behind - 1;
  for (int i = 0; i < at.count + 2; i++) {
    flux[i] = u[i] * ((i >= 2 ? r[i - 2] : 0) - (i < at.count ? r[i] : 0));
  }
  p->b->host.simd.combine(sums + 1, p->set->span - 2, flux, at.count + 2, window, 1);
}

static void add_moving_sums(const pass *p, const double *x, int count, int places, double factor,
                            double *sums) {
  const double first = p->b->host.simd.sum(x, count);
  double change = 0;
  for (int k = 0; k < places; k++) {
    change += k > 0 ? x[count + k - 1] - x[k - 1] : 0;
    sums[k] += factor * (first + change);
  }
}

/* In `spare`, unless they are stored just as they are needed. */
static const double *weighted_residuals(const adjoint *a, stretch at, double *spare) {
  const double *by = a->plan.set->by, *r = a->residuals + at.first;
  if (!by && !a->weight && isinf(a->gamma)) {
    return r;
  }
  residuals_clip(r, a->weight ? a->weight + at.first : NULL, at.count, a->gamma, spare);
  for (int i = 0; by && i < at.count; i++) {
    spare[i] *= by[at.first + i];
  }
  return spare;
}

static void adjoint_stretch(void *context, int task, int thread) {
  const adjoint *a = context;
  const pass *p = &a->plan;
  const column_set *set = p->set;
  const stretch at = p->stretches[task];
  double *sums = a->sums + thread * a->stride, spare[STRETCH_ROWS];
  const double *r = weighted_residuals(a, at, spare);
  /* The intercept is constant over whole stretches, and a fold or a level of `by` is zero. */
  const int constant = memcmp(r, r + 1, (at.count - 1) * sizeof(double)) == 0;
  if (constant && r[0] == 0) {
    return;
  }
  sums[a->stride - 1] += set->center ? p->b->host.simd.sum(r, at.count) : 0;
  if (set->kind == AGGREGATION) {
    adjoint_aggregation(p, at, columns_window(p->b, set, at.segment, at.first), r, sums);
  } else if (is_operator(set)) {
    const double *window = columns_window(p->b, set, at.segment, at.first);
    if (constant) {
      add_moving_sums(p, window, at.count, set->span, r[0], sums);
    } else {
      p->b->host.simd.combine(sums, set->span, r, at.count, window, 1);
    }
  } else {
    size_t stride = 0;
    const double *x = pass_stored_columns(p, at, &stride);
    for (int k = 0; k < set->width; k++) {
      sums[k] += p->b->host.simd.dot(x + k * stride, r, at.count);
    }
  }
}

static void adjoint_by_transform(const adjoint *a) {
  const pass *p = &a->plan;
  const fourier fft = fourier_start(&p->b->host, p->transform, p->set->span);
  double *spare = runtime_doubles(fft.host, 2 * (size_t)fft.size);
  for (int first = 0; first < p->count; first += 2) {
    series windows[2], rows[2] = {{NULL, 0}, {NULL, 0}};
    pass_windows(p, first, windows);
    for (int j = 0; j < 2 && first + j < p->count; j++) {
      const stretch at = p->stretches[first + j];
      rows[j] = (series){weighted_residuals(a, at, spare + (size_t)j * fft.size), at.count};
      a->sums[a->stride - 1] += fft.host->simd.sum(rows[j].values, at.count);
    }
    fourier_add_products(&fft, windows, rows);
  }
  fourier_finish_products(&fft, a->sums);
}

static void adjoint_set(adjoint a, double *coef) {
  const runtime *host = &a.plan.b->host;
  const column_set *set = a.plan.set;
  a.stride = panel_stride(tap_count(set));
  a.sums = runtime_aligned(host, a.stride * a.plan.threads);
  if (a.plan.transform) {
    adjoint_by_transform(&a);
  } else {
    runtime_run(host, a.plan.threads, a.plan.count, a.plan.work, adjoint_stretch, &a);
    runtime_gather(a.sums, a.stride, a.plan.threads);
  }
  if (is_operator(set)) {
    columns_from_taps(set, a.sums, coef);
  } else {
    memcpy(coef, a.sums, set->width * sizeof(double));
  }
  for (int k = 0; k < set->width; k++) {
    const double shift = set->center ? set->center[k] * a.sums[a.stride - 1] : 0;
    coef[k] = (coef[k] - shift) * set->scale[k];
  }
}

void design_adjoint(const block *b, const double *r, const double *weight, double gamma,
                    double *out) {
  adjoint a = {.residuals = r, .weight = weight, .gamma = gamma};
  if (b->filter) {
    double *filtered = runtime_doubles(&b->host, b->rows);
    residuals_clip(r, weight, b->rows, gamma, filtered);
    filter_adjoint(b, filtered);
    a = (adjoint){.residuals = filtered, .gamma = INFINITY};
  }
  for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
    a.plan = pass_plan(b, set);
    adjoint_set(a, out + set->first);
  }
}
