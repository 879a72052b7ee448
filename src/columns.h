/* A block of the design: column sets side by side, with a filter along each segment of rows.
 *
 *   X = filter( by * (g - center) * scale ),   rows x width
 *
 * A kind of column says what g is. Each kind is one file, columns_<kind>.c, listed in columns.c. */
#ifndef FUNKERN_COLUMNS_H
#define FUNKERN_COLUMNS_H

#include "runtime.h"

#include <string.h>

enum { STRETCH_ROWS = 2048 };

/* Consecutive rows of one segment. */
typedef struct {
  int segment, first, count;
} stretch;

typedef struct column_kind column_kind;

/* `count` vectors of `size` values, and each row's 1-based choice among them; NULL is the first. */
typedef struct {
  const double *values;
  const int *codes;
  int size, count;
} row_factor;

/* The longest vector of a right factor. */
enum { MOST_RIGHT = 256 };

static inline const double *factor_row(row_factor f, int row) {
  return f.codes ? f.values + (size_t)(f.codes[row] - 1) * f.size : f.values;
}

typedef struct {
  const column_kind *kind;
  int width;
  int first;            /* position of its first column in the block */
  const double *scale;  /* width */
  const double *center; /* width or NULL; constant for a windowed set */
  const double *by;     /* rows or NULL */
  const double *values; /* stored: rows x width. Windowed: the inputs, end to end */
  const int *origin;    /* windowed: 1-based place in values of each segment's first row */
  const int *codes;     /* coded: each row's 1-based column, or 0 for none */
  const int *lags;      /* lag_count or NULL */
  int behind, span;     /* a channel has `span` taps, on a window from `behind` before its row */
  /* The columns are shared evenly among some channels, whose inputs lie `stride` apart. Most kinds
   * have one, and a column for each lag. */
  int channels, stride, lag_count;
  const double *reducer; /* lag_count x a channel's columns, or NULL */
  /* Swept: the parts of its stencil. Its window starts at the row's place. */
  const stencil_sweep *sweeps;
  int sweep_count;
  row_factor left, right; /* factors: those of a product */
  /* Fetched: column-major values of some rows, valid until the next call. Main thread only. */
  const double *(*fetch)(const void *context, const int *rows, int count, int width);
  const void *context;
} column_set;

/* A filter across a field. A row reads `count` neighbours, of which it is one, and each of those is
 * `span` consecutive rows, none later than itself. The rows of a piece read theirs alike. */
typedef struct {
  int count, span, piece_count;
  int reach;         /* the greatest of the backs */
  const int *starts; /* piece_count + 1 row numbers */
  const int *backs;  /* count x piece_count: rows back to a neighbour's first; -1 if it is absent */
  const int *patterns; /* piece_count: a 1-based column of the taps */
  const double *taps;  /* span x count, for each pattern */
} neighbourhood;

typedef struct {
  int rows, width, set_count, segment_count;
  const column_set *sets;
  const int *starts; /* segment_count + 1 row numbers */
  /* Column d of the (order + 1)-square table holds the d + 1 taps, oldest first, of a row with d
   * rows before it in its segment; the last column serves all later rows. NULL is no filter. */
  const double *filter;
  /* NULL, or two taps for each segment's first row, in place of the table's: on the last row of the
   * segment `links` before it, unless that is 0, and on itself. They carry the filter over a gap.
   */
  const double *bridges;
  const int *links;
  int order;
  const neighbourhood *neighbours; /* or NULL. It takes the place of a filter */
  runtime host;
} block;

/* Columns that are sums of shifts of their channel's series. Their products follow from those of
 * the shifts, and the passes of a lone channel may go through the FFT. */
typedef struct {
  /* The number of shifts, or 0 if the columns are better formed row by row. */
  int (*count)(const column_set *set);
  /* out (length) = the series, from the inputs u. */
  void (*series)(const column_set *set, const double *u, int length, double *out);
  /* `shifts` holds a vector of `length` values for each shift, `ld` apart. Turns `column`, their
   * combination for column k - 1 and zero at first, into that for column k. */
  void (*fold)(const column_set *set, int k, const double *shifts, size_t ld, int length,
               double *column);
} shift_structure;

struct column_kind {
  const char *name;
  enum {
    STORED,
    FETCHED,
    WINDOWED,
    CHANNELS,
    CODED,
    SWEPT,
    FACTORS
  } inputs; /* what the host must supply */
  /* Sets `behind` and `span`, and says whether the set is valid. */
  int (*lay_out)(column_set *set);
  /* From a value per column to one per tap (zeroed), and the transpose of that map. */
  void (*to_taps)(const column_set *set, const double *coef, double *taps);
  void (*from_taps)(const column_set *set, const double *taps, double *coef);
  /* out (at.count, zeroed) = g taps, and sums (taps) += g' r, for at most STRETCH_ROWS rows. */
  void (*forward)(const block *b, const column_set *set, stretch at, const double *taps,
                  double *out);
  void (*adjoint)(const block *b, const column_set *set, stretch at, const double *r, double *sums);
  /* (g - center) * scale for some rows, each `ld` after the last. */
  void (*rows)(const block *b, const column_set *set, const int *rows, const int *segments,
               int count, double *out, size_t ld);
  const shift_structure *shifts; /* or NULL */
  /* g for a stretch, by columns that are `stride` apart. NULL unless the kind holds it so. */
  const double *(*stored)(const block *b, const column_set *set, stretch at, size_t *stride);
};

/* NULL if there is none of this name. */
const column_kind *columns_kind(const char *name);

/* The multiply-adds of a row's sweeps, if it has any. */
double columns_sweep_work(const column_set *set);

/* to_taps and from_taps, for a kind whose taps are its columns. */
static inline void columns_copy_taps(const column_set *set, const double *from, double *to) {
  memcpy(to, from, set->width * sizeof(double));
}

static inline int columns_filtered(const block *b) { return b->filter || b->neighbours; }

/* The row that a segment's bridge reads, or -1. */
static inline int columns_bridged_row(const block *b, int segment) {
  const int link = b->bridges ? b->links[segment] : 0;
  return link > 0 && link <= segment ? b->starts[segment - link + 1] - 1 : -1;
}

/* The first input in the window of a row. */
static inline const double *columns_window(const block *b, const column_set *set, int segment,
                                           int row) {
  return set->values + (set->origin[segment] - 1 + (row - b->starts[segment]) - set->behind);
}

#endif
