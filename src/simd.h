/* The hot loops, compiled once per instruction set. */
#ifndef FUNKERN_SIMD_H
#define FUNKERN_SIMD_H

#include "sweep.h"

#include <stddef.h>
#include <stdint.h>

/* Unlike fmax(), it compiles to one vector instruction. */
static inline double greater(double a, double b) { return a > b ? a : b; }

/* Rows of a panel are padded with zeros to a multiple of this many values. */
enum { PANEL_MULTIPLE = 16 };

/* An odd number of cache lines, so that a panel's rows do not compete for the same cache sets. */
static inline size_t panel_stride(int width) {
  return ((size_t)width + PANEL_MULTIPLE - 1) / PANEL_MULTIPLE * PANEL_MULTIPLE + 8;
}

/* Ridges are swept side by side, so that their divisions overlap. */
enum { SWEPT_RIDGES = 64 };

/* The factorisation L D L' of I + T / ridge for a tridiagonal T, as far as its latest row. */
typedef struct {
  double scale[SWEPT_RIDGES];   /* 1 / ridge */
  double inverse[SWEPT_RIDGES]; /* 1 / pivot */
  double slope[SWEPT_RIDGES];   /* the pivot's derivative in the diagonal */
  double value[SWEPT_RIDGES];   /* the entry of L^-1 b */
  /* Over the rows so far: the trace of the inverse, its form in b, and the pivots' product. */
  double trace[SWEPT_RIDGES], explained[SWEPT_RIDGES], product[SWEPT_RIDGES];
} elimination;

typedef struct {
  /* out[i] += sum over k < terms of coef[k] x[i + k stride], for i < count. A stride of 1 makes
   * this a convolution, and with the roles swapped a run of lag products. */
  void (*combine)(double *out, int count, const double *coef, int terms, const double *x,
                  size_t stride);
  double (*dot)(const double *x, const double *y, int count);
  double (*sum)(const double *x, int count);
  /* out (height x cols) += panel' b, for a panel of `depth` rows of PANEL_MULTIPLE values and for
   * b (depth x cols). There are at least four columns. */
  void (*multiply)(double *out, size_t out_ld, int height, int cols, const double *panel, int depth,
                   const double *b, size_t b_ld);
  /* a -= v w' + w v', and then y = a x, on the leading `size` rows and columns. Columns and vectors
   * are padded to a multiple of PANEL_MULTIPLE. */
  void (*update_and_apply)(double *a, size_t ld, int size, const double *v, const double *w,
                           const double *x, double *y);
  /* Adds sign * row row' for each of the panel's rows to the upper triangle of gram. Both have
   * leading dimension ld; entries just below the diagonal are overwritten too. */
  void (*rank_update)(double *gram, const double *panel, int rows, int width, size_t ld,
                      double sign);
  /* Takes the first `count` ridges, and perhaps a few more, one row further. */
  void (*eliminate)(elimination *state, int count, double diagonal, double beside, double rhs);
  /* Adds a sweep around the `count` cells from u, at most SWEEP_CELLS, to columns that far apart.
   */
  void (*add_sweep)(const stencil_sweep *s, const double *u, int count, double *out);
  /* Adds the hash of each value under a key to its sum. Are all the values finite? */
  int (*add_hashes)(uint64_t *sums, const double *x, uint64_t key, int count);
  /* Takes a point of some curves into four columns of extremes: the greatest and the least of
   * now - level, and the greatest sizes of now - before - rise and of now - before. */
  void (*widen_extremes)(double *out, size_t ld, const double *now, const double *before, int count,
                         double level, double rise);
  /* Roughly the multiply-adds of a convolution in a nanosecond. */
  double speed;
} simd_kernels;

typedef enum { SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX512 } simd_level;

/* The widest level that this processor runs. */
simd_level simd_widest(void);
/* The kernels of `level`, or of the widest level that runs if that is lower. */
simd_kernels simd_choose(simd_level level);

#endif
