#include "moments.h"

moments moments_part(moments all, int first, int count) {
  all.held.values += first + (all.is_rows ? 0 : (size_t)first * all.held.ld);
  all.held.rows = count;
  all.held.cols = all.is_rows ? all.held.cols : count;
  return all;
}

/* The next columns of x from `first` that are zero outside the same rows, less those zeros. A
 * model's basis is mostly zeros, since each term has columns of its own. */
static matrix next_run(matrix x, int first, int *top) {
  matrix run = {x.values + (size_t)first * x.ld, x.rows, 0, x.ld};
  for (*top = 0; *top < x.rows - 1 && run.values[*top] == 0;) {
    ++*top;
  }
  while (run.rows > *top + 1 && run.values[run.rows - 1] == 0) {
    run.rows--;
  }
  for (int inside = 1; inside && first + run.cols < x.cols; run.cols += inside) {
    const double *column = run.values + (size_t)run.cols * x.ld;
    for (int i = 0; inside && i < *top; i++) {
      inside = column[i] == 0;
    }
    for (int i = run.rows; inside && i < x.rows; i++) {
      inside = column[i] == 0;
    }
  }
  run.values += *top, run.rows -= *top;
  return run;
}

/* out (zeroed) = a x, or a' x if `transposed`. */
static void sparse_times(const runtime *host, matrix a, int transposed, matrix x, double *out) {
  for (int first = 0, top = 0; first < x.cols && x.rows > 0;) {
    const matrix run = next_run(x, first, &top);
    if (transposed) {
      linalg_cross(host, (matrix){a.values + top, run.rows, a.cols, a.ld}, run,
                   out + (size_t)first * a.cols);
    } else {
      linalg_times(host, (matrix){a.values + (size_t)top * a.ld, a.rows, run.rows, a.ld}, run,
                   out + (size_t)first * a.rows);
    }
    first += run.cols;
  }
}

void moments_basis_cross(const runtime *host, basis b, matrix x, double *out) {
  if (!b.is_diagonal) {
    linalg_cross(host, b.columns, x, out);
    return;
  }
  for (size_t j = 0; j < (size_t)x.cols; j++) {
    for (size_t i = 0; i < (size_t)b.columns.cols; i++) {
      out[i + j * b.columns.cols] = b.columns.values[i] * x.values[i + j * x.ld];
    }
  }
}

void moments_times(const runtime *host, moments a, matrix x, double *out) {
  if (a.is_rows) {
    double *products = runtime_doubles(host, (size_t)a.held.cols * x.cols);
    sparse_times(host, a.held, 1, x, products);
    linalg_times(host, a.held, as_matrix(products, a.held.cols, x.cols), out);
  } else {
    sparse_times(host, a.held, 0, x, out);
  }
}

void moments_within(const runtime *host, moments a, basis b, double *out) {
  const int size = b.columns.cols;
  if (a.is_rows) {
    double *rows = runtime_doubles(host, (size_t)size * a.held.cols);
    moments_basis_cross(host, b, a.held, rows);
    linalg_add_outer(host, as_matrix(rows, size, a.held.cols), 1, out);
  } else if (b.is_diagonal) {
    moments_basis_cross(host, b, a.held, out);
    for (size_t j = 0; j < (size_t)size; j++) {
      for (size_t i = 0; i < (size_t)size; i++) {
        out[i + j * size] *= b.columns.values[j];
      }
    }
  } else {
    double *images = runtime_doubles(host, (size_t)b.columns.rows * size);
    moments_times(host, a, b.columns, images);
    sparse_times(host, as_matrix(images, b.columns.rows, size), 1, b.columns, out);
  }
}

void moments_unlink(const runtime *host, basis b, matrix link, double *within) {
  double *linked = runtime_doubles(host, (size_t)b.columns.cols * link.cols);
  moments_basis_cross(host, b, link, linked);
  linalg_add_outer(host, as_matrix(linked, b.columns.cols, link.cols), -1, within);
}
