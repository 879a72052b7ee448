#include "shapes.h"

#include <math.h>
#include <string.h>

/* Below exp(-FADED) of its peak, a shape is taken for zero. */
static const double FADED = 20;
/* A little past the pulse x exp(-x), beyond which the rise has no finite slope. */
static const double MOST_SKEW = 1.15;

static double clamp(double x, double low, double high) {
  return x < low ? low : x > high ? high : x;
}

static double peak_of(shape_grid grid, const shape *s) { return grid.x[s->edge[s->rate > 0]]; }

/* Narrows the range to where the first column is not zero. */
static void trim(shape_columns *out) {
  while (out->from < out->to && out->values[out->from] == 0) {
    out->from++;
  }
  while (out->from < out->to && out->values[out->to - 1] == 0) {
    out->to--;
  }
}

/* The derivatives multiply the shape by the standardised distance from the middle of its energy. */
static void exponential_columns(shape_grid grid, const shape *s, const double *mask,
                                shape_columns *out) {
  const size_t size = grid.size;
  const double peak = peak_of(grid, s);
  double *g = out->values, energy = 1e-300, mean = 0, square = 0;
  out->from = mask ? 0 : s->edge[0], out->to = mask ? grid.size : s->edge[1] + 1;
  out->own = s->kind == RINGING ? 2 : 1, out->count = s->kind == WINDOW ? 1 : 2 * out->own;
  for (int i = out->from; i < out->to; i++) {
    const double away = grid.x[i] - peak, exponent = s->rate * away;
    g[i] = exponent == 0 ? 1 : exponent > -FADED ? exp(exponent < 1 ? exponent : 1) : 0;
    g[i] *= mask ? mask[i] : 1;
    energy += g[i] * g[i], mean += g[i] * g[i] * away, square += g[i] * g[i] * away * away;
  }
  trim(out);
  /* A point stands for a cell, whose own variance is a twelfth of its width squared. */
  mean /= energy;
  out->unit = 1 / sqrt(fabs(square / energy - mean * mean) + 1 / (12 * (double)(size * size)));
  for (int i = out->from; i < out->to && s->kind != WINDOW; i++) {
    const double tilt = (grid.x[i] - peak - mean) * out->unit;
    if (s->kind == RINGING) {
      const double angle = s->frequency * grid.x[i], cosine = cos(angle), sine = sin(angle);
      g[i + size] = g[i] * sine, g[i] *= cosine, g[i + 3 * size] = g[i + size] * tilt;
    } else if (s->kind == ALTERNATION && i % 2) {
      g[i] = -g[i];
    }
    g[i + out->own * size] = g[i] * tilt;
  }
}

/* With z = (x - centre) / width and u = 1 + skew z, its logarithm is (log u - skew z) / skew^2. */
static void pulse_columns(shape_grid grid, const shape *s, shape_columns *out) {
  const size_t size = grid.size;
  const int skewed = fabs(s->skew) > 1e-3;
  double *g = out->values;
  out->from = 0, out->to = grid.size, out->own = 1, out->count = s->kind == PULSE ? 4 : 3;
  out->unit = 0;
  for (size_t i = 0; i < size; i++) {
    const double z = (grid.x[i] - s->centre) / s->width, u = 1 + s->skew * z;
    const double exponent = u < 1e-6 ? -FADED
                            : skewed ? (log(u) - s->skew * z) / (s->skew * s->skew)
                                     : -z * z / 2;
    if (exponent > -FADED) {
      g[i] = exp(exponent), g[i + size] = g[i] * z / u, g[i + 2 * size] = g[i + size] * z;
      g[i + 3 * size] = g[i] * (skewed ? -(2 * exponent + z * z / u) / s->skew : z * z * z / 3);
    }
  }
  trim(out);
}

void shape_evaluate(shape_grid grid, const shape *s, const double *mask, shape_columns *out) {
  memset(out->values, 0, (size_t)grid.size * SHAPE_COLUMNS * sizeof(double));
  if (shape_has_edges(s)) {
    exponential_columns(grid, s, mask, out);
  } else {
    pulse_columns(grid, s, out);
  }
}

