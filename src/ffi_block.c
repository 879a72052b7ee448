#include "ffi_block.h"

#include "ffi_fields.h"

#include <R_ext/Utils.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>

enum { MOST_THREADS = 256, MOST_COLUMNS = 1 << 24 };

typedef struct {
  SEXP set, holder;
} custom_context;

static double *allocate(size_t length) { return (double *)R_alloc(length + 1, sizeof(double)); }

static void transform(double *z, int length, int inverse) {
  SEXP input = PROTECT(Rf_allocVector(CPLXSXP, length));
  memcpy(COMPLEX(input), z, length * sizeof(Rcomplex));
  SEXP output = PROTECT(ffi_call_back("fft", input, PROTECT(Rf_ScalarLogical(inverse))));
  memcpy(z, COMPLEX_RO(output), length * sizeof(Rcomplex));
  UNPROTECT(3);
  R_CheckUserInterrupt();
}

runtime ffi_runtime(SEXP settings) {
  const int *values = ffi_integers(settings, 2, "settings");
  return (runtime){.allocate = allocate,
                   .mark = vmaxget,
                   .release = vmaxset,
                   .transform = transform,
                   .poll = R_CheckUserInterrupt,
                   .threads = larger(1, smaller(values[0], MOST_THREADS)),
                   .simd = simd_choose((simd_level)larger(0, smaller(values[1], SIMD_AVX512)))};
}

static const double *custom_rows(const void *context, const int *rows, int count, int width) {
  const custom_context *custom = context;
  SEXP index = PROTECT(Rf_allocVector(INTSXP, count));
  for (int i = 0; i < count; i++) {
    INTEGER(index)[i] = rows[i] + 1;
  }
  SEXP values = ffi_call_back("custom_rows", custom->set, index);
  SET_VECTOR_ELT(custom->holder, 0, values);
  UNPROTECT(1);
  return ffi_doubles(values, (R_xlen_t)count * width, "rows");
}

/* Channels are the columns of `series`, or lie a `stride` apart in `values` as a field's lines do.
 */
static void read_channels(SEXP x, column_set *set) {
  SEXP reducer = ffi_field(x, "reducer");
  if (Rf_isNull(ffi_field(x, "stride"))) {
    set->values = ffi_matrix(ffi_field(x, "series"), &set->stride, &set->channels, "series");
  } else {
    set->stride = ffi_count_in(x, "stride", 1, INT_MAX / 2);
    set->channels = ffi_count_in(x, "channels", 1, MOST_COLUMNS);
  }
  set->lag_count = ffi_short_length(ffi_field(x, "lags"), "lags");
  if (set->channels < 1 || set->width % set->channels != 0) {
    ffi_refuse("series");
  }
  const R_xlen_t size = (R_xlen_t)set->lag_count * (set->width / set->channels);
  set->reducer = ffi_optional(reducer, size, "reducer");
}

static void read_windows(SEXP x, const block *b, column_set *set) {
  R_xlen_t length = set->stride;
  if (!set->values) {
    SEXP inputs = ffi_field(x, "values");
    set->values = ffi_doubles(inputs, ANY_LENGTH, "values");
    length = XLENGTH(inputs) - (R_xlen_t)(set->channels - 1) * set->stride;
  }
  const int swept = set->kind->inputs == SWEPT;
  const int behind = swept ? ffi_sweeps(ffi_field(x, "sweeps"), set) : set->behind;
  const int span = swept ? 2 * behind + 1 : set->span;
  set->origin = ffi_integers(ffi_field(x, "origin"), b->segment_count, "origin");
  for (int s = 0; s < b->segment_count; s++) {
    const int64_t first = (int64_t)set->origin[s] - 1 - behind;
    const int64_t end = first + b->starts[s + 1] - b->starts[s] - 1 + span;
    if (first < 0 || end > length || end > INT_MAX / 2) {
      ffi_refuse("origin");
    }
  }
}

const int *ffi_codes(SEXP x, int length, int most) {
  const int *codes = ffi_integers(x, length, "codes");
  for (int i = 0; i < length; i++) {
    if (codes[i] < 0 || codes[i] > most) {
      ffi_refuse("codes");
    }
  }
  return codes;
}

static row_factor read_factor(SEXP x, int rows) {
  row_factor f = {0};
  f.values = ffi_matrix(ffi_field(x, "values"), &f.size, &f.count, "values");
  f.codes = ffi_integers(ffi_field(x, "codes"), rows, "codes");
  int valid = f.size > 0;
  for (int i = 0; i < rows; i++) {
    valid &= f.codes[i] >= 1 && f.codes[i] <= f.count;
  }
  if (!valid) {
    ffi_refuse("codes");
  }
  return f;
}

