#include "shapes_search.h"

#include "shapes_seed.h"

#include <math.h>

/* A sum whose score is this far behind the best has under 2% of its weight. */
static const double NEAR = 8;

typedef struct {
  shape_model model;
  shape_scans scans;
  int windows_only;
  int rivals;
  shape_sum *best, staircase;
} search;

/* Each further shape is ten times less likely, and they can come in any order. */
double shapes_count_charge(int count) {
  double odds = 1;
  for (int k = 2; k <= count; k++) {
    odds *= k / 10.0;
  }
  return -2 * log(odds);
}

/* A digit for each kind, which counts its shapes. Windows have the last. */
static int signature(const shape_sum *sum) {
  int code = 0;
  for (int k = 0; k < sum->count; k++) {
    code += 1 << (3 * sum->forms[k].kind);
  }
  return code;
}

/* Enters among the best the sum that has one shape replaced or added. */
static void record(search *s, int slot, scored_shape found) {
  shape_sum sum = {.count = larger(s->model.count, slot + 1)};
  sum.score = found.score + shapes_count_charge(sum.count);
  for (int k = 0; k < sum.count; k++) {
    sum.forms[k] = k == slot ? found.form : s->model.placed[k].form;
  }
  if (signature(&sum) == sum.count && sum.score < s->staircase.score) {
    s->staircase = sum;
  }
  int at = 0;
  while (at < smaller(s->rivals, MOST_RIVALS - 1) && signature(s->best + at) != signature(&sum)) {
    at++;
  }
  if (sum.score < (at < s->rivals ? s->best[at].score : INFINITY)) {
    s->rivals = larger(s->rivals, at + 1);
    for (; at > 0 && s->best[at - 1].score > sum.score; at--) {
      s->best[at] = s->best[at - 1];
    }
    s->best[at] = sum;
  }
}

/* Refines a shape for a slot, keeps it if it is the best so far, and returns it. */
static shape attempt(search *s, int slot, shape start, scored_shape *best) {
  const scored_shape found = shape_refine(&s->model, start);
  record(s, slot, found);
  *best = found.score < best->score ? found : *best;
  return found.form;
}

/* Starts every kind of shape from the window that explains most of what is left. The window that
 * best matches a bump is 2.8 of its widths long, and that for a decay 1.26 of its time constants.
 */
static void propose(search *s, int slot, scored_shape *best) {
  const shape_problem *problem = s->model.problem;
  const double *x = problem->grid.x, pi = acos(-1);
  const shape window = shapes_best_window(&s->model, &s->scans);
  attempt(s, slot, window, best);
  if (s->windows_only) {
    return;
  }
  const int first = window.edge[0], last = window.edge[1], end = problem->grid.size - 1;
  const int before = larger(first - 1, 0), after = smaller(last + 1, end);
  const double step = (x[after] - x[before]) / (after - before), width = step * (last - first + 1);
  shape bump = {.kind = BUMP, .centre = (x[first] + x[last]) / 2};
  const double angle = shapes_best_angle(&s->model, &s->scans, bump.centre);
  bump.width = fmax(width / 2.8, 0.6 * step);
  bump = attempt(s, slot, bump, best), bump.kind = PULSE;
  attempt(s, slot, bump, best);
  for (int back = 0; back <= !problem->causal; back++) {
    shape form = {.kind = DECAY, .edge = {back ? 0 : first, back ? last : end}};
    form.rate = (back ? 1.26 : -1.26) / width;
    attempt(s, slot, form, best);
    form.kind = ALTERNATION, form.rate = back ? 5 : -5;
    if (problem->discrete && angle > 0.9 * pi) {
      attempt(s, slot, form, best);
    }
    form.kind = RINGING, form.frequency = fmin(angle, 0.95 * pi) / step;
    attempt(s, slot, form, best);
  }
}

/* Refits each of the first `count` shapes given the rest, or drops it, or if `afresh` replaces it.
 * Returns the score of the sum. */
static double revise(search *s, int count, int afresh) {
  shape_model *model = &s->model;
  double score = INFINITY;
  for (int k = 0; k < count; k++) {
    const double rest = shapes_leave_out(model, k);
    const double without = rest + shapes_count_charge(model->count - 1);
    scored_shape best = {model->placed[k].form, INFINITY};
    attempt(s, k, best.form, &best);
    if (afresh) {
      propose(s, k, &best);
    }
    score = best.score + shapes_count_charge(model->count);
    if (without < score && model->count > 1) {
      shapes_remove(model, k--);
      count--, score = without;
      record(s, 0, (scored_shape){model->placed[0].form, rest});
    } else {
      shapes_place(model, k, best.form);
    }
  }
  return score;
}

/* From no shapes, adds the best while that lowers the score. */
static void grow(search *s) {
  shape_model *model = &s->model;
  double score = INFINITY;
  model->count = 0;
  for (int round = 0; round < MOST_SHAPES; round++) {
    scored_shape added = {.score = INFINITY};
    shapes_leave_out(model, model->count);
    propose(s, model->count, &added);
    const double now = added.score + shapes_count_charge(model->count + 1);
    if (!(now < score)) {
      return;
    }
    shapes_place(model, model->count, added.form);
    score = now;
    if (model->count > 1) {
      revise(s, model->count - 1, 1);
      score = revise(s, model->count, 0);
    }
  }
}

/* A greedy start takes two bumps for one wave, or two steps for a smooth rise. So there are two
 * more: from the pilot's lobes, and from windows alone. */
int shapes_search(shape_model model, shape_sum *best) {
  search s = {.model = model, .scans = shapes_new_scans(model.problem), .best = best};
  s.staircase.score = INFINITY;
  grow(&s);
  shapes_from_lobes(&s.model);
  for (int sweep = 0; sweep < 3 && s.model.count > 1; sweep++) {
    revise(&s, s.model.count, 0);
  }
  s.windows_only = 1;
  grow(&s);
  int count = 0, listed = 0;
  for (; count < s.rivals && best[count].score < best[0].score + NEAR; count++) {
    listed |= signature(best + count) == signature(&s.staircase);
  }
  if (count > 0 && !listed && s.staircase.score < best[0].score + 3 * NEAR) {
    best[count++] = s.staircase;
  }
  return count;
}
