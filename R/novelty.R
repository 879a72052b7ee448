# The training curves that a screen learns from, at most; the components that it may choose among;
# and the parts into which the curves are dealt, to be left out.
novelty_limits <- c(rows = 1000L, components = 64L, parts = 20L)

#' Are new curves like the training ones?
#'
#' A calibration holds only for curves like those that it was fitted to. Each new curve is prepared
#' as the formula says, and is then measured against the principal components of the training
#' curves. The response plays no part.
#'
#' * `leverage` is its distance within the components: the sum of its squared scores, each over
#'   that component's sum of squares in training. A high one is an extreme sample of a known kind.
#' * `residual` is the root mean square of what the components leave, in the curves' units. A high
#'   one is something new, such as a foreign band or a faulty instrument.
#'
#' The number of components, up to 64, is that under which probabilistic principal components best
#' predict training curves that are left out. They are left out a twentieth at a time, in whole
#' `groups` or with their repeated scans, and the limits are quantiles of their distances. So at
#' most about `1 - level` of new curves of the same kind are flagged. A limit is never above the
#' largest such distance, so with few curves the share is up to `2 / (n + 1)` whatever the `level`.
#'
#' Rows with no weight, and those set aside for a wild input, do not count as training curves. Of
#' more than 1,000, an even sample serves.
#'
#' @param fit A fit from [flr()] with a term of curves or images, or a named list of such fits of
#'   the same curves, as a matrix response gives.
#' @param newdata As for [predict.funkern_flr()], but it needs only the curves.
#' @param level A number: the share of ordinary curves that should pass.
#' @return A data frame with a row for each of `newdata`: `leverage`, `residual`, the flag `outside`
#'   if either is above its limit, and `leverage_limit` and `residual_limit`. A missing curve gets
#'   `NA`. With several functional variables, each row reports the `term` that is furthest out.
#'   The attribute `ncomp` has each one's number of components.
#' @seealso `vignette("calibration")`.
#' @examples
#' fit <- flr(fat ~ absorb, data = tecator_meat[1:200, ])
#' new <- as.matrix(tecator_meat$absorb[201:204])
#' new[4, ] <- new[4, ] + 0.02 * dnorm(1:100, 70, 2)
#' screen_curves(fit, new)
#' @export
screen_curves <- function(fit, newdata, level = 0.95) {
  check_required(fit, newdata)
  level <- check_level(level)
  fit <- screening_fit(fit)
  blueprint <- fit$blueprint
  curved <- vapply(blueprint$specials, inherits, NA, c("funkern_fterm", "funkern_image"))
  variables <- intersect(blueprint$functional, which(curved))
  if (length(variables) == 0L) {
    stop_input("fit", "has no term of curves.", "Give a fit from flr() that has one.")
  }
  blueprint$recipe$inputs[-variables] <- list(NULL)
  data <- name_lone_input(newdata, blueprint)
  references <- fit_references(fit)[match(variables, blueprint$functional)]
  tail <- (1 - level) / (2 * length(variables))
  units <- fit$design$block$group %||% copy_groups(fit)
  tables <- Map(variables, references, f = function(i, reference) {
    value <- replay_variables(blueprint$recipe, data, which = i)
    value <- term_value(blueprint$specials[[i]], value[[1L]], names(value))
    model <- novelty_model(reference, fit$design, units, tail)
    table <- novelty_table(model, blueprint$specials[[i]], value, reference)
    structure(table, ncomp = model$ncomp, row.names = unique_names(row_names(data, list(value))))
  })
  furthest_terms(setNames(tables, names(blueprint$recipe$calls)[variables]))
}

# The fit whose curves are the training ones, laid out as in the fit of a number.
screening_fit <- function(fit) {
  fits <- lapply(fit_list(fit), function(fit) {
    fit <- check_fit(kernel_fit(fit), "fit")
    if (fit$design$model$operator) {
      stop_input("fit", "is from learn_kernel(), whose inputs are series.", "Give one from flr().")
    }
    fit_units(fit)
  })
  variables <- lapply(fits, function(fit) fit$blueprint$recipe$calls[fit$blueprint$functional])
  if (length(unique(variables)) > 1L) {
    stop_input("fit", "holds fits of different curves.", "Screen with one fit at a time.")
  }
  fits[[which.max(lengths(lapply(fits, `[[`, "row_names")))]]
}