static column_set read_set(SEXP x, const block *b, SEXP holder) {
  column_set set = {.kind = columns_kind(ffi_string(ffi_field(x, "kind"), "kind")),
                    .first = b->width,
                    .channels = 1};
  SEXP scale = ffi_field(x, "scale"), lags = ffi_field(x, "lags");
  set.scale = ffi_doubles(scale, ANY_LENGTH, "scale");
  if (XLENGTH(scale) > MOST_COLUMNS - b->width) {
    ffi_refuse("scale");
  }
  set.lag_count = set.width = (int)XLENGTH(scale);
  if (set.kind && set.kind->inputs == CHANNELS) {
    read_channels(x, &set);
  }
  if (set.kind && set.kind->inputs == FACTORS) {
    set.left = read_factor(ffi_field(x, "left"), b->rows);
    set.right = read_factor(ffi_field(x, "right"), b->rows);
  }
  set.center = ffi_optional(ffi_field(x, "center"), set.width, "center");
  set.by = ffi_optional(ffi_field(x, "by"), b->rows, "by");
  set.lags = Rf_isNull(lags) ? NULL : ffi_integers(lags, set.lag_count, "lags");
  if (!set.kind || !set.kind->lay_out(&set)) {
    ffi_refuse("columns");
  }
  if (set.kind->inputs == STORED) {
    set.values = ffi_doubles(ffi_field(x, "values"), (R_xlen_t)b->rows * set.width, "values");
  } else if (set.kind->inputs == FETCHED) {
    custom_context *context = (custom_context *)R_alloc(1, sizeof(custom_context));
    *context = (custom_context){x, holder};
    set.fetch = custom_rows;
    set.context = context;
  } else if (set.kind->inputs == CODED) {
    set.codes = ffi_codes(ffi_field(x, "values"), b->rows, set.width);
  } else if (set.kind->inputs != FACTORS) {
    read_windows(x, b, &set);
  }
  return set;
}

static void read_segments(SEXP segments, block *b) {
  const int *lengths = Rf_isNull(segments) ? &b->rows : ffi_integers(segments, ANY_LENGTH, "rows");
  const R_xlen_t count = Rf_isNull(segments) ? b->rows > 0 : XLENGTH(segments);
  int *starts = runtime_integers(&b->host, count + 1);
  for (R_xlen_t s = 0; s < count; s++) {
    if (lengths[s] < 1 || lengths[s] > b->rows - starts[s]) {
      ffi_refuse("segments");
    }
    starts[s + 1] = starts[s] + lengths[s];
  }
  if (starts[count] != b->rows) {
    ffi_refuse("segments");
  }
  b->segment_count = (int)count;
  b->starts = starts;
}

static void read_filter(SEXP filter, block *b) {
  if (TYPEOF(filter) == VECSXP) {
    b->neighbours = ffi_neighbourhood(filter, b);
    return;
  }
  int rows = 1, cols = 1;
  b->filter = Rf_isNull(filter) ? NULL : ffi_matrix(filter, &rows, &cols, "filter");
  if (rows != cols || rows < 1) {
    ffi_refuse("filter");
  }
  b->order = rows - 1;
}

static void read_bridges(SEXP x, block *b) {
  SEXP bridges = b->order > 0 ? ffi_field(x, "bridges") : R_NilValue;
  b->bridges = ffi_optional(bridges, 2 * (R_xlen_t)b->segment_count, "bridges");
  b->links = b->bridges ? ffi_integers(ffi_field(x, "links"), b->segment_count, "links") : NULL;
}

block ffi_block(SEXP x, SEXP settings, SEXP holder) {
  block b = {.host = ffi_runtime(settings), .rows = ffi_count_in(x, "size", 0, INT_MAX / 2)};
  read_segments(ffi_field(x, "segments"), &b);
  read_filter(ffi_field(x, "filter"), &b);
  read_bridges(x, &b);
  SEXP columns = ffi_field(x, "columns");
  b.set_count = ffi_list_length(columns, "columns");
  column_set *sets = (column_set *)R_alloc(b.set_count + 1, sizeof(column_set));
  for (int i = 0; i < b.set_count; i++) {
    sets[i] = read_set(VECTOR_ELT(columns, i), &b, holder);
    b.width += sets[i].width;
    b.host.threads = sets[i].fetch ? 1 : b.host.threads;
  }
  b.sets = sets;
  return b;
}
