/* Routines that read a store of curves. */
#include "ffi_curves.h"

#include "curves_local.h"
#include "curves_store.h"

#include <limits.h>

/* Rows between checks for an interrupt. */
enum { PATIENCE = 4096 };

/* Some rows of a store, and a buffer that holds any one of them. */
typedef struct {
  curve_store store;
  const int *rows; /* NULL for all */
  int n;
  curve_buffer curve;
} selection;

/* Where curves have their own grids, each must pass admit_row() before it is read. */
static curve_store read_store(SEXP list) {
  SEXP values = ffi_field(list, "values");
  SEXP sizes = ffi_field(list, "sizes");
  curve_store store = {0};
  if (Rf_isNull(sizes)) {
    store.values = ffi_matrix(values, &store.n, &store.size, "values");
    store.grid = ffi_doubles(ffi_field(list, "grid"), store.size, "grid");
    return store;
  }
  store.n = ffi_short_length(sizes, "sizes");
  store.sizes = ffi_integers(sizes, store.n, "sizes");
  store.starts = ffi_doubles(ffi_field(list, "starts"), store.n, "starts");
  store.values = ffi_doubles(values, ANY_LENGTH, "values");
  store.grid = ffi_doubles(ffi_field(list, "grid"), XLENGTH(values), "grid");
  return store;
}

static void admit_row(curve_store *store, int row, R_xlen_t points) {
  if (row < 1 || row > store->n) {
    ffi_refuse("rows");
  }
  if (store->sizes != NULL) {
    const int size = store->sizes[row - 1];
    const double start = store->starts[row - 1];
    if (!(size >= 0 && start >= 0 && start + size <= (double)points)) {
      ffi_refuse("sizes");
    }
    store->size = size > store->size ? size : store->size;
  }
}

static int selected_row(const selection *chosen, int i) {
  return chosen->rows == NULL ? i + 1 : chosen->rows[i];
}

/* R's NULL for rows selects all. */
static selection select_rows(SEXP store, SEXP rows) {
  selection chosen = {.store = read_store(store)};
  chosen.n = Rf_isNull(rows) ? chosen.store.n : ffi_short_length(rows, "rows");
  chosen.rows = Rf_isNull(rows) ? NULL : ffi_integers(rows, chosen.n, "rows");
  const R_xlen_t points = XLENGTH(ffi_field(store, "values"));
  for (int i = 0; i < chosen.n; i++) {
    if (selected_row(&chosen, i) != NA_INTEGER) {
      admit_row(&chosen.store, selected_row(&chosen, i), points);
    }
  }
  const size_t room = (size_t)chosen.store.size + 1;
  chosen.curve.s = (double *)R_alloc(room, sizeof(double));
  chosen.curve.value = (double *)R_alloc(room, sizeof(double));
  chosen.curve.offset = (size_t *)R_alloc(room, sizeof(size_t));
  return chosen;
}

static const curve_buffer *read_selected(selection *chosen, int i) {
  if (i % PATIENCE == PATIENCE - 1) {
    R_CheckUserInterrupt();
  }
  curves_read(&chosen->store, selected_row(chosen, i), &chosen->curve);
  return &chosen->curve;
}

