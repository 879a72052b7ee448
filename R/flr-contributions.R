# What predict() gives for `type = "terms"`.

#' Predict each term's contribution
#'
#' @inheritParams predict_columns
#' @inheritParams place_rows
#' @param terms NULL, or the labels or numbers of the terms wanted.
#' @noRd
predict_terms <- function(fit, rows, request, terms) {
  wanted <- setNames(seq_along(fit$term_labels), fit$term_labels)
  if (!is.null(terms)) {
    indexes <- is.character(terms) || is.numeric(terms) && isTRUE(all(terms > 0) || all(terms < 0))
    wanted <- if (indexes) wanted[terms] else NA
    if (anyNA(wanted) || length(wanted) == 0L) {
      remedy <- paste0("Use ", enumerate(fit$term_labels), ".")
      stop_input("terms", "must name terms of the fit.", remedy)
    }
  }
  means <- training_means(fit)
  request$se <- request$se || request$interval != "none"
  results <- lapply(wanted, function(term) {
    columns <- if (!is.null(rows$columns)) one_term_columns(fit, rows$columns, means, term)
    # Centred and zeroed curves are not the user's, so they may look extreme.
    predict_columns(fit, columns, request, new = FALSE)
  })
  none <- matrix(0, max(rows$at, 0L, na.rm = TRUE), 0L)
  gather <- function(part) place_rows(do.call(cbind, lapply(results, `[[`, part)) %||% none, rows)
  scales <- unlist(lapply(fit$design$model$kernels, function(kernel) kernel$domain$weights))
  constant <- sum(unlist(means) * c(rep(1, length(fit$assign)), scales) * fit$theta)
  contributions <- structure(gather("fit"), constant = constant)
  if (!request$se) {
    return(contributions)
  }
  c(
    list(fit = contributions, se.fit = gather("se")),
    if (request$interval != "none") {
      lapply(c(lwr = "lwr", upr = "upr"), function(end) structure(gather(end), constant = constant))
    },
    list(df = unname(results)[1L][[1L]]$df %||% residual_df(fit), residual.scale = sigma(fit))
  )
}

#' The mean of each column set over the training rows; zeros if there is no intercept
#'
#' @inheritParams predict_columns
#' @noRd
training_means <- function(fit) {
  totals <- over_blocks(fit_view(fit), column_totals)
  lapply(totals$sums, function(sums) fit$design$model$intercept * unname(sums) / totals$rows)
}

#' The number of rows of a block, and the sums of its columns; zeros for a random effect's
#'
#' @param block List from `new_block()`.
#' @noRd
column_totals <- function(block) {
  sums <- lapply(block$columns, function(set) {
    if (set$kind != "dense") {
      return(0 * set$scale)
    }
    if (is.null(set$by)) colSums(set$values) else drop(crossprod(set$by, set$values))
  })
  list(rows = block$size, sums = sums)
}

#' Centre the columns of one term, and set all others to zero
#'
#' @inheritParams predict_columns
#' @param means List from `training_means()`.
#' @param term Integer: the term's number.
#' @noRd
one_term_columns <- function(fit, columns, means, term) {
  owners <- c(list(fit$assign), lapply(fit$design$model$kernels, `[[`, "term"))
  n <- nrow(columns[[1L]]$values)
  Map(function(set, mean, owner, scalar) {
    if (!scalar && owner != term) {
      return(replace(set, "by", list(double(n))))
    }
    if (set$kind != "dense") {
      return(set)
    }
    x <- set$values * (set$by %||% 1) - rep(mean, each = n)
    x[, owner != term] <- 0
    columns_dense(x, set$scale)
  }, columns, means, owners, seq_along(columns) == 1L)
}
