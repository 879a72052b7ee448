#include "ffi_block.h"
#include "ffi_penalty.h"
#include "shapes_prior.h"

static shape_problem read_problem(const runtime *host, SEXP local) {
  shape_problem problem = {.host = host};
  problem.gram = ffi_square(ffi_field(local, "gram"), &problem.grid.size, "gram");
  const int size = problem.grid.size;
  if (size < 3) {
    ffi_refuse("gram");
  }
  problem.grid.x = ffi_doubles(ffi_field(local, "position"), size, "position");
  problem.b = ffi_doubles(ffi_field(local, "b"), size, "b");
  problem.pilot = ffi_doubles(ffi_field(local, "pilot"), size, "pilot");
  problem.yy = ffi_number_in(local, "yy"), problem.dof = ffi_number_in(local, "dof");
  problem.ridge = ffi_number_in(local, "ridge");
  problem.causal = ffi_count_in(local, "causal", 0, 1);
  problem.discrete = ffi_count_in(local, "discrete", 0, 1);
  return problem;
}

SEXP ffi_shapes(SEXP local, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const shape_problem problem = read_problem(&host, local);
  const int size = problem.grid.size;
  shape_sum best[MOST_RIVALS + 1];
  shape_model model = shapes_new_model(&problem);
  const int count = shapes_search(model, best);
  shape_prior prior = {.basis = ffi_scratch((size_t)size * MOST_SHAPE_COLUMNS),
                       .shift = ffi_scratch((size_t)size * MOST_SHAPE_COLUMNS)};
  const char *names[] = {"estimate", "basis", "shifts", "charge", "kinds", ""};
  SEXP out = PROTECT(Rf_allocVector(VECSXP, count));
  for (int k = 0; k < count; k++) {
    SEXP one = SET_VECTOR_ELT(out, k, Rf_mkNamed(VECSXP, names));
    prior.estimate = ffi_vector_in(one, 0, size);
    shapes_prior(&model, best + k, &prior);
    SET_VECTOR_ELT(one, 1, ffi_copy_matrix(prior.basis, size, prior.columns));
    SET_VECTOR_ELT(one, 2, ffi_copy_matrix(prior.shift, size, prior.shifts));
    SET_VECTOR_ELT(one, 3, Rf_ScalarReal(prior.charge));
    int *kinds = INTEGER(ffi_new_element(one, 4, INTSXP, best[k].count));
    for (int j = 0; j < best[k].count; j++) {
      kinds[j] = (int)best[k].forms[j].kind + 1;
    }
  }
  UNPROTECT(1);
  return out;
}
