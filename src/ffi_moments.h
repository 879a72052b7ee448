#ifndef FUNKERN_FFI_MOMENTS_H
#define FUNKERN_FFI_MOMENTS_H

#include "ffi.h"
#include "moments.h"

/* A matrix, or a vector that stands for a diagonal one. */
basis ffi_basis(SEXP x);

#endif
