#include "operator_layout.h"

#include <math.h>
#include <string.h>

/* Curves transposed together, so that each cache line of the matrix is loaded once. */
enum { TILE = 8 };

static int inside(int slot, int size) { return slot >= 1 && slot <= size; }

static void transpose_tile(const double *values, const Placement *at, int count, ptrdiff_t stride,
                           double *out) {
  int column = 0;
  for (int i = 0; i < at->size; i++) {
    while (column < at->columns && at->slot[column] <= i) {
      column++;
    }
    const int seen = column < at->columns && at->slot[column] == i + 1;
    for (int m = 0; m < count; m++) {
      out[m * stride + i] = seen ? values[(ptrdiff_t)column * at->curves + m] : NAN;
    }
  }
}

/* `curve` points at the first lattice point. A last point that repeats the first is rewritten. */
static void pad_curve(double *curve, int size, const Padding *pad) {
  const int cycle = pad->cycle;
  for (int i = 1; i <= pad->before; i++) {
    curve[-i] = cycle > 0 ? curve[cycle - i] : 0.0;
  }
  for (int i = cycle > 0 ? cycle : size; i < size + pad->after; i++) {
    curve[i] = cycle > 0 ? curve[i - cycle] : 0.0;
  }
}

void lay_out_curves(const double *values, const Placement *at, const Padding *pad, double *out) {
  const ptrdiff_t stride = (ptrdiff_t)pad->before + at->size + pad->after;
  for (int first = 0; first < at->curves; first += TILE) {
    const int count = at->curves - first < TILE ? at->curves - first : TILE;
    double *tile = out + first * stride + pad->before;
    transpose_tile(values + first, at, count, stride, tile);
    for (int m = 0; m < count; m++) {
      pad_curve(tile + m * stride, at->size, pad);
    }
  }
}

/* Blocks the output points that read any of the padded points first..last. */
static void block_readers(const Window *window, long long first, long long last, int size,
                          unsigned char *blocked) {
  for (int r = 0; r < window->ranges; r++) {
    long long low = first - window->before - window->to[r];
    long long high = last - window->before - window->from[r];
    low = low < 0 ? 0 : low;
    high = high >= size ? size - 1 : high;
    if (low <= high) {
      memset(blocked + low, 1, (size_t)(high - low + 1));
    }
  }
}

void block_incomplete(const Window *window, int curve, int size, unsigned char *blocked) {
  const long long far = 1LL << 40;
  const double *u = window->u + (ptrdiff_t)curve * window->stride;
  block_readers(window, -far, -1, size, blocked);
  block_readers(window, window->stride, far, size, blocked);
  for (int i = 0; i < window->stride; i++) {
    if (isnan(u[i])) {
      const int first = i;
      while (i + 1 < window->stride && isnan(u[i + 1])) {
        i++;
      }
      block_readers(window, first, i, size, blocked);
    }
  }
}

void classify_points(const Placement *at, int curve, const double *f, const int *keep,
                     const unsigned char *blocked, unsigned char *status, int *counts) {
  const int columns = at->columns, size = at->size, *slots = at->slot;
  const ptrdiff_t curves = at->curves;
  int missing = 0, incomplete = 0;
  for (int j = 0; j < columns; j++) {
    const ptrdiff_t cell = j * curves + curve;
    if (keep && keep[cell] == 0) {
      status[j] = POINT_EXCLUDED;
    } else if ((keep && keep[cell] < 0) || (f && isnan(f[cell]))) {
      status[j] = POINT_MISSING, missing++;
    } else if (inside(slots[j], size) && !blocked[slots[j] - 1]) {
      status[j] = POINT_USED;
    } else {
      status[j] = POINT_INCOMPLETE, incomplete++;
    }
  }
  counts[0] += missing, counts[1] += incomplete;
}

static int run_length(const Placement *at, const unsigned char *status, int first) {
  int j = first + 1;
  while (j < at->columns && status[j] == POINT_USED && at->slot[j] - 1 == at->slot[j - 1]) {
    j++;
  }
  return j - first;
}

int find_runs(const Placement *at, const unsigned char *status, int *curve, int *column,
              int *length) {
  int runs = 0;
  for (int m = 0; m < at->curves; m++, status += at->columns) {
    for (int j = 0; j < at->columns; j++) {
      if (status[j] != POINT_USED) {
        continue;
      }
      const int points = run_length(at, status, j);
      if (curve) {
        curve[runs] = m + 1;
        column[runs] = j + 1;
        length[runs] = points;
      }
      runs++;
      j += points - 1;
    }
  }
  return runs;
}

void interpolate_even(const double *u, int size, double start, double step, const double *t,
                      ptrdiff_t n, double *out) {
  const double rounding = 1e-6;
  const double per_step = 1.0 / step;
  for (ptrdiff_t i = 0; i < n; i++) {
    const double place = (t[i] - start) * per_step;
    if (!(place > -rounding && place < size - 1 + rounding) || size < 1) {
      out[i] = NAN;
      continue;
    }
    const int left = (int)(place + rounding);
    const double share = place - left;
    const int on_point = share < rounding || left == size - 1;
    out[i] = on_point ? u[left] : u[left] + share * (u[left + 1] - u[left]);
  }
}
