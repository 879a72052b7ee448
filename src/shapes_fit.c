#include "shapes_fit.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 10, MOST_EDGE_MOVES = 3 };
/* A step that promises less of the score than this is about half a standard error long. */
static const double SETTLED = 0.3;
/* A sum of squares below this share of the response's is rounding error. */
static const double ROUNDING = 1e-13;

shape_model shapes_new_model(const shape_problem *problem) {
  const runtime *host = problem->host;
  const size_t size = problem->grid.size;
  shape_model model = {.problem = problem,
                       .gram = shapes_pack_gram(host, problem->gram, (int)size)};
  model.products = runtime_aligned(host, model.gram.ld * SHAPE_COLUMNS);
  for (int k = 0; k < MOST_SHAPES; k++) {
    model.placed[k].columns.values = runtime_doubles(host, size * SHAPE_COLUMNS);
    model.placed[k].products = runtime_doubles(host, model.gram.ld * SHAPE_COLUMNS);
  }
  model.whitened = runtime_doubles(host, size * MOST_SHAPE_COLUMNS);
  model.b = runtime_doubles(host, size);
  model.trial.values = runtime_doubles(host, size * SHAPE_COLUMNS);
  model.work = runtime_doubles(host, 2 * size);
  model.ranges = (edge_sums *)runtime_doubles(host, size * sizeof(edge_sums) / sizeof(double));
  return model;
}

static double *no_products(const shape_model *model, double *products) {
  return memset(products, 0, model->gram.ld * SHAPE_COLUMNS * sizeof(double));
}

void shapes_place(shape_model *model, int slot, shape form) {
  const shape_grid grid = model->problem->grid;
  placed_shape *s = model->placed + slot;
  model->count = larger(model->count, slot + 1), s->form = form;
  shape_evaluate(grid, &form, NULL, &s->columns);
  no_products(model, s->products);
  shapes_gram_times(&model->gram, LOWER_TRIANGLE, &s->columns, 0, grid.size, s->products);
  shapes_gram_times(&model->gram, UPPER_TRIANGLE, &s->columns, 0, grid.size, s->products);
}

void shapes_remove(shape_model *model, int slot) {
  const placed_shape spare = model->placed[slot];
  memmove(model->placed + slot, model->placed + slot + 1, (--model->count - slot) * sizeof spare);
  model->placed[model->count] = spare;
}

/* The part of a score that comes from a penalised sum of squares. */
static double misfit(const shape_problem *problem, double squares) {
  return problem->dof * log(fmax(squares, ROUNDING * problem->yy));
}

/* One more step of a Cholesky factorisation. */
static void take_column(shape_model *model, const double *g, const double *product) {
  const shape_problem *problem = model->problem;
  const simd_kernels *simd = &problem->host->simd;
  const int size = problem->grid.size;
  double *w = memcpy(model->whitened + (size_t)model->taken * size, product, size * sizeof(double));
  double shared[MOST_SHAPE_COLUMNS];
  for (size_t k = 0; k < (size_t)model->taken; k++) {
    shared[k] = -simd->dot(model->whitened + k * size, g, size);
  }
  simd->combine(w, size, shared, model->taken, model->whitened, size);
  const double pivot = fmax(simd->dot(w, g, size), 0) + problem->ridge, scale = 1 / sqrt(pivot);
  const double effect = scale * simd->dot(model->b, g, size);
  for (int i = 0; i < size; i++) {
    w[i] *= scale, model->b[i] -= effect * w[i];
  }
  model->taken++, model->yy -= effect * effect, model->charge += log(pivot / problem->ridge);
}

double shapes_leave_out(shape_model *model, int slot) {
  const shape_problem *problem = model->problem;
  const size_t size = problem->grid.size;
  memcpy(model->b, problem->b, size * sizeof(double));
  model->taken = 0, model->yy = problem->yy, model->charge = 0;
  for (int k = 0; k < model->count; k++) {
    const placed_shape *s = model->placed + k;
    for (int j = 0; j < s->columns.count && k != slot; j++) {
      take_column(model, s->columns.values + j * size, s->products + j * model->gram.ld);
    }
    model->charge += k == slot ? 0 : shape_charge(problem->grid, &s->form, s->columns.unit);
  }
  return misfit(problem, model->yy) + model->charge;
}

