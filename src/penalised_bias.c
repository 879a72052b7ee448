/* Keeping a Huber fit on the conditional mean, by comparing it with one that clips far less. The
 * difference d of the two pseudo-responses has mean zero given the curves, unless clipping biases
 * the fit. */
#include "penalised.h"

#include <math.h>

typedef struct {
  double *score;   /* X'd in the fit's basis */
  double centring; /* the sum of squares that the mean of d explains */
  double variance; /* about that mean */
} contrast;

static int basis_size(const penalised_fit *fit) { return fit->system.joined.basis.cols; }

static double dot(const penalised_fit *fit, const double *x, const double *y) {
  return fit->host->simd.dot(x, y, basis_size(fit));
}

/* a' x, in new memory. */
static double *cross(const penalised_fit *fit, matrix a, const double *x, int columns) {
  double *out = runtime_doubles(fit->host, (size_t)a.cols * columns);
  linalg_cross(fit->host, a, as_matrix(x, a.rows, columns), out);
  return out;
}

static matrix square(const penalised_fit *fit, const double *values) {
  return as_matrix(values, basis_size(fit), basis_size(fit));
}

static double *contrast_score(penalised_fit *fit, double gamma, double curvature) {
  const double factor = -1 / curvature;
  double *wide = runtime_doubles(fit->host, fit_width(fit));
  fit->ask->score(fit, gamma, wide);
  fit->host->simd.combine(wide, fit_width(fit), &factor, 1, fit->score, 0);
  return cross(fit, fit->system.joined.basis, wide, 1);
}

/* Against the diverging gamma, from the latest reading. */
static contrast clipping_contrast(penalised_fit *fit) {
  const noise_reading *seen = &fit->reading;
  const edge_sums own = seen->profile.edges[seen->edge], wide = seen->profile.edges[seen->wide];
  const double m = fit->noise.curvature;
  const double both = own.squares + own.gamma * (wide.sizes - own.sizes);
  const double squares = wide.squares + own.squares / (m * m) - 2 * both / m;
  const double centring = pow(wide.psi - own.psi / m, 2) / seen->profile.total;
  return (contrast){contrast_score(fit, wide.gamma, m), centring,
                    fmax(squares - centring, 0) / fmax(fit->size - fit->system.edf, 1)};
}

/* The constant, each kernel's fitted signal and the other scalar columns, orthonormal over the
 * rows; one that does not exist is zero. Skewed noise biases a Huber fit mostly along these. Each
 * term has its own direction, so that a bias in one does not rescale the others. */
static matrix calibration_directions(const penalised_fit *fit) {
  const penalised_job *job = &fit->job;
  const size_t size = basis_size(fit), before = job->term_count + !job->intercept;
  const int count = (int)before + job->scalars.cols;
  double *directions = runtime_doubles(fit->host, size * count);
  for (size_t j = 0; j < size; j++) {
    const size_t owner = (size_t)fit->system.owner[j];
    const size_t column = owner > 0 || (j == 0 && job->intercept) ? owner : before + j;
    directions[j + column * size] = owner > 0 ? fit->system.solved.coef[j] : 1;
  }
  const moments gram = {square(fit, fit->system.solved.gram), 0};
  moments_orthonormalise(fit->host, gram, directions, count);
  return as_matrix(directions, (int)size, count);
}

/* The inverse of the penalised Gram matrix. A kernel shrunk to nothing must still be tested, since
 * clipping may be what hid it, so its prior is eased unless that would let rounding errors show. */
static const double *eased_inverse(const penalised_fit *fit) {
  const model_system *system = &fit->system;
  const size_t size = basis_size(fit);
  double penalised_edf = system->edf, trace = 0;
  for (size_t j = 0; j < size; j++) {
    penalised_edf -= system->joined.ridge[j] == 0;
    trace += system->solved.gram[j + j * size] * system->joined.ridge[j];
  }
  if (penalised_edf >= 5 || trace >= 1e8) {
    return system->solved.inverse;
  }
  const double easing = pow(fmax(penalised_edf, 0.05) / 5, 2);
  double *ridge = runtime_doubles(fit->host, size * (2 * size + 1)), *factor = ridge + size;
  fit->host->simd.combine(ridge, (int)size, &easing, 1, system->joined.ridge, 0);
  if (moments_invert(fit->host, square(fit, system->solved.gram), ridge, factor,
                     factor + size * size) != STATUS_OK) {
    fit->ask->refuse_singular(fit);
  }
  return factor + size * size;
}

