/* One shape fitted to a kernel's local problem, beside others whose columns stay as they are. */
#ifndef FUNKERN_SHAPES_FIT_H
#define FUNKERN_SHAPES_FIT_H

#include "shapes_gram.h"

enum { MOST_SHAPES = 6, MOST_SHAPE_COLUMNS = MOST_SHAPES * SHAPE_COLUMNS };

typedef struct {
  const runtime *host;
  shape_grid grid;
  const double *gram, *b; /* for the kernel's values */
  double yy, dof;
  double ridge;        /* the noise's variance over that of each column's coefficient */
  const double *pilot; /* a first estimate */
  int causal;          /* can the kernel die away only to the right? */
  int discrete;        /* are the points steps, whose signs can alternate? */
} shape_problem;

/* A shape with its columns, and their products with the Gram matrix. */
typedef struct {
  shape form;
  shape_columns columns;
  double *products;
} placed_shape;

/* Products over the range from one edge to a point, of a shape g and its derivative t in the rate.
 */
typedef struct {
  double gg, gt, tt, gb, tb;
} edge_sums;

/* A sum of shapes, and what some of them leave of the problem. */
typedef struct {
  const shape_problem *problem;
  shape_gram gram;
  int count;
  placed_shape placed[MOST_SHAPES];
  int taken;        /* columns */
  double *whitened; /* size x taken: the Gram matrix that is left lacks its outer product */
  double *b, yy;
  double charge; /* the part of the score that is not the misfit */
  shape_columns trial;
  double *work, *products; /* 2 size, and room for a product of the Gram matrix */
  edge_sums *ranges;       /* size */
} shape_model;

/* A score is minus twice the log of the marginal likelihood times the prior, by Laplace's method.
 */
typedef struct {
  shape form;
  double score;
} scored_shape;

shape_model shapes_new_model(const shape_problem *problem);
/* Replaces a shape, or adds one if `slot` is the count. */
void shapes_place(shape_model *model, int slot, shape form);
void shapes_remove(shape_model *model, int slot);
/* Takes all the shapes but that in `slot` out of the problem, and returns their score. The
 * functions below work on what is left. */
double shapes_leave_out(shape_model *model, int slot);

/* Sets a shape's coefficients. */
shape shape_fit(const shape_model *model, shape form);
/* Moves a shape to the nearest minimum of the score. */
scored_shape shape_refine(const shape_model *model, shape start);
/* Moves an edge of a fitted shape to its best place, and sets the posterior `chance` of each. */
void shape_locate_edge(const shape_model *model, shape *s, int side, double *chance);

#endif
