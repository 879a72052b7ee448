#include "shapes_gram.h"

#include <string.h>

enum { HEIGHT = PANEL_MULTIPLE };

/* A panel holds some rows of the lower triangle and then of the upper, so it has its square on the
 * diagonal twice. */
static double *panel_of(const shape_gram *gram, size_t top, triangle part) {
  return gram->panels + top * (gram->ld + HEIGHT) + (part == UPPER_TRIANGLE ? HEIGHT * HEIGHT : 0);
}

shape_gram shapes_pack_gram(const runtime *host, const double *gram, int size) {
  const size_t count = size, ld = (count + HEIGHT - 1) / HEIGHT * HEIGHT;
  const shape_gram out = {host, count, ld, runtime_aligned(host, ld * (ld + HEIGHT))};
  for (size_t j = 0; j < count; j++) {
    for (size_t top = 0; top < count; top += HEIGHT) {
      const double *from = gram + top + j * count;
      const size_t height = smaller(HEIGHT, size - (int)top);
      double *lower = panel_of(&out, top, LOWER_TRIANGLE) + j * HEIGHT;
      double *upper = panel_of(&out, top, UPPER_TRIANGLE) + j * HEIGHT;
      if (j < top || j >= top + HEIGHT) {
        memcpy(j < top ? lower : upper, from, height * sizeof(double));
        continue;
      }
      const size_t on = j - top;
      memcpy(upper, from, on * sizeof(double));
      memcpy(lower + on, from + on, (height - on) * sizeof(double));
      upper[on] = lower[on] /= 2;
    }
  }
  return out;
}

void shapes_gram_times(const shape_gram *gram, triangle part, const shape_columns *columns,
                       int first, int end, double *out) {
  for (int top = first / HEIGHT * HEIGHT; top < end; top += HEIGHT) {
    const int from = part == LOWER_TRIANGLE ? columns->from : larger(columns->from, top);
    const int to = part == LOWER_TRIANGLE ? smaller(columns->to, top + HEIGHT) : columns->to;
    if (from < to) {
      gram->host->simd.multiply(out + top, gram->ld, HEIGHT, SHAPE_COLUMNS,
                                panel_of(gram, top, part) + (size_t)from * HEIGHT, to - from,
                                columns->values + from, gram->size);
    }
  }
}
