/* The weighted Gram matrix. Runs of rows with shift structure go to design_lagged_gram(), and the
 * other rows through cache-sized panels. */
#include "design.h"
#include "linalg.h"

#include <math.h>
#include <string.h>

/* A run costs two panel rows of its windows, so shorter ones gain nothing. */
enum { SHORTEST_RUN = 12, LONGEST_RUN = 4 * STRETCH_ROWS };
/* A tile of narrow columns fits the first cache. */
enum { NARROW_WIDTH = 24, NARROW_ROWS = 192 };

typedef struct {
  const block *b;
  const double *weight;
  int *rows, row_count;
  stretch *runs;
  int run_count;
  size_t ld;
  double *panels, *sums; /* one of each per thread */
  row_workspace *workspaces;
} gram_plan;

/* Has some set shift structure, and is every other one stored? */
static int has_shift_structure(const block *b) {
  int shifted = 0;
  for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
    const shift_structure *shifts = set->kind->shifts;
    if (shifts ? shifts->count(set) == 0 : set->kind->inputs != STORED) {
      return 0;
    }
    shifted |= shifts != NULL;
  }
  return shifted && !b->neighbours;
}

static double weight_of(const gram_plan *plan, int row) {
  return plan->weight ? plan->weight[row] : 1;
}

/* The first row after `row`, up to `end`, at which x changes. */
static int next_change(const double *x, int row, int end) {
  int next = x ? row + 1 : end;
  while (next < end && x[next] == x[row]) {
    next++;
  }
  return next;
}

static int next_multiplier_change(const block *b, int row, int end) {
  for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
    end = set->kind->shifts ? next_change(set->by, row, end) : end;
  }
  return end;
}

static void list_rows(gram_plan *plan, int from, int to) {
  for (int row = from; row < to; row++) {
    if (weight_of(plan, row) > 0) {
      /* Structure usually leaves few rows, so room for all is made only when it is needed. */
      plan->rows = plan->rows ? plan->rows : runtime_integers(&plan->b->host, plan->b->rows);
      plan->rows[plan->row_count++] = row;
    }
  }
}

/* Splits rows that share their multipliers, and have a full filter history, by their weights. */
static void list_runs(gram_plan *plan, int segment, int from, int to) {
  for (int end = from; from < to; from = end) {
    end = next_change(plan->weight, from, from + smaller(LONGEST_RUN, to - from));
    if (end - from < SHORTEST_RUN) {
      list_rows(plan, from, end);
    } else if (weight_of(plan, from) > 0) {
      plan->runs[plan->run_count++] = (stretch){segment, from, end - from};
    }
  }
}

static void divide_rows(gram_plan *plan) {
  const block *b = plan->b;
  const size_t most = b->rows / SHORTEST_RUN;
  plan->runs = (stretch *)runtime_integers(&b->host, most * (sizeof(stretch) / sizeof(int)));
  for (int s = 0; s < b->segment_count; s++) {
    for (int from = b->starts[s], to = 0; from < b->starts[s + 1]; from = to) {
      to = next_multiplier_change(b, from, b->starts[s + 1]);
      const int settled = from + smaller(b->order, to - from);
      list_rows(plan, from, settled);
      list_runs(plan, s, settled, to);
    }
  }
}

static void add_panel(void *context, int task, int thread) {
  const gram_plan *plan = context;
  const block *b = plan->b;
  const int *rows = plan->rows + (size_t)task * PANEL_ROWS;
  const int count = smaller(PANEL_ROWS, plan->row_count - task * PANEL_ROWS);
  double *panel = plan->panels + thread * plan->ld * PANEL_ROWS;
  design_rows(b, rows, count, panel, plan->ld, plan->workspaces + thread);
  for (int i = 0; plan->weight && i < count; i++) {
    const double root = sqrt(plan->weight[rows[i]]);
    for (int k = 0; root != 1 && k < b->width; k++) {
      panel[i * plan->ld + k] *= root;
    }
  }
  b->host.simd.rank_update(plan->sums + thread * plan->ld * plan->ld, panel, count, b->width,
                           plan->ld, 1);
}

