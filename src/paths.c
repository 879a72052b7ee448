#include "paths.h"

#include <math.h>
#include <string.h>

static size_t factor_length(prior member) { return (size_t)member.size * (member.size + 3); }

static tridiagonal factor_in(double *memory, prior member) {
  const size_t size = member.size;
  double *vectors = memory + size * size;
  return (tridiagonal){member.size, memory, vectors, vectors + size, vectors + 2 * size};
}

size_t paths_length(dictionary priors, int width, int others) {
  size_t length = 2 + 2 * (size_t)width * others + priors.members + priors.mixed;
  for (const family *f = priors.families; f < priors.families + priors.count; f++) {
    for (int m = 0; m < f->count; m++) {
      length += factor_length(f->members[m]);
    }
  }
  return length;
}

path_set paths_in(double *memory, dictionary priors, int first, int width, int others) {
  path_set set = {.priors = priors, .first = first, .width = width, .others = others};
  set.free = memory, set.others_edf = memory + 1, set.whitened = memory + 2;
  set.link = set.whitened + (size_t)width * others;
  set.traces = set.link + (size_t)width * others;
  set.information = set.traces + priors.members;
  set.factors = set.information + priors.mixed;
  return set;
}

static matrix kernel_link(const path_set *set) {
  return (matrix){set->link + set->first, set->priors.points, set->others, set->width};
}

/* Factorises one family, and moves `rest` past it. */
static void factorise_family(const runtime *host, path_set *rest, moments kernel, family f) {
  const int size = f.shared.columns.cols;
  double *gram = runtime_doubles(host, (size_t)size * size);
  moments_within(host, kernel, f.shared, gram);
  for (const prior *member = f.members; member < f.members + f.count; member++) {
    double trace = 0;
    for (size_t j = 0; j < (size_t)member->size; j++) {
      trace += member->deviations[j] * member->deviations[j] * gram[j + j * size];
    }
    *rest->traces++ = fmax(trace, 1e-290);
  }
  moments_unlink(host, f.shared, kernel_link(rest), gram);
  for (size_t j = 0; j < (size_t)mixed_coefficients(f); j++) {
    *rest->information++ = fmax(gram[j + j * size], 0);
  }
  for (int m = 0; m < f.count; m++) {
    const tridiagonal factor = factor_in(rest->factors, f.members[m]);
    tikhonov_factorise(host, as_matrix(gram, size, size), f.members[m].deviations, &factor);
    rest->factors += factor_length(f.members[m]);
  }
}

status paths_factorise(const runtime *host, const path_set *set, moments a,
                       penalised_basis others) {
  const status result =
      moments_profile_out(host, a, others.basis, others.ridge, set->whitened, set->link);
  for (size_t j = 0; j < (size_t)set->others; j++) {
    *set->free += others.ridge[j] == 0;
    *set->others_edf +=
        host->simd.dot(set->whitened + j * set->width, set->link + j * set->width, set->width);
  }
  path_set rest = *set;
  const moments kernel = moments_part(a, set->first, set->priors.points);
  for (int k = 0; k < set->priors.count && result == STATUS_OK; k++) {
    const memory_mark mark = runtime_mark(host);
    factorise_family(host, &rest, kernel, set->priors.families[k]);
    runtime_release(host, mark);
  }
  return result;
}

/* A walk over the members, each with its factor and its right-hand side. */
typedef struct {
  const path_set *set;
  const family *family;
  const prior *member;
  tridiagonal factor;
  double *effects;   /* of the others */
  double *left;      /* the kernel's products with the response, less what the others explain */
  double *projected; /* those in the family's basis */
  double *rhs;
} path_walk;

static path_walk start_walk(const runtime *host, const path_set *set, const double *b) {
  const dictionary d = set->priors;
  path_walk walk = {.set = set};
  walk.effects = runtime_doubles(host, (size_t)set->others + d.points + 2 * (size_t)d.widest);
  walk.left = walk.effects + set->others;
  walk.projected = walk.left + d.points, walk.rhs = walk.projected + d.widest;
  linalg_cross(host, as_matrix(set->whitened, set->width, set->others), as_matrix(b, set->width, 1),
               walk.effects);
  host->simd.combine(walk.left, d.points, walk.effects, set->others, set->link + set->first,
                     set->width);
  for (int i = 0; i < d.points; i++) {
    walk.left[i] = b[set->first + i] - walk.left[i];
  }
  return walk;
}

