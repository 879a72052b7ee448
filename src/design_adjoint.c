/* The product of the design's transpose with a value per row. */
#include "design_pass.h"

#include <string.h>

typedef struct {
  pass plan;
  const double *values;
  double *sums;  /* for each tap; a copy per thread */
  size_t stride; /* between those copies; the last entry of each sums the rows */
} adjoint;

static const double *multiply(const double *x, const double *y, int count, double *out) {
#ifdef _OPENMP
#pragma omp simd
#endif
  for (int i = 0; i < count; i++) {
    out[i] = x[i] * y[i];
  }
  return out;
}

/* A stretch's values times the set's `by`, in `spare` if there is one. */
static const double *multiplied(const adjoint *a, stretch at, double *spare) {
  const double *by = a->plan.set->by, *r = a->values + at.first;
  return by ? multiply(r, by + at.first, at.count, spare) : r;
}

static void adjoint_stretch(void *context, int task, int thread) {
  const adjoint *a = context;
  const pass *p = &a->plan;
  const stretch at = p->stretches[task];
  double *sums = a->sums + thread * a->stride, spare[STRETCH_ROWS];
  const double *r = multiplied(a, at, spare);
  /* A fold or a level of `by` is zero over whole stretches. */
  if (r[0] != 0 || memcmp(r, r + 1, (at.count - 1) * sizeof(double)) != 0) {
    sums[a->stride - 1] += p->set->center ? p->b->host.simd.sum(r, at.count) : 0;
    p->set->kind->adjoint(p->b, p->set, at, r, sums);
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
      rows[j] = (series){multiplied(a, at, spare + (size_t)j * fft.size), at.count};
      a->sums[a->stride - 1] += fft.host->simd.sum(rows[j].values, at.count);
    }
    fourier_add_products(&fft, windows, rows);
  }
  fourier_finish_products(&fft, a->sums);
}

static void adjoint_set(adjoint a, double *coef) {
  const runtime *host = &a.plan.b->host;
  const column_set *set = a.plan.set;
  a.stride = panel_stride(set->span * set->channels);
  a.sums = runtime_aligned(host, a.stride * a.plan.threads);
  if (a.plan.transform) {
    adjoint_by_transform(&a);
  } else {
    runtime_run(host, a.plan.threads, a.plan.count, a.plan.work, adjoint_stretch, &a);
    runtime_gather(a.sums, a.stride, a.plan.threads);
  }
  set->kind->from_taps(set, a.sums, coef);
  for (int k = 0; k < set->width; k++) {
    const double shift = set->center ? set->center[k] * a.sums[a.stride - 1] : 0;
    coef[k] = (coef[k] - shift) * set->scale[k];
  }
}

void design_adjoint(const block *b, const double *r, const double *weight, double *work,
                    double *out) {
  if (weight) {
    r = multiply(r, weight, b->rows, work);
  }
  if (columns_filtered(b)) {
    r = r == work ? r : memcpy(work, r, b->rows * sizeof(double));
    filter_adjoint(b, work);
  }
  for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
    adjoint_set((adjoint){.plan = pass_plan(b, set), .values = r}, out + set->first);
  }
}