/* A shape with its coefficients. */
typedef struct {
  shape form;
  double unit, log_det;
  double actual, promised; /* the misfit without its derivatives, and with them */
} linear_fit;

/* Sets the lower triangle of some columns' Gram matrix, and their products with the response. */
static void reduce(const shape_model *model, const shape_columns *c, double gram[][SHAPE_COLUMNS],
                   double *b) {
  const simd_kernels *simd = &model->problem->host->simd;
  const size_t size = model->gram.size, ld = model->gram.ld;
  const int length = c->to - c->from;
  const double *values = c->values + c->from, *half = model->products + c->from;
  double shared[SHAPE_COLUMNS][MOST_SHAPE_COLUMNS];
  shapes_gram_times(&model->gram, LOWER_TRIANGLE, c, c->from, c->to,
                    no_products(model, model->products));
  for (size_t j = 0; j < (size_t)c->count && length > 0; j++) {
    const double *g = values + j * size;
    for (size_t m = 0; m < (size_t)model->taken; m++) {
      shared[j][m] = simd->dot(model->whitened + m * size + c->from, g, length);
    }
    for (size_t k = 0; k <= j; k++) {
      gram[j][k] = simd->dot(half + j * ld, values + k * size, length) +
                   simd->dot(half + k * ld, g, length) -
                   simd->dot(shared[j], shared[k], model->taken);
    }
    b[j] = simd->dot(model->b + c->from, g, length);
  }
}

static linear_fit fit_columns(const shape_model *model, shape form) {
  const shape_problem *problem = model->problem;
  shape_columns c = model->trial;
  shape_evaluate(problem->grid, &form, NULL, &c);
  linear_fit fit = {.form = form, .unit = c.unit};
  double lower[SHAPE_COLUMNS][SHAPE_COLUMNS] = {{0}}, squares = model->yy;
  double *coef = memset(fit.form.coef, 0, sizeof form.coef);
  reduce(model, &c, lower, coef);
  for (int j = 0; j < c.count; j++) {
    for (int k = 0; k < j; k++) {
      for (int m = 0; m < k; m++) {
        lower[j][k] -= lower[j][m] * lower[k][m];
      }
      lower[j][k] /= lower[k][k];
      lower[j][j] -= lower[j][k] * lower[j][k], coef[j] -= lower[j][k] * coef[k];
    }
    const double pivot = fmax(lower[j][j], 0) + problem->ridge;
    lower[j][j] = sqrt(pivot), coef[j] /= lower[j][j];
    squares -= coef[j] * coef[j], fit.log_det += log(pivot / problem->ridge);
    fit.promised = misfit(problem, squares);
    fit.actual = j < c.own ? fit.promised : fit.actual;
  }
  for (int j = c.count - 1; j >= 0; j--) {
    for (int k = j + 1; k < c.count; k++) {
      coef[j] -= lower[k][j] * coef[k];
    }
    coef[j] /= lower[j][j];
  }
  return fit;
}

shape shape_fit(const shape_model *model, shape form) { return fit_columns(model, form).form; }

/* Sets the sums at each point of `c`, for a range that grows to the right if `side` is 1. */
static void sum_ranges(const shape_model *model, const shape_columns *c, int side, edge_sums *out) {
  const size_t size = model->gram.size;
  const double *g = c->values, *t = g + size, *hg = model->products, *ht = hg + model->gram.ld;
  const int start = side ? c->from : c->to - 1, end = side ? c->to : c->from - 1;
  const int step = side ? 1 : -1;
  shapes_gram_times(&model->gram, side ? LOWER_TRIANGLE : UPPER_TRIANGLE, c, c->from, c->to,
                    no_products(model, model->products));
  edge_sums sums = {0};
  for (int i = start; i != end; i += step) {
    sums.gg += 2 * g[i] * hg[i], sums.gt += g[i] * ht[i] + t[i] * hg[i];
    sums.tt += 2 * t[i] * ht[i], sums.gb += g[i] * model->b[i], sums.tb += t[i] * model->b[i];
    out[i] = sums;
  }
  for (size_t k = 0; k < (size_t)model->taken; k++) {
    const double *w = model->whitened + k * size;
    double wg = 0, wt = 0;
    for (int i = start; i != end; i += step) {
      wg += w[i] * g[i], wt += w[i] * t[i];
      out[i].gg -= wg * wg, out[i].gt -= wg * wt, out[i].tt -= wt * wt;
    }
  }
}

