/* The scores of clusters of rows, and their correction for leverage. */
#ifndef FUNKERN_INFERENCE_SCORES_H
#define FUNKERN_INFERENCE_SCORES_H

#include "design.h"

/* The rows from `first` that share its segment and its cluster. */
stretch scores_run(const block *b, const int *cluster, int segment, int first);
/* score (width) += X[run, ]' r[run]. `work` has a value per row of the block. */
void scores_add_run(const block *b, stretch run, const double *r, double *work, double *score);

/* Rows z (rows x cols) with their weights, and their clusters as codes from 1 to `count`. */
typedef struct {
  int rows, cols, count;
  const double *z, *weight;
  const int *cluster;
} clustered_rows;

/* r = (I - H)^-power r, by at most `terms` terms of the binomial series, where H is each cluster's
 * own block of Z Z' W. A cluster stops once its squared score has fallen to 1e-5 of its first. */
void scores_restore(const runtime *host, const clustered_rows *x, double power, int terms,
                    double *r);

#endif
