/* The priors of all the kernels, tuned to one response. */
#include "penalised.h"

#include <math.h>
#include <string.h>

/* The ridges tried rise by quarter decades from the first, relative to a path's trace. Below the
 * floor, its rounding errors would show. */
enum { RIDGES = 64 };
static const double FIRST_RIDGE = 1e-13, RIDGE_STEP = 1.7782794100389228, RIDGE_FLOOR = 1e-14;

/* The ridge of the least-squares problem that stands for a lambda of 1 in the objective. */
static double ridge_per_lambda(const penalised_fit *fit) {
  return 2 * fit->job.sum_scale / fit->noise.curvature;
}

/* The model's columns, leaving out the penalised ones of the term `without`. */
static int count_columns(const penalised_job *job, int without) {
  int count = job->scalars.cols;
  for (int k = 0; k < job->term_count; k++) {
    count += job->terms[k].null.cols + (k == without ? 0 : job->terms[k].root.cols);
  }
  return count;
}

static void append_columns(model_system *system, matrix part, int first, double ridge, int owner) {
  matrix *whole = &system->joined.basis;
  for (size_t j = 0; j < (size_t)part.cols; j++, whole->cols++) {
    memcpy(system->columns + (size_t)whole->cols * whole->ld + first, part.values + j * part.ld,
           part.rows * sizeof(double));
    system->ridge[whole->cols] = ridge, system->owner[whole->cols] = owner;
  }
}

/* `memory` is zeroed, and holds width + 2 values for each column. */
static model_system join_terms(const penalised_job *job, int without, double *memory) {
  const size_t width = job->scalars.rows, count = count_columns(job, without);
  model_system system = {.columns = memory, .ridge = memory + width * count};
  system.owner = system.ridge + count;
  system.joined = (penalised_basis){as_matrix(system.columns, (int)width, 0), system.ridge};
  append_columns(&system, job->scalars, 0, 0, 0);
  for (int k = 0; k < job->term_count; k++) {
    append_columns(&system, job->terms[k].null, 0, 0, k + 1);
    if (k != without) {
      append_columns(&system, job->terms[k].root, job->terms[k].first, 1, k + 1);
    }
  }
  return system;
}

/* A lone kernel's paths do not depend on the response, so they are factorised once. */
static void factorise_term(penalised_fit *fit, int k, penalised_basis others) {
  kernel_term *term = fit->job.terms + k;
  if (fit->job.term_count > 1 || !term->paths.factors) {
    const int width = fit_width(fit), count = others.basis.cols;
    double *memory = fit->ask->keep_paths(fit, k, paths_length(term->priors, width, count));
    term->paths = paths_in(memory, term->priors, term->first, width, count);
    if (term->paths.traces[0] == 0 &&
        paths_factorise(fit->host, &term->paths, fit->job.normal, others) != STATUS_OK) {
      fit->ask->refuse_singular(fit);
    }
  }
}

/* Makes room for a term's choice, and puts the ridges to score in `lambdas`. */
static void lay_out_ridges(penalised_fit *fit, int k) {
  kernel_term *term = fit->job.terms + k;
  const int given = term->candidates.rows;
  const size_t members = term->priors.members, count = term->scored = given ? given : RIDGES;
  term->lambdas = fit->ask->keep(fit, term_slot(SLOT_CHOICE, k),
                                 (3 * count + 2) * members + term->priors.mixed);
  term->edf = term->lambdas + count * members, term->score = term->edf + count * members;
  double *mix = term->score + count * members;
  term->mix = (prior_mix){mix, mix + members, mix + 2 * members};
  for (size_t m = 0; m < members; m++) {
    const double trace = term->paths.traces[m];
    double *ridges = term->lambdas + m * count, ridge = FIRST_RIDGE * trace;
    for (size_t i = 0; i < count; i++, ridge *= RIDGE_STEP) {
      ridges[i] =
          given ? fmax(term->candidates.values[i] * ridge_per_lambda(fit), RIDGE_FLOOR * trace)
                : ridge;
    }
  }
}

static void average_paths(const runtime *host, const kernel_term *term, path_target target,
                          path_choice *out) {
  const size_t members = term->priors.members, count = term->scored;
  const path_values values = {runtime_doubles(host, count * members), term->edf, term->score, NULL};
  paths_score(host, &term->paths, target, term->lambdas, term->scored, &values);
  for (size_t m = 0, at = 0; m < members; m++, at += count) {
    out[m] = paths_average(term->lambdas + at, term->edf + at, term->score + at, term->scored);
  }
}

