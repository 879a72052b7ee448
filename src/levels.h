/* A matrix with a small square block for each level of a random effect. */
#ifndef FUNKERN_LEVELS_H
#define FUNKERN_LEVELS_H

#include "linalg.h"

/* out (zeroed) = the block-diagonal matrix times x. With q effects, `blocks` has q columns. Its
 * rows, like those of x and out, run over the levels of the first effect, then of the next. */
void levels_times(const runtime *host, matrix blocks, matrix x, double *out);

#endif