/* The sum of squares with an edge at each place, and the height and the rate refitted. Returns the
 * least. */
static double edge_squares(const shape_model *model, const shape *s, int side, double *out) {
  const shape_problem *problem = model->problem;
  const int size = problem->grid.size, start = s->edge[!side];
  shape_columns c = model->trial;
  c.from = side ? start : 0, c.to = side ? size : start + 1;
  shape_unbounded(problem->grid, s, &c);
  sum_ranges(model, &c, side, model->ranges);
  for (int i = 0; i < size; i++) {
    out[i] = INFINITY;
  }
  double peak = 1e-100, least = INFINITY;
  for (int i = start; i >= 0 && i < size; i += side ? 1 : -1) {
    const edge_sums sums = model->ranges[i];
    peak = greater(c.values[i] * c.values[i], peak);
    const double ridge = problem->ridge * peak, inverse = 1 / (greater(sums.gg, 0) + ridge);
    const double shared = sums.gt * inverse, rest = sums.tb - shared * sums.gb;
    const double explained = sums.gb * (sums.gb * inverse) +
                             rest * (rest / (greater(sums.tt - shared * sums.gt, 0) + ridge));
    out[i] = greater(model->yy - explained, ROUNDING * problem->yy);
    least = out[i] < least ? out[i] : least;
  }
  return least;
}

void shape_locate_edge(const shape_model *model, shape *s, int side, double *chance) {
  const int size = model->problem->grid.size;
  const double least = edge_squares(model, s, side, chance), power = model->problem->dof / 2;
  const double hopeless = least * exp(30 / power);
  double most = 0, total = 0;
  shape moved = *s;
  for (int i = 0; i < size; i++) {
    moved.edge[side] = i;
    total += chance[i] =
        chance[i] < hopeless ? pow(least / chance[i], power) * shape_edge_prior(size, &moved) : 0;
    if (chance[i] > most) {
      most = chance[i], s->edge[side] = i;
    }
  }
  s->leeway[side] = log(total / most);
  for (int i = 0; i < size; i++) {
    chance[i] /= total;
  }
}

/* Says whether an edge moved. */
static int move_edges(const shape_model *model, linear_fit *fit) {
  const shape before = fit->form;
  for (int side = 0; side < 2; side++) {
    shape_locate_edge(model, &fit->form, side, model->work + model->problem->grid.size);
  }
  const int moved = before.edge[0] != fit->form.edge[0] || before.edge[1] != fit->form.edge[1];
  if (moved) {
    *fit = fit_columns(model, fit->form);
  }
  return moved;
}

/* Steps in the parameters until they settle, then moves the edges, and so on. */
scored_shape shape_refine(const shape_model *model, shape start) {
  const shape_grid grid = model->problem->grid;
  linear_fit fit = fit_columns(model, start);
  int edge_moves = shape_has_edges(&start) ? MOST_EDGE_MOVES : 0;
  double reach = 1;
  for (int step = 0; step < MOST_STEPS; step++) {
    if (fit.actual - fit.promised > SETTLED && reach > 0.05) {
      const linear_fit next = fit_columns(model, shape_moved(grid, fit.form, fit.unit, reach));
      if (next.actual < fit.actual) {
        fit = next;
      } else {
        reach /= 4;
      }
    } else if (edge_moves-- > 0 && move_edges(model, &fit)) {
      reach = 1;
    } else {
      break;
    }
  }
  const double charge = model->charge + fit.log_det + shape_charge(grid, &fit.form, fit.unit);
  return (scored_shape){fit.form, fit.actual + charge};
}
