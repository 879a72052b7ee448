/* The body of simd.c, included once per instruction set with LANES, NAMED and TARGET defined. */

typedef double NAMED(lanes) __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef long long NAMED(mask) __attribute__((vector_size(8 * LANES)));
#define VECTOR NAMED(lanes)
#define MASK NAMED(mask)
#define LOAD(address, i) (((const VECTOR *)(address))[i])
#define STORE(address, i) (((VECTOR *)(address))[i])

TARGET static inline double NAMED(fold)(VECTOR x) {
  double even = x[0], odd = x[1];
  for (int lane = 2; lane < LANES; lane += 2) {
    even += x[lane], odd += x[lane + 1];
  }
  return even + odd;
}

TARGET static double NAMED(dot)(const double *x, const double *y, int count) {
  VECTOR a = {0}, b = {0}, c = {0}, d = {0};
  int i = 0;
  for (; i + 4 * LANES <= count; i += 4 * LANES) {
    a += LOAD(x + i, 0) * LOAD(y + i, 0);
    b += LOAD(x + i, 1) * LOAD(y + i, 1);
    c += LOAD(x + i, 2) * LOAD(y + i, 2);
    d += LOAD(x + i, 3) * LOAD(y + i, 3);
  }
  for (; i + LANES <= count; i += LANES) {
    a += LOAD(x + i, 0) * LOAD(y + i, 0);
  }
  double sum = NAMED(fold)((a + b) + (c + d));
  for (; i < count; i++) {
    sum += x[i] * y[i];
  }
  return sum;
}

TARGET static double NAMED(sum)(const double *x, int count) {
  VECTOR a = {0}, b = {0};
  int i = 0;
  for (; i + 2 * LANES <= count; i += 2 * LANES) {
    a += LOAD(x + i, 0), b += LOAD(x + i, 1);
  }
  double sum = NAMED(fold)(a + b);
  for (; i < count; i++) {
    sum += x[i];
  }
  return sum;
}

/* Eight vectors of outputs: enough independent sums to hide the latency of a multiply-add. */
TARGET static void NAMED(combine_eight)(double *out, const double *coef, int terms, const double *x,
                                        size_t stride) {
  VECTOR a = {0}, b = {0}, c = {0}, d = {0}, e = {0}, f = {0}, g = {0}, h = {0};
  int k = 0;
  /* In a convolution, taps a vector apart read the same inputs, so one load serves three. */
  for (; stride == 1 && k + 3 * LANES <= terms; k += 3 * LANES) {
    for (int j = k; j < k + LANES; j++) {
      const double p = coef[j], q = coef[j + LANES], r = coef[j + 2 * LANES], *at = x + j;
      VECTOR v = LOAD(at, 0);
      a += p * v, v = LOAD(at, 1);
      b += p * v, a += q * v, v = LOAD(at, 2);
      c += p * v, b += q * v, a += r * v, v = LOAD(at, 3);
      d += p * v, c += q * v, b += r * v, v = LOAD(at, 4);
      e += p * v, d += q * v, c += r * v, v = LOAD(at, 5);
      f += p * v, e += q * v, d += r * v, v = LOAD(at, 6);
      g += p * v, f += q * v, e += r * v, v = LOAD(at, 7);
      h += p * v, g += q * v, f += r * v, v = LOAD(at, 8);
      h += q * v, g += r * v;
      h += r * LOAD(at, 9);
    }
  }
  for (; k < terms; k++) {
    const double *at = x + k * stride;
    a += coef[k] * LOAD(at, 0), b += coef[k] * LOAD(at, 1);
    c += coef[k] * LOAD(at, 2), d += coef[k] * LOAD(at, 3);
    e += coef[k] * LOAD(at, 4), f += coef[k] * LOAD(at, 5);
    g += coef[k] * LOAD(at, 6), h += coef[k] * LOAD(at, 7);
  }
  STORE(out, 0) += a, STORE(out, 1) += b, STORE(out, 2) += c, STORE(out, 3) += d;
  STORE(out, 4) += e, STORE(out, 5) += f, STORE(out, 6) += g, STORE(out, 7) += h;
}

