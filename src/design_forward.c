/* The product of the design with a vector of coefficients. */
#include "design_pass.h"

#include <string.h>

/* Dense columns are read this many at a time, which the processor can prefetch. */
enum { COLUMN_STREAMS = 8 };

typedef struct {
  pass plan;
  const double *taps; /* an operator's taps, or one value per column */
  double shift;       /* what centring takes off each fitted value */
  double *out;
} forward;

/* The flux is formed on one more point at each end, whose windows use the inner taps only. */
static void forward_aggregation(const forward *f, stretch at, const double *window, double *out) {
  const column_set *set = f->plan.set;
  const double *u = window + set->behind - 1;
  double flux[STRETCH_ROWS + 2];
  memset(flux, 0, (at.count + 2) * sizeof(double));
  f->plan.b->host.simd.combine(flux, at.count + 2, f->taps + 1, set->span - 2, window, 1);
  for (int i = 0; i < at.count; i++) {
    out[i] = u[i + 2] * flux[i + 2] - u[i] * flux[i];
  }
}

/* Overwrites `fitted`. */
static void add_fitted(const forward *f, stretch at, double *fitted) {
  const double *by = f->plan.set->by, shift = f->shift, one = 1;
#ifdef _OPENMP
#pragma omp simd
#endif
  for (int i = 0; i < at.count; i++) {
    fitted[i] -= shift;
  }
  for (int i = 0; by && i < at.count; i++) {
    fitted[i] *= by[at.first + i];
  }
  f->plan.b->host.simd.combine(f->out + at.first, at.count, &one, 1, fitted, 0);
}

static void forward_stretch(void *context, int task, int thread) {
  (void)thread;
  const forward *f = context;
  const block *b = f->plan.b;
  const column_set *set = f->plan.set;
  const stretch at = f->plan.stretches[task];
  double fitted[STRETCH_ROWS];
  memset(fitted, 0, at.count * sizeof(double));
  if (set->kind == AGGREGATION) {
    forward_aggregation(f, at, columns_window(b, set, at.segment, at.first), fitted);
  } else if (is_operator(set)) {
    b->host.simd.combine(fitted, at.count, f->taps, set->span,
                         columns_window(b, set, at.segment, at.first), 1);
  } else {
    size_t stride = 0;
    const double *x = pass_stored_columns(&f->plan, at, &stride);
    for (int k = 0; k < set->width; k += COLUMN_STREAMS) {
      const int terms = smaller(COLUMN_STREAMS, set->width - k);
      b->host.simd.combine(fitted, at.count, f->taps + k, terms, x + k * stride, stride);
    }
  }
  add_fitted(f, at, fitted);
}

static void forward_by_transform(const forward *f) {
  const pass *p = &f->plan;
  const fourier fft = fourier_start(&p->b->host, p->transform, p->set->span);
  double *const fitted[2] = {runtime_doubles(fft.host, fft.size),
                             runtime_doubles(fft.host, fft.size)};
  fourier_set_taps(&fft, f->taps);
  for (int first = 0; first < p->count; first += 2) {
    series windows[2];
    pass_windows(p, first, windows);
    fourier_filter(&fft, windows, fitted);
    for (int j = 0; j < 2 && first + j < p->count; j++) {
      add_fitted(f, p->stretches[first + j], fitted[j]);
    }
  }
}

static void forward_set(const block *b, const column_set *set, const double *theta, double *out) {
  double *coef = runtime_doubles(&b->host, set->width);
  forward f = {.taps = coef, .out = out};
  int used = 0;
  for (int k = 0; k < set->width; k++) {
    coef[k] = theta[k] * set->scale[k];
    f.shift += set->center ? coef[k] * set->center[k] : 0;
    used |= coef[k] != 0;
  }
  if (!used) {
    return;
  }
  if (is_operator(set)) {
    double *taps = runtime_doubles(&b->host, set->span);
    columns_to_taps(set, coef, taps);
    f.taps = taps;
  }
  f.plan = pass_plan(b, set);
  if (f.plan.transform) {
    forward_by_transform(&f);
  } else {
    runtime_run(&b->host, f.plan.threads, f.plan.count, f.plan.work, forward_stretch, &f);
  }
}

void design_forward(const block *b, const double *theta, double *out) {
  for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
    forward_set(b, set, theta + set->first, out);
  }
  filter_forward(b, out);
}

void design_residuals(const block *b, const double *y, const double *theta, double *out) {
  const double one = 1;
  double *negated = runtime_doubles(&b->host, b->width);
  for (int k = 0; k < b->width; k++) {
    negated[k] = -theta[k];
  }
  memset(out, 0, b->rows * sizeof(double));
  design_forward(b, negated, out);
  b->host.simd.combine(out, b->rows, &one, 1, y, 0);
}
