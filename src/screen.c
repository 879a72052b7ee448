#include "screen.h"

#include "residuals.h"

#include <math.h>
#include <string.h>

/* Rows whose measures stay in the cache while the columns stream past. */
enum { TILE_ROWS = 4096 };
enum { MOST_STRAYS = 2 };

static int bin_of(double value) {
  return larger(0, smaller(residuals_eighths(fabs(value)) + 8 * TALLY_OCTAVES, TALLY_BINS - 1));
}

void screen_tally(const double *x, const double *weight, size_t count, double center,
                  double *tally) {
  for (size_t i = 0; i < count; i++) {
    const double value = x[i] - center;
    tally[(value < 0) * TALLY_BINS + bin_of(value)] += value != 0 && (!weight || weight[i] > 0);
  }
}

void screen_tally_runs(const double *x, size_t count, double *tally) {
  for (size_t first = 0, end = 1; end <= count; end++) {
    if (end == count || x[end] != x[first]) {
      tally[bin_of((double)(end - first))] += x[first] != 0;
      first = end;
    }
  }
}

static double bin_middle(int bin) {
  return ldexp(1 + (bin % 8 + 0.5) / 8, bin / 8 - TALLY_OCTAVES);
}

/* A size, and how many are at least as large. */
typedef struct {
  double size, count;
} rung;

/* The sum of 1 + strays normalised steps is gamma: each stray costs 2.5 to keep the same chance. */
static int is_gap(rung upper, double lower, double strays, double parted, double evidence) {
  const double ratio = upper.size / lower, count = upper.count - (ratio > 10 ? 0 : parted);
  return strays <= MOST_STRAYS && ratio > 2 + strays / 2 &&
         count * log(ratio) > evidence + 2.5 * strays;
}

static double side_gap(const double *counts, double most, double evidence, double least) {
  rung above[MOST_STRAYS + 1] = {{0, 0}}; /* the nearest first */
  double bar = INFINITY, parted = 0;
  for (int bin = TALLY_BINS - 1; bin >= -1 && above[0].count <= most; bin--) {
    if (bin >= 0 && counts[bin] == 0) {
      continue;
    }
    const double lower = bin < 0 ? least : fmax(bin_middle(bin), least), beyond = above[0].count;
    for (int j = 0; j <= MOST_STRAYS && above[j].count > parted; j++) {
      if (is_gap(above[j], lower, beyond - above[j].count, parted, evidence)) {
        bar = sqrt(above[j].size * (j ? above[j - 1].size : lower));
        parted = above[j].count;
        break;
      }
    }
    memmove(above + 1, above, MOST_STRAYS * sizeof(rung));
    above[0] = (rung){lower, beyond + (bin < 0 ? 0 : counts[bin])};
  }
  return bar;
}

void screen_gaps(const double *tally, double evidence, double least, double *bars) {
  double total = 0, below = 0;
  for (int bin = 0; bin < 2 * TALLY_BINS; bin++) {
    total += tally[bin];
  }
  int middle = 0;
  while (middle < TALLY_BINS - 1 &&
         (below += tally[middle] + tally[TALLY_BINS + middle]) < total / 2) {
    middle++;
  }
  least = fmax(least, bin_middle(middle));
  bars[0] = side_gap(tally, total / 4, evidence, least);
  bars[1] = side_gap(tally + TALLY_BINS, total / 4, evidence, least);
}

void screen_measure_curves(const simd_kernels *simd, const double *x, int rows, int cols,
                           const double *center, double *out) {
  for (int first = 0; first < rows; first += TILE_ROWS) {
    const int count = smaller(TILE_ROWS, rows - first);
    double *high = out + first, *low = high + rows, *rough = low + rows, *step = rough + rows;
    for (int i = 0; i < count; i++) {
      high[i] = low[i] = x[first + i] - center[0];
      rough[i] = step[i] = 0;
    }
    for (int k = 1; k < cols; k++) {
      const double *now = x + (size_t)k * rows + first;
      simd->widen_extremes(high, rows, now, now - rows, count, center[k],
                           center[k] - center[k - 1]);
    }
    for (int i = 0; i < count; i++) {
      step[i] = 1 / greater(step[i], 1e-300);
    }
  }
}

static inline double lesser(double a, double b) { return a < b ? a : b; }

void screen_spikes(const double *x, size_t count, double *out) {
  for (size_t i = 0; i < count; i++) {
    const double a = x[i - (i > 0) - (i > 1)], b = x[i - (i > 0)];
    const double c = x[i + (i + 1 < count)], d = x[i + (i + 1 < count) + (i + 2 < count)];
    /* The least and the greatest of the four cannot be the median. */
    const double p = greater(lesser(a, b), lesser(c, d)), q = lesser(greater(a, b), greater(c, d));
    out[i] = x[i] - greater(lesser(p, q), lesser(greater(p, q), x[i]));
  }
}

double screen_mean_size(const double *x, size_t count, double center) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) {
    sum += fabs(x[i] - center);
  }
  return sum / (double)count;
}
