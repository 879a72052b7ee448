/* Functions that are linear, or cubic, between nodes. */
#ifndef FUNKERN_NODES_H
#define FUNKERN_NODES_H

#include "linalg.h"

/* Point j lies a share[j] of the way from node left[j], counted from 1, to the next. The share is 0
 * at the last node. */
typedef struct {
  int points;
  const int *left;
  const double *share;
} node_places;

/* Sets `out` to the values at the points of each column of x, which has a row per node. */
void nodes_interpolate(node_places at, matrix x, double *out);
/* The same at any places, for cubics with the values `x` and second derivatives `bends` at two or
 * more increasing `nodes`. Beyond the ends, which must not bend, they are straight. */
void nodes_cubic(const double *nodes, matrix x, const double *bends, const double *at, size_t count,
                 double *out);
/* Adds to `out` each node's sum of the columns of x, which has one per point, times their `cells`
 * and the node's hat function, over its own `weights`. */
void nodes_average(const runtime *host, node_places at, matrix x, const double *cells,
                   const double *weights, double *out);
/* The detail d of a column of x is what the line between the nodes' `means` leaves of it. Sets each
 * column's sums over the rows of d r, d w and d w d. */
void nodes_detail(node_places at, matrix x, const double *means, const double *r, const double *w,
                  double *out);

#endif
