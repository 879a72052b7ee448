/* The shapes that a kernel may be a sum of, each with a few parameters. */
#ifndef FUNKERN_SHAPES_H
#define FUNKERN_SHAPES_H

/* Increasing points from 0 to 1. */
typedef struct {
  int size;
  const double *x;
} shape_grid;

/* The first four are an exponential between two edges: flat, real, with alternating signs, or
 * complex. A pulse is a gamma density of any origin and direction, and a bump is its normal limit.
 */
typedef enum { WINDOW, DECAY, ALTERNATION, RINGING, BUMP, PULSE, SHAPE_KINDS } shape_kind;

enum { SHAPE_COLUMNS = 4 };

typedef struct {
  shape_kind kind;
  int edge[2];            /* its first and last points */
  double rate, frequency; /* of an exponential */
  double centre, width,
      skew; /* of a pulse: its mode, its width there, and about half its skewness */
  double coef[SHAPE_COLUMNS]; /* of its columns, as last fitted */
  double leeway[2]; /* the log of each edge's posterior mass over that of its best place */
} shape;

/* A shape's columns: one of height 1, or a cosine and a sine, and then their derivatives in its
 * parameters. Each derivative is per unit, the change that alters the shape by about its own size.
 */
typedef struct {
  int own, count; /* without the derivatives, and with them */
  int from, to;   /* they are zero outside [from, to) */
  double unit;    /* of the rate and the frequency */
  double *values; /* size x SHAPE_COLUMNS */
} shape_columns;

static inline int shape_has_edges(const shape *s) { return s->kind < BUMP; }

/* Fills `out`. A `mask`, unless NULL, multiplies an exponential in place of its edges. */
void shape_evaluate(shape_grid grid, const shape *s, const double *mask, shape_columns *out);
/* Fills the range of `out` with a fitted exponential as it would run on without its edges, at a
 * height of 1, and with its change as the rate about doubles. */
void shape_unbounded(shape_grid grid, const shape *s, shape_columns *out);
/* A Gauss-Newton step from a fitted shape, of at most `reach` units. */
shape shape_moved(shape_grid grid, shape s, double unit, double reach);
/* The prior chance of a shape's edges. */
double shape_edge_prior(int size, const shape *s);
/* Minus twice the log prior of a shape, beyond what the priors of its columns express. */
double shape_charge(shape_grid grid, const shape *s, double unit);

#endif
