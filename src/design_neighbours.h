/* The parts of design.h for a block whose filter runs across a field. */
#ifndef FUNKERN_DESIGN_NEIGHBOURS_H
#define FUNKERN_DESIGN_NEIGHBOURS_H

#include "design.h"

void neighbours_forward(const block *b, double *values);
void neighbours_adjoint(const block *b, double *values);
row_pages neighbours_pages(const block *b);
void neighbours_rows(const block *b, const int *rows, int count, double *out, size_t ld,
                     const row_workspace *work);
/* sums (count x count, zeroed) = the products of r at a row's neighbours, over the rows that have
 * them all. */
void neighbours_products(const block *b, const double *r, double *sums);

#endif
