#include "spectrum.h"

static void swap(double *a, double *b) {
  const double kept = *a;
  *a = *b;
  *b = kept;
}

status spectrum_decompose(const runtime *host, double *gram, int size, double *values,
                          double *vectors) {
  const status result = linalg_eigen(host, gram, size, values, vectors);
  for (size_t j = 0; j < (size_t)size / 2; j++) {
    const size_t opposite = size - 1 - j;
    swap(values + j, values + opposite);
    for (size_t i = 0; i < (size_t)size; i++) {
      swap(vectors + i + j * size, vectors + i + opposite * size);
    }
  }
  return result;
}

void spectrum_project(const runtime *host, const double *functions, const double *mass,
                      const double *phi, int points, int count, int curves, double *out) {
  double *weighted = runtime_doubles(host, (size_t)points * curves);
  for (size_t j = 0; j < (size_t)curves; j++) {
    for (size_t i = 0; i < (size_t)points; i++) {
      weighted[i + j * points] = mass[i] * phi[i + j * points];
    }
  }
  linalg_cross(host, as_matrix(functions, points, count), as_matrix(weighted, points, curves), out);
}
