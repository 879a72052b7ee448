/* The Tikhonov and Huber estimators with all their tuning. They see the data only through sums that
 * the host provides, so it may be in memory, in chunks or on workers. */
#ifndef FUNKERN_PENALISED_H
#define FUNKERN_PENALISED_H

#include "noise.h"
#include "paths.h"

typedef struct {
  enum { GAMMA_EFFICIENT, GAMMA_DIVERGING, GAMMA_FIXED } kind;
  double value;
} gamma_rule;

/* A move towards a lightly clipped fit: that fit's gamma, this one's mean(psi'), and the share of
 * the way along each direction. There is no move if there are no shares. */
typedef struct {
  double gamma, curvature;
  matrix shares;
} calibration_plan;

/* One kernel. The host sets the fields down to `frozen`, and the mix if that is set. */
typedef struct {
  int first;
  dictionary priors;
  matrix null;            /* unpenalised directions, with a row per column of the design */
  matrix candidates;      /* the lambdas to choose among, if they are given */
  int resolution, finest; /* the cosines in its dictionary, now and at most */
  int frozen;             /* is the mix settled? */
  prior_mix mix;
  int scored;                    /* the lambdas scored on each path */
  double *lambdas, *edf, *score; /* scored x members */
  path_set paths;                /* with no factors until they are made */
  matrix root;                   /* of the prior, whose coefficients then have a ridge of 1 */
} kernel_term;

/* The data under one filter. */
typedef struct {
  moments normal;
  const double *b;
  double yy, count, curves;
  double sum_scale;         /* the sum over rows is this many times the objective's mean */
  double unit, least_gamma; /* the response's rough size, and where residuals become mere error */
  double floor;             /* a variance added to the noise's, which does not average out */
  int grouped, by_curve, intercept;
  matrix scalars; /* a unit vector for each independent scalar column, the constant first */
  kernel_term *terms;
  int term_count;
} penalised_job;

typedef struct {
  gamma_rule gamma;
  int adapts;       /* is the fit to be kept on the conditional mean? */
  int by_criterion; /* is the last word on the priors the host's? */
  int most_steps;
  calibration_plan reused;
} penalised_settings;

/* The noise as the loss sees it: mean(psi'), the sum of psi^2, the variance of the pseudo-response
 * psi / mean(psi'), and the weight of the rows that are clipped. */
typedef struct {
  double gamma, curvature, squares, variance, clipped;
} noise_summary;

/* The latest histogram of the residuals, with the edges of gamma and of the diverging gamma. */
typedef struct {
  noise_profile profile;
  fitted_noise spread;
  int edge, wide;
} noise_reading;

/* One basis for the whole model, and the least-squares problem in it. */
typedef struct {
  penalised_basis joined;
  double *columns, *ridge; /* the memory of `joined` */
  double *owner;           /* for each column: its kernel's number from 1, or 0 */
  ridge_system solved;
  double edf;
} model_system;

typedef struct penalised_fit penalised_fit;

/* What the estimator asks of its host. Sums are at the fit's present theta. */
typedef struct {
  /* Zeroed memory that lasts until its slot is asked for again. */
  double *(*keep)(penalised_fit *fit, int slot, size_t length);
  /* The same for a term's paths, unless the host still has them from another response. */
  double *(*keep_paths)(penalised_fit *fit, int term, size_t length);
  /* X' w psi(r), and X' w (|psi(r)| - center). */
  void (*score)(penalised_fit *fit, double gamma, double *out);
  void (*size_score)(penalised_fit *fit, double gamma, double center, double *out);
  void (*histogram)(penalised_fit *fit, double unit, double *bins);
  /* The curvature that huber_problem describes, in the system's basis. */
  void (*curvature)(penalised_fit *fit, double damping, double *out);
  /* The effective number of rows under groups. */
  double (*effective_size)(penalised_fit *fit);
  /* The logarithm of the multiple of lambda that leave-one-out errors favour. */
  double (*left_out_step)(penalised_fit *fit);
  /* Scores a term's ridges, held in `lambdas`, and picks one for each member. It goes by the
   * likelihood unless this is the `last_word`. */
  void (*choose)(penalised_fit *fit, int term, penalised_basis others, path_target target,
                 int last_word, path_choice *out);
  /* Gives a term a dictionary of more cosines. */
  void (*refine)(penalised_fit *fit, int term, int resolution);
  /* Replaces the job if the residuals ask for another filter, and says whether it did. */
  int (*refilter)(penalised_fit *fit, int attempt);
  /* Does not return. */
  void (*refuse_singular)(const penalised_fit *fit);
} penalised_services;

/* Each kernel has the last three slots. */
enum { SLOT_SYSTEM, SLOT_PATHS, SLOT_CHOICE, SLOT_ROOT, TERM_SLOTS = 3 };

static inline int term_slot(int slot, int term) { return slot + TERM_SLOTS * term; }

/* The host sets the fields down to `size`, and zeroes the rest. */
struct penalised_fit {
  const runtime *host;
  const penalised_services *ask;
  void *context;
  penalised_settings settings;
  penalised_job job;
  double size; /* the effective number of rows */
  double *theta, *score, *pseudo_b;
  int scored, converged; /* is `score` that of theta and gamma? */
  noise_summary noise;
  noise_reading reading;
  model_system system;
  double efficient, widened; /* gamma before and after an allowance for bias, if one was made */
  double multiple;           /* of lambda, if leave-one-out errors raised it */
  calibration_plan calibration;
  matrix directions; /* of calibration, in the system's basis */
  double *move;
};

void penalised_estimate(penalised_fit *fit);

/* The steps that the estimator's files share. */

static inline int fit_width(const penalised_fit *fit) { return fit->job.normal.held.rows; }
static inline gamma_rule fixed_gamma(double gamma) { return (gamma_rule){GAMMA_FIXED, gamma}; }
/* Chooses gamma, and leaves the histogram in the fit's reading. */
noise_summary penalised_read_noise(penalised_fit *fit, gamma_rule rule);
/* Alternates between gamma, the priors and the fit until none of them moves. */
void penalised_settle(penalised_fit *fit);
/* Tunes each kernel in turn to the pseudo-response, and solves its least-squares problem. */
void penalised_tune(penalised_fit *fit, path_target target, int last_word);
/* Raises gamma for as long as the mean squared error gains. */
void penalised_widen(penalised_fit *fit);
/* Moves the converged fit towards a lightly clipped one, as far as skewed noise has biased it. */
void penalised_calibrate(penalised_fit *fit);

#endif
