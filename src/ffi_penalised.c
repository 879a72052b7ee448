/* The penalised estimator: its problem from R, and its result to R. */
#include "ffi_penalised.h"
#include "ffi_engine.h"

#include <math.h>
#include <string.h>

/* AddressSanitizer cannot see an overrun within the arena. */
#ifdef __SANITIZE_ADDRESS__
enum { ARENA_LENGTH = 1 };
#else
enum { ARENA_LENGTH = 1 << 15 };
#endif
enum { MOST_RESOLUTION = 1 << 24 };

static const double *doubles_in(SEXP list, const char *name, R_xlen_t length) {
  return ffi_doubles(ffi_field(list, name), length, name);
}

static double *copy_in(SEXP list, const char *name, int length) {
  return memcpy(ffi_scratch(length), doubles_in(list, name, length), length * sizeof(double));
}

void ffi_read_families(penalised_fit *fit, int term, SEXP families) {
  const r_context *r = fit->context;
  kernel_term *read = fit->job.terms + term;
  SET_VECTOR_ELT(VECTOR_ELT(r->held, HELD_FAMILIES), term, families);
  const dictionary priors = ffi_dictionary(families, read->first, fit_width(fit));
  if (read->root.cols > 0 && read->root.rows != priors.points) {
    ffi_refuse("families");
  }
  read->priors = priors;
  read->paths = (path_set){0};
}

static void read_term(penalised_fit *fit, int k, SEXP part) {
  kernel_term *term = fit->job.terms + k;
  SEXP null = ffi_field(part, "null"), lambda = ffi_field(part, "lambda");
  SEXP fixed = ffi_field(part, "fixed");
  term->first = ffi_count_in(part, "first", 1, fit_width(fit)) - 1;
  ffi_read_families(fit, k, ffi_field(part, "families"));
  term->null = Rf_isNull(null) ? (matrix){0} : ffi_columns(null, fit_width(fit), "null");
  term->candidates = as_matrix(ffi_optional(lambda, ANY_LENGTH, "lambda"), Rf_length(lambda), 1);
  term->resolution = ffi_count_in(part, "resolution", 1, MOST_RESOLUTION);
  term->finest = ffi_count_in(part, "finest", 0, MOST_RESOLUTION);
  term->frozen = !Rf_isNull(fixed);
  if (term->frozen) {
    const dictionary d = term->priors;
    term->mix =
        (prior_mix){copy_in(fixed, "weight", d.members), copy_in(fixed, "lambda", d.members),
                    copy_in(fixed, "information", d.mixed)};
  }
}

static void read_rows(penalised_fit *fit, SEXP x) {
  r_context *r = fit->context;
  r->direct = !Rf_isNull(x) && !fit->job.by_curve;
  if (r->direct) {
    SEXP holder = SET_VECTOR_ELT(r->held, HELD_CUSTOM_ROWS, Rf_allocVector(VECSXP, 1));
    const block rows = ffi_block(x, r->settings, holder);
    if (rows.width != fit_width(fit)) {
      ffi_refuse("block");
    }
    r->residuals =
        r->residuals && rows.rows == r->rows.rows ? r->residuals : ffi_scratch(rows.rows);
    r->rows = rows;
    r->rows.host.near = fit->host->near;
    r->y = doubles_in(x, "y", rows.rows);
    r->weight = ffi_optional(ffi_field(x, "weight"), rows.rows, "weight");
    r->residuals_theta = ffi_scratch(rows.width);
    r->residuals_theta[0] = NAN;
  }
}

