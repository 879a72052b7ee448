#include "moments.h"

#include <math.h>
#include <string.h>

moments moments_part(moments all, int first, int count) {
  all.held.values += first + (all.is_rows ? 0 : (size_t)first * all.held.ld);
  all.held.rows = count;
  all.held.cols = all.is_rows ? all.held.cols : count;
  return all;
}

void basis_cross(const runtime *host, basis b, matrix x, double *out) {
  if (!b.is_diagonal) {
    linalg_cross(host, b.columns, x, out);
    return;
  }
  for (size_t j = 0; j < (size_t)x.cols; j++) {
    for (size_t i = 0; i < (size_t)x.rows; i++) {
      out[i + j * x.rows] = b.columns.values[i] * x.values[i + j * x.ld];
    }
  }
}

void basis_add_column(basis b, int column, double factor, double *out) {
  if (b.is_diagonal) {
    out[column] += factor * b.columns.values[column];
    return;
  }
  const double *values = b.columns.values + (size_t)column * b.columns.ld;
#ifdef _OPENMP
#pragma omp simd
#endif
  for (int i = 0; i < b.columns.rows; i++) {
    out[i] += factor * values[i];
  }
}

void moments_times(const runtime *host, moments a, matrix x, double *out) {
  if (a.is_rows) {
    double *products = runtime_doubles(host, (size_t)a.held.cols * x.cols);
    linalg_cross(host, a.held, x, products);
    x = as_matrix(products, a.held.cols, x.cols);
  }
  linalg_times(host, a.held, x, out);
}

void moments_within(const runtime *host, moments a, basis b, double *out) {
  const int size = b.columns.cols;
  if (a.is_rows) {
    double *rows = runtime_doubles(host, (size_t)size * a.held.cols);
    basis_cross(host, b, a.held, rows);
    linalg_add_outer(host, as_matrix(rows, size, a.held.cols), 1, out);
  } else if (b.is_diagonal) {
    basis_cross(host, b, a.held, out);
    for (size_t j = 0; j < (size_t)size; j++) {
      for (size_t i = 0; i < (size_t)size; i++) {
        out[i + j * size] *= b.columns.values[j];
      }
    }
  } else {
    double *images = runtime_doubles(host, (size_t)b.columns.rows * size);
    moments_times(host, a, b.columns, images);
    basis_cross(host, b, as_matrix(images, b.columns.rows, size), out);
  }
}

void moments_unlink(const runtime *host, basis b, matrix link, double *within) {
  double *linked = runtime_doubles(host, (size_t)b.columns.cols * link.cols);
  basis_cross(host, b, link, linked);
  linalg_add_outer(host, as_matrix(linked, b.columns.cols, link.cols), -1, within);
}

static status ridge_factor(const runtime *host, double *gram, const double *ridge, int size) {
  for (size_t j = 0; j < (size_t)size; j++) {
    gram[j + j * size] += ridge[j];
    memset(gram + j + 1 + j * size, 0, (size - j - 1) * sizeof(double));
  }
  return linalg_cholesky(host, gram, size);
}

status moments_profile_out(const runtime *host, moments a, matrix b, const double *ridge,
                           double *whitened, double *link) {
  double *factor = runtime_doubles(host, (size_t)b.cols * b.cols);
  moments_times(host, a, b, link);
  linalg_cross(host, b, as_matrix(link, b.rows, b.cols), factor);
  const status result = ridge_factor(host, factor, ridge, b.cols);
  if (result == STATUS_OK) {
    memcpy(whitened, b.values, (size_t)b.rows * b.cols * sizeof(double));
    linalg_divide_right(host, factor, b.cols, whitened, b.rows);
    linalg_divide_right(host, factor, b.cols, link, b.rows);
  }
  return result;
}

status moments_invert(const runtime *host, matrix gram, const double *ridge, double *factor,
                      double *inverse) {
  memcpy(factor, gram.values, (size_t)gram.rows * gram.cols * sizeof(double));
  const status result = ridge_factor(host, factor, ridge, gram.cols);
  if (result == STATUS_OK) {
    linalg_cholesky_inverse(host, factor, gram.cols, inverse);
  }
  return result;
}

size_t moments_system_length(int size) { return 3 * (size_t)size * (size + 1); }

ridge_system moments_system_in(double *memory, int size) {
  const size_t square = (size_t)size * size;
  double *vectors = memory + 3 * square;
  return (ridge_system){memory,  memory + square, memory + 2 * square,
                        vectors, vectors + size,  vectors + 2 * (size_t)size};
}

status moments_solve(const runtime *host, moments a, matrix b, const double *ridge,
                     const double *rhs, const ridge_system *out) {
  const size_t size = b.cols;
  moments_within(host, a, (basis){b, 0}, out->gram);
  const status result =
      moments_invert(host, as_matrix(out->gram, b.cols, b.cols), ridge, out->factor, out->inverse);
  if (result != STATUS_OK) {
    return result;
  }
  linalg_cross(host, b, as_matrix(rhs, b.rows, 1), out->rhs);
  memcpy(out->coef, out->rhs, size * sizeof(double));
  linalg_cholesky_solve(out->factor, b.cols, out->coef);
  for (size_t j = 0; j < size; j++) {
    out->leverage[j] = 1 - ridge[j] * out->inverse[j + j * size];
  }
  return STATUS_OK;
}

void moments_orthonormalise(const runtime *host, moments a, double *columns, int count) {
  const int size = a.held.rows;
  double *images = runtime_doubles(host, (size_t)size * count);
  moments_times(host, a, as_matrix(columns, size, count), images);
  for (size_t k = 0; k < (size_t)count; k++) {
    double *column = columns + k * size;
    const double *image = images + k * size;
    const double whole = host->simd.dot(column, image, size);
    for (size_t earlier = 0; earlier < k; earlier++) {
      const double along = -host->simd.dot(columns + earlier * size, image, size);
      host->simd.combine(column, size, &along, 1, columns + earlier * size, 0);
    }
    const double left = host->simd.dot(column, image, size);
    const double scale = left > 1e-10 * fabs(whole) ? 1 / sqrt(left) : 0;
    for (int i = 0; i < size; i++) {
      column[i] *= scale;
    }
  }
}
