/* Each row is the Kronecker product of a vector of the left factor, whose index varies fastest, and
 * one of the right. Consecutive rows that share the left one cost only the length of the right.
 * These columns are never centred, and have no `by`. */
#include "columns.h"

#include <string.h>

static int lay_out(column_set *set) {
  set->span = set->width;
  return !set->center && !set->by && set->right.size <= MOST_RIGHT &&
         (double)set->left.size * set->right.size == set->width;
}

static void forward(const block *b, const column_set *set, stretch at, const double *taps,
                    double *out) {
  const simd_kernels *simd = &b->host.simd;
  const double *left = NULL;
  double along[MOST_RIGHT];
  for (int i = 0; i < at.count; i++) {
    if (left != factor_row(set->left, at.first + i)) {
      left = factor_row(set->left, at.first + i);
      for (size_t k = 0; k < (size_t)set->right.size; k++) {
        along[k] = simd->dot(left, taps + k * set->left.size, set->left.size);
      }
    }
    out[i] = simd->dot(along, factor_row(set->right, at.first + i), set->right.size);
  }
}

static void adjoint(const block *b, const column_set *set, stretch at, const double *r,
                    double *sums) {
  const simd_kernels *simd = &b->host.simd;
  const int size = set->right.size;
  double along[MOST_RIGHT];
  for (int first = 0, end = 0; first < at.count; first = end) {
    const double *left = factor_row(set->left, at.first + first);
    memset(along, 0, size * sizeof(double));
    for (; end < at.count && factor_row(set->left, at.first + end) == left; end++) {
      simd->combine(along, size, r + end, 1, factor_row(set->right, at.first + end), 0);
    }
    for (size_t k = 0; k < (size_t)size; k++) {
      simd->combine(sums + k * set->left.size, set->left.size, along + k, 1, left, 0);
    }
  }
}

static void some_rows(const block *b, const column_set *set, const int *rows, const int *segments,
                      int count, double *out, size_t ld) {
  (void)b, (void)segments;
  for (int i = 0; i < count; i++, out += ld) {
    const double *left = factor_row(set->left, rows[i]), *right = factor_row(set->right, rows[i]);
    for (int k = 0, column = 0; k < set->right.size; k++) {
      for (int j = 0; j < set->left.size; j++, column++) {
        out[column] = left[j] * right[k] * set->scale[column];
      }
    }
  }
}

const column_kind columns_product = {
    "product", FACTORS, lay_out, columns_copy_taps, columns_copy_taps, forward, adjoint,
    some_rows, NULL,    NULL};
