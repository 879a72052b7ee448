/* A block of the design: column sets side by side, with a filter along each segment of rows.
 *
 *   X = filter( by * (g - center) * scale ),   rows x width
 *
 * No routine here forms X. */
#ifndef FUNKERN_DESIGN_H
#define FUNKERN_DESIGN_H

#include "runtime.h"

typedef enum { DENSE, CUSTOM, LAG, NONLOCAL, AGGREGATION } column_kind;

/* Column-major values of the given rows, valid until the next call. Runs on the main thread. */
typedef const double *(*row_source)(const void *context, const int *rows, int count, int width);

typedef struct {
  column_kind kind;
  int width;
  int first;            /* position of its first column in the block */
  const double *scale;  /* width */
  const double *center; /* width or NULL; constant for LAG, and NULL for the two radial kinds */
  const double *by;     /* rows or NULL */
  const double *values; /* DENSE: rows x width. Operators: the inputs, end to end */
  const int *origin;    /* operators: 1-based place in values of each segment's first row */
  const int *lags;      /* LAG: width, increasing */
  int behind, span;     /* operators: a row's window starts `behind` before it and is `span` long */
  row_source source;    /* CUSTOM */
  const void *context;
} column_set;

typedef struct {
  int rows, width, set_count, segment_count;
  const column_set *sets;
  const int *starts; /* segment_count + 1 row numbers */
  /* Column d of the (order + 1)-square table holds the d + 1 taps, oldest first, of a row with d
   * rows before it in its segment; the last column serves all later rows. NULL is no filter. */
  const double *filter;
  int order;
  runtime host;
} block;

/* Consecutive rows of one segment. */
typedef struct {
  int segment, first, count;
} stretch;

enum { STRETCH_ROWS = 2048, PANEL_ROWS = 96 };

/* out (rows, zeroed) = X theta. */
void design_forward(const block *b, const double *theta, double *out);
/* out (rows) = y - X theta. */
void design_residuals(const block *b, const double *y, const double *theta, double *out);
/* out (width) = X' (weight * r clipped at gamma); a NULL weight is 1. */
void design_adjoint(const block *b, const double *r, const double *weight, double gamma,
                    double *out);
/* gram (width x width, zeroed) = X' diag(weight) X; a NULL weight is 1. */
void design_gram(const block *b, const double *weight, double *gram);

void filter_forward(const block *b, double *values);
void filter_adjoint(const block *b, double *values);

typedef struct {
  double *raw;
  int *raw_rows, *raw_segments, *windows, *depths;
} row_workspace;

row_workspace design_row_workspace(const block *b);
/* Writes the chosen rows of X, in any order, to out, each `ld` after the last. */
void design_rows(const block *b, const int *rows, int count, double *out, size_t ld,
                 const row_workspace *work);

/* Adds the products among operator columns over the given runs to gram's upper triangle. Within a
 * run, and as far back as its filter reads, the weight and every `by` are constant. */
void design_lagged_gram(const block *b, const stretch *runs, int count, const double *weight,
                        double *gram);

/* Tap i of an operator multiplies the i-th input of a row's window. */
void columns_to_taps(const column_set *set, const double *coef, double *taps);
void columns_from_taps(const column_set *set, const double *taps, double *coef);
/* The first input in the window of a row. */
const double *columns_window(const block *b, const column_set *set, int segment, int row);
/* Unfiltered rows of one set, each `ld` after the last. */
void columns_rows(const block *b, const column_set *set, const int *rows, const int *segments,
                  int count, double *out, size_t ld);

static inline int is_operator(const column_set *set) { return set->kind >= LAG; }

#endif
