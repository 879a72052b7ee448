/* The stencil sweep: a part of simd_loops.h. */

/* Sums of two or four lines. They are added in pairs, so that a constant input stays exact. */
TARGET static void NAMED(fold_line)(const stencil_sweep *s, const int *offsets, const double *u,
                                    int length, double *out) {
  const int last = s->folds - 2, all = s->folds == 4;
  const double *a = u + offsets[0], *b = u + offsets[1];
  const double *c = u + offsets[last], *d = u + offsets[last + 1];
  const double p = s->signs[0], q = s->signs[1], r = s->signs[last], t = s->signs[last + 1];
  for (int i = 0; length < LANES && i < length; i++) {
    out[i] = (p * a[i] + q * b[i]) + (all ? r * c[i] + t * d[i] : 0);
  }
  for (int next = 0; length >= LANES && next < length; next += LANES) {
    const int i = next + LANES <= length ? next : length - LANES;
    VECTOR sum = p * LOAD(a + i, 0) + q * LOAD(b + i, 0);
    if (all) {
      sum += r * LOAD(c + i, 0) + t * LOAD(d + i, 0);
    }
    STORE(out + i, 0) = sum;
  }
}

/* Four vectors of cells. The two columns that a run of terms adds to stay in registers. */
TARGET static inline __attribute__((always_inline)) void
NAMED(sweep_terms)(const stencil_sweep *s, const double *lines, const double *own, int subtracts,
                   double *out) {
  const double mirror = s->mirror;
  for (int t = 0; t < s->term_count;) {
    const int column = s->terms[3 * (size_t)t + 2];
    VECTOR a = {0}, b = {0}, c = {0}, d = {0}, e = {0}, f = {0}, g = {0}, h = {0};
    for (; t < s->term_count && s->terms[3 * (size_t)t + 2] == column; t++) {
      const double *behind = lines + s->terms[3 * (size_t)t];
      const double *ahead = lines + s->terms[3 * (size_t)t + 1];
      const double low = s->weights[2 * (size_t)t], high = s->weights[2 * (size_t)t + 1];
#define ADD_TERM(i, lower, upper)                                                                  \
  {                                                                                                \
    VECTOR pair = LOAD(behind, i) + mirror * LOAD(ahead, i);                                       \
    if (subtracts) {                                                                               \
      pair -= LOAD(own, i);                                                                        \
    }                                                                                              \
    (lower) += low * pair, (upper) += high * pair;                                                 \
  }
      ADD_TERM(0, a, e) ADD_TERM(1, b, f) ADD_TERM(2, c, g) ADD_TERM(3, d, h)
#undef ADD_TERM
    }
    if (s->role == CELL_MULTIPLIES) {
      a *= LOAD(own, 0), b *= LOAD(own, 1), c *= LOAD(own, 2), d *= LOAD(own, 3);
      e *= LOAD(own, 0), f *= LOAD(own, 1), g *= LOAD(own, 2), h *= LOAD(own, 3);
    }
    double *lower = out + (size_t)column * SWEEP_CELLS, *upper = lower + SWEEP_CELLS;
    STORE(lower, 0) += a, STORE(lower, 1) += b, STORE(lower, 2) += c, STORE(lower, 3) += d;
    STORE(upper, 0) += e, STORE(upper, 1) += f, STORE(upper, 2) += g, STORE(upper, 3) += h;
  }
}

TARGET static void NAMED(add_sweep)(const stencil_sweep *s, const double *u, int count,
                                    double *out) {
  enum { STEP = 4 * LANES };
  double lines[SWEEP_ROOM] __attribute__((aligned(64))), own[SWEEP_CELLS] = {0};
  const int spare = (STEP - count % STEP) % STEP;
  for (size_t l = 0; l < (size_t)s->line_count; l++) {
    const int reach = s->reaches[l], length = count + 2 * reach;
    double *line = lines + l * s->pitch;
    NAMED(fold_line)(s, s->offsets + l * s->folds, u - reach, length, line);
    for (int i = length; i < length + spare; i++) {
      line[i] = 0;
    }
  }
  const double copies = s->role == CELL_SUBTRACTED ? 2 * s->folds : 1;
  for (int i = 0; s->role != CELL_UNUSED && i < count; i++) {
    own[i] = copies * u[s->cell + i];
  }
  for (int i = 0; i < count; i += STEP) {
    if (s->role == CELL_SUBTRACTED) {
      NAMED(sweep_terms)(s, lines + i, own + i, 1, out + i);
    } else {
      NAMED(sweep_terms)(s, lines + i, own + i, 0, out + i);
    }
  }
}
