/* Curves on an even lattice: their layout in memory, and the points that an operator can use. */
#ifndef FUNKERN_OPERATOR_LAYOUT_H
#define FUNKERN_OPERATOR_LAYOUT_H

#include <stddef.h>

/* Where the columns of a curves-by-columns matrix lie on a lattice. */
typedef struct {
  int curves;
  int columns;
  int size;        /* points in the lattice */
  const int *slot; /* increasing lattice point of each column, from 1; may lie outside */
} Placement;

/* Points added around each curve: zeros, or its own values when the period `cycle` is above 0. */
typedef struct {
  int before;
  int after;
  int cycle;
} Padding;

/* A padded input, and the ranges of offsets from an output point at which it is read. */
typedef struct {
  const double *u;
  int stride; /* padded length of one curve */
  int before;
  int ranges;
  const int *from;
  const int *to;
} Window;

typedef enum { POINT_USED, POINT_MISSING, POINT_INCOMPLETE, POINT_EXCLUDED } PointStatus;

/* Writes the curves end to end with their padding, and NaN at lattice points with no column. */
void lay_out_curves(const double *values, const Placement *at, const Padding *pad, double *out);

/* Sets blocked[i] for each of the `size` points of a curve whose window meets a NaN or an end. */
void block_incomplete(const Window *window, int curve, int size, unsigned char *blocked);

/* Writes the PointStatus of each column of one curve. `f` and `keep` are curves-by-columns, or
 * NULL. `keep` is positive for a wanted point, 0 for an unwanted one and negative for a missing
 * one. Adds the numbers of missing and of incomplete points to the two `counts`. */
void classify_points(const Placement *at, int curve, const double *f, const int *keep,
                     const unsigned char *blocked, unsigned char *status, int *counts);

/* Counts the runs of used points that are neighbours on the lattice, from the status of every
 * curve, end to end. Unless `curve` is NULL, also writes each run's curve, first column (both
 * from 1) and length. */
int find_runs(const Placement *at, const unsigned char *status, int *curve, int *column,
              int *length);

/* Linear interpolation of the points u[0..size-1] at the n places (t - start) / step. A place
 * outside them gives NaN, and one within rounding of a point reads no other. */
void interpolate_even(const double *u, int size, double start, double step, const double *t,
                      ptrdiff_t n, double *out);

#endif
