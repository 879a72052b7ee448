#include "curves_process.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

typedef double square[MAX_ORDER][MAX_ORDER];

/* With s in units of the range, the state obeys x' = (N - I) x + noise, and N^order = 0. */
static const square nilpotent[MAX_ORDER] = {
    {{0}}, {{1, 1}, {-1, -1}}, {{1, 1, 0}, {0, 1, 1}, {-1, -3, -2}}};
static const square half_nilpotent_squared[MAX_ORDER] = {
    {{0}}, {{0}}, {{0.5, 1, 0.5}, {-0.5, -1, -0.5}, {0.5, 1, 0.5}}};
static const square stationary[MAX_ORDER] = {
    {{1}}, {{1, 0}, {0, 1}}, {{1, 0, -1.0 / 3}, {0, 1.0 / 3, 0}, {-1.0 / 3, 0, 1}}};

static inline void transition(int order, double h, square move) {
  const double decay = exp(-h);
  for (int a = 0; a < order; a++) {
    for (int b = 0; b < order; b++) {
      const double series =
          nilpotent[order - 1][a][b] + h * half_nilpotent_squared[order - 1][a][b];
      move[a][b] = decay * ((a == b) + h * series);
    }
  }
}

/* excess <- move excess move' */
static inline void carry(int order, square move, square excess) {
  square half = {{0}};
  for (int a = 0; a < order; a++) {
    for (int b = 0; b < order; b++) {
      for (int c = 0; c < order; c++) {
        half[a][b] += move[a][c] * excess[c][b];
      }
    }
  }
  for (int a = 0; a < order; a++) {
    for (int b = 0; b <= a; b++) {
      double sum = 0;
      for (int c = 0; c < order; c++) {
        sum += half[a][c] * move[b][c];
      }
      excess[a][b] = excess[b][a] = sum;
    }
  }
}

/* `excess` is the state's covariance minus the stationary one, which moves without a noise term. */
double process_steps(const matern_process *process, const double *s, const double *value, int m,
                     filter_step *steps) {
  const int order = process->order;
  double log_determinant = 0;
  square excess = {{0}};
  for (int a = 0; a < order; a++) {
    for (int b = 0; b < order; b++) {
      excess[a][b] = (process->start - 1) * stationary[order - 1][a][b];
    }
  }
  for (int j = 0; j < m; j++) {
    filter_step *step = steps + j;
    transition(order, process->rate * (s[j] - (j > 0 ? s[j - 1] : 0)), step->move);
    carry(order, step->move, excess);
    for (int a = 0; a < order; a++) {
      step->cross[a] = excess[a][0] + stationary[order - 1][a][0];
    }
    step->precision = 0;
    if (value == NULL || !isnan(value[j])) {
      step->precision = 1 / (fabs(step->cross[0]) + process->noise);
      log_determinant -= log(step->precision);
    }
    for (int a = 0; a < order; a++) {
      for (int b = 0; b < order; b++) {
        excess[a][b] -= step->cross[a] * step->cross[b] * step->precision;
      }
    }
  }
  return log_determinant;
}

/* Moves the state's mean to a point, updates it with the value there and returns the forecast. */
static inline double advance(int order, const filter_step *step, double value, double *state) {
  double moved[MAX_ORDER] = {0};
  for (int a = 0; a < order; a++) {
    for (int b = 0; b < order; b++) {
      moved[a] += step->move[a][b] * state[b];
    }
  }
  const double pull = step->precision > 0 ? (value - moved[0]) * step->precision : 0;
  for (int a = 0; a < order; a++) {
    state[a] = moved[a] + step->cross[a] * pull;
  }
  return moved[0];
}

static inline void whiten(int order, const filter_step *steps, int m, int width, double *x,
                          double *state) {
  for (int k = 0; k < order * width; k++) {
    state[k] = 0;
  }
  for (int j = 0; j < m; j++, x += width) {
    const double scale = sqrt(steps[j].precision);
    for (ptrdiff_t k = 0; k < width; k++) {
      x[k] = (x[k] - advance(order, steps + j, x[k], state + k * order)) * scale;
    }
  }
}

/* A constant order lets the compiler unroll the state's loops. */
void process_whiten(int order, const filter_step *steps, int m, int width, double *x,
                    double *state) {
  if (order == 1) {
    whiten(1, steps, m, width, x, state);
  } else if (order == 2) {
    whiten(2, steps, m, width, x, state);
  } else {
    whiten(3, steps, m, width, x, state);
  }
}

/* Forecasts forwards, then corrects backwards with `later`, the score of the state given the
 * innovations still to come. No covariance is inverted. */
