#include "ffi_fields.h"

#include "columns_radial.h"
#include "ffi_block.h"
#include "ffi_operator.h"

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

enum { FARTHEST = INT_MAX / 4 };

static const int *bounded(SEXP list, const char *name, R_xlen_t length, int lower, int upper) {
  const int *values = ffi_integers(ffi_field(list, name), length, name);
  for (R_xlen_t i = 0; i < length; i++) {
    if (values[i] < lower || values[i] > upper) {
      ffi_refuse(name);
    }
  }
  return values;
}

static void read_terms(SEXP x, int width, stencil_sweep *s) {
  int pair = 0;
  s->weights = ffi_matrix(ffi_field(x, "weights"), &pair, &s->term_count, "weights");
  s->terms = bounded(x, "terms", 3 * (R_xlen_t)s->term_count, 0, SWEEP_ROOM - SWEEP_CELLS);
  for (size_t t = 0; t < (size_t)s->term_count; t++) {
    if (pair != 2 || s->terms[3 * t + 2] >= width) {
      ffi_refuse("terms");
    }
  }
}

static stencil_sweep read_sweep(SEXP x, int width) {
  stencil_sweep s = {.folds = ffi_short_length(ffi_field(x, "signs"), "signs"),
                     .line_count = ffi_short_length(ffi_field(x, "reaches"), "reaches"),
                     .pitch = ffi_count_in(x, "pitch", SWEEP_CELLS, SWEEP_ROOM),
                     .mirror = ffi_number_in(x, "mirror"),
                     .cell = ffi_count_in(x, "cell", -FARTHEST, FARTHEST),
                     .role = (cell_role)ffi_count_in(x, "role", CELL_UNUSED, CELL_MULTIPLIES)};
  if ((s.folds != 2 && s.folds != 4 && s.folds != 8) || s.line_count > SWEEP_ROOM / s.pitch) {
    ffi_refuse("sweeps");
  }
  s.signs = ffi_doubles(ffi_field(x, "signs"), s.folds, "signs");
  s.reaches = bounded(x, "reaches", s.line_count, 0, (s.pitch - SWEEP_CELLS) / 2);
  s.offsets = bounded(x, "offsets", (R_xlen_t)s.folds * s.line_count, -FARTHEST, FARTHEST);
  read_terms(x, width, &s);
  return s;
}

int ffi_sweeps(SEXP x, column_set *set) {
  set->sweep_count = ffi_list_length(x, "sweeps");
  stencil_sweep *sweeps = (stencil_sweep *)R_alloc(set->sweep_count + 1, sizeof(stencil_sweep));
  int reach = 0;
  for (int k = 0; k < set->sweep_count; k++) {
    const stencil_sweep s = sweeps[k] = read_sweep(VECTOR_ELT(x, k), set->width);
    reach = larger(reach, abs(s.cell));
    for (int i = 0; i < s.folds * s.line_count; i++) {
      reach = larger(reach, abs(s.offsets[i]) + s.reaches[i / s.folds]);
    }
  }
  set->sweeps = sweeps;
  return reach;
}

const neighbourhood *ffi_neighbourhood(SEXP x, const block *b) {
  neighbourhood *n = (neighbourhood *)R_alloc(1, sizeof(neighbourhood));
  int tap_count = 0, pattern_count = 0;
  *n = (neighbourhood){.span = ffi_count_in(x, "span", 1, FARTHEST),
                       .piece_count = ffi_short_length(ffi_field(x, "patterns"), "patterns")};
  n->taps = ffi_matrix(ffi_field(x, "taps"), &tap_count, &pattern_count, "taps");
  n->count = tap_count / n->span;
  n->patterns = bounded(x, "patterns", n->piece_count, 1, pattern_count);
  n->starts = bounded(x, "starts", (R_xlen_t)n->piece_count + 1, 0, b->rows);
  n->backs = bounded(x, "backs", (R_xlen_t)n->count * n->piece_count, -1, b->rows);
  int valid = n->starts[0] == 0 && n->starts[n->piece_count] == b->rows;
  for (size_t piece = 0; piece < (size_t)n->piece_count; piece++) {
    valid &= n->starts[piece] < n->starts[piece + 1];
    for (size_t k = 0; k < (size_t)n->count; k++) {
      const int back = n->backs[piece * n->count + k];
      valid &= back < 0 || (back >= n->span - 1 && back <= n->starts[piece]);
      n->reach = larger(n->reach, back);
    }
  }
  if (!valid) {
    ffi_refuse("neighbours");
  }
  return n;
}

/* Touching new memory in small pages costs as much as the sweep that fills it. This is only advice,
 * so its result does not matter. */
static void prefer_huge_pages(SEXP x) {
#ifdef MADV_HUGEPAGE
  const size_t page = (size_t)1 << 21, bytes = XLENGTH(x) * sizeof(double);
  const size_t skipped = (page - (uintptr_t)REAL(x) % page) % page;
  if (bytes >= skipped + page) {
    (void)madvise((char *)REAL(x) + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
  }
#else
  (void)x;
#endif
}

/* Of a block with one set, which is radial. */
SEXP ffi_radial_columns(SEXP x, SEXP settings) {
  const block b = ffi_block(x, settings, PROTECT(Rf_allocVector(VECSXP, 1)));
  if (b.set_count != 1 || b.sets->kind->inputs != SWEPT) {
    ffi_refuse("columns");
  }
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, b.rows, b.width));
  prefer_huge_pages(out);
  radial_store(&b, b.sets, REAL(out));
  UNPROTECT(2);
  return out;
}
