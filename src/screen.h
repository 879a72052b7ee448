/* Sizes of inputs and residuals, and the gaps between them. */
#ifndef FUNKERN_SCREEN_H
#define FUNKERN_SCREEN_H

#include "simd.h"

/* Eight bins to each doubling from 2^-64 to 2^64, the outer two open. A tally has these bins for
 * the positive values, and then for the negative ones. It adds over blocks. */
enum { TALLY_OCTAVES = 64, TALLY_BINS = 16 * TALLY_OCTAVES, CURVE_MEASURES = 4 };

/* Adds the values less `center` that are not zero and have weight. A NULL weight is 1. */
void screen_tally(const double *x, const double *weight, size_t count, double center,
                  double *tally);
/* Adds the length of each run of equal values that are not zero. */
void screen_tally_runs(const double *x, size_t count, double *tally);
/* For each side of a tally, a size inside the innermost gap, or infinity. A gap is a step by a
 * ratio above 2 from the (k + 1)th size of that side to the kth, with k log(ratio) above `evidence`
 * and k at most a quarter of the tally. Sizes beyond an outer gap count in k only for a ratio above
 * 10, lest they take the top of a true tail with them. No size counts as less than `least` or the
 * median. One or two strays may lie inside a wider gap, and stay below the bar. */
void screen_gaps(const double *tally, double evidence, double least, double *bars);
/* out (rows x CURVE_MEASURES), for each row of x: its greatest and least difference from `center`,
 * the greatest step in that difference, and one over its own greatest step. */
void screen_measure_curves(const simd_kernels *simd, const double *x, int rows, int cols,
                           const double *center, double *out);
/* out = x less the median of itself and two neighbours on each side. The ends are repeated. */
void screen_spikes(const double *x, size_t count, double *out);
/* The mean of |x - center|. */
double screen_mean_size(const double *x, size_t count, double center);

#endif
