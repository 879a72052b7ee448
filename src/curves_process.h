/* Gaussian curves: a few random factors, plus a Matern process, plus white noise. The process is
 * Markov in its first `order` derivatives, so a Kalman filter handles m points in O(m). */
#ifndef FUNKERN_CURVES_PROCESS_H
#define FUNKERN_CURVES_PROCESS_H

enum { MAX_ORDER = 3, MAX_FACTORS = 64 };

typedef struct {
  int order;    /* 1, 2 or 3: Matern smoothness order - 1/2, with unit variance */
  double rate;  /* inverse range */
  double noise; /* variance of the white noise */
  double start; /* scales the state's variance at s = 0; 1 is stationary, 0 starts from rest */
} matern_process;

/* The filter at one point. It depends on where a curve is observed, not on its values. */
typedef struct {
  double move[MAX_ORDER][MAX_ORDER]; /* transition from the previous point */
  double cross[MAX_ORDER];           /* covariance of state and process, given earlier points */
  double precision;                  /* of the innovation; 0 where nothing is observed */
} filter_step;

/* Fills m steps at the increasing points s >= 0. With `value`, its NaNs are unobserved. Returns the
 * log determinant of the observations' covariance. */
double process_steps(const matern_process *process, const double *s, const double *value, int m,
                     filter_step *steps);

/* Multiplies each of the `width` rows of x (width x m) by the inverse Cholesky factor of that
 * covariance, in place. state has room for order x width. */
void process_whiten(int order, const filter_step *steps, int m, int width, double *x,
                    double *state);

/* Replaces the m values by the conditional mean of the process. work has room for m. */
void process_smooth(int order, const filter_step *steps, int m, double *value, double *work);

/* x is (1 + rank) x m, whitened: the curve, then the loadings of its factors. Writes the factors'
 * conditional means to scores, and adds the factors' part of the log determinant to sums[0] and the
 * curve's quadratic form to sums[1]. Unless NULL, slopes (2 rank x m) gets half the derivatives of
 * these two in the loadings. work has room for rank x rank. */
void factor_terms(const double *x, int m, int rank, double *scores, double *sums, double *slopes,
                  double *work);

/* Multiplies each of the `width` rows of x (width x m) by an inverse root of I + L' L, in place,
 * where L is the `loadings` (rank x m), which are overwritten. work has room for rank + width. */
void factor_whiten(double *loadings, int rank, int m, double *x, int width, double *work);

#endif
