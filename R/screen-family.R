# Screening under a family, on a linear model of the response on the link's scale.

# A family's design less its refuted inputs. A few wild counts stay: they may be an outbreak, and
# clipping bounds their pull.
screen_family <- function(design, controls) {
  design$screen <- NULL
  family <- controls$family
  whole <- plain_view(design)
  inputs <- wild_inputs(whole, controls$shared)
  high <- if (!is_binomial(family) && family$variance != "constant") high_responses(whole)
  if (all(lengths(inputs) == 0L) && is.null(high)) {
    return(design)
  }
  if (!is.null(high)) family$link <- "log"
  linear <- c(design, list(linearised = family))
  linear$model$family <- NULL
  linear$block <- linearise_block(design$block, family)
  whole <- plain_view(linear)
  plain <- fit_controls()
  screen <- refute_inputs(whole, plain, inputs$wild)
  if (!is.null(high)) {
    pilot <- pilot_fit(linear, plain, screen)
    bar <- max(3 * sqrt(pilot_noise(pilot)), log(3))
    rows <- each_block(whole, unexplained_rows, high, pilot_coefficients(pilot), bar)
    if (any(lengths(rows) > 0L)) screen$rows <- join(rows, screen$rows)
  }
  spikes <- refute_spikes(whole, plain, inputs, screen, pilot_fit(linear, plain, screen))
  narrow_smooths(label_screen(with_screen(design, spikes %||% screen)))
}

# The selection of the responses beyond a threefold gap, if they are over a twentieth of all, and up
# to a third of the positive ones; else NULL. So many would pass for overdispersion, and then not be
# clipped at all.
high_responses <- function(whole) {
  y <- sample_rows(whole, 2001L, responses_at)[[1L]][, 1L]
  top <- sort.int(y[y > 0], decreasing = TRUE)
  count <- which(top[-length(top)] > 3 * top[-1L])
  count <- count[count > max(length(y) / 20, 2) & count <= length(top) / 3]
  if (length(count)) each_block(whole, responses_above, sqrt(prod(top[max(count) + 0:1])))
}

responses_above <- function(block, bar) which(block$y > bar & (block$weight %||% 1) > 0)

# Those of a `selection` of rows whose residuals exceed a bar.
unexplained_rows <- function(block, selection, theta, bar) {
  rows <- selection[[block$chunk %||% 1L]]
  rows[working_residuals(block, theta)[rows] > bar]
}
