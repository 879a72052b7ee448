/* Rounds of tuning, and the final solve.
 *
 * Each round tunes to the pseudo-response fitted + psi(r) / mean(psi'). Its least-squares problem
 * approximates the Huber one, so that every criterion applies and none sees a wild row. */
#include "penalised.h"
#include "huber.h"

#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 25, ROUND_STEPS = 8, DIVERGING_SOLVES = 50, CRITERION_SWEEPS = 4 };

static double choose_gamma(const penalised_fit *fit, gamma_rule rule, double diverging) {
  const noise_reading *seen = &fit->reading;
  if (rule.kind == GAMMA_FIXED) {
    return rule.value;
  }
  if (rule.kind == GAMMA_DIVERGING) {
    return fmax(diverging, fit->job.least_gamma);
  }
  const int edge =
      noise_efficient_edge(&seen->spread, noise_nearest_edge(&seen->profile, diverging));
  return fmax(seen->profile.edges[edge].gamma, fit->job.least_gamma);
}

noise_summary penalised_read_noise(penalised_fit *fit, gamma_rule rule) {
  const penalised_job *job = &fit->job;
  noise_reading *seen = &fit->reading;
  /* The sums are exact at the edges, of which the unit is one. */
  const double last = fit->noise.gamma > 0 ? fit->noise.gamma : job->unit;
  const double unit = rule.kind == GAMMA_FIXED ? rule.value : last;
  double bins[HISTOGRAM_SUMS * HISTOGRAM_BINS] = {0};
  fit->ask->histogram(fit, unit, bins);
  noise_accumulate(bins, unit, job->by_curve, &seen->profile);
  seen->spread = noise_after_fit(&seen->profile, fit->system.edf, fit->size);
  const double units = job->by_curve ? job->curves : fit->size;
  const double share = fit->system.edf / fit->size + log(fmax(units, 2)) / fmax(units, 1);
  const double diverging = noise_diverging_gamma(&seen->profile, job->count * share);
  const double gamma = choose_gamma(fit, rule, diverging);
  seen->edge = noise_nearest_edge(&seen->profile, gamma);
  seen->wide = larger(seen->edge, noise_nearest_edge(&seen->profile, diverging));
  const edge_sums *at = seen->profile.edges + seen->edge;
  return (noise_summary){gamma, noise_curvature(&seen->spread, seen->edge), at->squares,
                         noise_variance(&seen->spread, seen->edge), at->outside};
}

/* out = A x, and returns x' A x. */
static double gram_form(const penalised_fit *fit, const double *x, double *out) {
  const int width = fit_width(fit);
  memset(out, 0, width * sizeof(double));
  moments_times(fit->host, fit->job.normal, as_matrix(x, width, 1), out);
  return fit->host->simd.dot(x, out, width);
}

static int is_least_squares(gamma_rule rule) {
  return rule.kind == GAMMA_FIXED && isinf(rule.value);
}

/* Sets gamma from the residuals, and returns the pseudo-response. */
static path_target observe(penalised_fit *fit, gamma_rule rule) {
  if (fit->job.grouped && fit->system.owner) {
    fit->size = fit->ask->effective_size(fit);
  }
  if (is_least_squares(rule)) {
    fit->noise = (noise_summary){.gamma = INFINITY, .curvature = 1};
    return (path_target){fit->job.b, fit->job.yy, fit->size};
  }
  const noise_summary noise = penalised_read_noise(fit, rule);
  if (!fit->scored || noise.gamma != fit->noise.gamma) {
    fit->ask->score(fit, noise.gamma, fit->score);
  }
  fit->noise = noise;
  const double scale = 1 / noise.curvature;
  const double yy = gram_form(fit, fit->theta, fit->pseudo_b) + noise.squares * scale * scale +
                    2 * scale * fit->host->simd.dot(fit->theta, fit->score, fit_width(fit));
  fit->host->simd.combine(fit->pseudo_b, fit_width(fit), &scale, 1, fit->score, 0);
  return (path_target){fit->pseudo_b, yy, fit->size};
}

static void set_theta(penalised_fit *fit, const double *coef) {
  const matrix span = fit->system.joined.basis;
  memset(fit->theta, 0, span.rows * sizeof(double));
  fit->host->simd.combine(fit->theta, span.rows, coef, span.cols, span.values, span.ld);
  fit->scored = 0;
}

