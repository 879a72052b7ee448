/* A loss on a block's rows at some coefficients, and its sums.
 *
 * `memory` is a vector private to the block, which these routines change in place. It holds the
 * latest coefficients, their predictor, and a spare value per row; all zero at first. So a pass
 * allocates nothing, and the next one at the same coefficients skips the product. */
#include "design_neighbours.h"
#include "ffi_block.h"
#include "ffi_engine.h"
#include "ffi_fields.h"
#include "loss.h"
#include "residuals.h"

#include <math.h>
#include <string.h>

typedef struct {
  block b;
  const loss_kind *kind;
  loss_rows rows;
  const int *curve; /* for each segment, if the loss takes whole curves */
  double *spare;
} loss_pass;

/* The coefficients are spoilt until their predictor is whole, in case of an interrupt. */
static void predict(const block *b, const double *theta, double *latest, double *predictor) {
  if (memcmp(latest, theta, b->width * sizeof(double)) != 0) {
    latest[0] = NAN;
    design_forward(b, theta, memset(predictor, 0, b->rows * sizeof(double)));
    memcpy(latest, theta, b->width * sizeof(double));
  }
}

/* `holder` is as for ffi_block(). */
static loss_pass start_pass(SEXP x, SEXP memory, SEXP theta, SEXP loss, SEXP holder) {
  loss_pass p = {.b = ffi_block(x, ffi_field(x, "runtime"), holder),
                 .kind = loss_kind_named(ffi_string(ffi_field(loss, "kind"), "loss"))};
  const int count = p.b.rows;
  ffi_doubles(memory, p.b.width + 2 * (R_xlen_t)count, "memory");
  if (!p.kind) {
    ffi_refuse("loss");
  }
  double *predictor = REAL(memory) + p.b.width;
  p.spare = predictor + count;
  p.curve =
      p.kind->whole_curves ? ffi_integers(ffi_field(x, "curve"), p.b.segment_count, "curve") : NULL;
  p.rows = (loss_rows){ffi_doubles(ffi_field(x, "y"), count, "y"),
                       predictor,
                       ffi_optional(ffi_field(x, "weight"), count, "weight"),
                       ffi_optional(ffi_field(x, "prior"), count, "prior"),
                       ffi_optional(ffi_field(x, "offset"), count, "offset"),
                       ffi_optional(ffi_field(x, "blur"), count, "blur"),
                       p.kind->parameters
                           ? ffi_doubles(ffi_field(loss, "parameters"), p.kind->parameters, "loss")
                           : NULL,
                       count,
                       ffi_number_in(loss, "gamma"),
                       ffi_number_in(loss, "damping")};
  predict(&p.b, ffi_doubles(theta, p.b.width, "theta"), REAL(memory), predictor);
  return p;
}

/* The runs are whole curves, or else all the rows. */
static void evaluate(const loss_pass *p, loss_function function, double *out) {
  for (int s = 0, end = 0; s < p->b.segment_count; s = end) {
    do {
      end++;
    } while (end < p->b.segment_count && (!p->curve || p->curve[end] == p->curve[s]));
    const int first = p->b.starts[s];
    loss_rows run = p->rows;
    run.y += first, run.predictor += first, run.count = p->b.starts[end] - first;
    run.weight = run.weight ? run.weight + first : NULL;
    run.prior = run.prior ? run.prior + first : NULL;
    run.offset = run.offset ? run.offset + first : NULL;
    run.blur = run.blur ? run.blur + first : NULL;
    function(run, out + first);
  }
}

/* `wanted` counts from 0 among the score, curvature, size and spread. */
SEXP ffi_loss_rows(SEXP x, SEXP memory, SEXP theta, SEXP loss, SEXP wanted) {
  const loss_pass p = start_pass(x, memory, theta, loss, PROTECT(Rf_allocVector(VECSXP, 1)));
  const loss_function functions[] = {p.kind->score, p.kind->curvature, p.kind->size,
                                     p.kind->spread};
  const int which = ffi_count(wanted, 0, p.kind->spread ? 3 : 2, "wanted");
  SEXP out = PROTECT(Rf_allocVector(REALSXP, p.b.rows));
  evaluate(&p, functions[which], REAL(out));
  UNPROTECT(2);
  return out;
}