static void next_member(const runtime *host, path_walk *walk) {
  const dictionary d = walk->set->priors;
  const int started = walk->member != NULL;
  double *memory =
      started ? walk->factor.reflectors + factor_length(*walk->member) : walk->set->factors;
  if (!started || ++walk->member == walk->family->members + walk->family->count) {
    walk->family = started ? walk->family + 1 : d.families;
    walk->member = walk->family->members;
    memset(walk->projected, 0, walk->family->shared.columns.cols * sizeof(double));
    basis_cross(host, walk->family->shared, as_matrix(walk->left, d.points, 1), walk->projected);
  }
  walk->factor = factor_in(memory, *walk->member);
  for (int j = 0; j < walk->member->size; j++) {
    walk->rhs[j] = walk->member->deviations[j] * walk->projected[j];
  }
}

void paths_score(const runtime *host, const path_set *set, path_target target, const double *ridges,
                 int count, const path_values *out) {
  path_walk walk = start_walk(host, set, target.b);
  const double yy = target.yy - host->simd.dot(walk.effects, walk.effects, set->others);
  const double rounding = fmax(1e-15 * target.yy, 1e-290), dof = fmax(target.size - *set->free, 2);
  for (size_t at = 0; at < (size_t)set->priors.members * count; at += count) {
    const path_values path = {out->explained + at, out->edf + at, out->log_det + at,
                              out->norm ? out->norm + at : NULL};
    next_member(host, &walk);
    tikhonov_values(host, &walk.factor, walk.rhs, ridges + at, count, &path);
    for (int i = 0; i < count; i++) {
      /* A fit that interpolates says nothing of the noise. The largest ridge is always allowed. */
      const int allowed = path.edf[i] <= dof - 1 || i == count - 1;
      path.explained[i] = yy - path.explained[i] > rounding ? yy - path.explained[i] : rounding;
      path.log_det[i] += allowed ? dof * log(path.explained[i]) : INFINITY;
    }
  }
}

void paths_solve(const runtime *host, const path_set *set, const double *b, int member,
                 const double *ridges, int count, double *theta) {
  path_walk walk = start_walk(host, set, b);
  for (int m = 0; m <= member; m++) {
    next_member(host, &walk);
  }
  const int size = walk.factor.size;
  double *coef = runtime_doubles(host, (size_t)size * count),
         *effects = runtime_doubles(host, set->others);
  tikhonov_solve(host, &walk.factor, walk.rhs, ridges, count, coef);
  for (int i = 0; i < count; i++, coef += size, theta += set->width) {
    for (int j = 0; j < size; j++) {
      basis_add_column(walk.family->shared, j, walk.member->deviations[j] * coef[j],
                       theta + set->first);
    }
    for (size_t k = 0; k < (size_t)set->others; k++) {
      effects[k] = walk.effects[k] - host->simd.dot(set->link + k * set->width, theta, set->width);
    }
    host->simd.combine(theta, set->width, effects, set->others, set->whitened, set->width);
  }
}

/* The prior is nearly uniform in log ridge, with some more mass where the first degrees of freedom
 * enter, so that a weak signal is not shrunk to exactly nothing. */
path_choice paths_average(const double *ridges, const double *edf, const double *score, int count) {
  double least = INFINITY, prior_mass = 0, mass = 0, log_ridge = 0, mean_edf = 0;
  for (int i = 0; i < count; i++) {
    least = score[i] < least ? score[i] : least;
  }
  for (int i = 0; i < count; i++) {
    const double before = 1 + edf[larger(i - 1, 0)], after = 1 + edf[smaller(i + 1, count - 1)];
    const double chance = fabs(after - before) / (before * after) + 0.02;
    prior_mass += chance;
    /* The rest are lost in rounding. */
    if (score[i] - least < 75) {
      const double weight = chance * exp((least - score[i]) / 2);
      mass += weight, log_ridge += weight * log(ridges[i]), mean_edf += weight * edf[i];
    }
  }
  return (path_choice){exp(log_ridge / mass), mean_edf / mass, least - 2 * log(mass / prior_mass)};
}
