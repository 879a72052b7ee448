/* Stored curves: reading them, and their fingerprints. */
#ifndef FUNKERN_CURVES_STORE_H
#define FUNKERN_CURVES_STORE_H

#include "hash.h"
#include "simd.h"

#include <stdbool.h>
#include <stddef.h>

/* n curves. With sizes NULL, values is n x size on one grid, NaN where unobserved. Otherwise values
 * and grid hold all points, curve i has sizes[i] of them from starts[i], and size is the most. */
typedef struct {
  const double *values;
  const double *grid;
  const int *sizes;
  const double *starts;
  int n;
  int size;
} curve_store;

/* The observed points of one curve, and their offsets in the store's values. */
typedef struct {
  double *s;
  double *value;
  size_t *offset;
  int size;
} curve_buffer;

/* Reads a row, counted from 1; a row below 1 is a missing curve. */
void curves_read(const curve_store *store, int row, curve_buffer *curve);

/* prints[i] is a whole number below 2^52 that depends only on curve i's observed points, so it is
 * the same in either kind of store; observed[i] counts them. Returns whether none is infinite. */
bool curves_scan(const simd_kernels *simd, const curve_store *store, double *prints, int *observed);

/* A fingerprint of n numbers in their order. */
double curves_stamp(const double *x, size_t n);

#endif