/* The same for four vectors of a convolution. */
TARGET static void NAMED(convolve_four)(double *out, const double *coef, int terms,
                                        const double *x) {
  VECTOR a = {0}, b = {0}, c = {0}, d = {0}, e = {0}, f = {0}, g = {0}, h = {0};
  int k = 0;
  for (; k + 4 * LANES <= terms; k += 4 * LANES) {
    for (int j = k; j < k + LANES; j++) {
      const double p = coef[j], q = coef[j + LANES], r = coef[j + 2 * LANES],
                   s = coef[j + 3 * LANES];
      const double *at = x + j;
      VECTOR v = LOAD(at, 0);
      a += p * v, v = LOAD(at, 1);
      b += p * v, e += q * v, v = LOAD(at, 2);
      c += p * v, f += q * v, a += r * v, v = LOAD(at, 3);
      d += p * v, g += q * v, b += r * v, e += s * v, v = LOAD(at, 4);
      h += q * v, c += r * v, f += s * v, v = LOAD(at, 5);
      d += r * v, g += s * v;
      h += s * LOAD(at, 6);
    }
  }
  for (; k < terms; k++) {
    a += coef[k] * LOAD(x + k, 0), b += coef[k] * LOAD(x + k, 1);
    c += coef[k] * LOAD(x + k, 2), d += coef[k] * LOAD(x + k, 3);
  }
  STORE(out, 0) += a + e, STORE(out, 1) += b + f, STORE(out, 2) += c + g, STORE(out, 3) += d + h;
}

/* Two vectors of outputs, of which the first `skip` values are already done. */
TARGET static void NAMED(combine_two)(double *out, int skip, const double *coef, int terms,
                                      const double *x, size_t stride) {
  VECTOR a = {0}, b = {0}, c = {0}, d = {0};
  int k = 0;
  for (; k + 2 <= terms; k += 2) {
    const double *at = x + k * stride;
    a += coef[k] * LOAD(at, 0), b += coef[k] * LOAD(at, 1);
    c += coef[k + 1] * LOAD(at + stride, 0), d += coef[k + 1] * LOAD(at + stride, 1);
  }
  if (k < terms) {
    a += coef[k] * LOAD(x + k * stride, 0), b += coef[k] * LOAD(x + k * stride, 1);
  }
  double sums[2 * LANES];
  STORE(sums, 0) = a + c, STORE(sums, 1) = b + d;
  for (int i = skip; i < 2 * LANES; i++) {
    out[i] += sums[i];
  }
}

TARGET static void NAMED(combine)(double *out, int count, const double *coef, int terms,
                                  const double *x, size_t stride) {
  if (count < 2 * LANES) {
    for (int i = 0; i < count && stride == 1; i++) {
      out[i] += NAMED(dot)(coef, x + i, terms);
    }
    for (int k = 0; k < terms && stride != 1; k++) {
      for (int i = 0; i < count; i++) {
        out[i] += coef[k] * x[i + k * stride];
      }
    }
    return;
  }
  int i = 0;
  for (; i + 8 * LANES <= count; i += 8 * LANES) {
    NAMED(combine_eight)(out + i, coef, terms, x + i, stride);
  }
  if (stride == 1 && i + 4 * LANES <= count) {
    NAMED(convolve_four)(out + i, coef, terms, x + i);
    i += 4 * LANES;
  }
  for (const int few = stride == 1 && count - i <= LANES && terms >= 8 * LANES; few && i < count;
       i++) {
    out[i] += NAMED(dot)(coef, x + i, terms);
  }
  for (; i < count; i += 2 * LANES) {
    const int from = i + 2 * LANES <= count ? i : count - 2 * LANES;
    NAMED(combine_two)(out + from, i - from, coef, terms, x + from, stride);
  }
}

/* One tile of two vectors by four columns, held in registers over all the rows. Row t of `right`
 * starts at t * down, and its columns are `across` apart. */
TARGET static inline void NAMED(update_tile)(double *tile, size_t ld, const double *left,
                                             size_t left_ld, const double *right, size_t down,
                                             size_t across, int rows, double sign) {
  VECTOR a = {0}, b = {0}, c = {0}, d = {0}, e = {0}, f = {0}, g = {0}, h = {0};
  for (int t = 0; t < rows; t++, left += left_ld, right += down) {
    const VECTOR low = LOAD(left, 0), high = LOAD(left, 1);
    const double p = right[0], q = right[across], r = right[2 * across], s = right[3 * across];
    a += p * low, b += p * high, c += q * low, d += q * high;
    e += r * low, f += r * high, g += s * low, h += s * high;
  }
  STORE(tile, 0) += sign * a, STORE(tile, 1) += sign * b;
  STORE(tile + ld, 0) += sign * c, STORE(tile + ld, 1) += sign * d;
  STORE(tile + 2 * ld, 0) += sign * e, STORE(tile + 2 * ld, 1) += sign * f;
  STORE(tile + 3 * ld, 0) += sign * g, STORE(tile + 3 * ld, 1) += sign * h;
}

TARGET static void NAMED(rank_update)(double *gram, const double *panel, int rows, int width,
                                      size_t ld, double sign) {
  for (int i = 0; i < width; i += 2 * LANES) {
    for (int j = i; j < width; j += 4) {
      NAMED(update_tile)(gram + i + j * ld, ld, panel + i, ld, panel + j, ld, 1, rows, sign);
    }
  }
}