/* Sets a term's mix, in units of lambda, and returns its mean degrees of freedom. */
static double mix_choices(const runtime *host, kernel_term *term, const path_choice *choices,
                          double per_lambda) {
  const dictionary d = term->priors;
  double *score = runtime_doubles(host, d.members), edf = 0;
  for (int m = 0; m < d.members; m++) {
    score[m] = choices[m].score;
    term->mix.lambda[m] = choices[m].ridge / per_lambda;
  }
  priors_weigh(d, score, term->mix.weight);
  for (int m = 0; m < d.members; m++) {
    edf += term->mix.weight[m] * choices[m].edf;
  }
  for (int j = 0; j < d.mixed; j++) {
    term->mix.information[j] = term->paths.information[j] / per_lambda;
  }
  for (size_t i = 0; i < (size_t)d.members * term->scored; i++) {
    term->lambdas[i] /= per_lambda;
  }
  return edf;
}

static double choose_mix(penalised_fit *fit, int k, path_target target, int last_word) {
  const runtime *host = fit->host;
  kernel_term *term = fit->job.terms + k;
  const memory_mark mark = runtime_mark(host);
  double *memory =
      runtime_doubles(host, ((size_t)fit_width(fit) + 2) * count_columns(&fit->job, k));
  const penalised_basis others = join_terms(&fit->job, k, memory).joined;
  path_choice *choices = (path_choice *)runtime_doubles(host, 3 * (size_t)term->priors.members);
  factorise_term(fit, k, others);
  lay_out_ridges(fit, k);
  if (last_word || term->candidates.rows > 0) {
    fit->ask->choose(fit, k, others, target, last_word, choices);
  } else {
    average_paths(host, term, target, choices);
  }
  const double edf = mix_choices(host, term, choices, ridge_per_lambda(fit));
  runtime_release(host, mark);
  return edf;
}

/* A root with more columns than rows is replaced by a narrower one. */
static void form_root(penalised_fit *fit, int k) {
  kernel_term *term = fit->job.terms + k;
  const int points = term->priors.points, used = priors_used(term->priors, term->mix.weight);
  double *root = fit->ask->keep(fit, term_slot(SLOT_ROOT, k), (size_t)points * used);
  priors_average(term->priors, term->mix, ridge_per_lambda(fit), root);
  term->root = as_matrix(root, points, used);
  if (used > points) {
    const memory_mark mark = runtime_mark(fit->host);
    double *covariance = runtime_doubles(fit->host, (size_t)points * points);
    linalg_add_outer(fit->host, term->root, 1, covariance);
    term->root.cols = linalg_semidefinite_root(fit->host, covariance, points, root);
    runtime_release(fit->host, mark);
  }
}

static void solve_system(penalised_fit *fit, const double *b) {
  const size_t count = count_columns(&fit->job, -1), joined = (fit_width(fit) + 2) * count;
  double *memory = fit->ask->keep(fit, SLOT_SYSTEM, joined + moments_system_length((int)count));
  model_system *system = &fit->system;
  *system = join_terms(&fit->job, -1, memory);
  system->solved = moments_system_in(memory + joined, (int)count);
  const memory_mark mark = runtime_mark(fit->host);
  if (moments_solve(fit->host, fit->job.normal, system->joined.basis, system->joined.ridge, b,
                    &system->solved) != STATUS_OK) {
    fit->ask->refuse_singular(fit);
  }
  runtime_release(fit->host, mark);
  for (size_t j = 0; j < count; j++) {
    system->edf += system->solved.leverage[j];
  }
}

void penalised_tune(penalised_fit *fit, path_target target, int last_word) {
  for (int k = 0; k < fit->job.term_count; k++) {
    const kernel_term *term = fit->job.terms + k;
    /* The dictionary doubles while the chosen priors come near to using all its cosines. */
    while (!term->frozen && choose_mix(fit, k, target, last_word) > 0.45 * term->resolution &&
           term->resolution < term->finest) {
      fit->ask->refine(fit, k, smaller(2 * term->resolution, term->finest));
    }
    form_root(fit, k);
  }
  solve_system(fit, target.b);
}