void process_smooth(int order, const filter_step *steps, int m, double *value, double *work) {
  double state[MAX_ORDER] = {0};
  for (int j = 0; j < m; j++) {
    work[j] = advance(order, steps + j, value[j], state);
  }
  double later[MAX_ORDER] = {0};
  for (int j = m - 1; j >= 0; j--) {
    const filter_step *step = steps + j;
    double correction = 0;
    for (int a = 0; a < order; a++) {
      correction += step->cross[a] * later[a];
    }
    const double pull =
        step->precision > 0 ? (value[j] - work[j] - correction) * step->precision : 0;
    later[0] += pull;
    value[j] = work[j] + correction + step->cross[0] * pull;
    const double here[MAX_ORDER] = {later[0], later[1], later[2]};
    for (int a = 0; a < order; a++) {
      later[a] = 0;
      for (int b = 0; b < order; b++) {
        later[a] += step->move[b][a] * here[b];
      }
    }
  }
}

static inline double dot(const double *x, const double *y, ptrdiff_t n) {
  double sum = 0;
  for (ptrdiff_t i = 0; i < n; i++) {
    sum += x[i] * y[i];
  }
  return sum;
}

/* Factors I + G in place, by rows of the lower triangle, and returns its log determinant. G is
 * positive semidefinite, so only rounding can take a pivot below 1. */
static double factor_shifted(double *gram, ptrdiff_t rank) {
  double log_determinant = 0;
  for (ptrdiff_t a = 0; a < rank; a++) {
    double *row = gram + a * rank;
    for (ptrdiff_t b = 0; b < a; b++) {
      row[b] = (row[b] - dot(row, gram + b * rank, b)) / gram[b * rank + b];
    }
    const double pivot = 1 + fmax(row[a] - dot(row, row, a), 0);
    row[a] = sqrt(pivot);
    log_determinant += log(pivot);
  }
  return log_determinant;
}

static void solve_factored(const double *root, ptrdiff_t rank, double *x) {
  for (ptrdiff_t a = 0; a < rank; a++) {
    x[a] = (x[a] - dot(root + a * rank, x, a)) / root[a * rank + a];
  }
  for (ptrdiff_t a = rank - 1; a >= 0; a--) {
    x[a] /= root[a * rank + a];
    for (ptrdiff_t b = 0; b < a; b++) {
      x[b] -= root[a * rank + b] * x[a];
    }
  }
}

static void factor_moments(const double *x, int m, ptrdiff_t rank, double *gram, double *cross) {
  for (ptrdiff_t a = 0; a < rank; a++) {
    cross[a] = 0;
    for (ptrdiff_t b = 0; b <= a; b++) {
      gram[a * rank + b] = 0;
    }
  }
  for (int j = 0; j < m; j++, x += 1 + rank) {
    for (ptrdiff_t a = 0; a < rank; a++) {
      const double loading = x[1 + a];
      cross[a] += loading * x[0];
      for (ptrdiff_t b = 0; b <= a; b++) {
        gram[a * rank + b] += loading * x[1 + b];
      }
    }
  }
}

/* The quadratic form is summed from residuals and scores, since y'y - cross'scores cancels when
 * the factors explain nearly everything. */
void factor_terms(const double *x, int m, int rank, double *scores, double *sums, double *slopes,
                  double *work) {
  factor_moments(x, m, rank, work, scores);
  sums[0] += factor_shifted(work, rank);
  solve_factored(work, rank, scores);
  sums[1] += dot(scores, scores, rank);
  for (ptrdiff_t j = 0; j < m; j++, x += 1 + rank) {
    const double residual = x[0] - dot(x + 1, scores, rank);
    sums[1] += residual * residual;
    if (slopes != NULL) {
      double *slope = slopes + 2 * j * rank;
      for (int a = 0; a < rank; a++) {
        slope[a] = x[1 + a];
        slope[rank + a] = -residual * scores[a];
      }
      solve_factored(work, rank, slope);
    }
  }
}

/* x -= share (x l) l', where l is every `step`th value. */
static void shrink_along(const double *l, size_t step, int m, double share, double *x, size_t width,
                         double *sums) {
  memset(sums, 0, width * sizeof(double));
  for (size_t j = 0; j < (size_t)m; j++) {
    for (size_t k = 0; k < width; k++) {
      sums[k] += x[k + j * width] * l[j * step];
    }
  }
  for (size_t j = 0; j < (size_t)m; j++) {
    const double along = share * l[j * step];
    for (size_t k = 0; k < width; k++) {
      x[k + j * width] -= along * sums[k];
    }
  }
}

/* One factor at a time, by the symmetric root, which keeps a wild value in its place. */
void factor_whiten(double *loadings, int rank, int m, double *x, int width, double *work) {
  for (const double *l = loadings; l < loadings + rank; l++) {
    double squares = 1;
    for (size_t j = 0; j < (size_t)m; j++) {
      squares += l[j * rank] * l[j * rank];
    }
    const double share = 1 / (squares + sqrt(squares));
    shrink_along(l, rank, m, share, x, width, work);
    shrink_along(l, rank, m, share, loadings, rank, work);
  }
}
