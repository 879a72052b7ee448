/* A loss on the rows of a block. Each kind is one file, loss_<kind>.c, listed in loss.c. */
#ifndef FUNKERN_LOSS_H
#define FUNKERN_LOSS_H

/* A run of rows with the loss's settings. A NULL weight is 1. */
typedef struct {
  const double *y, *predictor, *weight;
  const double *prior, *offset; /* for a family: the user's weights and offset, or NULL */
  const double *blur;           /* for a family: each predictor's standard deviation, or NULL */
  const double *parameters;     /* as many as the kind has */
  int count;
  double gamma;   /* the size at which residuals are clipped */
  double damping; /* the share of score / residual that stands for a clipped row's curvature */
} loss_rows;

/* Writes a value per row, without its weight. */
typedef void (*loss_function)(loss_rows rows, double *out);

typedef struct {
  const char *name;
  int parameters;
  int whole_curves;        /* must each run be one whole curve? */
  loss_function size;      /* the signed size that is compared with gamma */
  loss_function score;     /* minus the loss's derivative in the predictor */
  loss_function curvature; /* its second derivative */
  loss_function spread; /* the clipped size squared, over its mean under the loss's law; or NULL */
} loss_kind;

/* NULL if there is none of this name. */
const loss_kind *loss_kind_named(const char *name);

/* The response less the predictor. */
static inline void loss_residuals(loss_rows rows, double *out) {
#ifdef _OPENMP
#pragma omp simd
#endif
  for (int i = 0; i < rows.count; i++) {
    out[i] = rows.y[i] - rows.predictor[i];
  }
}

#endif
