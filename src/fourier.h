/* Sums of products at many lags, by the FFT. Two real series share each complex transform. */
#ifndef FUNKERN_FOURIER_H
#define FUNKERN_FOURIER_H

#include "runtime.h"

typedef struct {
  const double *values;
  int count;
} series;

/* For `span` lags, and stretches of at most size - span + 1 rows. A stretch's window is the
 * span - 1 longer series of inputs that it reads. */
typedef struct {
  const runtime *host;
  int size, span;
  double *held, *first, *second; /* size complex numbers each */
} fourier;

/* The size of transform that suits segments of at most `longest` rows. */
int fourier_size(int span, int longest);
/* What one stretch costs, in multiply-adds of the direct method. */
double fourier_work(const runtime *host, int size);
fourier fourier_start(const runtime *host, int size, int span);

/* out[j][i] = sum over k of taps[k] windows[j][i + k], for the taps that were set. */
void fourier_set_taps(const fourier *f, const double *taps);
void fourier_filter(const fourier *f, const series windows[2], double *const out[2]);

/* sums[k] += the sum, over all that were added, of rows[j][i] windows[j][i + k]. */
void fourier_add_products(const fourier *f, const series windows[2], const series rows[2]);
void fourier_finish_products(const fourier *f, double *sums);

#endif
