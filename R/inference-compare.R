#' Cross-validate several fits on the same folds
#'
#' Each model is fitted again without each fold, with its tuning done afresh, and predicts the
#' rows left out. Only rows that all the fits use take part, so fits with different lags or missing
#' values can be compared, and a row that any of them set aside trains but is not scored.
#' Predictions come from the inputs alone, with no forecast of the noise. Unlike [cross_validate()],
#' it keeps the whole data's preprocessing, such as the reference of [curve_msc()].
#'
#' Folds are whole `groups`, of the first fit that has any, else whole curves with their copies,
#' else stretches of a series, which are scored only on points a kernel's length from the rest. They
#' follow the order of the rows, and use no random numbers. Errors are weighted by the first fit's
#' `weights`. For [snapshot_pairs()] they are taken from the outputs as the first fit corrected them
#' for the finite differences.
#'
#' @param ... Two or more fits of the same response, to data in memory. Names label the result.
#' @param folds The number of folds, or a label for each row of the first fit that has a fitted
#'   value, or for every row of a [lagged()] formula's table. `NULL` means the first fit's own
#'   `folds`, which are 5 by default.
#' @return A data frame with a row per fit: its name `fit`; its `edf`; `rmse` and `mae`, the root
#'   mean square and mean absolute errors; `excess`, its mean squared error less the least one; and
#'   `se`, the standard error of that difference over the folds.
#' @examples
#' smooth <- flr(fat ~ absorb, data = tecator_meat)
#' compare_fits(smooth, truncated = update(smooth, method = "tlse"))
#' @export
compare_fits <- function(..., folds = NULL) {
  fits <- list(...)
  labels <- argument_labels(substitute(list(...))[-1L])
  if (length(fits) < 2L) {
    stop_input("...", "holds fewer than two fits.", "Give the fits to compare, one by one.")
  }
  of_curves <- any(vapply(fits, inherits, NA, "funkern_response"))
  held <- (if (of_curves) held_out_curves else held_out_rows)(fits, labels, folds)
  errors <- held$errors
  for (label in labels[vapply(errors, anyNA, NA, recursive = TRUE)]) {
    stop_comparison(
      label, "gives no valid mean for some rows that were held out.",
      "Use the log link, which always gives one."
    )
  }
  weights <- held$weights
  share <- vapply(weights, sum, 1) / sum(unlist(weights))
  by_fold <- function(loss) {
    vapply(errors, function(error) unlist(Map(weighted.mean, lapply(error, loss), weights)), share)
  }
  squares <- by_fold(function(error) error^2)
  gaps <- squares - squares[, which.min(share %*% squares)]
  excess <- drop(share %*% gaps)
  # A mean that has run away in one fold must not overflow when it is squared twice.
  deviations <- share * (gaps - rep(excess, each = length(share)))
  se <- apply(deviations, 2L, function(x) norm(cbind(x), "F"))
  data.frame(
    fit = labels, edf = vapply(fits, function(fit) fit$tuning$edf, 1),
    rmse = sqrt(drop(share %*% squares)), mae = drop(share %*% by_fold(abs)), excess = excess,
    se = se / sqrt(1 - sum(share^2)), row.names = NULL
  )
}

# Each fit's `errors` in each fold, and their `weights`.
held_out_rows <- function(fits, labels, folds) {
  fits <- Map(check_rows, fits, TRUE, labels)
  rows <- common_rows(fits, labels, aside = TRUE)
  kept <- Reduce(`&`, Map(function(fit, rows) !rows %in% aside_rows(fit), fits, rows))
  masks <- comparison_folds(fits, rows, folds, kept)
  response <- (row_values(fits[[1L]])$observed + (fits[[1L]]$design$correction %||% 0))[rows[[1L]]]
  errors <- Map(function(fit, rows) spread(masks, held_out_errors, fit, rows, response), fits, rows)
  weight <- given_weights(fits[[1L]])[rows[[1L]]] %||% rep.int(1, length(rows[[1L]]))
  list(errors = errors, weights = lapply(masks, function(mask) weight[mask$scored]))
}

# Label arguments by their names, else by their expressions, else by their places.
argument_labels <- function(arguments) {
  make.unique(vapply(seq_along(arguments), function(k) {
    name <- names(arguments)[k]
    if (isTRUE(nzchar(name))) {
      name
    } else if (is.language(arguments[[k]])) {
      deparse(arguments[[k]], nlines = 1L)
    } else {
      paste("fit", k)
    }
  }, ""))
}

# The `fold_masks()` of the `common_rows()` of some fits, for the folds that score some row. Only
# those that are `kept` are scored.
comparison_folds <- function(fits, rows, folds, kept = TRUE) {
  first <- fits[[1L]]$design$block
  groups <- Map(function(fit, rows) fit$design$block$group[rows], fits, rows)
  rows <- rows[[1L]]
  block <- list(size = length(rows))
  block$group <- Find(length, groups) %||% copy_groups(fits[[1L]])[rows]
  if (!is.null(first$segments)) {
    block[c("segments", "curve")] <- unclass(rle(row_curves(first)[rows]))
  }
  labels <- if (is.null(folds)) first$fold
  if (length(folds) > 1L) {
    labels <- code_labels(in_block_order(folds, fits[[1L]]), first$size, "folds")
  }
  block$fold <- labels[rows]
  count <- if (is.null(labels)) {
    check_number(folds %||% fits[[1L]]$controls$folds %||% 5, "folds", 2, block$size, whole = TRUE)
  } else {
    max(labels)
  }
  if (is.null(labels) && is.null(block$segments)) {
    block$fold <- dealt_folds(block$group %||% seq_along(rows), count)
  }
  gap <- max(unlist(lapply(fits, function(fit) integral_sizes(fit$design$model))), 1L)
  turns <- if (is.null(first$segments)) 1L else max(vapply(fits, fold_turns, 1L, count))
  masks <- lapply(fold_masks(block, count, gap = gap, turns = turns), function(mask) {
    replace(mask, "scored", list(mask$scored & kept))
  })
  masks <- Filter(function(mask) any(mask$scored), masks)
  if (length(masks) < 2L) {
    stop_input("folds", "leaves fewer than two folds.", "Give more labels, or more groups.")
  }
  masks
}

# A fold's errors in the `response` at some `rows` of a fit's block, from the model fitted without
# it.
held_out_errors <- function(mask, fit, rows, response) {
  refit <- without_notices(refit_rows(fit, rows[!mask$held]))
  predictor <- fitted_rows(refit, fit$design$block) + (fit$offset %||% 0)
  (response - fitted_means(fit, predictor[rows]))[mask$scored]
}
