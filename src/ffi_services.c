/* What the penalised estimator asks of its host. All but the commonest passes go to R. */
#include "ffi_penalised.h"

#include <string.h>

/* Below this many rows a fit is over before progress is worth showing. */
enum { LONG_PASS = 100000 };

static double *keep(penalised_fit *fit, int slot, size_t length) {
  const r_context *r = fit->context;
  SET_VECTOR_ELT(r->slots, slot, R_NilValue);
  return ffi_vector_in(r->slots, slot, (R_xlen_t)length);
}

/* Calls an R function on `work` and a request, which need not be protected. */
static SEXP ask_r(const penalised_fit *fit, const char *function, SEXP request) {
  const r_context *r = fit->context;
  SEXP answer = ffi_call_back(function, r->work, PROTECT(request));
  UNPROTECT(1);
  return answer;
}

static void copy_answer(SEXP answer, size_t length, double *out) {
  memcpy(out, ffi_doubles(answer, (R_xlen_t)length, "sums"), length * sizeof(double));
}

static double *keep_paths(penalised_fit *fit, int term, size_t length) {
  const r_context *r = fit->context;
  if (!r->shared || fit->job.term_count > 1) {
    return keep(fit, term_slot(SLOT_PATHS, term), length);
  }
  const char *names[] = {"length", ""};
  SEXP memory = ask_r(fit, "shared_paths", ffi_new_record(names, &(double){(double)length}, 1));
  SET_VECTOR_ELT(r->slots, term_slot(SLOT_PATHS, term), memory);
  ffi_doubles(memory, (R_xlen_t)length, "paths");
  return REAL(memory);
}

/* The sums that R makes over the blocks with one of its functions, of theta and some numbers. */
static void sum_in_r(const penalised_fit *fit, const char *function, const double *numbers,
                     int count, size_t length, double *out) {
  SEXP request = PROTECT(Rf_allocVector(VECSXP, 2 + count));
  SET_VECTOR_ELT(request, 0, Rf_mkString(function));
  SET_VECTOR_ELT(request, 1, ffi_copy_vector(fit->theta, fit_width(fit)));
  for (int k = 0; k < count; k++) {
    SET_VECTOR_ELT(request, 2 + k, Rf_ScalarReal(numbers[k]));
  }
  copy_answer(ask_r(fit, "requested_sums", request), length, out);
  UNPROTECT(1);
}

static const double *residuals(const penalised_fit *fit) {
  const r_context *r = fit->context;
  const size_t bytes = fit_width(fit) * sizeof(double);
  if (memcmp(r->residuals_theta, fit->theta, bytes) != 0) {
    const memory_mark mark = runtime_mark(fit->host);
    design_residuals(&r->rows, r->y, fit->theta, r->residuals);
    runtime_release(fit->host, mark);
    memcpy(r->residuals_theta, fit->theta, bytes);
    if (r->rows.rows > LONG_PASS) {
      ask_r(fit, "note_pass", R_NilValue);
    }
  }
  return r->residuals;
}

static void score(penalised_fit *fit, double gamma, double *out) {
  const r_context *r = fit->context;
  if (r->direct) {
    const memory_mark mark = runtime_mark(fit->host);
    design_adjoint(&r->rows, residuals(fit), r->weight, gamma, out);
    runtime_release(fit->host, mark);
  } else {
    sum_in_r(fit, "block_score", &gamma, 1, fit_width(fit), out);
  }
}

static void size_score(penalised_fit *fit, double gamma, double center, double *out) {
  sum_in_r(fit, "block_size_score", (const double[]){gamma, center}, 2, fit_width(fit), out);
}

static void histogram(penalised_fit *fit, double unit, double *bins) {
  const r_context *r = fit->context;
  if (r->direct) {
    residuals_histogram(residuals(fit), r->weight, r->rows.rows, unit, bins);
  } else {
    sum_in_r(fit, "block_histogram", &unit, 1, (size_t)HISTOGRAM_SUMS * HISTOGRAM_BINS, bins);
  }
}

static void curvature(penalised_fit *fit, double damping, double *out) {
  const char *names[] = {"damping", "estimate", ""};
  const size_t size = fit->system.joined.basis.cols;
  SEXP request = PROTECT(ffi_new_record(names, &damping, 1));
  SET_VECTOR_ELT(request, 1, ffi_list_estimate(fit, 0));
  copy_answer(ask_r(fit, "huber_curvature", request), size * size, out);
  UNPROTECT(1);
}

