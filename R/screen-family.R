# Screening under a family. A few wild responses stay: they may be an outbreak, and clipping bounds
# their pull. Over a twentieth would pass for overdispersion, and then not be clipped at all.

# `fit(design)` for a family's design less its gross errors.
screened_family_fit <- function(design, controls, fit) {
  design$screen <- NULL
  whole <- plain_view(design)
  screen <- refuted_family_inputs(whole, controls)
  fit_without <- function(rows) {
    if (any(lengths(rows) > 0L)) screen$rows <- join(rows, screen$rows)
    fit(narrow_smooths(label_screen(with_screen(design, screen))))
  }
  first <- fit_without(NULL)
  positive <- !is_binomial(controls$family) && controls$family$variance != "constant"
  gross <- if (positive) masked_responses(first, function(rows) suppressWarnings(fit_without(rows)))
  if (is.null(gross)) first else fit_without(gross)
}

# The selection of the responses that have spoilt a `first` fit, or NULL. They are suspect beyond a
# gap in the ratios to the mean, and refuted if the fit without them leaves one in the logarithms.
masked_responses <- function(first, fit_without) {
  view <- plain_view(first$design)
  high <- function(fit, logged = FALSE) high_responses(view, fit, logged, first$state$count / 20)
  suspects <- high(first)
  zeros <- if (!is.null(suspects)) each_block(view, zero_responses)
  # Extra zeros lower the mean, and so raise the ratios of true responses.
  if (any(lengths(zeros) > 0L)) suspects <- high(fit_without(zeros))
  if (!is.null(suspects)) high(fit_without(join(suspects, zeros)), logged = TRUE)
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

# The selection of a view's rows beyond a gap in their `response_ratios()`, if they are more than
# the `fewest`; else NULL.
high_responses <- function(view, fit, logged, fewest) {
  rule <- list(theta = fit$theta, family = fit$design$model$family, logged = logged)
  bar <- .Call(ffi_tally_gaps, over_blocks(view, block_ratio_tally, rule), gap_evidence, 0)[1L]
  rows <- if (bar < Inf) each_block(view, ratios_beyond, rule, bar)
  if (sum(lengths(rows)) > fewest) rows
}

# Each used, positive response over its mean, or the logarithm of that; 0 for the other rows. Counts
# have 1 added to both, so that their steps show no gap.
response_ratios <- function(block, rule) {
  step <- rule$family$variance == "mu"
  mean <- make.link(rule$family$link)$linkinv(block_predictor(block, rule$theta))
  ratios <- (block$y + step) / (mean + step)
  judged <- which(is.finite(ratios) & mean > 0 & block$y > 0 & (block$weight %||% 1) > 0)
  replace(numeric(block$size), judged, if (rule$logged) log(ratios[judged]) else ratios[judged])
}

block_ratio_tally <- function(block, rule) .Call(ffi_tally, response_ratios(block, rule), 0, NULL)

ratios_beyond <- function(block, rule, bar) which(response_ratios(block, rule) > bar)
