/* Products with the design and with its transpose, one stretch of rows at a time. */
#include "design.h"
#include "residuals.h"

#include <math.h>
#include <string.h>

/* Dense columns are read this many at a time, which the processor can prefetch. */
enum { COLUMN_STREAMS = 8 };

typedef struct {
  const block *b;
  const column_set *set;
  stretch *stretches;
  int stretch_count;
  double *fitted;
  const double *residuals, *weight;
  double gamma;
  double *taps;  /* an operator's taps, or one value per column; a copy per thread in an adjoint */
  size_t stride; /* between those copies; the last entry of each sums the rows */
  double shift;  /* what centring takes off each fitted value */
} pass;

static pass plan_pass(const block *b) {
  const size_t most = (size_t)b->segment_count + b->rows / STRETCH_ROWS;
  pass p = {.b = b};
  p.stretches = (stretch *)runtime_integers(&b->host, most * (sizeof(stretch) / sizeof(int)));
  for (int s = 0; s < b->segment_count; s++) {
    for (int first = b->starts[s], count = 0; first < b->starts[s + 1]; first += count) {
      count = smaller(STRETCH_ROWS, b->starts[s + 1] - first);
      p.stretches[p.stretch_count++] = (stretch){s, first, count};
    }
  }
  return p;
}

static int tap_count(const column_set *set) { return is_operator(set) ? set->span : set->width; }

/* Dense columns come from memory, which costs about as much as eight multiply-adds a value. */
static double pass_work(const pass *p) {
  return (double)p->b->rows * tap_count(p->set) * (is_operator(p->set) ? 1 : 8);
}

static const double *stored_columns(const pass *p, stretch at, size_t *stride) {
  if (p->set->kind == DENSE) {
    *stride = p->b->rows;
    return p->set->values + at.first;
  }
  int rows[STRETCH_ROWS];
  for (int i = 0; i < at.count; i++) {
    rows[i] = at.first + i;
  }
  *stride = at.count;
  return p->set->source(p->set->context, rows, at.count, p->set->width);
}

/* The flux is formed on one more point at each end, whose windows use the inner taps only. */
static void forward_aggregation(const pass *p, stretch at, const double *window, double *out) {
  double flux[STRETCH_ROWS + 2];
  const double *u = window + p->set->behind - 1;
  memset(flux, 0, (at.count + 2) * sizeof(double));
  p->b->host.simd.combine(flux, at.count + 2, p->taps + 1, p->set->span - 2, window, 1);
  for (int i = 0; i < at.count; i++) {
    out[i] = u[i + 2] * flux[i + 2] - u[i] * flux[i];
  }
}

static void forward_stretch(void *context, int task, int thread) {
  (void)thread;
  const pass *p = context;
  const column_set *set = p->set;
  const stretch at = p->stretches[task];
  double fitted[STRETCH_ROWS];
  memset(fitted, 0, at.count * sizeof(double));
  if (set->kind == AGGREGATION) {
    forward_aggregation(p, at, columns_window(p->b, set, at.segment, at.first), fitted);
  } else if (is_operator(set)) {
    const double *window = columns_window(p->b, set, at.segment, at.first);
    p->b->host.simd.combine(fitted, at.count, p->taps, set->span, window, 1);
  } else {
    size_t stride = 0;
    const double *x = stored_columns(p, at, &stride);
    for (int k = 0; k < set->width; k += COLUMN_STREAMS) {
      const int terms = smaller(COLUMN_STREAMS, set->width - k);
      p->b->host.simd.combine(fitted, at.count, p->taps + k, terms, x + k * stride, stride);
    }
  }
  double *out = p->fitted + at.first;
  const double shift = p->shift, one = 1;
#ifdef _OPENMP
#pragma omp simd
#endif
  for (int i = 0; i < at.count; i++) {
    fitted[i] -= shift;
  }
  for (int i = 0; set->by && i < at.count; i++) {
    fitted[i] *= set->by[at.first + i];
  }
  p->b->host.simd.combine(out, at.count, &one, 1, fitted, 0);
}

void design_forward(const block *b, const double *theta, double *out) {
  pass p = plan_pass(b);
  p.fitted = out;
  for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
    double *coef = runtime_doubles(&b->host, set->width);
    int used = 0;
    p.set = set;
    p.shift = 0;
    for (int k = 0; k < set->width; k++) {
      coef[k] = theta[set->first + k] * set->scale[k];
      p.shift += set->center ? coef[k] * set->center[k] : 0;
      used |= coef[k] != 0;
    }
    p.taps = coef;
    if (is_operator(set)) {
      p.taps = runtime_doubles(&b->host, set->span);
      columns_to_taps(set, coef, p.taps);
    }
    runtime_run(&b->host, runtime_threads(&b->host, pass_work(&p)), used ? p.stretch_count : 0,
                pass_work(&p), forward_stretch, &p);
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
static const double *weighted_residuals(const pass *p, stretch at, double *spare) {
  const double *by = p->set->by, *r = p->residuals + at.first;
  if (!by && !p->weight && isinf(p->gamma)) {
    return r;
  }
  residuals_clip(r, p->weight ? p->weight + at.first : NULL, at.count, p->gamma, spare);
  for (int i = 0; by && i < at.count; i++) {
    spare[i] *= by[at.first + i];
  }
  return spare;
}

static void adjoint_stretch(void *context, int task, int thread) {
  const pass *p = context;
  const column_set *set = p->set;
  const stretch at = p->stretches[task];
  double *sums = p->taps + thread * p->stride, spare[STRETCH_ROWS];
  const double *r = weighted_residuals(p, at, spare);
  /* The intercept is constant over whole stretches, and a fold or a level of `by` is zero. */
  const int constant = memcmp(r, r + 1, (at.count - 1) * sizeof(double)) == 0;
  if (constant && r[0] == 0) {
    return;
  }
  sums[p->stride - 1] += set->center ? p->b->host.simd.sum(r, at.count) : 0;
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
    const double *x = stored_columns(p, at, &stride);
    for (int k = 0; k < set->width; k++) {
      sums[k] += p->b->host.simd.dot(x + k * stride, r, at.count);
    }
  }
}

void design_adjoint(const block *b, const double *r, const double *weight, double gamma,
                    double *out) {
  pass p = plan_pass(b);
  p.residuals = r, p.weight = weight, p.gamma = gamma;
  if (b->filter) {
    double *filtered = runtime_doubles(&b->host, b->rows);
    residuals_clip(r, weight, b->rows, gamma, filtered);
    filter_adjoint(b, filtered);
    p.residuals = filtered, p.weight = NULL, p.gamma = INFINITY;
  }
  for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
    p.set = set;
    p.stride = panel_stride(tap_count(set));
    const int threads = runtime_threads(&b->host, pass_work(&p));
    p.taps = runtime_aligned(&b->host, p.stride * threads);
    runtime_run(&b->host, threads, p.stretch_count, pass_work(&p), adjoint_stretch, &p);
    runtime_gather(p.taps, p.stride, threads);
    double *coef = out + set->first;
    if (is_operator(set)) {
      columns_from_taps(set, p.taps, coef);
    } else {
      memcpy(coef, p.taps, set->width * sizeof(double));
    }
    for (int k = 0; k < set->width; k++) {
      const double shift = set->center ? set->center[k] * p.taps[p.stride - 1] : 0;
      coef[k] = (coef[k] - shift) * set->scale[k];
    }
  }
}
