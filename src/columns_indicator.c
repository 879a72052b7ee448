/* A column for each level of a factor. A row has a 1 at its code, or no entry if that is 0. */
#include "columns.h"

#include <string.h>

static int lay_out(column_set *set) {
  set->span = set->width;
  return set->center == NULL;
}

static void forward(const block *b, const column_set *set, stretch at, const double *taps,
                    double *out) {
  (void)b;
  for (int i = 0; i < at.count; i++) {
    const int code = set->codes[at.first + i];
    out[i] = code > 0 ? taps[code - 1] : 0;
  }
}

static void adjoint(const block *b, const column_set *set, stretch at, const double *r,
                    double *sums) {
  (void)b;
  for (int i = 0; i < at.count; i++) {
    const int code = set->codes[at.first + i];
    if (code > 0) {
      sums[code - 1] += r[i];
    }
  }
}

static void some_rows(const block *b, const column_set *set, const int *rows, const int *segments,
                      int count, double *out, size_t ld) {
  (void)b, (void)segments;
  for (int i = 0; i < count; i++) {
    double *row = memset(out + i * ld, 0, set->width * sizeof(double));
    const int code = set->codes[rows[i]];
    if (code > 0) {
      row[code - 1] = set->scale[code - 1];
    }
  }
}

const column_kind columns_indicator = {
    "indicator", CODED, lay_out, columns_copy_taps, columns_copy_taps, forward, adjoint,
    some_rows,   NULL,  NULL};
