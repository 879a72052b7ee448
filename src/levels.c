#include "levels.h"

static int is_zero(const double *x, size_t count) {
  size_t i = 0;
  while (i < count && x[i] == 0) {
    i++;
  }
  return i == count;
}

static void add_products(double *out, const double *a, const double *x, size_t count) {
#ifdef _OPENMP
#pragma omp simd
#endif
  for (size_t i = 0; i < count; i++) {
    out[i] += a[i] * x[i];
  }
}

/* All levels take each entry at once. Most blocks are triangular, so zero entries are skipped. */
void levels_times(const runtime *host, matrix blocks, matrix x, double *out) {
  const size_t effects = (size_t)blocks.cols, count = (size_t)blocks.rows / effects;
  int *used = runtime_integers(host, effects * effects);
  for (size_t entry = 0; entry < effects * effects; entry++) {
    used[entry] = !is_zero(blocks.values + entry * count, count);
  }
  for (size_t k = 0; k < (size_t)x.cols; k++) {
    for (size_t entry = 0; entry < effects * effects; entry++) {
      if (used[entry]) {
        add_products(out + k * x.rows + entry % effects * count, blocks.values + entry * count,
                     x.values + k * x.ld + entry / effects * count, count);
      }
    }
  }
}
