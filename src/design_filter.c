/* The filter along each segment, and its adjoint, in place. */
#include "design_neighbours.h"

#include <string.h>

static const double *taps_at(const block *b, int depth) {
  return b->filter + (size_t)depth * (b->order + 1);
}

/* Works from the end, so that what a row reads is still unfiltered. */
static void forward_segment(const block *b, double *values, int length) {
  double filtered[STRETCH_ROWS];
  for (int end = length; end > b->order; end -= STRETCH_ROWS) {
    const int count = smaller(STRETCH_ROWS, end - b->order);
    memset(filtered, 0, count * sizeof(double));
    b->host.simd.combine(filtered, count, taps_at(b, b->order), b->order + 1,
                         values + end - count - b->order, 1);
    memcpy(values + end - count, filtered, count * sizeof(double));
  }
  for (int depth = smaller(b->order, length) - 1; depth >= 0; depth--) {
    values[depth] = b->host.simd.dot(taps_at(b, depth), values, depth + 1);
  }
}

/* What position t receives from the rows at and after it. */
static double adjoint_at(const block *b, const double *values, int length, int t) {
  double sum = 0;
  for (int row = t; row < length && row - t <= b->order; row++) {
    const int depth = smaller(row, b->order);
    sum += taps_at(b, depth)[depth - (row - t)] * values[row];
  }
  return sum;
}

static void adjoint_segment(const block *b, const double *reversed, double *values, int length) {
  double filtered[STRETCH_ROWS];
  for (int t = 0, count = 0; t < length; t += count) {
    const int interior = t >= b->order && t < length - b->order;
    count = interior ? smaller(STRETCH_ROWS, length - b->order - t) : 1;
    if (interior) {
      memset(filtered, 0, count * sizeof(double));
      b->host.simd.combine(filtered, count, reversed, b->order + 1, values + t, 1);
      memcpy(values + t, filtered, count * sizeof(double));
    } else {
      values[t] = adjoint_at(b, values, length, t);
    }
  }
}

void filter_forward(const block *b, double *values) {
  if (b->neighbours) {
    neighbours_forward(b, values);
  }
  for (int s = b->segment_count - 1; b->filter && s >= 0; s--) {
    double *first = values + b->starts[s];
    const double raw = *first;
    forward_segment(b, first, b->starts[s + 1] - b->starts[s]);
    if (b->bridges) {
      const int source = columns_bridged_row(b, s);
      *first = b->bridges[2 * s + 1] * raw +
               (source < 0 ? 0 : b->bridges[2 * (size_t)s] * values[source]);
    }
  }
}

void filter_adjoint(const block *b, double *values) {
  if (b->neighbours) {
    neighbours_adjoint(b, values);
  }
  if (!b->filter) {
    return;
  }
  double *reversed = runtime_doubles(&b->host, b->order + 1);
  for (int k = 0; k <= b->order; k++) {
    reversed[k] = taps_at(b, b->order)[b->order - k];
  }
  for (int s = 0; s < b->segment_count; s++) {
    double *first = values + b->starts[s];
    const double bridged = *first;
    *first = b->bridges ? 0 : bridged;
    adjoint_segment(b, reversed, first, b->starts[s + 1] - b->starts[s]);
    if (b->bridges) {
      *first += b->bridges[2 * s + 1] * bridged;
    }
    const int source = columns_bridged_row(b, s);
    if (source >= 0) {
      values[source] += b->bridges[2 * (size_t)s] * bridged;
    }
  }
}