void ffi_read_problem(penalised_fit *fit, SEXP problem) {
  r_context *r = fit->context;
  penalised_job *job = &fit->job;
  SET_VECTOR_ELT(r->held, HELD_PROBLEM, problem);
  SEXP sums = ffi_field(problem, "moments"), parts = ffi_field(problem, "parts");
  const moments normal = ffi_moments(sums, R_NilValue);
  const int width = normal.held.rows;
  if ((fit->theta && width != fit_width(fit)) ||
      ffi_list_length(parts, "parts") != job->term_count) {
    ffi_refuse("parts");
  }
  job->normal = normal;
  r->shared = ffi_count_in(problem, "shared", 0, 1);
  job->b = doubles_in(sums, "b", width), job->yy = ffi_number_in(sums, "yy");
  job->count = ffi_number_in(sums, "count"), job->curves = ffi_number_in(sums, "curves");
  job->grouped = ffi_number_in(sums, "groups") > 0;
  job->sum_scale = ffi_number_in(problem, "sum_scale"), job->unit = ffi_number_in(problem, "unit");
  job->least_gamma = ffi_number_in(problem, "least_gamma");
  job->floor = ffi_number_in(problem, "floor");
  job->by_curve = ffi_count_in(problem, "by_curve", 0, 1);
  job->scalars = ffi_columns(ffi_field(problem, "scalars"), width, "scalars");
  job->intercept = ffi_count_in(problem, "intercept", 0, job->scalars.cols > 0);
  for (int k = 0; k < job->term_count; k++) {
    read_term(fit, k, VECTOR_ELT(parts, k));
  }
  read_rows(fit, ffi_field(problem, "block"));
}

static penalised_settings read_settings(SEXP x) {
  SEXP gamma = ffi_field(x, "gamma"), plan = ffi_field(x, "calibration");
  penalised_settings settings = {.gamma = {Rf_isNull(gamma) ? GAMMA_EFFICIENT : GAMMA_DIVERGING, 0},
                                 .adapts = ffi_count_in(x, "adapts", 0, 1),
                                 .by_criterion = ffi_count_in(x, "by_criterion", 0, 1),
                                 .most_steps = ffi_count_in(x, "steps", 0, 100000)};
  if (!Rf_isNull(gamma) && !Rf_isString(gamma)) {
    settings.gamma = fixed_gamma(ffi_number(gamma, "gamma"));
  }
  if (!Rf_isNull(plan)) {
    const double *shares = doubles_in(plan, "shares", ANY_LENGTH);
    settings.reused =
        (calibration_plan){ffi_number_in(plan, "gamma"), ffi_number_in(plan, "curvature"),
                           as_matrix(shares, Rf_length(ffi_field(plan, "shares")), 1)};
  }
  return settings;
}

SEXP ffi_list_estimate(const penalised_fit *fit, int factor) {
  const model_system *system = &fit->system;
  const int size = system->joined.basis.cols;
  const char *names[] = {"gamma",    "curvature", "variance", "clipped", "size",
                         "edf",      "theta",     "ridge",    "owner",   "coef",
                         "leverage", "basis",     "gram",     "factor",  ""};
  const double numbers[] = {fit->noise.gamma,    fit->noise.curvature,
                            fit->noise.variance, fit->noise.clipped,
                            fit->size,           system->edf};
  const double *columns[] = {system->joined.ridge, system->owner, system->solved.coef,
                             system->solved.leverage};
  SEXP out = PROTECT(ffi_new_record(names, numbers, 6));
  SET_VECTOR_ELT(out, 6, ffi_copy_vector(fit->theta, fit_width(fit)));
  for (int k = 0; k < 4; k++) {
    SET_VECTOR_ELT(out, 7 + k, ffi_copy_vector(columns[k], size));
  }
  SET_VECTOR_ELT(out, 11, ffi_copy_matrix(system->columns, fit_width(fit), size));
  SET_VECTOR_ELT(out, 12 + factor,
                 ffi_copy_matrix(factor ? system->solved.factor : system->solved.gram, size, size));
  UNPROTECT(1);
  return out;
}

static int is_shown(const kernel_term *term, size_t cell) {
  return term->mix.weight[cell / term->scored] > 0 && isfinite(term->score[cell]);
}

