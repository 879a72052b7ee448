/* Columns held as a matrix: dense ones by the block, and custom ones by the host, on request. */
#include "columns.h"

/* Columns are read this many at a time, which the processor can prefetch. */
enum { COLUMN_STREAMS = 8 };

static int lay_out(column_set *set) {
  set->span = set->width;
  return 1;
}

/* A stretch's columns, `stride` apart. */
static const double *stretch_columns(const block *b, const column_set *set, stretch at,
                                     size_t *stride) {
  *stride = set->fetch ? at.count : b->rows;
  if (!set->fetch) {
    return set->values + at.first;
  }
  int rows[STRETCH_ROWS];
  for (int i = 0; i < at.count; i++) {
    rows[i] = at.first + i;
  }
  return set->fetch(set->context, rows, at.count, set->width);
}

static void forward(const block *b, const column_set *set, stretch at, const double *taps,
                    double *out) {
  size_t stride = 0;
  const double *x = stretch_columns(b, set, at, &stride);
  for (int k = 0; k < set->width; k += COLUMN_STREAMS) {
    const int terms = smaller(COLUMN_STREAMS, set->width - k);
    b->host.simd.combine(out, at.count, taps + k, terms, x + k * stride, stride);
  }
}

static void adjoint(const block *b, const column_set *set, stretch at, const double *r,
                    double *sums) {
  size_t stride = 0;
  const double *x = stretch_columns(b, set, at, &stride);
  for (int k = 0; k < set->width; k++) {
    sums[k] += b->host.simd.dot(x + k * stride, r, at.count);
  }
}

static void some_rows(const block *b, const column_set *set, const int *rows, const int *segments,
                      int count, double *out, size_t ld) {
  (void)segments;
  const int fetched = set->fetch != NULL;
  const double *x = fetched ? set->fetch(set->context, rows, count, set->width) : set->values;
  const size_t stride = fetched ? count : b->rows;
  for (int k = 0; k < set->width; k++) {
    const double *column = x + k * stride;
    const double center = set->center ? set->center[k] : 0, scale = set->scale[k];
    /* These runs are too short for the processor to see the next one coming. */
    for (int i = 0; !fetched && k + COLUMN_STREAMS < set->width && i < count; i += 8) {
      __builtin_prefetch(column + COLUMN_STREAMS * stride + rows[i]);
    }
    for (int i = 0; i < count; i++) {
      out[i * ld + k] = (column[fetched ? i : rows[i]] - center) * scale;
    }
  }
}

const column_kind columns_dense = {
    "dense", STORED,    lay_out, columns_copy_taps, columns_copy_taps, forward,
    adjoint, some_rows, NULL,    stretch_columns};
const column_kind columns_custom = {
    "custom", FETCHED,   lay_out, columns_copy_taps, columns_copy_taps, forward,
    adjoint,  some_rows, NULL,    stretch_columns};
