/* Reading Gram matrices and bases from R. */
#ifndef FUNKERN_FFI_MOMENTS_H
#define FUNKERN_FFI_MOMENTS_H

#include "ffi_block.h"
#include "moments.h"

/* A list that holds `gram` or `rows`. `columns` is NULL, or consecutive places in it. */
moments ffi_moments(SEXP x, SEXP columns);
/* A matrix, or a vector that stands for a diagonal one. */
basis ffi_basis(SEXP x);
/* A matrix with this many rows. */
matrix ffi_columns(SEXP x, int rows, const char *what);

#endif
