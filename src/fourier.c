#include "fourier.h"

#include <math.h>
#include <string.h>

/* Three spans waste little on overlap, and keep the transform in the cache. */
int fourier_size(int span, int longest) {
  int size = 256;
  while (size < fmin(3.0 * span, (double)longest + span - 1)) {
    size *= 2;
  }
  return size;
}

/* Nanoseconds per point of R's transform, with the copying around it. */
double fourier_work(const runtime *host, int size) {
  return size * (1.2 * log2(size) + 4) * host->simd.speed;
}

fourier fourier_start(const runtime *host, int size, int span) {
  double *memory = runtime_doubles(host, 6 * (size_t)size);
  return (fourier){host, size, span, memory, memory + 2 * (size_t)size, memory + 4 * (size_t)size};
}

static void transform_pair(const fourier *f, const series parts[2], double *z) {
  memset(z, 0, 2 * (size_t)f->size * sizeof(double));
  for (int j = 0; j < 2; j++) {
    for (size_t i = 0; i < (size_t)parts[j].count; i++) {
      z[2 * i + j] = parts[j].values[i];
    }
  }
  f->host->transform(z, f->size, 0);
}

/* out += a conj(b) / size. */
static void add_cross_spectrum(const fourier *f, const double *a, const double *b, double *out) {
  const double scale = 1.0 / f->size;
  for (size_t i = 0; i < 2 * (size_t)f->size; i += 2) {
    out[i] += scale * (a[i] * b[i] + a[i + 1] * b[i + 1]);
    out[i + 1] += scale * (a[i + 1] * b[i] - a[i] * b[i + 1]);
  }
}

void fourier_set_taps(const fourier *f, const double *taps) {
  transform_pair(f, (const series[2]){{taps, f->span}, {NULL, 0}}, f->held);
}

void fourier_filter(const fourier *f, const series windows[2], double *const out[2]) {
  transform_pair(f, windows, f->first);
  memset(f->second, 0, 2 * (size_t)f->size * sizeof(double));
  add_cross_spectrum(f, f->first, f->held, f->second);
  f->host->transform(f->second, f->size, 1);
  for (int j = 0; j < 2; j++) {
    for (int i = 0; i <= windows[j].count - f->span; i++) {
      out[j][i] = f->second[2 * (size_t)i + j];
    }
  }
}

void fourier_add_products(const fourier *f, const series windows[2], const series rows[2]) {
  transform_pair(f, windows, f->first);
  transform_pair(f, rows, f->second);
  add_cross_spectrum(f, f->first, f->second, f->held);
}

/* The imaginary part holds the products of one series' rows with the other's window. */
void fourier_finish_products(const fourier *f, double *sums) {
  f->host->transform(f->held, f->size, 1);
  for (size_t k = 0; k < (size_t)f->span; k++) {
    sums[k] += f->held[2 * k];
  }
}
