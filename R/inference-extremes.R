# Curves that lie far from the others: among the training rows, and in new data.

# A note on curves of extreme leverage, or NULL. Only the kernels' part of the leverage counts, so
# that a rare factor level raises no alarm. Its odds, h / (1 - h), are the leverage that a curve
# would have as a new one.
leverage_note <- function(fit) {
  if (!keeps_rows(fit) || fit$state$curves < 2 * fewest_groups) {
    return(NULL)
  }
  pass <- row_pass(fit)
  block <- pass$view$block
  effects <- vapply(fit$design$model$kernels, is_effect, NA)
  if (all(effects)) {
    return(NULL)
  }
  basis <- pass$plan$basis[, pass$plan$owner > 0, drop = FALSE]
  if (any(effects)) {
    curves <- seq_len(nrow(basis)) %in% unlist(kernel_columns(fit$design$model)[!effects])
    basis <- scalars_taken_out(fit, basis * curves)
  }
  known <- if (!any(effects)) fit$inference$leverage
  leverage <- if (is.null(known)) screened_leverage(block, basis) else known$leverage - known$own
  edf <- sum(fit$tuning$term_edf[!effects])
  typical <- edf / fit$state$curves
  if (is.null(block$segments)) {
    odds <- function(h) h / pmax.int(1 - h, 1e-8)
    extreme <- which(odds(leverage) > 10 * odds(typical) & leverage > 0.2)
    names <- fit$row_names[extreme]
  } else {
    leverage <- rowsum(leverage, row_curves(block))[, 1L]
    extreme <- which(leverage > max(5 * typical, 0.2 * edf, 0.2))
    names <- unique(block$curve)[extreme]
    if (has_table(fit)) names <- fit$blueprint$axis$panel$labels[names]
  }
  if (length(extreme)) {
    paste0(
      length(extreme), if (length(extreme) == 1L) " curve has" else " curves have",
      " extreme leverage (", enumerate(names[order(-leverage[extreme])]), "). Such curves weigh ",
      "heavily in the fit, so check them: see hatvalues()."
    )
  }
}

# The kernels' part of the leverage, for the rows where it may be largest; 0 for the others.
screened_leverage <- function(block, basis) {
  index <- likely_extremes(block, basis)
  replace(numeric(block$size), index, chosen_squares(block, basis, index)) * (block$weight %||% 1)
}

# The rows of a block that may be longest in a basis. On many rows, two passes along fixed mixtures
# of the basis screen them.
likely_extremes <- function(block, basis, most = 512L) {
  if (block$size <= most) {
    return(seq_len(block$size))
  }
  turns <- seq_len(ncol(basis))^2
  size <- rowSums(project_rows(block, basis %*% cbind(cos(turns), sin(turns)))^2)
  bar <- -sort.int(-size, partial = most)[most]
  c(which(size > bar), which(size == bar))[seq_len(most)]
}

# The squared lengths in a basis of a few rows.
chosen_squares <- function(block, basis, index) {
  pieces <- split(index, seq_along(index) %/% max(2^20 %/% nrow(basis), 8))
  squares <- lapply(pieces, function(rows) row_squares(fast_cross(block_rows(block, rows), basis)))
  as.double(unlist(squares, use.names = FALSE))
}

# Warn of new rows that lie far outside the training set. Distance is the root of the kernels' part
# of the leverage. A row is far if it is seven times as distant as a typical training row, and three
# times as distant as any.
warn_if_far <- function(fit, block) {
  state <- fit$state
  if (!any(state$owner > 0)) {
    return(invisible())
  }
  inverse <- inverse_factor(state$gram, state$ridge)
  basis <- fast_times(state$basis, inverse[, state$owner > 0, drop = FALSE])
  edf <- max(fit$tuning$edf - sum(state$owner == 0), 1e-12)
  bar <- 50 * edf / residual_df(fit)
  sizes <- chosen_squares(block, basis, likely_extremes(block, basis))
  if (!any(sizes > bar)) {
    return(invisible())
  }
  bar <- max(bar, 9 * largest_training_size(fit, basis, bar))
  if (any(sizes > bar)) {
    smooth <- any(vapply(fit$design$model$kernels, is_effect, NA))
    warn(paste(
      "`newdata` has", if (smooth) "rows" else "curves",
      "far outside the training set, so their predictions are",
      "extrapolations. Check their units, and look at `se.fit`."
    ), "extrapolation")
  }
}

# The largest squared length among the training rows, before any filter. Without them it is guessed
# from the `bar`, 50 times a typical filtered row's, and what the filter may have taken off.
largest_training_size <- function(fit, basis, bar) {
  block <- fit$design$block
  if (is.null(block)) {
    return(bar / 4 / min(1 - sum(fit$tuning$ar), 1)^2)
  }
  index <- likely_extremes(block, basis)
  if (!is.null(block$weight)) index <- index[block$weight[index] > 0]
  # A training row draws the fit to itself, and would be further off as a new one.
  size <- max(chosen_squares(block, basis, index), 0)
  size / max(1 - size, 0.02)
}
