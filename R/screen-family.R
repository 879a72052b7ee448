# Screening under a family. Wild responses stay if clipping holds them, since they may be an
# outbreak. Too many pass for overdispersion, and are then not clipped at all.

# `fit(design)` for a family's design less its gross errors.
screened_family_fit <- function(design, controls, fit) {
  design$screen <- NULL
  whole <- plain_view(design)
  inputs <- refuted_family_inputs(whole, controls)
  without <- function(rows) {
    screen <- inputs
    if (any(lengths(rows) > 0L)) screen$rows <- join(rows, screen$rows)
    narrow_smooths(label_screen(with_screen(design, screen)))
  }
  if (is_binomial(controls$family) || controls$family$variance == "constant") {
    return(fit(without(NULL)))
  }
  first <- trial_fit(fit(without(NULL)))
  trial <- function(rows) trial_fit(fit(without(rows)))$fit
  gross <- gross_family_responses(plain_view(without(NULL)), first$fit, trial)
  if (!is.null(gross)) {
    second <- hold_warnings(fit(without(gross)))
    if (is.null(first) || means_differ(first$fit, second$fit)) first <- second
  }
  if (is.null(first)) fit(without(NULL)) else release_warnings(first)
}

# A fit with its warnings held; NULL if it fails or does not converge, as gross errors can make it.
trial_fit <- function(fit) {
  held <- tryCatch(hold_warnings(fit), funkern_error = function(e) NULL)
  if (!any(vapply(held$warnings, inherits, NA, "funkern_warning_convergence"))) held
}

# The selection of the gross errors among a view's responses, or NULL. They are suspect beyond a gap
# in their ratios to their median or to the `first` fit. They are refuted if most are over 1.5 times
# the fit that has them, and the fit without them leaves a gap in the logarithms. Both those fits
# are to the positive responses, since extra zeros would raise the ratios of true ones.
gross_family_responses <- function(view, first, fit_without) {
  y <- sample_rows(view, 2001L, responses_at)[[1L]][, 1L]
  suspects <- high_responses(view, list(level = median(y[y > 0]))) %||%
    if (!is.null(first)) high_responses(view, first["theta"])
  if (is.null(suspects)) {
    return(NULL)
  }
  zeros <- each_block(view, zero_responses)
  if (any(lengths(zeros) > 0L)) first <- fit_without(zeros)
  above <- suspects
  if (!is.null(first)) {
    above <- each_block(view, ratios_beyond, ratio_rule(view, first["theta"]), 1.5)
  }
  unexplained <- sum(lengths(Map(intersect, suspects, above))) > sum(lengths(suspects)) / 2
  clean <- if (unexplained) fit_without(join(suspects, zeros))
  if (!is.null(clean)) high_responses(view, clean["theta"], logged = TRUE)
}

# Do two fits' means differ by over 5% on the rows of the second?
means_differ <- function(first, second) {
  view <- plain_view(second$design)
  rules <- lapply(list(first, second), function(fit) ratio_rule(view, fit["theta"]))
  shift <- over_blocks(view, block_log_shift, rules[[1L]], rules[[2L]])
  shift[1L] > 0.05 * shift[2L]
}

# The screen of a view's refuted inputs, or NULL. They are tried on a linear model of the response
# on the link's scale.
refuted_family_inputs <- function(whole, controls) {
  inputs <- wild_inputs(whole, controls$shared)
  if (all(lengths(inputs) == 0L)) {
    return(NULL)
  }
  linear <- c(whole$design, list(linearised = controls$family))
  linear$model$family <- NULL
  linear$block <- linearise_block(linear$block, controls$family)
  whole <- plain_view(linear)
  plain <- fit_controls()
  screen <- refute_inputs(whole, plain, inputs$wild)
  refute_spikes(whole, plain, inputs, screen, pilot_fit(linear, plain, screen)) %||% screen
}

zero_responses <- function(block) which(block$y == 0 & (block$weight %||% 1) > 0)

# The selection of a view's rows beyond a gap in their `response_ratios()`, or NULL. No ratio counts
# as less than 1, nor its logarithm as less than that of 1.5.
high_responses <- function(view, means, logged = FALSE) {
  rule <- ratio_rule(view, means, logged)
  tally <- over_blocks(view, block_ratio_tally, rule)
  bar <- .Call(ffi_tally_gaps, tally, gap_evidence, if (logged) log(1.5) else 1)[1L]
  if (bar < Inf) each_block(view, ratios_beyond, rule, bar)
}

# How a view's responses are judged. `means` is a list of a fit's `theta`, or of a constant `level`.
ratio_rule <- function(view, means, logged = FALSE) {
  c(means, list(family = view$design$model$family, logged = logged))
}

# Each row's mean under a rule. Counts have a step of 1 added, so that their steps show no gap.
stepped_means <- function(block, rule) {
  mean <- rule$level %||% make.link(rule$family$link)$linkinv(block_predictor(block, rule$theta))
  replace(mean, mean <= 0, NA) + (rule$family$variance == "mu")
}

# Each used response over its mean, or the logarithm of that; 0 for the other rows. A zero is not
# judged, and counts as just above its mean.
response_ratios <- function(block, rule) {
  ratios <- (block$y + (rule$family$variance == "mu")) / stepped_means(block, rule)
  ratios[block$y == 0 | !is.finite(ratios)] <- 1.01
  used <- used_rows(block)
  replace(numeric(block$size), used, if (rule$logged) log(ratios[used]) else ratios[used])
}

block_ratio_tally <- function(block, rule) .Call(ffi_tally, response_ratios(block, rule), 0, NULL)

ratios_beyond <- function(block, rule, bar) which(response_ratios(block, rule) > bar)

# The sum of the used rows' distances between two rules' log means, and their number.
block_log_shift <- function(block, a, b) {
  shifts <- abs(log(stepped_means(block, a) / stepped_means(block, b)))[used_rows(block)]
  c(sum(shifts, na.rm = TRUE), length(shifts))
}
