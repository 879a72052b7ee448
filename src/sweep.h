/* One part of a radial stencil, as the vector loops take it.
 *
 * The stencil is symmetric or antisymmetric along each axis. So the lines of the input that mirror
 * each other are first folded into one, and the folded lines of a sweep fit in the first cache.
 * Each term then reads two mirror places of a folded line, and adds to two neighbouring columns. */
#ifndef FUNKERN_SWEEP_H
#define FUNKERN_SWEEP_H

/* The cells swept at once, the values that the folded lines may hold, and the most columns. */
enum { SWEEP_CELLS = 64, SWEEP_ROOM = 4096, SWEEP_COLUMNS = 258 };

/* What the input at the sweep's `cell` does: nothing, it is taken off every value read, or it
 * multiplies the sums. */
typedef enum { CELL_UNUSED, CELL_SUBTRACTED, CELL_MULTIPLIES } cell_role;

typedef struct {
  int line_count, folds, pitch; /* the folded lines lie `pitch` apart; each sums 2, 4 or 8 */
  const int *offsets;           /* folds x line_count: of each line's middle from the output */
  const int *reaches;           /* line_count: the cells read on each side of the middle */
  const double *signs;          /* folds */
  int term_count;
  const int *terms;      /* 3 x term_count: the places behind and ahead, and the rising column */
  const double *weights; /* 2 x term_count: in that column and the next */
  double mirror;         /* the sign of the place ahead */
  int cell;              /* an offset from the output */
  cell_role role;
} stencil_sweep;

#endif
