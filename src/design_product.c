/* The Gram matrix of a block with product columns. Over a run of rows that share their left
 * vectors, each entry is one of the lefts' outer product times one of the rights' Gram matrix. Runs
 * whose weighted rights are equal share that, so curves on one grid cost one Kronecker product. */
#include "design.h"

#include <math.h>
#include <string.h>

/* A Kronecker product costs about as much as this many rows of a panel. */
enum { SHORTEST_RUN = 8 };

typedef struct {
  const block *b;
  block rights;     /* the right factor of each set that is split, and the whole of any other */
  row_factor *left; /* for each set */
  int left_width;
  int *left_of, *right_of; /* each column's place among the lefts and among the rights */
  double *scale;           /* and its scale, unless that is in its right */
} split_block;

static int is_split(const block *b, const column_set *set) {
  return set->kind->inputs == FACTORS && set->left.count <= b->rows / SHORTEST_RUN;
}

int design_has_products(const block *b) {
  int found = 0;
  for (const column_set *set = b->sets; set < b->sets + b->set_count; set++) {
    found |= is_split(b, set);
  }
  return found && !columns_filtered(b);
}

static split_block split(const block *b) {
  static const double one = 1;
  const runtime *host = &b->host;
  const row_factor unit = {&one, NULL, 1, 1};
  column_set *sets = (column_set *)runtime_doubles(host, b->set_count * sizeof(column_set));
  double *ones = runtime_doubles(host, b->width);
  split_block s = {.b = b,
                   .rights = *b,
                   .left = (row_factor *)runtime_doubles(host, b->set_count * sizeof(row_factor)),
                   .left_of = runtime_integers(host, b->width),
                   .right_of = runtime_integers(host, b->width),
                   .scale = runtime_doubles(host, b->width)};
  s.rights.sets = sets;
  s.rights.width = 0;
  for (int k = 0; k < b->set_count; k++) {
    const column_set *set = b->sets + k;
    const int parted = is_split(b, set);
    s.left[k] = parted ? set->left : unit;
    for (int j = 0; j < set->width; j++) {
      s.left_of[set->first + j] = s.left_width + j % s.left[k].size;
      s.right_of[set->first + j] = s.rights.width + j / s.left[k].size;
      s.scale[set->first + j] = parted ? set->scale[j] : 1;
      ones[j] = 1;
    }
    sets[k] = *set;
    sets[k].first = s.rights.width;
    if (parted) {
      sets[k].left = unit;
      sets[k].width = set->right.size;
      sets[k].scale = ones;
    }
    s.left_width += s.left[k].size;
    s.rights.width += sets[k].width;
  }
  return s;
}

/* The number of rows from `first` that share its lefts, up to a stretch. */
static int run_length(const split_block *s, int first) {
  int count = smaller(STRETCH_ROWS, s->b->rows - first);
  for (const row_factor *left = s->left; left < s->left + s->b->set_count; left++) {
    for (int i = 1; left->codes && i < count; i++) {
      count = left->codes[first + i] == left->codes[first] ? count : i;
    }
  }
  return count;
}

/* The rights of a run, each times the root of its weight. */
static void weighted_rights(const split_block *s, const double *weight, int first, int count,
                            const row_workspace *work, double *panel) {
  const size_t ld = panel_stride(s->rights.width);
  int rows[STRETCH_ROWS] = {0};
  for (int i = 0; i < count; i++) {
    rows[i] = first + i;
  }
  design_rows(&s->rights, rows, count, panel, ld, work);
  for (int i = 0; weight && i < count; i++) {
    const double root = sqrt(fmax(weight[first + i], 0));
    for (int k = 0; k < s->rights.width; k++) {
      panel[i * ld + k] *= root;
    }
  }
}

/* Adds the product of `lefts`, which is then cleared, and the Gram matrix of a panel of rights. */
static void add_product(const split_block *s, double *lefts, const double *panel, int count,
                        double *rights, double *gram) {
  const size_t width = s->b->width;
  const size_t left_ld = panel_stride(s->left_width), ld = panel_stride(s->rights.width);
  memset(rights, 0, ld * ld * sizeof(double));
  s->b->host.simd.rank_update(rights, panel, count, s->rights.width, ld, 1);
  linalg_mirror(lefts, s->left_width, left_ld);
  for (size_t j = 0; j < width; j++) {
    const double *left = lefts + s->left_of[j] * left_ld, *right = rights + s->right_of[j] * ld;
    for (size_t i = 0; i <= j; i++) {
      gram[i + j * width] += left[s->left_of[i]] * right[s->right_of[i]];
    }
  }
  memset(lefts, 0, left_ld * left_ld * sizeof(double));
  s->b->host.poll();
}

void design_product_gram(const block *b, const double *weight, double *gram) {
  const runtime *host = &b->host;
  const split_block s = split(b);
  const size_t left_ld = panel_stride(s.left_width), ld = panel_stride(s.rights.width);
  const row_workspace work = design_row_workspace(&s.rights);
  int longest = 0, held = 0;
  for (int first = 0, count = 0; first < b->rows; first += count) {
    count = run_length(&s, first);
    longest = larger(longest, count);
  }
  double *panel = runtime_aligned(host, ld * longest), *last = runtime_aligned(host, ld * longest);
  double *left = runtime_aligned(host, left_ld), *lefts = runtime_aligned(host, left_ld * left_ld);
  double *rights = runtime_aligned(host, ld * ld);
  for (int first = 0; first < b->rows; first += held) {
    const int count = run_length(&s, first);
    weighted_rights(&s, weight, first, count, &work, panel);
    if (held > 0 && (count != held || memcmp(panel, last, ld * count * sizeof(double)) != 0)) {
      add_product(&s, lefts, last, held, rights, gram);
    }
    for (int k = 0, at = 0; k < b->set_count; at += s.left[k++].size) {
      memcpy(left + at, factor_row(s.left[k], first), s.left[k].size * sizeof(double));
    }
    host->simd.rank_update(lefts, left, 1, s.left_width, left_ld, 1);
    double *spare = last;
    last = panel, panel = spare, held = count;
  }
  add_product(&s, lefts, last, held, rights, gram);
  for (size_t j = 0; j < (size_t)b->width; j++) {
    for (size_t i = 0; i <= j; i++) {
      gram[i + j * b->width] *= s.scale[i] * s.scale[j];
    }
  }
}
