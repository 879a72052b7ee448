#include "autoregression.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double partial_correlation(const double *correlation, const double *ar, int order,
                                  double variance) {
  double left = correlation[order + 1];
  for (int j = 0; j < order; j++) {
    left -= ar[j] * correlation[order - j];
  }
  return left / variance;
}

static void raise_order(double *ar, int order, double partial) {
  double earlier[MOST_AR_ORDER];
  memcpy(earlier, ar, order * sizeof(double));
  for (int j = 0; j < order; j++) {
    ar[j] -= partial * earlier[order - 1 - j];
  }
  ar[order] = partial;
}

int autoregression_fit(const double *correlation, const double *pairs, int most, int choose,
                       double *ar) {
  double latest[MOST_AR_ORDER] = {0}, variance = 1, gain = 0, best_gain = 0;
  int best = 0;
  for (int order = 1; order <= most; order++) {
    double partial = partial_correlation(correlation, latest, order - 1, variance);
    /* A lag with few pairs says nothing, and correlations from different pairs need not belong to
     * any stationary process. */
    if (choose && (pairs[order] < 10 * order || (order > 1 && fabs(partial) >= 1))) {
      break;
    }
    partial = fmin(fmax(partial, -0.995), 0.995);
    raise_order(latest, order - 1, partial);
    variance *= 1 - partial * partial;
    gain -= pairs[order] * log1p(-partial * partial) + log(fmax(pairs[order], 1)) + 2;
    if (!choose || gain > best_gain) {
      best = order, best_gain = gain;
      memcpy(ar, latest, order * sizeof(double));
    }
  }
  return best;
}

double autoregression_innovation(const double *correlation, const double *ar, int order) {
  double sum = 0;
  for (int i = 0; i <= order; i++) {
    for (int j = 0; j <= order; j++) {
      sum += (i ? -ar[i - 1] : 1) * (j ? -ar[j - 1] : 1) * correlation[abs(i - j)];
    }
  }
  return sum;
}
