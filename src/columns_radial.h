/* What the radial kind of column offers beside the products of columns.h. */
#ifndef FUNKERN_COLUMNS_RADIAL_H
#define FUNKERN_COLUMNS_RADIAL_H

#include "columns.h"

/* out (rows x the set's width) = g. */
void radial_store(const block *b, const column_set *set, double *out);

#endif