/* The allowed points on the paths of the members that have weight. */
static SEXP list_path(const kernel_term *term) {
  const char *names[] = {"member", "lambda", "edf", "score", ""};
  const size_t cells = (size_t)term->scored * term->priors.members;
  R_xlen_t count = 0;
  for (size_t cell = 0; cell < cells; cell++) {
    count += is_shown(term, cell);
  }
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *member = ffi_vector_in(out, 0, count), *lambda = ffi_vector_in(out, 1, count);
  double *edf = ffi_vector_in(out, 2, count), *score = ffi_vector_in(out, 3, count);
  for (size_t cell = 0; cell < cells; cell++) {
    if (is_shown(term, cell)) {
      *member++ = floor((double)cell / term->scored) + 1, *lambda++ = term->lambdas[cell];
      *edf++ = term->edf[cell], *score++ = term->score[cell];
    }
  }
  UNPROTECT(1);
  return out;
}

static SEXP list_choice(const kernel_term *term) {
  const char *names[] = {"weight", "lambda", "information", "path", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(out, 0, ffi_copy_vector(term->mix.weight, term->priors.members));
  SET_VECTOR_ELT(out, 1, ffi_copy_vector(term->mix.lambda, term->priors.members));
  SET_VECTOR_ELT(out, 2, ffi_copy_vector(term->mix.information, term->priors.mixed));
  SET_VECTOR_ELT(out, 3, list_path(term));
  UNPROTECT(1);
  return out;
}

static SEXP list_calibration(const penalised_fit *fit) {
  const calibration_plan plan = fit->calibration;
  const matrix directions = fit->directions;
  const char *names[] = {"gamma", "curvature", "shares", "directions", "move", ""};
  SEXP out = PROTECT(ffi_new_record(names, (const double[]){plan.gamma, plan.curvature}, 2));
  SET_VECTOR_ELT(out, 2, ffi_copy_vector(plan.shares.values, plan.shares.rows));
  SET_VECTOR_ELT(out, 3, ffi_copy_matrix(directions.values, directions.rows, directions.cols));
  SET_VECTOR_ELT(out, 4, ffi_copy_vector(fit->move, directions.rows));
  UNPROTECT(1);
  return out;
}

static SEXP list_result(const penalised_fit *fit) {
  const char *names[] = {"converged",   "efficient", "multiple", "estimate",
                         "calibration", "choices",   ""};
  SEXP out = PROTECT(ffi_new_record(names, (const double[]){fit->converged, fit->efficient}, 2));
  SET_VECTOR_ELT(out, 2, fit->multiple > 0 ? Rf_ScalarReal(fit->multiple) : R_NilValue);
  SET_VECTOR_ELT(out, 3, ffi_list_estimate(fit, 0));
  SET_VECTOR_ELT(out, 4, fit->move ? list_calibration(fit) : R_NilValue);
  SEXP choices = SET_VECTOR_ELT(out, 5, Rf_allocVector(VECSXP, fit->job.term_count));
  for (int k = 0; k < fit->job.term_count; k++) {
    SET_VECTOR_ELT(choices, k, list_choice(fit->job.terms + k));
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_fit_penalised(SEXP problem, SEXP wanted, SEXP work, SEXP settings) {
  double scratch[ARENA_LENGTH];
  runtime host = ffi_runtime(settings);
  host.near = &(arena){scratch, scratch + ARENA_LENGTH};
  const int terms = ffi_list_length(ffi_field(problem, "parts"), "parts");
  if (terms < 1 || !Rf_isEnvironment(work)) {
    ffi_refuse("parts");
  }
  r_context r = {
      .work = work, .settings = settings, .whitens = ffi_count_in(wanted, "whitens", 0, 1)};
  r.slots = PROTECT(Rf_allocVector(VECSXP, term_slot(SLOT_PATHS, terms)));
  r.held = PROTECT(Rf_allocVector(VECSXP, HELD_COUNT));
  SET_VECTOR_ELT(r.held, HELD_FAMILIES, Rf_allocVector(VECSXP, terms));
  penalised_fit fit = {.host = &host,
                       .ask = &ffi_services,
                       .context = &r,
                       .settings = read_settings(wanted),
                       .size = ffi_number_in(wanted, "size")};
  fit.job.term_count = terms;
  fit.job.terms = (kernel_term *)ffi_scratch(terms * (sizeof(kernel_term) / sizeof(double) + 1));
  ffi_read_problem(&fit, problem);
  penalised_estimate(&fit);
  SEXP out = list_result(&fit);
  UNPROTECT(2);
  return out;
}
