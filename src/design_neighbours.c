/* The filter across a field, which columns.h describes: on a vector, its adjoint, and on rows. */
#include "design_neighbours.h"

#include <string.h>

/* Unfiltered rows are made and kept this many at a time. */
enum { PAGE_ROWS = 64 };

static const int *backs_of(const neighbourhood *n, size_t piece) {
  return n->backs + piece * n->count;
}

static const double *taps_of(const neighbourhood *n, size_t piece, size_t k) {
  return n->taps + ((size_t)(n->patterns[piece] - 1) * n->count + k) * n->span;
}

/* The pieces at an edge have a row or two, for which a call would cost more than the sum. */
static void add_shifts(const block *b, double *out, int count, const double *taps, int span,
                       const double *x) {
  if (count == 1 && span == 1) {
    *out += *taps * *x;
  } else {
    b->host.simd.combine(out, count, taps, span, x, 1);
  }
}

/* Works from the end, so that what a row reads is still unfiltered. */
void neighbours_forward(const block *b, double *values) {
  const neighbourhood *n = b->neighbours;
  double filtered[STRETCH_ROWS];
  for (int piece = n->piece_count - 1; piece >= 0; piece--) {
    for (int end = n->starts[piece + 1]; end > n->starts[piece]; end -= STRETCH_ROWS) {
      const int count = smaller(STRETCH_ROWS, end - n->starts[piece]);
      double *first = values + end - count;
      memset(filtered, 0, count * sizeof(double));
      for (int k = 0; k < n->count; k++) {
        const int back = backs_of(n, piece)[k];
        if (back >= 0) {
          add_shifts(b, filtered, count, taps_of(n, piece, k), n->span, first - back);
        }
      }
      memcpy(first, filtered, count * sizeof(double));
    }
  }
}

/* Works from the start, so that a row has received nothing before it gives. */
void neighbours_adjoint(const block *b, double *values) {
  const neighbourhood *n = b->neighbours;
  double given[STRETCH_ROWS];
  for (int piece = 0; piece < n->piece_count; piece++) {
    for (int first = n->starts[piece]; first < n->starts[piece + 1]; first += STRETCH_ROWS) {
      const int count = smaller(STRETCH_ROWS, n->starts[piece + 1] - first);
      memcpy(given, values + first, count * sizeof(double));
      memset(values + first, 0, count * sizeof(double));
      for (int k = 0; k < n->count; k++) {
        const int back = backs_of(n, piece)[k];
        for (int t = 0; back >= 0 && t < n->span; t++) {
          add_shifts(b, values + first - back + t, count, taps_of(n, piece, k) + t, 1, given);
        }
      }
    }
  }
}

/* There is room for all the rows that one row reaches back over, up to 128 MB. Less costs time. */
row_pages neighbours_pages(const block *b) {
  const int most = larger((1 << 24) / PAGE_ROWS / larger(b->width, 1), 1);
  row_pages pages = {.count = smaller(b->neighbours->reach / PAGE_ROWS + 2, most)};
  pages.values = b->host.allocate((size_t)pages.count * PAGE_ROWS * b->width);
  pages.held = runtime_integers(&b->host, pages.count);
  return pages;
}

/* An unfiltered row and the rest of its page, valid until the next call. */
static const double *plain_row(const block *b, int row, const row_workspace *work) {
  const int page = row / PAGE_ROWS, slot = page % work->pages.count;
  double *values = work->pages.values + (size_t)slot * PAGE_ROWS * b->width;
  if (work->pages.held[slot] != page + 1) {
    const int first = page * PAGE_ROWS;
    design_plain_rows(b, first, smaller(PAGE_ROWS, b->rows - first), values, work);
    work->pages.held[slot] = page + 1;
  }
  return values + (size_t)(row % PAGE_ROWS) * b->width;
}

void neighbours_rows(const block *b, const int *rows, int count, double *out, size_t ld,
                     const row_workspace *work) {
  const neighbourhood *n = b->neighbours;
  for (int i = 0, piece = 0; i < count; i++, out += ld) {
    piece = design_run_of(n->starts, n->piece_count, rows[i], piece);
    memset(out, 0, b->width * sizeof(double));
    for (int k = 0; k < n->count; k++) {
      const int back = backs_of(n, piece)[k];
      for (int t = 0, terms = 0; back >= 0 && t < n->span; t += terms) {
        const int row = rows[i] - back + t;
        terms = smaller(n->span - t, PAGE_ROWS - row % PAGE_ROWS);
        b->host.simd.combine(out, b->width, taps_of(n, piece, k) + t, terms,
                             plain_row(b, row, work), b->width);
      }
    }
  }
}

void neighbours_products(const block *b, const double *r, double *sums) {
  const neighbourhood *n = b->neighbours;
  const size_t count = n->count;
  for (int piece = 0; piece < n->piece_count; piece++) {
    const int *backs = backs_of(n, piece), length = n->starts[piece + 1] - n->starts[piece];
    const double *first = r + n->starts[piece];
    int whole = 1;
    for (size_t k = 0; k < count; k++) {
      whole &= backs[k] >= 0;
    }
    for (size_t k = 0; whole && k < count; k++) {
      for (size_t j = 0; j <= k; j++) {
        sums[j + k * count] += b->host.simd.dot(first - backs[j], first - backs[k], length);
      }
    }
  }
  linalg_mirror(sums, n->count, count);
}
