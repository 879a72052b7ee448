#include "nodes.h"

static size_t first_node(node_places at, size_t j) { return (size_t)at.left[j] - 1; }

static size_t second_node(node_places at, size_t j) {
  return first_node(at, j) + (at.share[j] != 0);
}

void nodes_interpolate(node_places at, matrix x, double *out) {
  for (size_t k = 0; k < (size_t)x.cols; k++) {
    const double *column = x.values + k * x.ld;
    for (size_t j = 0; j < (size_t)at.points; j++) {
      *out++ =
          column[first_node(at, j)] * (1 - at.share[j]) + column[second_node(at, j)] * at.share[j];
    }
  }
}

/* The interval that holds a place, or is nearest to it. */
static int interval_of(const double *nodes, int count, double place) {
  int left = 0;
  for (int size = count - 1; size > 1; size -= size / 2) {
    left += nodes[left + size / 2] <= place ? size / 2 : 0;
  }
  return left;
}

/* A run of places is looked up once for all the columns. */
void nodes_cubic(const double *nodes, matrix x, const double *bends, const double *at, size_t count,
                 double *out) {
  enum { RUN = 512 };
  int left[RUN];
  double share[RUN], low[RUN], high[RUN];
  for (size_t first = 0; first < count; first += RUN) {
    const size_t size = count - first < RUN ? count - first : RUN;
    for (size_t i = 0; i < size; i++) {
      left[i] = interval_of(nodes, x.rows, at[first + i]);
      const double step = nodes[left[i] + 1] - nodes[left[i]];
      share[i] = (at[first + i] - nodes[left[i]]) / step;
      const double before = share[i] > 1 ? 1 : share[i], after = share[i] < 0 ? 1 : 1 - share[i];
      const double sag = before * after * step * step / 6;
      low[i] = sag * (1 + greater(after, 0)), high[i] = sag * (1 + greater(before, 0));
    }
    for (size_t k = 0; k < (size_t)x.cols; k++) {
      const double *value = x.values + k * x.ld, *bend = bends + k * x.ld;
      for (size_t i = 0; i < size; i++) {
        const int j = left[i];
        out[k * count + first + i] = (1 - share[i]) * value[j] + share[i] * value[j + 1] -
                                     low[i] * bend[j] - high[i] * bend[j + 1];
      }
    }
  }
}

/* The points of one interval are taken together, a few at a time so that they are read once. */
void nodes_average(const runtime *host, node_places at, matrix x, const double *cells,
                   const double *weights, double *out) {
  enum { RUN = 8 };
  for (size_t j = 0, count = 0; j < (size_t)at.points; j += count) {
    const size_t node = first_node(at, j);
    size_t last = node;
    double coef[2][RUN];
    for (count = 0; count < RUN && j + count < (size_t)at.points; count++) {
      const size_t i = j + count;
      if (first_node(at, i) != node) {
        break;
      }
      coef[0][count] = cells[i] * (1 - at.share[i]) / weights[node];
      coef[1][count] = cells[i] * at.share[i] / weights[second_node(at, i)];
      last = at.share[i] != 0 ? node + 1 : last;
    }
    for (size_t k = node; k <= last; k++) {
      host->simd.combine(out + k * x.rows, x.rows, coef[k - node], (int)count, x.values + j * x.ld,
                         x.ld);
    }
  }
}

void nodes_detail(node_places at, matrix x, const double *means, const double *r, const double *w,
                  double *out) {
  for (size_t j = 0; j < (size_t)at.points; j++) {
    const double *column = x.values + j * x.ld, share = at.share[j];
    const double *low = means + first_node(at, j) * x.rows;
    const double *high = means + second_node(at, j) * x.rows;
    double score = 0, sum = 0, squares = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : score, sum, squares)
#endif
    for (int i = 0; i < x.rows; i++) {
      const double detail = column[i] - low[i] - share * (high[i] - low[i]);
      score += detail * r[i], sum += detail * w[i], squares += detail * w[i] * detail;
    }
    out[3 * j] = score, out[3 * j + 1] = sum, out[3 * j + 2] = squares;
  }
}
