/* A kernel's candidate priors. In R a family is list(basis, priors), and a path is a matrix of the
 * reflectors and three more columns. Values for each path, or for each coefficient, run end to end
 * over the families. */
#include "ffi_engine.h"
#include "ffi_moments.h"
#include "priors.h"

typedef struct {
  family *families;
  int count, points, paths, coefficients;
} dictionary;

static family read_family(SEXP x) {
  SEXP priors = ffi_field(x, "priors");
  const int count = ffi_list_length(priors, "priors");
  const basis shared = ffi_basis(ffi_field(x, "basis"));
  prior *members = (prior *)R_alloc((size_t)count + 1, sizeof(prior));
  for (int m = 0; m < count; m++) {
    SEXP member = VECTOR_ELT(priors, m);
    members[m] = (prior){ffi_doubles(member, ANY_LENGTH, "priors"), Rf_length(member)};
    if (members[m].size < 1 || members[m].size > shared.columns.cols) {
      ffi_refuse("priors");
    }
  }
  return (family){shared, members, count};
}

static dictionary read_dictionary(SEXP families) {
  dictionary d = {.count = ffi_list_length(families, "families")};
  d.families = (family *)R_alloc((size_t)d.count + 1, sizeof(family));
  for (int k = 0; k < d.count; k++) {
    const family f = d.families[k] = read_family(VECTOR_ELT(families, k));
    if (k > 0 && f.shared.columns.rows != d.points) {
      ffi_refuse("families");
    }
    d.points = f.shared.columns.rows, d.paths += f.count, d.coefficients += f.shared.columns.cols;
  }
  return d;
}

static tridiagonal path_in(double *memory, int size) {
  double *vectors = memory + (size_t)size * size;
  return (tridiagonal){size, memory, vectors, vectors + size, vectors + 2 * (size_t)size};
}