/* A tile that overhangs the result is formed beside it. */
TARGET static void NAMED(multiply)(double *out, size_t out_ld, int height, int cols,
                                   const double *panel, int depth, const double *b, size_t b_ld) {
  for (int j = 0; j < cols; j += 4) {
    const int from = j + 4 <= cols ? j : cols - 4;
    for (int i = 0; i < height; i += 2 * LANES) {
      const double *left = panel + i, *right = b + from * b_ld;
      if (from == j && i + 2 * LANES <= height) {
        NAMED(update_tile)
        (out + i + j * out_ld, out_ld, left, PANEL_MULTIPLE, right, 1, b_ld, depth, 1);
        continue;
      }
      double tile[4][2 * LANES] = {{0}};
      NAMED(update_tile)
      ((double *)tile, (size_t)2 * LANES, left, PANEL_MULTIPLE, right, 1, b_ld, depth, 1);
      for (int k = j; k < from + 4; k++) {
        for (int row = i; row < height && row < i + 2 * LANES; row++) {
          out[row + k * out_ld] += tile[k - from][row - i];
        }
      }
    }
  }
}

TARGET static void NAMED(update_and_apply)(double *a, size_t ld, int size, const double *v,
                                           const double *w, const double *x, double *y) {
  for (int i = 0; i < size; i += 2 * LANES) {
    const VECTOR v_low = LOAD(v + i, 0), v_high = LOAD(v + i, 1);
    const VECTOR w_low = LOAD(w + i, 0), w_high = LOAD(w + i, 1);
    VECTOR low_sum = {0}, high_sum = {0};
    double *column = a + i;
    for (int j = 0; j < size; j++, column += ld) {
      const double p = w[j], q = v[j], r = x[j];
      const VECTOR low = LOAD(column, 0) - p * v_low - q * w_low;
      const VECTOR high = LOAD(column, 1) - p * v_high - q * w_high;
      STORE(column, 0) = low, STORE(column, 1) = high;
      low_sum += r * low, high_sum += r * high;
    }
    STORE(y + i, 0) = low_sum, STORE(y + i, 1) = high_sum;
  }
}

TARGET static void NAMED(eliminate)(elimination *state, int count, double diagonal, double beside,
                                    double rhs) {
  for (int i = 0; i * LANES < count; i++) {
    const VECTOR scale = LOAD(state->scale, i);
    const VECTOR multiplier = beside * scale * LOAD(state->inverse, i);
    const VECTOR excess = (diagonal - multiplier * beside) * scale;
    /* Pivots are at least 1, but for rounding. */
    const VECTOR pivot = 1 + (VECTOR)((MASK)excess & (MASK)(excess > 0)), inverse = 1 / pivot;
    const VECTOR slope = 1 + multiplier * multiplier * LOAD(state->slope, i);
    const VECTOR value = rhs - multiplier * LOAD(state->value, i);
    STORE(state->inverse, i) = inverse, STORE(state->slope, i) = slope;
    STORE(state->value, i) = value, STORE(state->product, i) *= pivot;
    STORE(state->trace, i) += slope * inverse;
    STORE(state->explained, i) += value * inverse * value;
  }
}

#include "sweep_loops.h"

TARGET static int NAMED(add_hashes)(uint64_t *sums, const double *x, uint64_t key, int count) {
  double zero = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : zero)
#endif
  for (int i = 0; i < count; i++) {
    sums[i] += scramble(bits_of(x[i]) ^ key);
    zero += x[i] * 0;
  }
  return zero == 0;
}

TARGET static void NAMED(widen_extremes)(double *out, size_t ld, const double *now,
                                         const double *before, int count, double level,
                                         double rise) {
  double *high = out, *low = high + ld, *rough = low + ld, *step = rough + ld;
#ifdef _OPENMP
#pragma omp simd
#endif
  for (int i = 0; i < count; i++) {
    const double apart = now[i] - level, change = now[i] - before[i];
    high[i] = greater(high[i], apart);
    low[i] = low[i] < apart ? low[i] : apart;
    rough[i] = greater(rough[i], fabs(change - rise));
    step[i] = greater(step[i], fabs(change));
  }
}

static simd_kernels NAMED(kernels)(void) {
  return (simd_kernels){NAMED(combine),
                        NAMED(dot),
                        NAMED(sum),
                        NAMED(multiply),
                        NAMED(update_and_apply),
                        NAMED(rank_update),
                        NAMED(eliminate),
                        NAMED(add_sweep),
                        NAMED(add_hashes),
                        NAMED(widen_extremes),
                        LANES > 2 ? 30 : 10};
}

#undef MASK
#undef VECTOR
#undef LOAD
#undef STORE
#undef LANES
#undef NAMED
#undef TARGET
