/* Tikhonov paths, for the criteria that R applies. */
#include "ffi_paths.h"
#include "ffi_engine.h"

static family read_family(SEXP x) {
  SEXP priors = ffi_field(x, "priors");
  const int count = ffi_list_length(priors, "priors");
  const basis shared = ffi_basis(ffi_field(x, "basis"));
  prior *members = (prior *)R_alloc((size_t)count + 1, sizeof(prior));
  int usable = count > 0;
  for (int m = 0; m < count; m++) {
    SEXP member = VECTOR_ELT(priors, m);
    members[m] = (prior){ffi_doubles(member, ANY_LENGTH, "priors"), Rf_length(member)};
    usable &= members[m].size > 0 && members[m].size <= shared.columns.cols;
  }
  if (!usable) {
    ffi_refuse("priors");
  }
  return (family){shared, members, count, ffi_number_in(x, "odds")};
}

dictionary ffi_dictionary(SEXP families, int first, int width) {
  const int count = ffi_list_length(families, "families");
  family *read = (family *)R_alloc((size_t)count + 1, sizeof(family));
  dictionary d = {.families = read, .count = count};
  int aligned = count > 0;
  for (int k = 0; k < count; k++) {
    read[k] = read_family(VECTOR_ELT(families, k));
    d.points = read[0].shared.columns.rows;
    d.members += read[k].count, d.mixed += mixed_coefficients(read[k]);
    d.widest = larger(d.widest, read[k].shared.columns.cols);
    aligned &= read[k].shared.columns.rows == d.points;
  }
  if (!aligned || d.points < 1 || d.points > width - first) {
    ffi_refuse("families");
  }
  return d;
}

SEXP ffi_wrap_paths(const path_set *set, SEXP families, SEXP memory) {
  const char *names[] = {"first", "others", "others_edf", "families", "memory", ""};
  const double numbers[] = {set->first + 1, set->others, *set->others_edf};
  SEXP out = ffi_new_record(names, numbers, 3);
  SET_VECTOR_ELT(out, 3, families);
  SET_VECTOR_ELT(out, 4, memory);
  return out;
}

static path_set read_paths(SEXP x, int width) {
  const int first = ffi_count_in(x, "first", 1, width) - 1;
  const int others = ffi_count_in(x, "others", 0, 1 << 24);
  const dictionary d = ffi_dictionary(ffi_field(x, "families"), first, width);
  SEXP memory = ffi_field(x, "memory");
  ffi_doubles(memory, (R_xlen_t)paths_length(d, width, others), "memory");
  return paths_in(REAL(memory), d, first, width, others);
}

SEXP ffi_cosines(SEXP angles, SEXP count, SEXP envelope, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const double *at = ffi_doubles(angles, ANY_LENGTH, "grid");
  const int columns = ffi_count(count, 1, 1 << 24, "resolution");
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, Rf_length(angles), columns));
  priors_cosines(&host, at, ffi_optional(envelope, XLENGTH(angles), "envelope"), Rf_length(angles),
                 columns, REAL(out));
  UNPROTECT(1);
  return out;
}

/* `kernel` has a first column and families. NULL if `others` are collinear. */
SEXP ffi_factorise_paths(SEXP kernel, SEXP held, SEXP others, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const moments a = ffi_moments(held, R_NilValue);
  const int width = a.held.rows;
  SEXP families = ffi_field(kernel, "families");
  const int first = ffi_count_in(kernel, "first", 1, width) - 1;
  const dictionary d = ffi_dictionary(families, first, width);
  const matrix columns = ffi_columns(ffi_field(others, "basis"), width, "basis");
  const double *ridge = ffi_doubles(ffi_field(others, "ridge"), columns.cols, "ridge");
  SEXP memory = PROTECT(ffi_new_vector((R_xlen_t)paths_length(d, width, columns.cols)));
  const path_set set = paths_in(REAL(memory), d, first, width, columns.cols);
  const status result = paths_factorise(&host, &set, a, (penalised_basis){columns, ridge});
  SEXP out = ffi_wrap_paths(&set, families, memory);
  UNPROTECT(1);
  return result == STATUS_OK ? out : R_NilValue;
}

/* ridges has a column per path, as has each matrix returned. */
SEXP ffi_path_values(SEXP paths, SEXP target, SEXP ridges, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  SEXP b = ffi_field(target, "b");
  const path_target response = {ffi_doubles(b, ANY_LENGTH, "b"), ffi_number_in(target, "yy"),
                                ffi_number_in(target, "size")};
  const path_set set = read_paths(paths, Rf_length(b));
  int count = 0, members = 0;
  const double *ridge = ffi_matrix(ridges, &count, &members, "ridges");
  if (members != set.priors.members) {
    ffi_refuse("ridges");
  }
  const char *names[] = {"penalised", "edf", "score", "norm", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *values[4];
  for (int k = 0; k < 4; k++) {
    values[k] = ffi_matrix_in(out, k, count, members);
  }
  paths_score(&host, &set, response, ridge, count,
              &(path_values){values[0], values[1], values[2], values[3]});
  UNPROTECT(1);
  return out;
}

SEXP ffi_path_solve(SEXP paths, SEXP b, SEXP member, SEXP ridges, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const double *products = ffi_doubles(b, ANY_LENGTH, "b");
  const double *ridge = ffi_doubles(ridges, ANY_LENGTH, "ridges");
  const path_set set = read_paths(paths, Rf_length(b));
  const int path = ffi_count(member, 1, set.priors.members, "member") - 1;
  SEXP out = PROTECT(ffi_new_matrix(set.width, Rf_length(ridges)));
  paths_solve(&host, &set, products, path, ridge, Rf_length(ridges), REAL(out));
  UNPROTECT(1);
  return out;
}
