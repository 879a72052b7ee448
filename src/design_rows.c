/* A bounded set of the design's rows. */
#include "design_neighbours.h"

#include <string.h>

static int raw_capacity(const block *b) { return PANEL_ROWS + b->order; }

row_workspace design_row_workspace(const block *b) {
  const size_t capacity = raw_capacity(b);
  return (row_workspace){.pages = b->neighbours ? neighbours_pages(b) : (row_pages){NULL, NULL, 0},
                         .raw = runtime_doubles(&b->host, b->filter ? capacity * b->width : 0),
                         .raw_rows = runtime_integers(&b->host, capacity),
                         .raw_segments = runtime_integers(&b->host, capacity),
                         .windows = runtime_integers(&b->host, PANEL_ROWS),
                         .depths = runtime_integers(&b->host, PANEL_ROWS),
                         .taps = (const double **)runtime_doubles(&b->host, PANEL_ROWS)};
}

int design_run_of(const int *starts, int count, int row, int likely) {
  if (starts[likely] <= row && row < starts[likely + 1]) {
    return likely;
  }
  int low = 0, high = count;
  while (high - low > 1) {
    const int middle = low + (high - low) / 2;
    *(starts[middle] <= row ? &low : &high) = middle;
  }
  return low;
}

/* Lists the unfiltered rows that the first few of `rows` need, sharing those of neighbours, and
 * returns how many of `rows` fit. */
static int plan_rows(const block *b, const int *rows, int count, const row_workspace *work,
                     int *raw_count) {
  int listed = 0, run_first = 0, last = -2, i = 0;
  for (int segment = 0; i < smaller(count, PANEL_ROWS); i++) {
    segment = design_run_of(b->starts, b->segment_count, rows[i], segment);
    const int bridged = b->bridges && rows[i] == b->starts[segment];
    const int source = bridged ? columns_bridged_row(b, segment) : -1;
    const int within = smaller(b->order, rows[i] - b->starts[segment]), oldest = rows[i] - within;
    const int continues = !bridged && oldest >= run_first && oldest <= last + 1 && rows[i] > last;
    const int from = continues ? last + 1 : oldest, depth = within + (source >= 0);
    if (listed + (source >= 0) + rows[i] - from >= raw_capacity(b)) {
      break;
    }
    if (source >= 0) {
      work->raw_rows[listed] = source;
      work->raw_segments[listed++] = segment - b->links[segment];
    }
    run_first = continues ? run_first : oldest;
    for (last = from - 1; last < rows[i]; listed++) {
      work->raw_rows[listed] = ++last;
      work->raw_segments[listed] = segment;
    }
    work->windows[i] = listed - 1 - depth;
    work->depths[i] = depth;
    if (b->filter) {
      work->taps[i] = bridged ? b->bridges + 2 * (size_t)segment + 1 - depth
                              : b->filter + (size_t)depth * (b->order + 1);
    }
  }
  *raw_count = listed;
  return i;
}

static void unfiltered_rows(const block *b, const column_set *set, const row_workspace *work,
                            int count, double *out, size_t ld) {
  set->kind->rows(b, set, work->raw_rows, work->raw_segments, count, out, ld);
  for (int i = 0; set->by && i < count; i++) {
    const double by = set->by[work->raw_rows[i]];
    for (int k = 0; by != 1 && k < set->width; k++) {
      out[i * ld + k] *= by;
    }
  }
}

void design_plain_rows(const block *b, int first, int count, double *out,
                       const row_workspace *work) {
  for (int i = 0, segment = 0; i < count; i++) {
    work->raw_rows[i] = first + i;
    work->raw_segments[i] = segment =
        design_run_of(b->starts, b->segment_count, first + i, segment);
  }
  for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
    unfiltered_rows(b, set, work, count, out + set->first, b->width);
  }
}

void design_rows(const block *b, const int *rows, int count, double *out, size_t ld,
                 const row_workspace *work) {
  if (b->neighbours) {
    neighbours_rows(b, rows, count, out, ld, work);
    return;
  }
  for (int done = 0, taken = 0, raw_count = 0; done < count; done += taken) {
    taken = plan_rows(b, rows + done, count - done, work, &raw_count);
    double *raw = b->filter ? work->raw : out + done * ld;
    const size_t raw_ld = b->filter ? (size_t)b->width : ld;
    for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
      unfiltered_rows(b, set, work, raw_count, raw + set->first, raw_ld);
    }
    for (int i = 0; b->filter && i < taken; i++) {
      double *row = out + (done + i) * ld;
      memset(row, 0, b->width * sizeof(double));
      b->host.simd.combine(row, b->width, work->taps[i], work->depths[i] + 1,
                           raw + work->windows[i] * raw_ld, raw_ld);
    }
  }
}

void design_level_sums(const block *b, const int *codes, int levels, matrix z, double *out) {
  const size_t width = b->width;
  const row_workspace work = design_row_workspace(b);
  double *panel = runtime_doubles(&b->host, width * PANEL_ROWS);
  int rows[PANEL_ROWS];
  for (int first = 0; width > 0 && first < b->rows; first += PANEL_ROWS) {
    const int count = smaller(PANEL_ROWS, b->rows - first);
    for (int i = 0; i < count; i++) {
      rows[i] = first + i;
    }
    design_rows(b, rows, count, panel, width, &work);
    for (size_t j = 0; j < (size_t)z.cols; j++) {
      for (int i = 0, end = 0; i < count; i = end) {
        const int code = codes[first + i];
        while (end < count && codes[first + end] == code) {
          end++;
        }
        if (code > 0) {
          b->host.simd.combine(out + (j * levels + code - 1) * width, b->width,
                               z.values + j * z.ld + first + i, end - i, panel + i * width, width);
        }
      }
    }
    b->host.poll();
  }
}