static double effective_size(penalised_fit *fit) {
  return ffi_number(ask_r(fit, "grouped_size", ffi_list_estimate(fit, 1)), "size");
}

static double left_out_step(penalised_fit *fit) {
  return ffi_number(ask_r(fit, "left_out_step", ffi_list_estimate(fit, 1)), "lambda");
}

static SEXP list_criterion(const penalised_fit *fit, int k, penalised_basis others,
                           path_target target, int last_word) {
  const r_context *r = fit->context;
  const kernel_term *term = fit->job.terms + k;
  const int width = fit_width(fit);
  const char *names[] = {"term", "last_word", "yy",    "size",  "gamma", "curvature", "theta",
                         "b",    "basis",     "ridge", "paths", "grid",  ""};
  const double numbers[] = {k + 1,       last_word,        target.yy,
                            target.size, fit->noise.gamma, fit->noise.curvature};
  SEXP out = PROTECT(ffi_new_record(names, numbers, 6));
  SET_VECTOR_ELT(out, 6, ffi_copy_vector(fit->theta, width));
  SET_VECTOR_ELT(out, 7, ffi_copy_vector(target.b, width));
  SET_VECTOR_ELT(out, 8, ffi_copy_matrix(others.basis.values, width, others.basis.cols));
  SET_VECTOR_ELT(out, 9, ffi_copy_vector(others.ridge, others.basis.cols));
  SET_VECTOR_ELT(out, 10,
                 ffi_wrap_paths(&term->paths, VECTOR_ELT(VECTOR_ELT(r->held, HELD_FAMILIES), k),
                                VECTOR_ELT(r->slots, term_slot(SLOT_PATHS, k))));
  SET_VECTOR_ELT(out, 11, ffi_copy_matrix(term->lambdas, term->scored, term->priors.members));
  UNPROTECT(1);
  return out;
}

static void choose(penalised_fit *fit, int k, penalised_basis others, path_target target,
                   int last_word, path_choice *out) {
  const kernel_term *term = fit->job.terms + k;
  const size_t members = term->priors.members;
  SEXP answer =
      PROTECT(ask_r(fit, "choose_ridges", list_criterion(fit, k, others, target, last_word)));
  const double *best = ffi_doubles(ffi_field(answer, "best"), 3 * (R_xlen_t)members, "best");
  for (size_t m = 0; m < members; m++) {
    out[m] = (path_choice){best[m], best[m + members], best[m + 2 * members]};
  }
  copy_answer(ffi_field(answer, "edf"), members * term->scored, term->edf);
  copy_answer(ffi_field(answer, "score"), members * term->scored, term->score);
  UNPROTECT(1);
}

static void refine(penalised_fit *fit, int term, int resolution) {
  const char *names[] = {"term", "resolution", ""};
  SEXP request = ffi_new_record(names, (const double[]){term + 1, resolution}, 2);
  ffi_read_families(fit, term, ask_r(fit, "refine_dictionary", request));
  fit->job.terms[term].resolution = resolution;
}

static int refilter(penalised_fit *fit, int attempt) {
  const r_context *r = fit->context;
  if (!r->whitens) {
    return 0;
  }
  const char *names[] = {"attempt", "variance", "size", "theta", "residuals", ""};
  const double numbers[] = {attempt, fit->noise.variance, fit->size};
  SEXP request = PROTECT(ffi_new_record(names, numbers, 3));
  SET_VECTOR_ELT(request, 3, ffi_copy_vector(fit->theta, fit_width(fit)));
  if (r->direct && !r->rows.filter) {
    SET_VECTOR_ELT(request, 4, ffi_copy_vector(residuals(fit), r->rows.rows));
  }
  SEXP problem = ask_r(fit, "refiltered_problem", request);
  if (!Rf_isNull(problem)) {
    ffi_read_problem(fit, problem);
  }
  UNPROTECT(1);
  return !Rf_isNull(problem);
}

static void refuse_singular(const penalised_fit *fit) { ask_r(fit, "stop_collinear", R_NilValue); }

const penalised_services ffi_services = {keep,      keep_paths, score,          size_score,
                                         histogram, curvature,  effective_size, left_out_step,
                                         choose,    refine,     refilter,       refuse_singular};