/* The sum over rows of the squared bias, in all directions but those that calibration will mend,
 * less `margin` of its standard deviations. */
static double squared_bias(const penalised_fit *fit, contrast d, matrix directions, double margin) {
  const runtime *host = fit->host;
  const size_t size = basis_size(fit);
  const matrix gram = square(fit, fit->system.solved.gram),
               inverse = square(fit, eased_inverse(fit));
  const double *mended = cross(fit, gram, directions.values, directions.cols), minus = -1;
  double *score = runtime_doubles(host, size), *left = linalg_copy(host, gram);
  host->simd.combine(score, gram.rows, cross(fit, directions, d.score, 1), directions.cols, mended,
                     size);
  host->simd.combine(score, gram.rows, &minus, 1, d.score, 0);
  linalg_add_outer(host, as_matrix(mended, gram.rows, directions.cols), -1, left);
  const double *smoother = cross(fit, inverse, left, gram.cols);
  double trace = 0, squares = 0;
  for (size_t j = 0; j < size; j++) {
    trace += smoother[j + j * size];
    for (size_t i = 0; i < size; i++) {
      squares += smoother[i + j * size] * smoother[j + i * size];
    }
  }
  const double expected = trace + margin * sqrt(2 * fmax(squares, 0));
  return fmax(dot(fit, score, cross(fit, inverse, score, 1)) - d.variance * expected, 0);
}

/* The squared bias in the size of the kernels that calibration cannot be trusted to mend. A fit
 * that is off by a third of its size, or by ten standard errors, has the wrong shape too. */
static double distortion(const penalised_fit *fit, contrast d, matrix directions) {
  const ridge_system *solved = &fit->system.solved;
  const double *fitted = cross(fit, square(fit, solved->gram), solved->coef, 1);
  double moved = 0, signal = 0;
  for (size_t k = 1; k <= (size_t)fit->job.term_count; k++) {
    moved += pow(dot(fit, directions.values + k * directions.ld, d.score), 2);
    signal += pow(dot(fit, directions.values + k * directions.ld, fitted), 2);
  }
  const double chance = (9 + 3 * fit->job.term_count) * d.variance;
  return fmax(moved - chance - fmin(signal / 9, 100 * d.variance), 0);
}

/* The gamma of least mean squared error, up to the diverging one. The bias is taken to fall with
 * the mass that is clipped off. It grows with the sample, so gamma then diverges. */
static double unbiased_gamma(penalised_fit *fit, double margin) {
  const noise_reading *seen = &fit->reading;
  const edge_sums *edges = seen->profile.edges;
  double gamma = penalised_read_noise(fit, fixed_gamma(fit->noise.gamma)).gamma, least = INFINITY;
  const double tail = edges[seen->wide].sizes - edges[seen->edge].sizes;
  if (!(tail > 0)) {
    return gamma;
  }
  const contrast d = clipping_contrast(fit);
  const matrix directions = calibration_directions(fit);
  const double bias = squared_bias(fit, d, directions, margin) + distortion(fit, d, directions);
  for (int edge = seen->edge; edge <= seen->wide && bias > 0; edge++) {
    const edge_sums at = edges[edge];
    const double centred = 1 - at.psi / seen->profile.total * at.psi / at.squares;
    /* Bias counts thrice: it falls more slowly than the clipped mass, and no interval shows it. */
    const double error = fit->system.edf * noise_variance(&seen->spread, edge) * centred +
                         3 * bias * pow((edges[seen->wide].sizes - at.sizes) / tail, 2);
    gamma = error < least ? at.gamma : gamma;
    least = fmin(least, error);
  }
  return gamma;
}

/* The first rise needs strong evidence of bias. Later ones only measure what is left of it. */
void penalised_widen(penalised_fit *fit) {
  for (int rise = 0; rise < 4; rise++) {
    const memory_mark mark = runtime_mark(fit->host);
    const double wider = unbiased_gamma(fit, rise == 0 ? 3.5 : 0);
    runtime_release(fit->host, mark);
    if (wider < 1.2 * fit->noise.gamma) {
      return;
    }
    fit->widened = wider;
    penalised_settle(fit);
  }
}