void shape_unbounded(shape_grid grid, const shape *s, shape_columns *out) {
  const double peak = peak_of(grid, s), phase = atan2(s->coef[1], s->coef[0]);
  double *g = memset(out->values, 0, (size_t)grid.size * SHAPE_COLUMNS * sizeof(double));
  for (int i = out->from; i < out->to; i++) {
    g[i] = s->kind == WINDOW ? 1 : exp(clamp(s->rate * (grid.x[i] - peak), -FADED, FADED));
    if (s->kind == RINGING) {
      g[i] *= cos(s->frequency * grid.x[i] - phase);
    } else if (s->kind == ALTERNATION && i % 2) {
      g[i] = -g[i];
    }
    g[i + grid.size] = s->kind == WINDOW ? 0 : g[i] * (grid.x[i] - peak) * (1 + fabs(s->rate));
  }
}

/* The step is a derivative's coefficient over the shape's own. For a ringing both are complex. */
shape shape_moved(shape_grid grid, shape s, double unit, double reach) {
  const double *c = s.coef;
  double own = c[0], step[3] = {c[1], c[2], c[3]};
  if (s.kind == RINGING) {
    own = c[0] * c[0] + c[1] * c[1];
    step[0] = c[2] * c[0] + c[3] * c[1], step[1] = c[2] * c[1] - c[3] * c[0], step[2] = 0;
  }
  const double length = hypot(hypot(step[0], step[1]), step[2]);
  const double scale = copysign(1, own) / fmax(fmax(fabs(own), length / reach), 1e-300);
  if (shape_has_edges(&s)) {
    s.rate += scale * step[0] * unit, s.frequency = fabs(s.frequency + scale * step[1] * unit);
  } else {
    s.centre = clamp(s.centre + scale * step[0] * s.width, 0, 1);
    s.width = clamp(s.width * exp(scale * step[1]), 0.5 / grid.size, 1);
    s.skew = clamp(s.skew + scale * step[2], -MOST_SKEW, MOST_SKEW);
  }
  return s;
}

/* An edge is at its end of the grid or, with chance 1/2, anywhere; but only one exponential in ten
 * is cut off as it fades. The logarithm of an inner window's width is uniform, so that an echo is
 * as likely as a wide box. */
double shape_edge_prior(int size, const shape *s) {
  const int inner[2] = {s->edge[0] > 0, s->edge[1] < size - 1};
  double chance = 1;
  for (int side = 0; side < 2; side++) {
    const double cut = s->kind != WINDOW && side == (s->rate <= 0) ? 0.1 : 0.5;
    chance *= inner[side] ? cut / size : 1 - cut;
  }
  if (s->kind == WINDOW && inner[0] && inner[1]) {
    chance *= size / ((s->edge[1] - s->edge[0] + 1) * log(size));
  }
  return chance;
}

/* A derivative's standard normal prior has a density of 0.4 per unit, which serves a rate, a width
 * or a skew. A centre is uniform, and a frequency uniform in its logarithm, over more units. A wave
 * that turns by less than a radian within its envelope is no ringing, and an exponential that
 * loses 95% in one step is an echo, which a window serves. */
double shape_charge(shape_grid grid, const shape *s, double unit) {
  const int peak = s->edge[s->rate > 0], next = s->rate > 0 ? peak - 1 : peak + 1;
  const int echo = s->rate != 0 &&
                   (next < 0 || next >= grid.size || s->rate * (grid.x[peak] - grid.x[next]) > 3);
  if (echo || (s->kind == RINGING && s->frequency < unit)) {
    return INFINITY;
  }
  const double units = log(grid.size) * (shape_has_edges(s) ? s->frequency / unit : 0.5 / s->width);
  const double edges = shape_has_edges(s) ? shape_edge_prior(grid.size, s) : 1;
  return 2 * (log(SHAPE_KINDS * fmax(0.4 * units, 1) / edges) - s->leeway[0] - s->leeway[1]);
}
