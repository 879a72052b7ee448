# Gross errors in the response: the rows beyond a gap in the residuals of a pilot fit.

# Under a tail of index alpha, k log(r[k] / r[k + 1]) is exponential with mean 1 / alpha (Renyi,
# 1953). A ratio above 2 binds from k = 13 on, so even at alpha = 1, where the mean ceases to exist,
# a false gap has a chance of about 15 exp(-9), or 0.2%.
gap_evidence <- 9

with_screen <- function(design, screen) {
  if (!is.null(screen)) {
    design$screen <- c(screen, list(weight = design$block$weight))
    if (!is.null(design$block)) design$block <- screen_block(design$block, screen, 1L)
  }
  design
}

# The first fit of a design under a `screen`, with a resistant loss: its `design`, `job` and
# `estimate`.
pilot_fit <- function(design, controls, screen = NULL) {
  design <- with_screen(design, screen)
  if (!is.null(screen)) controls$shared <- NULL
  job <- new_job(new_view(design), controls, response = FALSE)
  rule <- if (!identical(gamma_rule(job), "diverging")) gamma_rule(job)
  c(list(design = design), unstick(job, settle(job, start_estimate(job), rule)))
}

# The pilot under a screen, to which the rows beyond a gap in the residuals have been added. They
# are found afresh from each new pilot, since errors can hide each other, and mislead the first.
sift_responses <- function(whole, controls, screen = NULL) {
  first <- pilot_fit(whole$design, controls, screen)
  stuck <- stuck_responses(whole, first)
  if (!is.null(stuck)) {
    screen$rows <- join(stuck, screen$rows)
    first <- pilot_fit(whole$design, controls, screen)
  }
  pilot <- first
  for (round in 1:4) {
    gross <- gross_responses(whole, pilot, screen)
    if (is.null(gross)) {
      return(first)
    }
    rows <- join(gross, screen$rows)
    if (identical(rows, pilot$design$screen$rows)) break
    pilot <- pilot_fit(whole$design, controls, `[[<-`(as.list(screen), "rows", rows))
  }
  pilot
}

# The outputs of a series that a stuck sensor gave, or NULL.
stuck_responses <- function(whole, pilot) {
  bar <- if (whole$design$model$operator) run_bar(over_blocks(whole, block_run_tally)) else Inf
  if (bar < Inf) {
    rows <- each_block(whole, stuck_outputs, bar, pilot_coefficients(pilot), pilot_noise(pilot))
    if (any(lengths(rows) > 0L)) rows
  }
}

block_run_tally <- function(block) .Call(ffi_tally_runs, block$y)

# The outputs that are stuck: in a run longer than `bar`, whose residuals have twice the `noise`'s
# standard deviation.
stuck_outputs <- function(block, bar, theta, noise) {
  run <- stuck_runs(block$y, bar)
  rows <- which(run > 0L & (block$weight %||% 1) > 0)
  squares <- working_residuals(block, theta)[rows]^2
  rows[ave(squares, run[rows]) > 4 * noise]
}

# The variance of one row's noise.
pilot_noise <- function(pilot) {
  estimate <- pilot$estimate
  max(estimate$variance * estimate$size / pilot$job$moments$count, least_gamma(pilot$job)^2)
}

# The rows, other than those of the screen `fixed`, that lie beyond a gap in a pilot's residuals.
gross_responses <- function(whole, pilot, fixed) {
  job <- pilot$job
  rule <- list(unit = pilot$estimate$loss$gamma, least = least_gamma(job))
  # Most fits end at this first look, which needs no new product with the design.
  if (identical(pilot$design$screen$rows, fixed$rows)) {
    if (residual_bar(job$view, pilot$estimate$theta, rule, evidence = gap_evidence / 2) == Inf) {
      return(NULL)
    }
  }
  theta <- pilot_coefficients(pilot)
  rule <- response_rule(whole, rule$least)
  bar <- residual_bar(whole, theta, rule, fixed)
  rows <- if (bar < Inf) each_block(whole, rows_beyond, bar, theta, rule, fixed)
  if (any(lengths(rows) > 0L)) rows
}

# A pilot's coefficients for the plain view. The rounds leave a few rows with a large true effect
# short of their fit, so they are first taken near to the minimiser.
pilot_coefficients <- function(pilot) {
  user_coefficients(pilot$job, descend(pilot$job, pilot$estimate, 0.1, 100L)$theta)
}

# What a sample of the responses says of the sizes of residuals. Rows tied at the median are an
# `atom`, as the zeros of a rare event are, and have no size. No size counts as less than one and a
# half of the response's smallest step, so that neither counts nor two values can show a gap.
response_rule <- function(whole, least) {
  sample <- sample_rows(whole, 2001L, responses_at)[[1L]]
  y <- sample[, 1L]
  rough <- rough_scale(y, TRUE)
  step <- min(diff(sort(unique(y))), Inf)
  list(
    unit = rough$unit, least = max(least, 1.5 * step), weight = median(sample[, 2L]),
    atom = if (sum(y == rough$center) > 1L) rough$center
  )
}

responses_at <- function(block, rows) {
  list(cbind(block$y[rows], block$weight[rows] %||% rep.int(1, length(rows))))
}

# The size of each row's error, in the rule's unit, or 0 for a row that is not judged. A row of
# less than the usual `weight` may have more noise.
error_sizes <- function(block, theta, rule, fixed) {
  if (!is.null(fixed)) block <- screen_block(block, fixed, block$chunk %||% 1L)
  sizes <- abs(working_residuals(unfiltered(block), theta)) / rule$unit
  if (!is.null(block$weight)) {
    sizes <- sizes * sqrt(pmin.int(block$weight / (rule$weight %||% 1e-300), 1))
  }
  if (is.null(rule$atom)) sizes else sizes * (block$y != rule$atom)
}

# The size that parts the gross errors from the rest, or Inf.
residual_bar <- function(view, theta, rule, fixed = NULL, evidence = gap_evidence) {
  tally <- over_blocks(view, block_error_tally, theta, rule, fixed)
  .Call(ffi_tally_gaps, tally, evidence, min(rule$least / rule$unit, 1e300))[1L]
}

block_error_tally <- function(block, theta, rule, fixed) {
  if (!is.null(rule$weight) || !is.null(block$weight)) {
    return(.Call(ffi_tally, error_sizes(block, theta, rule, fixed), 0, NULL))
  }
  # A first look needs no vector of sizes: the loss's histogram holds the middle bins of a tally.
  counts <- block_histogram(unfiltered(block), theta, new_loss(rule$unit))[1L, -1L]
  cbind(c(numeric(351L), counts, numeric(2048L - 351L - length(counts))))
}

# The rows of a group share their noise. So a group that lies mostly beyond the bar is one draw and
# no cluster of errors, and its own bar is ten times as far.
rows_beyond <- function(block, bar, ...) {
  sizes <- error_sizes(block, ...)
  if (!is.null(block$group)) {
    mostly <- function(beyond) sum(beyond) > max(length(beyond) / 2, 1)
    bar <- bar * 10^ave(sizes > bar, block$group, FUN = mostly)
  }
  which(sizes > bar)
}