# The `centre`, the `axes` and their sums of `squares` for the matrix of a `design`'s curves; the
# `ncomp` of them that are used; and the `limits` that a share `tail` of other curves exceeds. Rows
# are left out in any whole `units`.
novelty_model <- function(values, design, units, tail) {
  weight <- (design$screen %||% design$block)$weight
  wild <- if (!is.null(design$block)) design$screen$inputs[[1L]]
  rows <- setdiff(seq_len(nrow(values)), c(which(weight == 0), wild))
  rows <- spread_out(rows, novelty_limits[["rows"]])
  unit <- units[rows] %||% rows
  part <- match(unit, unique(unit)) %% novelty_limits[["parts"]]
  most <- min(novelty_limits[["components"]], length(rows) - max(tabulate(part + 1L)) - 2L)
  if (most < 1L) {
    stop_input("fit", "has too few curves to tell what is usual.", "Fit more curves, or groups.")
  }
  centre <- colMeans(values[rows, , drop = FALSE])
  centred <- values[rows, , drop = FALSE] - rep(centre, each = length(rows))
  # The curves are left out within twice as many axes as may be chosen.
  axes <- svd(centred, 0L, min(dim(centred), 2L * novelty_limits[["components"]]))$v
  scores <- centred %*% axes
  beyond <- rowSums((centred - tcrossprod(scores, axes))^2)
  # Eigenvalues below this are lost in the rounding of the largest.
  floor <- max(ncol(axes) * .Machine$double.eps * sum(centred^2), .Machine$double.xmin)
  most <- max(min(most, sum(colSums(scores^2) > floor)), 1L)
  parts <- lapply(split(seq_along(rows), part), function(held) {
    left_out_distances(held, scores, beyond, most, ncol(values), floor)
  })
  left_out <- do.call(Map, c(list(rbind), parts))
  ncomp <- which.min(colSums(left_out$deviance))
  limit <- function(x) quantile(x[, ncomp], 1 - tail, names = FALSE, type = 6L)
  limits <- c(limit(left_out$distance) / (length(rows) - 1), limit(left_out$residual))
  kept <- seq_len(ncomp)
  list(
    centre = centre, axes = axes[, kept, drop = FALSE], ncomp = ncomp,
    squares = pmax(colSums(scores^2)[kept], floor),
    limits = c(leverage = limits[1L], residual = sqrt(limits[2L] / ncol(values)))
  )
}

# For the `held` rows of some `scores`, under 1 to `most` components of the other rows: their
# squared Mahalanobis `distance`, their squared `residual`, and their `deviance` when the residual
# is white noise on `size` points. `beyond` is each row's sum of squares outside the scores.
left_out_distances <- function(held, scores, beyond, most, size, floor) {
  others <- scores[-held, , drop = FALSE]
  centred <- scores - rep(colMeans(others), each = nrow(scores))
  parts <- eigen(crossprod(centred[-held, , drop = FALSE]), symmetric = TRUE)
  squares <- (centred[held, , drop = FALSE] %*% parts$vectors)^2
  kept <- seq_len(most)
  leading <- outer(seq_len(ncol(scores)), kept, `<=`)
  variance <- pmax(parts$values, floor) / (nrow(others) - 1)
  free <- size - kept
  rest <- pmax(drop(parts$values %*% (1 - leading)) + sum(beyond[-held]), floor)
  noise <- rest / (nrow(others) - 1) / pmax(free, 1)
  distance <- squares %*% (leading / variance)
  residual <- squares %*% (1 - leading) + beyond[held]
  each <- function(x) rep(x, each = length(held))
  volume <- cumsum(log(variance))[kept] + free * log(noise)
  list(
    distance = distance, residual = pmax(residual, floor),
    deviance = distance + residual / each(noise) + each(volume)
  )
}

# The distances of a `term`'s new `value`, whose gaps are filled from the `reference` curves.
novelty_table <- function(model, term, value, reference) {
  leverage <- residual <- rep(NA_real_, length(value))
  rows <- which(!is.na(value))
  if (length(rows)) {
    values <- completed_curves(term_columns(term, value[rows], rows, reference))
    centred <- values - rep(model$centre, each = length(rows))
    scores <- centred %*% model$axes
    leverage[rows] <- scores^2 %*% (1 / model$squares)
    residual[rows] <- sqrt(rowMeans((centred - tcrossprod(scores, model$axes))^2))
  }
  limits <- lapply(model$limits, rep, length(value))
  data.frame(
    leverage, residual, outside = leverage > limits$leverage | residual > limits$residual,
    leverage_limit = limits$leverage, residual_limit = limits$residual
  )
}

# For each row, its line in that one of the named `tables` where it is highest against a limit.
furthest_terms <- function(tables) {
  result <- structure(tables[[1L]], ncomp = vapply(tables, attr, 1L, "ncomp"))
  excess <- function(x) pmax(x$leverage / x$leverage_limit, (x$residual / x$residual_limit)^2)
  if (length(tables) > 1L) result$term <- rep(names(tables)[1L], nrow(result))
  for (term in names(tables)[-1L]) {
    table <- tables[[term]]
    check_row_counts(setNames(list(table), term), nrow(result))
    further <- which(excess(table) > excess(result) | is.na(table$outside))
    result[further, names(table)] <- table[further, ]
    result$term[further] <- term
  }
  result
}
