/* The columns of a radial kernel on a field: for each radius, a sum over the offsets near it. The
 * set's sweeps say which. One pass of them makes all the columns of a few neighbouring rows. */
#include "columns_radial.h"

#include "design_pass.h"

#include <string.h>

enum { TILE_VALUES = SWEEP_COLUMNS * SWEEP_CELLS };

static int lay_out(column_set *set) {
  set->span = set->width;
  return set->width > 1 && set->width < SWEEP_COLUMNS;
}

/* The columns of up to SWEEP_CELLS rows of a segment, that far apart. A spare one follows. */
static void fill_tile(const block *b, const column_set *set, stretch at, double *tile) {
  const double *u = columns_window(b, set, at.segment, at.first);
  memset(tile, 0, ((size_t)set->width + 1) * SWEEP_CELLS * sizeof(double));
  for (int s = 0; s < set->sweep_count; s++) {
    b->host.simd.add_sweep(set->sweeps + s, u, at.count, tile);
  }
}

static stretch tile_of(stretch at, int done) {
  return (stretch){at.segment, at.first + done, smaller(SWEEP_CELLS, at.count - done)};
}

static void forward(const block *b, const column_set *set, stretch at, const double *taps,
                    double *out) {
  double tile[TILE_VALUES] __attribute__((aligned(64)));
  for (int done = 0; done < at.count; done += SWEEP_CELLS) {
    const stretch part = tile_of(at, done);
    fill_tile(b, set, part, tile);
    b->host.simd.combine(out + done, part.count, taps, set->width, tile, SWEEP_CELLS);
  }
}

static void adjoint(const block *b, const column_set *set, stretch at, const double *r,
                    double *sums) {
  double tile[TILE_VALUES] __attribute__((aligned(64)));
  for (int done = 0; done < at.count; done += SWEEP_CELLS) {
    const stretch part = tile_of(at, done);
    fill_tile(b, set, part, tile);
    for (size_t k = 0; k < (size_t)set->width; k++) {
      sums[k] += b->host.simd.dot(tile + k * SWEEP_CELLS, r + done, part.count);
    }
  }
}

/* One tile serves all the next rows that lie in it. */
static void some_rows(const block *b, const column_set *set, const int *rows, const int *segments,
                      int count, double *out, size_t ld) {
  double tile[TILE_VALUES] __attribute__((aligned(64)));
  for (int i = 0, end = 0; i < count; i = end) {
    const int first = rows[i];
    do {
      end++;
    } while (end < count && segments[end] == segments[i] && rows[end] > rows[end - 1] &&
             rows[end] < first + SWEEP_CELLS);
    fill_tile(b, set, (stretch){segments[i], first, rows[end - 1] - first + 1}, tile);
    for (size_t k = 0; k < (size_t)set->width; k++) {
      const double center = set->center ? set->center[k] : 0, *column = tile + k * SWEEP_CELLS;
      for (int j = i; j < end; j++) {
        out[j * ld + k] = (column[rows[j] - first] - center) * set->scale[k];
      }
    }
  }
}

const column_kind columns_radial = {
    "radial",  SWEPT, lay_out, columns_copy_taps, columns_copy_taps, forward, adjoint,
    some_rows, NULL,  NULL};

typedef struct {
  pass plan;
  double *out;
} storing;

static void store_stretch(void *context, int task, int thread) {
  (void)thread;
  const storing *s = context;
  const block *b = s->plan.b;
  const stretch at = s->plan.stretches[task];
  double tile[TILE_VALUES] __attribute__((aligned(64)));
  for (int done = 0; done < at.count; done += SWEEP_CELLS) {
    const stretch part = tile_of(at, done);
    fill_tile(b, s->plan.set, part, tile);
    for (size_t k = 0; k < (size_t)s->plan.set->width; k++) {
      memcpy(s->out + k * b->rows + part.first, tile + k * SWEEP_CELLS,
             part.count * sizeof(double));
    }
  }
}

void radial_store(const block *b, const column_set *set, double *out) {
  storing s = {pass_plan(b, set), out};
  runtime_run(&b->host, s.plan.threads, s.plan.count, s.plan.work, store_stretch, &s);
}
