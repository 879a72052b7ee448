#include "design_pass.h"

/* The stretches of at most `rows` rows; they are listed unless `out` is NULL. Only those of a set
 * with windows end with their segment. */
static int cut_segments(const pass *p, int rows, stretch *out) {
  const block *b = p->b;
  const int joined = p->set->origin ? 1 : b->segment_count;
  int listed = 0;
  for (int s = 0; s < b->segment_count; s += joined) {
    const int end = b->starts[s + joined];
    for (int first = b->starts[s], count = 0; first < end; first += count, listed++) {
      count = smaller(rows, end - first);
      if (out) {
        out[listed] = (stretch){s, first, count};
      }
    }
  }
  return listed;
}

/* The FFT runs on one thread, and its taps or its result cost as much as a stretch. */
static int cheaper_transform(const pass *p) {
  const block *b = p->b;
  const int span = p->set->span;
  if (!p->set->kind->shifts || p->set->channels > 1 || span < 64 || span > 1 << 22) {
    return 0;
  }
  int longest = 0;
  for (int s = 0; s < b->segment_count; s++) {
    longest = larger(longest, b->starts[s + 1] - b->starts[s]);
  }
  const int size = fourier_size(span, longest);
  const double stretches = cut_segments(p, size - span + 1, NULL) + 2;
  return stretches * fourier_work(&b->host, size) < p->work / p->threads ? size : 0;
}

pass pass_plan(const block *b, const column_set *set) {
  const int covered = b->starts[b->segment_count] - b->starts[0];
  /* Without a window each value comes from memory, at the cost of about eight multiply-adds. */
  const double read = set->codes ? 1 : set->right.values ? set->right.size : set->span;
  const double row_work = set->origin ? (double)set->span * set->channels : 8 * read;
  pass p = {.b = b, .set = set, .work = covered * (row_work + columns_sweep_work(set))};
  p.threads = runtime_threads(&b->host, p.work);
  p.transform = cheaper_transform(&p);
  const int rows = p.transform ? p.transform - set->span + 1 : STRETCH_ROWS;
  const size_t most = (size_t)b->segment_count + covered / rows;
  p.stretches = (stretch *)runtime_integers(&b->host, most * (sizeof(stretch) / sizeof(int)));
  p.count = cut_segments(&p, rows, p.stretches);
  return p;
}

void pass_windows(const pass *p, int first, series windows[2]) {
  windows[1] = (series){NULL, 0};
  for (int j = 0; j < 2 && first + j < p->count; j++) {
    const stretch at = p->stretches[first + j];
    windows[j] =
        (series){columns_window(p->b, p->set, at.segment, at.first), at.count + p->set->span - 1};
  }
}
