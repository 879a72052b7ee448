/* Products with a block of the design, X. No routine here forms it. */
#ifndef FUNKERN_DESIGN_H
#define FUNKERN_DESIGN_H

#include "columns.h"
#include "linalg.h"

enum { PANEL_ROWS = 96 };

/* out (rows, zeroed) = X theta. */
void design_forward(const block *b, const double *theta, double *out);
/* out (rows x basis.cols, zeroed) = X basis. */
void design_project(const block *b, matrix basis, double *out);
/* out (width) = X' (weight * r); a NULL weight is 1. A weight or a filter needs `work`, which has a
 * value per row and may be r itself. */
void design_adjoint(const block *b, const double *r, const double *weight, double *work,
                    double *out);
/* gram (width x width, zeroed) = X' diag(weight) X; a NULL weight is 1. */
void design_gram(const block *b, const double *weight, double *gram);

void filter_forward(const block *b, double *values);
void filter_adjoint(const block *b, double *values);

/* Unfiltered rows that later ones will read, by pages. */
typedef struct {
  double *values;
  int *held; /* count: each slot's 1-based page, or 0 */
  int count;
} row_pages;

typedef struct {
  row_pages pages; /* for a filter across a field */
  double *raw;
  int *raw_rows, *raw_segments, *windows, *depths;
  const double **taps;
} row_workspace;

row_workspace design_row_workspace(const block *b);
/* Writes the chosen rows of X, in any order, to out, each `ld` after the last. */
void design_rows(const block *b, const int *rows, int count, double *out, size_t ld,
                 const row_workspace *work);

/* The same for up to PANEL_ROWS consecutive rows, unfiltered, and `width` apart. */
void design_plain_rows(const block *b, int first, int count, double *out,
                       const row_workspace *work);
/* Which of `count` runs, with these first rows, holds a row. It tries the `likely` one first. */
int design_run_of(const int *starts, int count, int row, int likely);

/* out (width x (levels * z.cols), zeroed) = X' Z, where Z has for each column of z a column per
 * level, which holds z on the rows of that 1-based code. */
void design_level_sums(const block *b, const int *codes, int levels, matrix z, double *out);

/* Do product columns make it cheaper to form gram's upper triangle (zeroed) from their factors? */
int design_has_products(const block *b);
void design_product_gram(const block *b, const double *weight, double *gram);

/* Adds the products among the columns with shift structure, over the given runs, to gram's upper
 * triangle. Within a run, and as far back as its filter reads, the weight and every `by` are
 * constant. */
void design_lagged_gram(const block *b, const stretch *runs, int count, const double *weight,
                        double *gram);

#endif
