#include "curves_store.h"

#include <math.h>

/* Rows scanned together, so that their running sums stay in the cache. */
enum { SCAN_ROWS = 4096 };

void curves_read(const curve_store *store, int row, curve_buffer *curve) {
  curve->size = 0;
  if (row < 1) {
    return;
  }
  const bool shared = store->sizes == NULL;
  const size_t first = shared ? (size_t)row - 1 : (size_t)store->starts[row - 1];
  const size_t stride = shared ? (size_t)store->n : 1;
  const double *grid = shared ? store->grid : store->grid + first;
  const int size = shared ? store->size : store->sizes[row - 1];
  int kept = 0;
  for (int j = 0; j < size; j++) {
    const size_t offset = first + (size_t)j * stride;
    curve->s[kept] = grid[j];
    curve->value[kept] = store->values[offset];
    curve->offset[kept] = offset;
    kept += !isnan(store->values[offset]);
  }
  curve->size = kept;
}

static inline uint64_t grid_key(double s) { return scramble(bits_of(s) + 1U); }

static inline double as_print(uint64_t sum) { return (double)(sum >> 12U); }

static bool scan_rows(const simd_kernels *simd, const curve_store *store, ptrdiff_t first,
                      double *prints, int *observed) {
  const int n = store->n - first < SCAN_ROWS ? (int)(store->n - first) : SCAN_ROWS;
  uint64_t sums[SCAN_ROWS] = {0};
  bool finite = true;
  for (int i = 0; i < n; i++) {
    observed[i] = store->size;
  }
  for (int j = 0; j < store->size; j++) {
    const double *column = store->values + first + (ptrdiff_t)j * store->n;
    const uint64_t key = grid_key(store->grid[j]);
    const int all_finite = simd->add_hashes(sums, column, key, n);
    for (int i = 0; !all_finite && i < n; i++) {
      if (!isfinite(column[i])) {
        sums[i] -= scramble(bits_of(column[i]) ^ key);
        observed[i] -= isnan(column[i]) != 0;
        finite = finite && isnan(column[i]);
      }
    }
  }
  for (int i = 0; i < n; i++) {
    prints[i] = as_print(sums[i]);
  }
  return finite;
}

static bool scan_points(const curve_store *store, double *prints, int *observed) {
  bool finite = true;
  for (int i = 0; i < store->n; i++) {
    const size_t first = (size_t)store->starts[i];
    uint64_t sum = 0;
    for (size_t at = first; at < first + (size_t)store->sizes[i]; at++) {
      sum += scramble(bits_of(store->values[at]) ^ grid_key(store->grid[at]));
      finite = finite && isfinite(store->values[at]);
    }
    prints[i] = as_print(sum);
    observed[i] = store->sizes[i];
  }
  return finite;
}

bool curves_scan(const simd_kernels *simd, const curve_store *store, double *prints,
                 int *observed) {
  if (store->sizes != NULL) {
    return scan_points(store, prints, observed);
  }
  bool finite = true;
  for (ptrdiff_t first = 0; first < store->n; first += SCAN_ROWS) {
    if (!scan_rows(simd, store, first, prints + first, observed + first)) {
      finite = false;
    }
  }
  return finite;
}

double curves_stamp(const double *x, size_t n) {
  uint64_t stamp = n;
  for (size_t i = 0; i < n; i++) {
    stamp = scramble(stamp ^ bits_of(x[i]));
  }
  return as_print(stamp);
}
