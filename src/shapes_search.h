/* A greedy search for the few shapes whose sum best explains a kernel's local problem. */
#ifndef FUNKERN_SHAPES_SEARCH_H
#define FUNKERN_SHAPES_SEARCH_H

#include "shapes_fit.h"

enum { MOST_RIVALS = 3 };

typedef struct {
  int count;
  shape forms[MOST_SHAPES];
  double score;
} shape_sum;

/* Minus twice the log of the prior odds of so many shapes, against one. */
double shapes_count_charge(int count);
/* Sets the best sums that differ in their kinds, best first, and then the best sum of windows if
 * that is not among them. Returns how many there are: at most MOST_RIVALS + 1. */
int shapes_search(shape_model model, shape_sum *best);

#endif
