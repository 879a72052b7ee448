#include "inference_scores.h"

#include <string.h>

stretch scores_run(const block *b, const int *cluster, int segment, int first) {
  int end = first + 1;
  while (end < b->starts[segment + 1] && cluster[end] == cluster[first]) {
    end++;
  }
  return (stretch){segment, first, end - first};
}

/* The column sets of a block of `count` segments, which starts at row `from` of `segment`. */
static const column_set *sets_from(const block *b, int segment, int count, int from) {
  column_set *sets = (column_set *)runtime_doubles(&b->host, b->set_count * sizeof(column_set));
  for (int k = 0; k < b->set_count; k++) {
    sets[k] = b->sets[k];
    if (sets[k].origin) {
      int *origins = runtime_integers(&b->host, count);
      memcpy(origins, sets[k].origin + segment, count * sizeof(int));
      origins[0] += from - b->starts[segment];
      sets[k].origin = origins;
    }
  }
  return sets;
}

/* The run is led by as many rows of zero residual as its filter reads. */
void scores_add_run(const block *b, stretch run, const double *r, double *work, double *score) {
  const int head = b->starts[run.segment];
  const int source = run.first == head ? columns_bridged_row(b, run.segment) : -1;
  const int from = source >= 0 ? source : larger(run.first - (b->filter ? b->order : 0), head);
  const int segment = run.segment - (source >= 0 ? b->links[run.segment] : 0);
  block part = *b;
  part.segment_count = run.segment - segment + 1;
  part.sets = sets_from(b, segment, part.segment_count, from);
  int *starts = runtime_integers(&b->host, part.segment_count + 1);
  memcpy(starts, b->starts + segment, part.segment_count * sizeof(int));
  starts[0] = from;
  starts[part.segment_count] = run.first + run.count;
  part.starts = starts;
  part.bridges = b->bridges ? b->bridges + 2 * (size_t)segment : NULL;
  part.links = b->bridges ? b->links + segment : NULL;
  memset(work + from, 0, (run.first - from) * sizeof(double));
  memcpy(work + run.first, r + run.first, run.count * sizeof(double));
  double *sums = runtime_doubles(&b->host, b->width);
  filter_adjoint(&part, work);
  part.filter = NULL;
  design_adjoint(&part, work, NULL, NULL, sums);
  for (int k = 0; k < b->width; k++) {
    score[k] += sums[k];
  }
}

/* The series for one cluster, whose `size` rows are packed in z (size x cols). */
static void restore_cluster(const double *z, const double *weight, int size, int cols, double power,
                            int terms, double *r, double *term, double *score) {
  double first = 0;
  memcpy(term, r, size * sizeof(double));
  for (int k = 0; k < terms; k++) {
    double squares = 0;
    for (int i = 0; i < size; i++) {
      term[i] *= weight[i];
    }
    for (int j = 0; j < cols; j++) {
      const double *column = z + (size_t)j * size;
      double sum = 0;
      for (int i = 0; i < size; i++) {
        sum += column[i] * term[i];
      }
      score[j] = sum * (k + power) / (k + 1);
      squares += sum * sum;
    }
    first = k == 0 ? squares : first;
    if (!(squares > 1e-5 * first)) {
      return;
    }
    memset(term, 0, size * sizeof(double));
    for (int j = 0; j < cols; j++) {
      const double *column = z + (size_t)j * size;
      for (int i = 0; i < size; i++) {
        term[i] += column[i] * score[j];
      }
    }
    for (int i = 0; i < size; i++) {
      r[i] += term[i];
    }
  }
}

void scores_restore(const runtime *host, const clustered_rows *x, double power, int terms,
                    double *r) {
  /* A counting sort: cluster g has the rows order[ends[g - 1]] to order[ends[g] - 1]. */
  int *ends = runtime_integers(host, (size_t)x->count + 2);
  int *order = runtime_integers(host, (size_t)x->rows + 1);
  int largest = 0;
  for (int i = 0; i < x->rows; i++) {
    const int size = ++ends[x->cluster[i] + 1];
    largest = larger(largest, size);
  }
  for (int g = 1; g <= x->count; g++) {
    ends[g] += ends[g - 1];
  }
  for (int i = 0; i < x->rows; i++) {
    order[ends[x->cluster[i]]++] = i;
  }
  double *weight = runtime_doubles(host, (size_t)largest * ((size_t)x->cols + 3) + x->cols + 1);
  double *own = weight + largest, *term = own + largest, *score = term + largest;
  double *z = score + x->cols;
  for (int g = 1; g <= x->count; g++) {
    const int *rows = order + ends[g - 1];
    const int size = ends[g] - ends[g - 1];
    for (int j = 0; j < x->cols; j++) {
      for (int i = 0; i < size; i++) {
        z[(size_t)j * size + i] = x->z[(size_t)j * x->rows + rows[i]];
      }
    }
    for (int i = 0; i < size; i++) {
      weight[i] = x->weight[rows[i]];
      own[i] = r[rows[i]];
    }
    restore_cluster(z, weight, size, x->cols, power, terms, own, term, score);
    for (int i = 0; i < size; i++) {
      r[rows[i]] = own[i];
    }
  }
}