SEXP ffi_loss_score(SEXP x, SEXP memory, SEXP theta, SEXP loss) {
  const loss_pass p = start_pass(x, memory, theta, loss, PROTECT(Rf_allocVector(VECSXP, 1)));
  SEXP out = PROTECT(ffi_new_vector(p.b.width));
  evaluate(&p, p.kind->score, p.spare);
  design_adjoint(&p.b, p.spare, p.rows.weight, p.spare, REAL(out));
  UNPROTECT(2);
  return out;
}

/* Of the sizes, in units of the loss's gamma. */
SEXP ffi_loss_histogram(SEXP x, SEXP memory, SEXP theta, SEXP loss) {
  const loss_pass p = start_pass(x, memory, theta, loss, PROTECT(Rf_allocVector(VECSXP, 1)));
  SEXP out = PROTECT(ffi_new_matrix(HISTOGRAM_SUMS, HISTOGRAM_BINS));
  evaluate(&p, p.kind->size, p.spare);
  residuals_histogram(p.spare, p.rows.weight, p.b.rows, p.rows.gamma, REAL(out));
  UNPROTECT(2);
  return out;
}

static void centred_scores(const loss_pass *p, double center) {
  evaluate(p, p->kind->score, p->spare);
  for (int i = 0; i < p->b.rows; i++) {
    p->spare[i] -= center;
  }
}

/* Of the scores less `center`. */
SEXP ffi_loss_lag_products(SEXP x, SEXP memory, SEXP theta, SEXP loss, SEXP center, SEXP lags) {
  const loss_pass p = start_pass(x, memory, theta, loss, PROTECT(Rf_allocVector(VECSXP, 1)));
  const int most = ffi_count(lags, 0, STRETCH_ROWS, "lags");
  SEXP out = PROTECT(ffi_new_matrix(LAG_PRODUCT_SUMS, most + 1));
  centred_scores(&p, ffi_number(center, "center"));
  residuals_lag_products(&p.b, p.spare, p.rows.weight, most, REAL(out));
  UNPROTECT(2);
  return out;
}

/* The same at each row's `neighbours` on a field. */
SEXP ffi_loss_neighbour_products(SEXP x, SEXP memory, SEXP theta, SEXP loss, SEXP center,
                                 SEXP neighbours) {
  loss_pass p = start_pass(x, memory, theta, loss, PROTECT(Rf_allocVector(VECSXP, 1)));
  p.b.neighbours = ffi_neighbourhood(neighbours, &p.b);
  SEXP out = PROTECT(ffi_new_matrix(p.b.neighbours->count, p.b.neighbours->count));
  centred_scores(&p, ffi_number(center, "center"));
  neighbours_products(&p.b, p.spare, REAL(out));
  UNPROTECT(2);
  return out;
}

/* The columns' products with the weighted scores within each level, and the scores' squares. */
SEXP ffi_loss_level_scores(SEXP x, SEXP memory, SEXP theta, SEXP loss, SEXP codes, SEXP levels) {
  const loss_pass p = start_pass(x, memory, theta, loss, PROTECT(Rf_allocVector(VECSXP, 1)));
  const int count = ffi_count(levels, 1, p.b.rows, "levels");
  const char *names[] = {"scores", "squares", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  evaluate(&p, p.kind->score, p.spare);
  double squares = 0;
  for (int i = 0; i < p.b.rows; i++) {
    const double score = p.spare[i];
    p.spare[i] *= p.rows.weight ? p.rows.weight[i] : 1;
    squares += score * p.spare[i];
  }
  *ffi_vector_in(out, 1, 1) = squares;
  design_level_sums(&p.b, ffi_codes(codes, p.b.rows, count), count, as_matrix(p.spare, p.b.rows, 1),
                    ffi_matrix_in(out, 0, p.b.width, count));
  UNPROTECT(2);
  return out;
}
