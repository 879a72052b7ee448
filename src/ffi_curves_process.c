/* Routines for the Gaussian model that fills gaps. */
#include "ffi_curves.h"

#include "curves_process.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

/* How points, end to end, divide into n curves. */
typedef struct {
  const int *sizes;
  int n;
  int longest;
  R_xlen_t total;
} partition;

static partition read_partition(SEXP sizes) {
  partition parts = {.n = ffi_short_length(sizes, "sizes")};
  parts.sizes = ffi_integers(sizes, parts.n, "sizes");
  for (int i = 0; i < parts.n; i++) {
    if (parts.sizes[i] < 0) {
      ffi_refuse("sizes");
    }
    parts.longest = parts.sizes[i] > parts.longest ? parts.sizes[i] : parts.longest;
    parts.total += parts.sizes[i];
  }
  return parts;
}

static matern_process read_process(SEXP list) {
  return (matern_process){
      ffi_count_in(list, "order", 1, MAX_ORDER), ffi_number(ffi_field(list, "rate"), "rate"),
      ffi_number(ffi_field(list, "noise"), "noise"), ffi_number(ffi_field(list, "start"), "start")};
}

/* A matrix with a column per point, and from 1 to `most` rows. */
static const double *read_columns(SEXP x, const partition *parts, int most, int *width) {
  int columns = 0;
  const double *values = ffi_matrix(x, width, &columns, "loadings");
  if (columns != parts->total || *width < 1 || *width > most) {
    ffi_refuse("loadings");
  }
  return values;
}

static filter_step *new_steps(size_t count) {
  return (filter_step *)R_alloc(count + 1, sizeof(filter_step));
}

/* The rows of x whitened curve by curve, and the summed log determinant. A curve on the points of
 * the one before reuses its filter. */
SEXP ffi_process_whiten(SEXP process, SEXP points, SEXP x) {
  const matern_process model = read_process(process);
  const partition parts = read_partition(ffi_field(points, "sizes"));
  const double *s = ffi_doubles(ffi_field(points, "s"), parts.total, "points");
  int width = 0;
  read_columns(x, &parts, INT_MAX, &width);
  const char *names[] = {"x", "log_determinant", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *white = REAL(SET_VECTOR_ELT(out, 0, Rf_duplicate(x)));
  filter_step *steps = new_steps((size_t)parts.longest);
  double *state = (double *)R_alloc((size_t)MAX_ORDER * width, sizeof(double));
  double total = 0;
  double log_determinant = 0;
  for (int i = 0; i < parts.n; i++) {
    const int m = parts.sizes[i];
    if (i == 0 || m == 0 || m != parts.sizes[i - 1] || memcmp(s - m, s, m * sizeof *s) != 0) {
      log_determinant = process_steps(&model, s, NULL, m, steps);
    }
    total += log_determinant;
    process_whiten(model.order, steps, m, width, white, state);
    s += m;
    white += (ptrdiff_t)m * width;
  }
  SET_VECTOR_ELT(out, 1, Rf_ScalarReal(total));
  UNPROTECT(1);
  return out;
}

/* factor_whiten() over all curves. */
SEXP ffi_whiten_factors(SEXP loadings, SEXP sizes, SEXP x) {
  const partition parts = read_partition(sizes);
  int rank = 0, width = 0;
  const double *given = read_columns(loadings, &parts, MAX_FACTORS, &rank);
  read_columns(x, &parts, INT_MAX, &width);
  SEXP out = PROTECT(Rf_duplicate(x));
  double *own = (double *)R_alloc((size_t)rank * parts.longest + 1, sizeof(double));
  double *work = (double *)R_alloc((size_t)rank + width, sizeof(double));
  for (size_t i = 0, first = 0; i < (size_t)parts.n; first += parts.sizes[i++]) {
    memcpy(own, given + first * rank, (size_t)rank * parts.sizes[i] * sizeof(double));
    factor_whiten(own, rank, parts.sizes[i], REAL(out) + first * width, width, work);
  }
  UNPROTECT(1);
  return out;
}

/* factor_terms() over all curves: its `sums`, the `scores` (rank x n) and, if wanted, `slopes`. */
SEXP ffi_process_factors(SEXP x, SEXP sizes, SEXP want_slopes) {
  const partition parts = read_partition(sizes);
  int width = 0;
  const double *white = read_columns(x, &parts, MAX_FACTORS + 1, &width);
  const int rank = width - 1;
  const bool wanted = ffi_count(want_slopes, 0, 1, "slopes") == 1;
  const char *names[] = {"sums", "scores", "slopes", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *sums = REAL(SET_VECTOR_ELT(out, 0, ffi_new_vector(2)));
  double *scores = REAL(SET_VECTOR_ELT(out, 1, ffi_new_matrix(rank, parts.n)));
  double *slopes =
      REAL(SET_VECTOR_ELT(out, 2, ffi_new_matrix(2 * rank, wanted ? (int)parts.total : 0)));
  double *work = ffi_scratch((size_t)rank * (size_t)rank);
  ptrdiff_t done = 0;
  for (ptrdiff_t i = 0; i < parts.n; done += parts.sizes[i++]) {
    factor_terms(white + done * width, parts.sizes[i], rank, scores + i * rank, sums,
                 wanted ? slopes + 2 * done * rank : NULL, work);
  }
  UNPROTECT(1);
  return out;
}

/* A curve's points merged with the grid, whose points are unobserved and lie at `place`. */
typedef struct {
  double *s;
  double *value;
  int *place;
} merged_curve;

static void merge_grid(const double *s, const double *value, int m, const double *grid, int size,
                       const merged_curve *merged) {
  for (int i = 0, j = 0; i + j < m + size;) {
    const int at = i + j;
    if (j == size || (i < m && s[i] <= grid[j])) {
      merged->s[at] = s[i];
      merged->value[at] = value[i++];
    } else {
      merged->s[at] = grid[j];
      merged->value[at] = NAN;
      merged->place[j++] = at;
    }
  }
}

/* The conditional mean of the process on the grid, a row per curve. */
SEXP ffi_process_smooth(SEXP process, SEXP points, SEXP grid) {
  const matern_process model = read_process(process);
  const partition parts = read_partition(ffi_field(points, "sizes"));
  const double *s = ffi_doubles(ffi_field(points, "s"), parts.total, "points");
  const double *value = ffi_doubles(ffi_field(points, "value"), parts.total, "points");
  const int size = ffi_short_length(grid, "grid");
  const double *at = ffi_doubles(grid, size, "grid");
  const size_t room = (size_t)parts.longest + (size_t)size;
  if (room > INT_MAX) {
    ffi_refuse("grid");
  }
  const merged_curve merged = {ffi_scratch(room), ffi_scratch(room),
                               (int *)R_alloc((size_t)size + 1, sizeof(int))};
  filter_step *steps = new_steps(room);
  double *work = ffi_scratch(room);
  SEXP out = ffi_new_matrix(parts.n, size);
  double *means = REAL(out);
  for (int i = 0; i < parts.n; i++) {
    const int m = parts.sizes[i];
    merge_grid(s, value, m, at, size, &merged);
    process_steps(&model, merged.s, merged.value, m + size, steps);
    process_smooth(model.order, steps, m + size, merged.value, work);
    for (R_xlen_t j = 0; j < size; j++) {
      means[i + j * parts.n] = merged.value[merged.place[j]];
    }
    s += m;
    value += m;
  }
  return out;
}
