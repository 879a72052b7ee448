/* A Gram matrix, laid out for products with the columns of one shape at a time. */
#ifndef FUNKERN_SHAPES_GRAM_H
#define FUNKERN_SHAPES_GRAM_H

#include "runtime.h"
#include "shapes.h"

/* The matrix is the sum of these two triangles, each with half of its diagonal. */
typedef enum { UPPER_TRIANGLE, LOWER_TRIANGLE } triangle;

typedef struct {
  const runtime *host;
  size_t size, ld; /* ld is that of a product, a whole number of panels */
  double *panels;
} shape_gram;

shape_gram shapes_pack_gram(const runtime *host, const double *gram, int size);
/* Adds to `out` (ld x SHAPE_COLUMNS), in rows [first, end) at least, a triangle times the columns.
 */
void shapes_gram_times(const shape_gram *gram, triangle part, const shape_columns *columns,
                       int first, int end, double *out);

#endif
