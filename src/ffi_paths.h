/* Reading dictionaries of priors from R, where a family is list(basis, priors, odds). */
#ifndef FUNKERN_FFI_PATHS_H
#define FUNKERN_FFI_PATHS_H

#include "ffi_moments.h"
#include "paths.h"

/* Checks that the kernel's columns, from the 0-based `first`, lie among `width`. */
dictionary ffi_dictionary(SEXP families, int first, int width);
/* A set of paths as R holds it, unprotected. */
SEXP ffi_wrap_paths(const path_set *set, SEXP families, SEXP memory);

#endif