static void project_score(penalised_fit *fit, double *out) {
  const matrix span = fit->system.joined.basis;
  if (!fit->scored) {
    fit->ask->score(fit, fit->noise.gamma, fit->score);
    fit->scored = 1;
  }
  memset(out, 0, span.cols * sizeof(double));
  linalg_cross(fit->host, span, as_matrix(fit->score, span.rows, 1), out);
}

static void huber_score(void *context, const double *coef, double *out) {
  set_theta(context, coef);
  project_score(context, out);
}

static void huber_curvature(void *context, double damping, double *out) {
  penalised_fit *fit = context;
  fit->ask->curvature(fit, damping, out);
}

/* `accuracy` is the distance left to the minimiser, in standard errors. */
static void solve_huber(penalised_fit *fit, double accuracy, int steps) {
  const runtime *host = fit->host;
  const model_system *system = &fit->system;
  const size_t size = system->joined.basis.cols;
  const double curvature = fit->noise.curvature, root = sqrt(curvature);
  const double unit = curvature * fmax(fit->noise.variance, pow(fit->job.least_gamma, 2));
  const memory_mark mark = runtime_mark(host);
  double *ridge = runtime_doubles(host, size * (size + 2)), *score = ridge + size,
         *factor = score + size;
  for (size_t j = 0; j < size; j++) {
    ridge[j] = curvature * system->joined.ridge[j];
    host->simd.combine(factor + j * size, (int)j + 1, &root, 1, system->solved.factor + j * size,
                       0);
  }
  project_score(fit, score);
  const huber_problem problem = {(int)size, ridge, huber_score, huber_curvature, fit};
  const huber_settings settings = {accuracy * accuracy * unit, 1e-9 * unit, steps};
  fit->converged =
      huber_solve(host, &problem, settings, factor, system->solved.coef, score) == STATUS_OK;
  runtime_release(host, mark);
}

static void estimate_variance(penalised_fit *fit, double yy) {
  const model_system *system = &fit->system;
  double rss = yy;
  for (int j = 0; j < system->joined.basis.cols; j++) {
    const double coef = system->solved.coef[j];
    rss -= coef * (system->solved.rhs[j] + system->joined.ridge[j] * coef);
  }
  fit->noise.variance = fmax(rss, 1e-16 * yy) / fmax(fit->size - system->edf, 1);
}

/* Tunes the priors, and fits roughly. */
static void take_round(penalised_fit *fit, gamma_rule rule, int last_word) {
  path_target target = observe(fit, rule);
  target.yy += target.size * fit->job.floor;
  penalised_tune(fit, target, last_word);
  set_theta(fit, fit->system.solved.coef);
  if (is_least_squares(rule)) {
    estimate_variance(fit, target.yy);
  } else {
    solve_huber(fit, sqrt(0.001 * fit->size), ROUND_STEPS);
  }
}

/* Has a round moved the fitted values by much less than the noise? Then the residuals that it tuned
 * on were as good as the new ones. Discrete choices can cycle, so the bound eases in later rounds.
 * Several kernels are tuned one at a time, which takes longer to settle. */
static int has_settled(const penalised_fit *fit, double *before, int round) {
  const double back = -1;
  fit->host->simd.combine(before, fit_width(fit), &back, 1, fit->theta, 0);
  const double moved = gram_form(fit, before, fit->pseudo_b) / fmax(fit->noise.variance, 1e-290);
  const double bound = fit->job.term_count == 1 ? 0.01 * fit->size : 0.3 * fit->system.edf;
  return moved < ldexp(bound, larger(round - 3, 0));
}

void penalised_settle(penalised_fit *fit) {
  const gamma_rule rule = fit->widened > 0 ? fixed_gamma(fit->widened) : fit->settings.gamma;
  const int at_once = is_least_squares(rule) && fit->job.term_count == 1 && !fit->job.grouped;
  double *before = runtime_doubles(fit->host, fit_width(fit));
  for (int round = 1; round <= (at_once ? 1 : MOST_ROUNDS); round++) {
    /* Only the efficient gamma resists any number of wild rows, so it gives the starting point. */
    const int starting = rule.kind == GAMMA_DIVERGING && round <= 2;
    memcpy(before, fit->theta, fit_width(fit) * sizeof(double));
    take_round(fit, starting ? (gamma_rule){GAMMA_EFFICIENT, 0} : rule, 0);
    if (round > 1 && !starting && has_settled(fit, before, round)) {
      break;
    }
  }
}

