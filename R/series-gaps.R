# Which gaps in the inputs are filled, and whether a fit gains by it. series-fill.R fills them.

# The rule for one operator's input, or NULL to fill nothing: the `longest` gap and the largest
# `share` of the points to fill, the length of the `window`, and a `sample` of the input.
#
# By default an output may owe a tenth of its window to one gap. A record that skips a fifth of its
# steps, as one of working days does, has more than a few missing. And only for the built-in
# operators does the expected input give the expected output.
gap_rule <- function(stencil, signal, max_gap) {
  window <- sum(stencil$to - stencil$from + 1)
  longest <- max_gap %||% if (stencil$kind == "custom") 0 else ceiling(window / 10)
  if (longest > 0) {
    list(
      longest = longest, share = if (is.null(max_gap)) 0.2 else 1, window = window,
      sample = channel_samples(signal), step = stencil$step
    )
  }
}

# A stencil whose rule suits new inputs, which may be too few to show their own autoregression. A
# forecast by an operator that reads only the past must not fill a gap from its future.
gaps_for_prediction <- function(stencil, forecasting) {
  if (!is.null(stencil$gaps)) {
    stencil$gaps$share <- 1
    stencil$gaps$model_of <- if (stencil$step == stencil$gaps$step) stencil$gaps$sample
    stencil$gaps$from_past <- forecasting && all(stencil$to <= 0L)
  }
  stencil
}

# The number of values filled in laid-out `inputs`. One that several operators share counts once.
count_filled <- function(inputs, record) {
  filled <- vapply(inputs, function(input) input$filled %||% 0, 0)
  args <- vapply(record$inputs, function(input) input$arg %||% "", "")
  if (any(filled > 0)) sum(tapply(filled, args, max)) else 0
}

# Say how many values were filled, if any.
report_filled <- function(count, arg) {
  if (count > 0) {
    message(structure(
      list(message = sprintf(
        "Filled %s in short gaps of `%s`. A fit with max_gap = 0 fills none.\n",
        counted(count, "missing value"), arg
      )),
      class = c("funkern_message_filled", "funkern_message", "message", "condition")
    ))
  }
}

# Fit with short gaps filled; but by default, without the outputs that read a fill if that is more
# precise. `prepare` gives the setup for a `max_gap`, and `estimate` the fit of a setup.
fit_with_gaps <- function(prepare, estimate, max_gap) {
  if (!is.null(max_gap)) {
    max_gap <- check_number(max_gap, "max_gap", 0, whole = TRUE, infinite = TRUE)
  }
  setup <- prepare(max_gap)
  best <- hold_warnings(estimate(setup))
  if (is.null(max_gap) && best$fit$filled > 0) {
    # The complete rows may be too few for a fit, or the groups for a standard error.
    best <- tryCatch(
      suppressMessages(suppressWarnings(better_fit(best, prepare(0), estimate))),
      funkern_error = function(error) best
    )
    # Predictions have no such choice, so they are filled either way.
    best$fit$blueprint$stencils <- setup$blueprint$stencils
  }
  fit <- release_warnings(best)
  report_filled(fit$filled, if (has_table(fit)) "data" else "u")
  fit
}

# The `filled` fit, or that of the `complete` setup if its standard errors are over a tenth smaller.
# To gain that, the rows left out must raise the residuals' variance by more than they raise the
# count of rows. The second fit is spared unless the first shows half of that, in logarithms.
better_fit <- function(filled, complete, estimate) {
  fit <- filled$fit
  squares <- function(design) {
    fit$design <- design
    theta <- replace(fit$theta, seq_along(fit$tuning$drift), fit$tuning$drift)
    over_blocks(fit_view(fit), block_squares, theta)
  }
  own <- squares(complete$design)
  rise <- squares(fit$design) / own
  enough <- own[["rows"]] > 2 * length(fit$theta)
  if (!isTRUE(enough && rise[["squares"]] / rise[["weight"]] > sqrt(rise[["rows"]]))) {
    return(filled)
  }
  other <- hold_warnings(estimate(complete))
  narrower <- mean(log(kernel_errors(other$fit) / kernel_errors(fit)), na.rm = TRUE) < log(0.9)
  if (isTRUE(narrower)) other else filled
}

# A block's weighted sum of squared residuals, with its weight and its count of rows.
block_squares <- function(block, theta) {
  r <- working_residuals(block, theta)
  weight <- block$weight %||% rep(1, length(r))
  c(squares = sum(weight * r^2), weight = sum(weight), rows = sum(weight > 0))
}

# The standard errors of all of a fit's kernels.
kernel_errors <- function(fit) {
  fit <- with_inference(fit)
  unlist(lapply(seq_along(integral_sizes(fit$design$model)), function(k) coef_curve(fit, k)$se))
}

# Give a fit its count of `filled` values. Chunks sum theirs with their counts of points.
with_filled <- function(fit, rows) {
  points <- fit$state$points
  fit$filled <- if ("filled" %in% names(points)) points[["filled"]] else rows$filled
  if ("filled" %in% names(points)) fit$state$points <- points[names(points) != "filled"]
  fit
}
