/* Linear algebra at the sizes where a BLAS spends its time on overheads, and the reference one is
 * many times slower than the vector loops. Only linalg.c calls these. */
#ifndef FUNKERN_SMALL_H
#define FUNKERN_SMALL_H

#include "linalg.h"

enum { SMALL_SIZE = 256 };

/* out += a'b if transposed, else a b. */
void small_multiply(const runtime *host, int transposed, matrix a, matrix b, double *out);
/* Reduces the leading `size` columns, to the result that LAPACK's dsytd2 gives. */
void small_tridiagonalise(const runtime *host, const tridiagonal *t, int size);

#endif
