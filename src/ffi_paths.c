/* The Tikhonov paths of a kernel's candidate priors. A path is one vector: the tridiagonal
 * reduction of the Gram matrix under its prior. */
#include "cosines.h"
#include "ffi_block.h"
#include "ffi_engine.h"
#include "ffi_moments.h"
#include "tikhonov.h"

#include <string.h>

static R_xlen_t path_length(int size) { return (R_xlen_t)size * (size + 3); }

static tridiagonal read_path(SEXP path, int size) {
  ffi_doubles(path, path_length(size), "paths");
  double *vectors = REAL(path) + (size_t)size * size;
  return (tridiagonal){size, REAL(path), vectors, vectors + size, vectors + 2 * (size_t)size};
}

/* The standard deviations of a basis's leading coefficients, of which there are `most`. */
static const double *read_prior(SEXP priors, int m, int most, int *size) {
  SEXP prior = VECTOR_ELT(priors, m);
  *size = ffi_short_length(prior, "priors");
  if (*size < 1 || *size > most) {
    ffi_refuse("priors");
  }
  return ffi_doubles(prior, *size, "priors");
}

SEXP ffi_cosines(SEXP angles, SEXP count, SEXP envelope, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const double *at = ffi_doubles(angles, ANY_LENGTH, "grid");
  const int columns = ffi_count(count, 1, 1 << 24, "resolution");
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, Rf_length(angles), columns));
  cosine_columns(&host, at, ffi_optional(envelope, XLENGTH(angles), "envelope"), Rf_length(angles),
                 columns, REAL(out));
  UNPROTECT(1);
  return out;
}

/* A path for each of the priors on one basis, whose Gram matrix is given. */
SEXP ffi_factorise_paths(SEXP gram, SEXP priors, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  int most = 0, size = 0;
  const double *values = ffi_square(gram, &most, "gram");
  const int count = ffi_list_length(priors, "priors");
  SEXP out = PROTECT(Rf_allocVector(VECSXP, count));
  for (int m = 0; m < count; m++) {
    const double *prior = read_prior(priors, m, most, &size);
    const tridiagonal path =
        read_path(SET_VECTOR_ELT(out, m, ffi_new_vector(path_length(size))), size);
    tikhonov_factorise(&host, as_matrix(values, most, most), prior, &path);
  }
  UNPROTECT(1);
  return out;
}

/* Reads the paths one by one. A set's `products` with the response serve all its priors. */
typedef struct {
  const runtime *host;
  SEXP sets, priors, factors;
  const int *of_set;
  matrix b;
  int count, longest, set, width;
  double *products, *rhs;
} path_reader;

static path_reader start_reading(const runtime *host, SEXP paths, SEXP b) {
  path_reader r = {.host = host, .priors = ffi_field(paths, "priors")};
  r.sets = ffi_field(paths, "sets"), r.factors = ffi_field(paths, "factors");
  r.count = ffi_list_length(r.priors, "priors");
  r.of_set = ffi_integers(ffi_field(paths, "of_set"), r.count, "paths");
  r.b = as_matrix(ffi_doubles(b, ANY_LENGTH, "b"), ffi_short_length(b, "b"), 1);
  if (ffi_list_length(r.factors, "factors") != r.count) {
    ffi_refuse("factors");
  }
  for (int m = 0; m < r.count; m++) {
    r.longest = larger(r.longest, ffi_short_length(VECTOR_ELT(r.priors, m), "priors"));
  }
  r.products = ffi_scratch(2 * (size_t)r.longest), r.rhs = r.products + r.longest;
  return r;
}

static void read_set(path_reader *r, int set) {
  if (set < 1 || set > ffi_list_length(r->sets, "sets")) {
    ffi_refuse("sets");
  }
  basis own = ffi_basis(ffi_field(VECTOR_ELT(r->sets, set - 1), "basis"));
  if (own.columns.rows != r->b.rows) {
    ffi_refuse("basis");
  }
  r->set = set, r->width = own.columns.cols = smaller(own.columns.cols, r->longest);
  moments_basis_cross(r->host, own, r->b, memset(r->products, 0, r->width * sizeof(double)));
}

/* Path m, whose right-hand side is then in `rhs`. */
static tridiagonal read_problem(path_reader *r, int m) {
  if (r->set == 0 || r->of_set[m] != r->set) {
    read_set(r, r->of_set[m]);
  }
  int size = 0;
  const double *prior = read_prior(r->priors, m, r->width, &size);
  for (int j = 0; j < size; j++) {
    r->rhs[j] = prior[j] * r->products[j];
  }
  return read_path(VECTOR_ELT(r->factors, m), size);
}

/* `ridges` has a column per path, as has each matrix returned. The norms cost as much as the rest,
 * and are zero unless they are asked for. */
SEXP ffi_path_values(SEXP paths, SEXP b, SEXP ridges, SEXP norms, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  path_reader reader = start_reading(&host, paths, b);
  int count = 0, members = 0;
  const double *ridge = ffi_matrix(ridges, &count, &members, "ridges");
  if (members != reader.count) {
    ffi_refuse("ridges");
  }
  double *work =
      ffi_count(norms, 0, 1, "norms") ? host.allocate(tikhonov_work(reader.longest)) : NULL;
  const char *names[] = {"explained", "edf", "log_det", "norm", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *values[4];
  for (int k = 0; k < 4; k++) {
    values[k] = ffi_matrix_in(out, k, count, members);
  }
  for (int m = 0; m < members; m++) {
    const size_t at = (size_t)m * count;
    const tridiagonal path = read_problem(&reader, m);
    const path_values along = {values[0] + at, values[1] + at, values[2] + at, values[3] + at,
                               work};
    tikhonov_values(&host, &path, reader.rhs, ridge + at, count, &along);
  }
  UNPROTECT(1);
  return out;
}

/* The coefficients along one path, in units of their prior deviations. */
SEXP ffi_path_solve(SEXP paths, SEXP b, SEXP member, SEXP ridges, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  path_reader reader = start_reading(&host, paths, b);
  const double *ridge = ffi_doubles(ridges, ANY_LENGTH, "ridges");
  const tridiagonal path = read_problem(&reader, ffi_count(member, 1, reader.count, "member") - 1);
  SEXP out = PROTECT(ffi_new_matrix(path.size, Rf_length(ridges)));
  tikhonov_solve(&host, &path, reader.rhs, ridge, Rf_length(ridges), REAL(out));
  UNPROTECT(1);
  return out;
}
