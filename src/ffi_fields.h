/* The parts of a block that only fields have. */
#ifndef FUNKERN_FFI_FIELDS_H
#define FUNKERN_FFI_FIELDS_H

#include "columns.h"
#include "ffi.h"

/* Reads a set's sweeps, and returns how far they reach from an output on either side. */
int ffi_sweeps(SEXP x, column_set *set);
const neighbourhood *ffi_neighbourhood(SEXP x, const block *b);

#endif