static void settle_filter(penalised_fit *fit) {
  for (int attempt = 1; fit->ask->refilter(fit, attempt); attempt++) {
    fit->scored = 0;
    penalised_settle(fit);
  }
}

/* The likelihood assumes one variance for all rows. When those of high leverage are also the noisy
 * ones, as in spectra, it takes their noise for signal. That matters only when the fit spends a
 * good share of its rows, and then each row's leave-one-out error is cheap. */
static void allow_for_leverage(penalised_fit *fit) {
  const double trust = fmin(20 * fit->system.edf / fit->size - 1.5, 1);
  for (int k = 0; k < fit->job.term_count && trust > 0; k++) {
    kernel_term *term = fit->job.terms + k;
    if (!term->frozen && term->candidates.rows == 0) {
      fit->multiple = fit->multiple > 0 ? fit->multiple : exp(trust * fit->ask->left_out_step(fit));
      for (int m = 0; m < term->priors.members; m++) {
        term->mix.lambda[m] *= fit->multiple;
      }
      term->frozen = 1;
    }
  }
  if (fit->multiple > 0) {
    take_round(fit, fixed_gamma(fit->noise.gamma), 0);
  }
}

/* Restates the solved fit for another estimate of mean(psi'), keeping its objective. The system's
 * factor and inverse are left stale. */
static void restate(penalised_fit *fit, noise_summary noise) {
  const model_system *system = &fit->system;
  const size_t size = system->joined.basis.cols, width = fit_width(fit);
  const double *ridge = system->joined.ridge;
  const double change = sqrt(noise.curvature / fit->noise.curvature) - 1;
  for (size_t j = 0; j < size; j++) {
    const double scale = 1 + ridge[j] * change;
    for (size_t i = 0; i < width; i++) {
      system->columns[i + j * width] *= scale;
    }
    for (size_t i = 0; i < size; i++) {
      system->solved.gram[i + j * size] *= scale * (1 + ridge[i] * change);
    }
    system->solved.coef[j] /= scale;
  }
  fit->noise = noise;
}

/* Solves to the exact minimiser, and under the diverging rule to its exact gamma. */
static void converge(penalised_fit *fit) {
  const gamma_rule rule = fit->settings.gamma;
  for (int solves = 1;; solves++) {
    solve_huber(fit, rule.kind == GAMMA_FIXED ? 1e-10 : 1e-6, fit->settings.most_steps);
    const double held = fit->noise.gamma;
    const int moving = rule.kind == GAMMA_DIVERGING && solves < DIVERGING_SOLVES;
    noise_summary noise = penalised_read_noise(fit, moving ? rule : fixed_gamma(held));
    if (!(fabs(noise.gamma / held - 1) >= 1e-8)) {
      noise.gamma = held;
      restate(fit, noise);
      return;
    }
    fit->noise.gamma = noise.gamma, fit->scored = 0;
  }
}

void penalised_estimate(penalised_fit *fit) {
  const size_t width = fit_width(fit);
  fit->theta = runtime_doubles(fit->host, 3 * width);
  fit->score = fit->theta + width, fit->pseudo_b = fit->score + width;
  fit->converged = 1;
  penalised_settle(fit);
  settle_filter(fit);
  fit->efficient = fit->noise.gamma;
  if (fit->settings.adapts) {
    /* The test for bias needs whitened residuals, and a new gamma changes the residuals again. */
    penalised_widen(fit);
    if (fit->widened > 0) {
      settle_filter(fit);
    }
  }
  const int sweeps = fit->job.term_count == 1 ? 1 : CRITERION_SWEEPS;
  for (int sweep = 0; fit->settings.by_criterion && sweep < sweeps; sweep++) {
    take_round(fit, fixed_gamma(fit->noise.gamma), 1);
  }
  if (isfinite(fit->noise.gamma)) {
    if (!fit->settings.by_criterion) {
      allow_for_leverage(fit);
    }
    converge(fit);
    penalised_calibrate(fit);
  }
}
