#include "spectrum.h"

#include <math.h>
#include <string.h>

int tlse_passes(const runtime *host, const double *normal, int ld, const double *values, int n,
                int exponential) {
  double *leading = runtime_doubles(host, (size_t)n * n), *ascending = runtime_doubles(host, n);
  for (size_t j = 0; j < (size_t)n; j++) {
    memcpy(leading + j * n, normal + j * ld, n * sizeof(double));
    leading[j + j * n] -= exponential ? 0 : values[n - 1] / 4;
  }
  if (!exponential) {
    return linalg_cholesky(host, leading, n) == STATUS_OK;
  }
  int passes = linalg_eigen(host, leading, n, ascending, NULL) == STATUS_OK;
  for (int k = 0; k < n; k++) {
    passes &= ascending[n - 1 - k] > values[k] / 4;
  }
  return passes;
}

int tlse_nest(const runtime *host, double *normal, int size, double *b) {
  double largest = 0;
  for (int j = 0; j < size; j++) {
    double *column = normal + (size_t)j * size;
    largest = fmax(largest, column[j]);
    linalg_forward_solve(normal, j, size, column);
    if (j % 32 == 31) {
      host->poll();
    }
    const double pivot = column[j] - host->simd.dot(column, column, j);
    if (!(pivot > 1e-14 * largest && pivot > 1e-11 * column[j])) {
      return j;
    }
    column[j] = sqrt(pivot);
    b[j] = (b[j] - host->simd.dot(column, b, j)) / column[j];
  }
  return size;
}