SEXP ffi_cosines(SEXP angles, SEXP count, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const double *at = ffi_doubles(angles, ANY_LENGTH, "grid");
  const int columns = ffi_count(count, 1, 1 << 24, "resolution");
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, Rf_length(angles), columns));
  priors_cosines(&host, at, Rf_length(angles), columns, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_factorise_paths(SEXP held, SEXP columns, SEXP families, SEXP link, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const moments a = ffi_moments(held, columns);
  const dictionary d = read_dictionary(families);
  const matrix linked = ffi_columns(link, d.points, "link");
  const char *names[] = {"paths", "traces", "information", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  SEXP stored = SET_VECTOR_ELT(out, 0, Rf_allocVector(VECSXP, d.paths));
  double *traces = ffi_vector_in(out, 1, d.paths);
  double *information = ffi_vector_in(out, 2, d.coefficients);
  tridiagonal *paths = (tridiagonal *)R_alloc((size_t)d.paths + 1, sizeof(tridiagonal));
  for (int k = 0, path = 0; k < d.count; k++) {
    const family f = d.families[k];
    for (int m = 0; m < f.count; m++) {
      const int size = f.members[m].size;
      paths[m] = path_in(ffi_matrix_in(stored, path + m, size, size + 3), size);
    }
    if (d.points != a.held.rows ||
        priors_factorise(&host, f, a, linked, paths, traces + path, information) != STATUS_OK) {
      ffi_refuse("gram");
    }
    path += f.count, information += f.shared.columns.cols;
  }
  UNPROTECT(1);
  return out;
}

typedef struct {
  tridiagonal factor;
  double *rhs;
} posed_path;

/* Every path of a set, with its right-hand side for the response whose products are b. */
static const posed_path *pose_paths(const runtime *host, SEXP set, SEXP b, int *count) {
  const dictionary d = read_dictionary(ffi_field(set, "families"));
  const matrix products = as_matrix(ffi_doubles(b, d.points, "b"), d.points, 1);
  SEXP stored = ffi_field(set, "paths");
  if ((*count = ffi_list_length(stored, "paths")) != d.paths) {
    ffi_refuse("paths");
  }
  posed_path *paths = (posed_path *)R_alloc((size_t)d.paths + 1, sizeof(posed_path));
  for (int k = 0, path = 0; k < d.count; k++) {
    const family f = d.families[k];
    const size_t width = f.shared.columns.cols;
    double *projected = ffi_scratch(width * (f.count + 1));
    basis_cross(host, f.shared, products, projected);
    for (int m = 0; m < f.count; m++, path++) {
      const int size = f.members[m].size;
      ffi_doubles(VECTOR_ELT(stored, path), (R_xlen_t)size * (size + 3), "paths");
      paths[path] =
          (posed_path){path_in(REAL(VECTOR_ELT(stored, path)), size), projected + width * (m + 1)};
      priors_rhs(f.members[m], projected, paths[path].rhs);
    }
  }
  return paths;
}

/* ridges has a column per path, as has each matrix returned. */
SEXP ffi_path_values(SEXP set, SEXP target, SEXP ridges, SEXP norms, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const path_response response = {ffi_number_in(target, "yy"), ffi_number_in(target, "floor"),
                                  ffi_number_in(target, "dof")};
  int count = 0, columns = 0, members = 0;
  const double *ridge = ffi_matrix(ridges, &count, &columns, "ridges");
  const posed_path *paths = pose_paths(&host, set, ffi_field(target, "b"), &members);
  if (columns != members) {
    ffi_refuse("ridges");
  }
  const char *names[] = {"penalised", "edf", "score", "norm", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *values[4] = {NULL};
  for (int k = 0, kinds = 3 + ffi_count(norms, 0, 1, "norms"); k < kinds; k++) {
    values[k] = ffi_matrix_in(out, k, count, members);
  }
  for (size_t path = 0, at = 0; path < (size_t)members; path++, at += count) {
    const path_values column = {values[0] + at, values[1] + at, values[2] + at,
                                values[3] ? values[3] + at : NULL};
    tikhonov_values(&host, &paths[path].factor, paths[path].rhs, ridge + at, count, &column);
    priors_score(response, count, &column);
  }
  UNPROTECT(1);
  return out;
}

/* For each path, its coefficients with a column per ridge. */
SEXP ffi_path_solve(SEXP set, SEXP b, SEXP ridges, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  int count = 0, columns = 0, members = 0;
  const double *ridge = ffi_matrix(ridges, &count, &columns, "ridges");
  const posed_path *paths = pose_paths(&host, set, b, &members);
  if (columns != members) {
    ffi_refuse("ridges");
  }
  SEXP out = PROTECT(Rf_allocVector(VECSXP, members));
  for (int path = 0; path < members; path++, ridge += count) {
    const tridiagonal *factor = &paths[path].factor;
    tikhonov_solve(&host, factor, paths[path].rhs, ridge, count,
                   ffi_matrix_in(out, path, factor->size, count));
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_average_ridges(SEXP ridges, SEXP edf, SEXP score) {
  int count = 0, members = 0;
  const double *ridge = ffi_matrix(ridges, &count, &members, "ridges");
  const double *edfs = ffi_doubles(edf, XLENGTH(ridges), "edf");
  const double *scores = ffi_doubles(score, XLENGTH(ridges), "score");
  const char *names[] = {"ridge", "edf", "score", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *values[3];
  for (int k = 0; k < 3; k++) {
    values[k] = ffi_vector_in(out, k, members);
  }
  for (size_t path = 0, at = 0; path < (size_t)members; path++, at += count) {
    const path_average mean = priors_average_path(ridge + at, edfs + at, scores + at, count);
    values[0][path] = mean.ridge, values[1][path] = mean.edf, values[2][path] = mean.score;
  }
  UNPROTECT(1);
  return out;
}

/* Families share no coefficients, so their covariances add, each by its squared weight. */
SEXP ffi_average_priors(SEXP families, SEXP choice, SEXP per_lambda) {
  const dictionary d = read_dictionary(families);
  const double *weight = ffi_doubles(ffi_field(choice, "weight"), d.paths, "weight");
  const double *lambda = ffi_doubles(ffi_field(choice, "lambda"), d.paths, "lambda");
  const double *information =
      ffi_doubles(ffi_field(choice, "information"), d.coefficients, "information");
  double *shares = ffi_scratch(d.count), total = 0;
  int used = 0;
  for (int k = 0, path = 0; k < d.count; path += d.families[k++].count) {
    for (int m = 0; m < d.families[k].count; m++) {
      shares[k] += weight[path + m];
    }
    total += shares[k] * shares[k], used += priors_used(d.families[k], weight + path);
  }
  total *= ffi_number(per_lambda, "per_lambda");
  SEXP out = PROTECT(ffi_new_matrix(d.points, used));
  double *columns = REAL(out);
  for (int k = 0; k < d.count; k++) {
    const family f = d.families[k];
    priors_average(f, weight, lambda, information, shares[k] * shares[k] / total, columns);
    columns += (size_t)d.points * priors_used(f, weight);
    weight += f.count, lambda += f.count, information += f.shared.columns.cols;
  }
  UNPROTECT(1);
  return out;
}