/* A weight from 0 to 1 for a chi-squared statistic with one degree of freedom. Symmetric noise,
 * however heavy, seldom gives more than 4, and up to four wild rows never do. */
static double belief(double statistic) { return fmin(fmax((statistic - 4) / 5, 0), 1); }

/* For each direction, the belief that the residuals' size changes along it. */
static void believe_unequal(penalised_fit *fit, matrix directions, double *out) {
  const noise_profile *profile = &fit->reading.profile;
  const edge_sums at = profile->edges[noise_quantile_edge(profile, 0.85)];
  const double mean = at.sizes / profile->total;
  const double variance = fmax((at.squares - mean * at.sizes) / fit->size, 1e-300);
  double *score = runtime_doubles(fit->host, fit_width(fit));
  fit->ask->size_score(fit, at.gamma, mean, score);
  const double *along = cross(fit, directions, cross(fit, fit->system.joined.basis, score, 1), 1);
  for (int k = 0; k < directions.cols; k++) {
    out[k] = belief(along[k] * along[k] / variance);
  }
}

/* Skewed noise biases the constant. It biases another direction only if the noise's scale changes
 * along it, which the sizes of the residuals show far more clearly than the bias itself. Returns
 * whether any share is above zero. */
static int weigh_evidence(penalised_fit *fit, matrix directions, double *shares) {
  const contrast d = fit->noise.clipped > 0 ? clipping_contrast(fit) : (contrast){0};
  if (!(d.variance > 0)) {
    return 0;
  }
  const double skewed = belief(d.centring / d.variance),
               *along = cross(fit, directions, d.score, 1);
  if (skewed > 0) {
    believe_unequal(fit, directions, shares);
  }
  double most = shares[0] = skewed;
  for (int k = 1; k < directions.cols; k++) {
    const double evidence = along[k] * along[k] / d.variance;
    /* Overwhelming evidence needs no explanation: the skew may change sign along a direction. */
    shares[k] = fmax(skewed * shares[k] * evidence / (evidence + 1), 1 - 25 / fmax(evidence, 25));
    most = fmax(most, shares[k]);
  }
  return most > 0;
}

static calibration_plan plan_calibration(penalised_fit *fit, matrix directions) {
  double *shares = runtime_doubles(fit->host, directions.cols);
  /* A wider gamma proves the bias, and even the diverging one leaves some of it. */
  for (int k = 0; k < directions.cols && fit->widened > 0; k++) {
    shares[k] = 1;
  }
  const int moves = fit->widened > 0 || weigh_evidence(fit, directions, shares);
  return (calibration_plan){6 * fit->reading.profile.edges[fit->reading.wide].gamma,
                            fit->noise.curvature,
                            as_matrix(shares, moves ? directions.cols : 0, 1)};
}

/* Other data may have more or fewer independent scalar columns, whose directions come last. */
static calibration_plan reused_plan(const penalised_fit *fit, int count) {
  calibration_plan plan = fit->settings.reused;
  double *shares = runtime_doubles(fit->host, count);
  for (int k = 0; k < smaller(count, plan.shares.rows); k++) {
    shares[k] = plan.shares.values[k];
  }
  plan.shares = as_matrix(shares, plan.shares.rows > 0 ? count : 0, 1);
  return plan;
}

void penalised_calibrate(penalised_fit *fit) {
  const matrix span = fit->system.joined.basis;
  const matrix directions = fit->directions = calibration_directions(fit);
  const calibration_plan plan = fit->calibration =
      fit->settings.adapts ? plan_calibration(fit, directions) : reused_plan(fit, directions.cols);
  if (plan.shares.rows > 0) {
    double *along = cross(fit, directions, contrast_score(fit, plan.gamma, plan.curvature), 1);
    for (int k = 0; k < directions.cols; k++) {
      along[k] *= plan.shares.values[k];
    }
    fit->move = runtime_doubles(fit->host, span.cols);
    fit->host->simd.combine(fit->move, span.cols, along, directions.cols, directions.values,
                            directions.ld);
    fit->host->simd.combine(fit->theta, span.rows, fit->move, span.cols, span.values, span.ld);
  }
}
