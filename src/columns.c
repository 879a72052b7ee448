/* The register of the kinds of column. */
#include "columns.h"

#include <string.h>

#define COLUMN_KINDS(KIND)                                                                         \
  KIND(dense)                                                                                      \
  KIND(custom)                                                                                     \
  KIND(lag)                                                                                        \
  KIND(nonlocal) KIND(aggregation) KIND(channels) KIND(indicator) KIND(radial) KIND(product)

#define DECLARE(name) extern const column_kind columns_##name;
#define ADDRESS(name) &columns_##name,
COLUMN_KINDS(DECLARE)

const column_kind *columns_kind(const char *name) {
  const column_kind *const kinds[] = {COLUMN_KINDS(ADDRESS) NULL};
  const column_kind *const *kind = kinds;
  while (*kind && strcmp((*kind)->name, name) != 0) {
    kind++;
  }
  return *kind;
}

double columns_sweep_work(const column_set *set) {
  double work = 0;
  for (int s = 0; s < set->sweep_count; s++) {
    work += 3.0 * set->sweeps[s].term_count;
  }
  return work;
}
