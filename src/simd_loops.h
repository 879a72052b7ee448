/* The body of simd.c, included once per instruction set with LANES, NAMED and TARGET defined. */

typedef double NAMED(lanes) __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef long long NAMED(mask) __attribute__((vector_size(8 * LANES)));
#define VECTOR NAMED(lanes)
#define MASK NAMED(mask)
#define LOAD(address, i) (((const VECTOR *)(address))[i])
#define STORE(address, i) (((VECTOR *)(address))[i])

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
  a = (a + b) + (c + d);
  double sum = 0;
  for (int lane = 0; lane < LANES; lane++) {
    sum += a[lane];
  }
  for (; i < count; i++) {
    sum += x[i] * y[i];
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
  if (stride == 1 && i > 0 && count - i > 2 * LANES) {
    double last[8 * LANES] = {0};
    const int from = count - 8 * LANES;
    NAMED(combine_eight)(last, coef, terms, x + from, stride);
    for (; i < count; i++) {
      out[i] += last[i - from];
    }
  }
  for (; i < count; i += 2 * LANES) {
    const int from = i + 2 * LANES <= count ? i : count - 2 * LANES;
    NAMED(combine_two)(out + from, i - from, coef, terms, x + from, stride);
  }
}

/* One tile of two vectors by four columns, held in registers over all the rows. */
TARGET static void NAMED(update_tile)(double *tile, const double *left, const double *right,
                                      int rows, size_t ld, double sign) {
  VECTOR a = {0}, b = {0}, c = {0}, d = {0}, e = {0}, f = {0}, g = {0}, h = {0};
  for (int t = 0; t < rows; t++) {
    const VECTOR low = LOAD(left + t * ld, 0), high = LOAD(left + t * ld, 1);
    const double *across = right + t * ld;
    a += across[0] * low, b += across[0] * high, c += across[1] * low, d += across[1] * high;
    e += across[2] * low, f += across[2] * high, g += across[3] * low, h += across[3] * high;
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
      NAMED(update_tile)(gram + i + j * ld, panel + i, panel + j, rows, ld, sign);
    }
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

#undef MASK
#undef VECTOR
#undef LOAD
#undef STORE
#undef LANES
#undef NAMED
#undef TARGET
