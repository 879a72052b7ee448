/* The stencil sweep: a part of simd_loops.h. */

/* The sum of two lines from `first`, or of four. They are added in pairs, so that a constant input
 * stays exact. */
TARGET static inline void NAMED(fold_lines)(const stencil_sweep *s, const int *offsets, int first,
                                            const double *u, int length, double *out) {
  const int all = s->folds > 2, last = first + 2 * all;
  const double *a = u + offsets[first], *b = u + offsets[first + 1];
  const double *c = u + offsets[last], *d = u + offsets[last + 1], *signs = s->signs;
  const double p = signs[first], q = signs[first + 1], r = signs[last], t = signs[last + 1];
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

#define INLINED TARGET static inline __attribute__((always_inline))

/* Adds term t at one vector of cells to its `sums`, one for each of its two columns. */
INLINED void NAMED(add_term)(const stencil_sweep *s, size_t t, const double *lines,
                             const double *own, int subtracts, VECTOR *sums) {
  VECTOR pair = LOAD(lines + s->terms[3 * t], 0) + s->mirror * LOAD(lines + s->terms[3 * t + 1], 0);
  if (subtracts) {
    pair -= LOAD(own, 0);
  }
  sums[0] += s->weights[2 * t] * pair, sums[1] += s->weights[2 * t + 1] * pair;
}

INLINED void NAMED(add_sums)(const stencil_sweep *s, const double *own, VECTOR *sums, double *out) {
  if (s->role == CELL_MULTIPLIES) {
    sums[0] *= LOAD(own, 0), sums[1] *= LOAD(own, 0);
  }
  STORE(out, 0) += sums[0], STORE(out + SWEEP_CELLS, 0) += sums[1];
}

/* Two vectors of cells, or four if they are `wide`. The sums of a column's terms stay in registers.
 */
INLINED void NAMED(sweep_terms)(const stencil_sweep *s, const double *lines, const double *own,
                                int subtracts, int wide, double *out) {
  enum { B = LANES, C = 2 * LANES, D = 3 * LANES };
  for (size_t t = 0, count = s->term_count; t < count;) {
    const int column = s->terms[3 * t + 2];
    VECTOR a[2] = {{0}}, b[2] = {{0}}, c[2] = {{0}}, d[2] = {{0}};
    for (; t < count && s->terms[3 * t + 2] == column; t++) {
      NAMED(add_term)(s, t, lines, own, subtracts, a);
      NAMED(add_term)(s, t, lines + B, own + B, subtracts, b);
      if (wide) {
        NAMED(add_term)(s, t, lines + C, own + C, subtracts, c);
        NAMED(add_term)(s, t, lines + D, own + D, subtracts, d);
      }
    }
    double *lower = out + (size_t)column * SWEEP_CELLS;
    NAMED(add_sums)(s, own, a, lower);
    NAMED(add_sums)(s, own + B, b, lower + B);
    if (wide) {
      NAMED(add_sums)(s, own + C, c, lower + C);
      NAMED(add_sums)(s, own + D, d, lower + D);
    }
  }
}

#undef INLINED

/* The folded lines of `count` cells, with zeros up to the next pair of vectors. */
TARGET static void NAMED(fold_sweep)(const stencil_sweep *s, const double *u, int count,
                                     double *lines) {
  const int spare = (2 * LANES - count % (2 * LANES)) % (2 * LANES);
  double second[SWEEP_ROOM];
  for (size_t l = 0; l < (size_t)s->line_count; l++) {
    const int reach = s->reaches[l], length = count + 2 * reach,
              *offsets = s->offsets + l * s->folds;
    double *line = lines + l * s->pitch;
    NAMED(fold_lines)(s, offsets, 0, u - reach, length, line);
    if (s->folds == 8) {
      NAMED(fold_lines)(s, offsets, 4, u - reach, length, second);
      int i = 0;
      for (; i + LANES <= length; i += LANES) {
        STORE(line + i, 0) += LOAD(second + i, 0);
      }
      for (; i < length; i++) {
        line[i] += second[i];
      }
    }
    for (int i = length; i < length + spare; i++) {
      line[i] = 0;
    }
  }
}

TARGET static void NAMED(add_sweep)(const stencil_sweep *s, const double *u, int count,
                                    double *out) {
  double lines[SWEEP_ROOM] __attribute__((aligned(64))), own[SWEEP_CELLS] = {0};
  NAMED(fold_sweep)(s, u, count, lines);
  const int subtracts = s->role == CELL_SUBTRACTED;
  const double copies = subtracts ? 2 * s->folds : 1;
  for (int i = 0; s->role != CELL_UNUSED && i < count; i++) {
    own[i] = copies * u[s->cell + i];
  }
  for (int i = 0; i < count; i += 4 * LANES) {
    if (count - i <= 2 * LANES) {
      NAMED(sweep_terms)(s, lines + i, own + i, subtracts, 0, out + i);
    } else if (subtracts) {
      NAMED(sweep_terms)(s, lines + i, own + i, 1, 1, out + i);
    } else {
      NAMED(sweep_terms)(s, lines + i, own + i, 0, 1, out + i);
    }
  }
}