SEXP ffi_curves_scan(SEXP store) {
  const curve_store all = select_rows(store, R_NilValue).store;
  const char *names[] = {"prints", "observed", "finite", "stamp", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *prints = REAL(ffi_new_element(out, 0, REALSXP, all.n));
  int *observed = INTEGER(ffi_new_element(out, 1, INTSXP, all.n));
  const simd_kernels simd = simd_choose(simd_widest());
  SET_VECTOR_ELT(out, 2, Rf_ScalarLogical(curves_scan(&simd, &all, prints, observed)));
  const double grid_stamp = all.sizes == NULL ? curves_stamp(all.grid, (size_t)all.size) : 0;
  SET_VECTOR_ELT(out, 3, Rf_ScalarReal(grid_stamp + curves_stamp(prints, (size_t)all.n)));
  UNPROTECT(1);
  return out;
}

/* The rows that the codes point at, or NULL if any does not carry its row's fingerprint. */
SEXP ffi_curves_rows(SEXP codes, SEXP prints) {
  if (TYPEOF(codes) != CPLXSXP) {
    ffi_refuse("curves");
  }
  const int stored = ffi_short_length(prints, "curves");
  const double *print = ffi_doubles(prints, stored, "curves");
  const Rcomplex *code = COMPLEX_RO(codes);
  const R_xlen_t n = XLENGTH(codes);
  SEXP out = Rf_allocVector(INTSXP, n);
  int *rows = INTEGER(out);
  for (R_xlen_t i = 0; i < n; i++) {
    const double row = code[i].r;
    if (ISNAN(row)) {
      rows[i] = NA_INTEGER;
    } else if (row >= 1 && row <= stored && print[(int)row - 1] == code[i].i) {
      rows[i] = (int)row;
    } else {
      return R_NilValue;
    }
  }
  return out;
}

SEXP ffi_curves_points(SEXP store, SEXP rows) {
  selection chosen = select_rows(store, rows);
  const char *names[] = {"s", "value", "sizes", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  int *sizes = INTEGER(ffi_new_element(out, 2, INTSXP, chosen.n));
  R_xlen_t total = 0;
  for (int i = 0; i < chosen.n; i++) {
    sizes[i] = read_selected(&chosen, i)->size;
    total += sizes[i];
  }
  double *s = REAL(ffi_new_element(out, 0, REALSXP, total));
  double *value = REAL(ffi_new_element(out, 1, REALSXP, total));
  for (int i = 0; i < chosen.n; i++) {
    const curve_buffer *curve = read_selected(&chosen, i);
    for (int j = 0; j < curve->size; j++) {
      *s++ = curve->s[j];
      *value++ = curve->value[j];
    }
  }
  UNPROTECT(1);
  return out;
}

/* A row per curve: its first and last observed points, then its values there. */
SEXP ffi_curves_ends(SEXP store, SEXP rows) {
  selection chosen = select_rows(store, rows);
  const R_xlen_t n = chosen.n;
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, chosen.n, 4));
  double *ends = REAL(out);
  for (int i = 0; i < n; i++) {
    const curve_buffer *curve = read_selected(&chosen, i);
    const int last = curve->size - 1;
    ends[i] = last < 0 ? NA_REAL : curve->s[0];
    ends[i + n] = last < 0 ? NA_REAL : curve->s[last];
    ends[i + 2 * n] = last < 0 ? NA_REAL : curve->value[0];
    ends[i + 3 * n] = last < 0 ? NA_REAL : curve->value[last];
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_curves_interpolate(SEXP store, SEXP rows, SEXP grid, SEXP rule) {
  selection chosen = select_rows(store, rows);
  const int size = ffi_short_length(grid, "grid");
  const double *at = ffi_doubles(grid, size, "grid");
  const bridge_rule limits = {ffi_number(ffi_field(rule, "widest"), "widest"),
                              ffi_number(ffi_field(rule, "hidden"), "hidden"),
                              ffi_number(ffi_field(rule, "overhang"), "overhang"),
                              ffi_number(ffi_field(rule, "tolerance"), "tolerance"),
                              ffi_count_in(rule, "adaptive", 0, 1) == 1};
  SEXP out = PROTECT(ffi_new_matrix(chosen.n, size));
  for (int i = 0; i < chosen.n && size > 0; i++) {
    curves_interpolate(read_selected(&chosen, i), at, size, &limits, NA_REAL, REAL(out) + i,
                       (size_t)chosen.n);
  }
  UNPROTECT(1);
  return out;
}

static local_filter new_filter(SEXP degree, SEXP order, int size, int widest) {
  local_filter filter = {.degree = ffi_count(degree, 0, MAX_DEGREE, "degree")};
  filter.order = ffi_count(order, 0, filter.degree, "order");
  filter.s = ffi_scratch((size_t)size);
  filter.first = (int *)R_alloc((size_t)size + 1, sizeof(int));
  filter.weights = ffi_scratch((size_t)size * (size_t)widest);
  filter.work = ffi_scratch(2 * (size_t)widest);
  return filter;
}

/* The store's values, filtered with a window for each curve. */
SEXP ffi_curves_filter(SEXP store, SEXP windows, SEXP degree, SEXP order) {
  selection chosen = select_rows(store, R_NilValue);
  const int *window = ffi_integers(windows, chosen.n, "window");
  int widest = 0;
  for (int i = 0; i < chosen.n; i++) {
    widest = window[i] > widest && window[i] <= chosen.store.size ? window[i] : widest;
  }
  local_filter filter = new_filter(degree, order, chosen.store.size, widest);
  SEXP out = PROTECT(Rf_duplicate(ffi_field(store, "values")));
  for (int i = 0; i < chosen.n; i++) {
    const curve_buffer *curve = read_selected(&chosen, i);
    if (curve->size == 0) {
      continue;
    }
    if (window[i] <= filter.degree || window[i] > curve->size) {
      ffi_refuse("window");
    }
    curves_filter(&filter, curve, window[i], REAL(out));
  }
  UNPROTECT(1);
  return out;
}