static void add_panels(gram_plan *plan, double *gram) {
  const block *b = plan->b;
  double work = 0.5 * plan->row_count * b->width * b->width;
  for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
    work += plan->row_count * columns_sweep_work(set);
  }
  const int threads = runtime_threads(&b->host, work);
  const size_t ld = plan->ld = panel_stride(b->width);
  plan->panels = runtime_aligned(&b->host, threads * ld * PANEL_ROWS);
  plan->sums = runtime_aligned(&b->host, threads * ld * ld);
  plan->workspaces = (row_workspace *)runtime_doubles(&b->host, threads * sizeof(row_workspace));
  for (int thread = 0; thread < threads; thread++) {
    plan->workspaces[thread] = design_row_workspace(b);
  }
  runtime_run(&b->host, threads, (plan->row_count - 1) / PANEL_ROWS + 1, work, add_panel, plan);
  runtime_gather(plan->sums, ld * ld, threads);
  for (size_t j = 0; j < (size_t)b->width; j++) {
    memcpy(gram + j * b->width, plan->sums + j * ld, (j + 1) * sizeof(double));
  }
}

/* Are a block's columns few, and in memory as the design uses them but for their scales? */
static int is_narrow(const block *b) {
  int stored = b->width <= NARROW_WIDTH && !b->filter && !b->neighbours;
  for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
    stored &= set->kind->inputs == STORED;
  }
  return stored;
}

/* Column k of a set on some rows, times their `root` weights. */
static void weigh_column(const block *b, const column_set *set, size_t k, stretch at,
                         const double *root, double *out) {
  const double *x = set->values + k * b->rows + at.first, scale = set->scale[k];
  const double center = set->center ? set->center[k] : 0;
#ifdef _OPENMP
#pragma omp simd
#endif
  for (int i = 0; i < at.count; i++) {
    out[i] = (x[i] - center) * (scale * root[i]);
  }
  for (int i = 0; set->by && i < at.count; i++) {
    out[i] *= set->by[at.first + i];
  }
}

/* A few columns are multiplied in pairs sooner than they are turned into rows. */
static void add_narrow(const gram_plan *plan, double *gram) {
  const block *b = plan->b;
  const size_t width = b->width;
  double *root = runtime_aligned(&b->host, (width + 1) * NARROW_ROWS), *tile = root + NARROW_ROWS;
  for (stretch at = {0}; at.first < b->rows; at.first += at.count) {
    at.count = smaller(NARROW_ROWS, b->rows - at.first);
    for (int i = 0; i < at.count; i++) {
      root[i] = plan->weight ? sqrt(greater(plan->weight[at.first + i], 0)) : 1;
    }
    for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
      for (size_t k = 0; k < (size_t)set->width; k++) {
        weigh_column(b, set, k, at, root, tile + (set->first + k) * NARROW_ROWS);
      }
    }
    for (size_t j = 0; j < width; j++) {
      for (size_t i = 0; i <= j; i++) {
        gram[i + j * width] +=
            b->host.simd.dot(tile + i * NARROW_ROWS, tile + j * NARROW_ROWS, at.count);
      }
    }
  }
}

/* Column k of a stored set, in `spare` unless it is stored just as the design uses it. */
static const double *stored_column(const block *b, const column_set *set, int k, double *spare) {
  if (!b->filter && !set->by && set->scale[k] == 1 && !(set->center && set->center[k] != 0)) {
    return set->values + (size_t)k * b->rows;
  }
  double *unit = runtime_doubles(&b->host, b->width);
  unit[set->first + k] = 1;
  design_forward(b, unit, memset(spare, 0, b->rows * sizeof(double)));
  return spare;
}

/* The runs leave out stored columns, so each of those is done over all rows by one adjoint pass. */
static void replace_stored_columns(const gram_plan *plan, double *gram) {
  const block *b = plan->b;
  const size_t width = b->width;
  double *products = runtime_doubles(&b->host, width), *spare = b->host.allocate(b->rows);
  for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
    for (int k = 0; !set->kind->shifts && k < set->width; k++) {
      const size_t j = (size_t)set->first + k;
      design_adjoint(b, stored_column(b, set, k, spare), plan->weight, spare, products);
      for (size_t i = 0; i < width; i++) {
        gram[i + j * width] = gram[j + i * width] = products[i];
      }
    }
  }
}

void design_gram(const block *b, const double *weight, double *gram) {
  gram_plan plan = {.b = b, .weight = weight};
  if (design_has_products(b)) {
    design_product_gram(b, weight, gram);
  } else if (has_shift_structure(b)) {
    divide_rows(&plan);
  } else if (is_narrow(b)) {
    add_narrow(&plan, gram);
  } else {
    list_rows(&plan, 0, b->rows);
  }
  if (plan.row_count > 0) {
    add_panels(&plan, gram);
  }
  if (plan.run_count > 0) {
    design_lagged_gram(b, plan.runs, plan.run_count, weight, gram);
    replace_stored_columns(&plan, gram);
  }
  linalg_mirror(gram, b->width, b->width);
}
