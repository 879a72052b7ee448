# Tests of scalar coefficients.

# Test those in some `columns` by Hotelling's approximation; or what `combine` makes of them, which
# has `df` degrees of freedom.
wald_test <- function(fit, columns, combine = NULL, df = NULL) {
  columns <- columns[!fit$aliased[columns]]
  if (is.null(combine)) {
    result <- coefficient_errors(fit, columns)
    if (is_separating(fit, columns)) {
      return(deviance_test(fit, columns))
    }
  } else {
    result <- combine_coefficients(fit, columns, combine, df)
  }
  count <- length(result$se)
  squares <- standard_squares(result$estimate, result$factor)
  if (is.na(squares)) {
    return(c(edf = count, statistic = NA, p.value = NA))
  }
  # The variance of a rare level is rough, and may by chance be far below the model's.
  if (count > 1L && any(result$df < 10)) {
    modelled <- sqrt(fit$state$variance) * fit$inference$pass$plan$user_basis
    modelled <- (combine %||% identity)(modelled[columns, , drop = FALSE])
    squares <- min(squares, standard_squares(result$estimate, modelled), na.rm = TRUE)
  }
  # Coefficients that rest on different clusters pool their degrees of freedom.
  pooled <- min(sum(result$df), max(fit$inference$clusters - 1, result$df))
  df <- max(1 / mean(1 / result$df), (pooled + 1 / mean(1 / result$df)) / 2, count)
  statistic <- squares / count * (df - count + 1) / df
  tail <- pf(statistic, count, df - count + 1, lower.tail = FALSE)
  c(edf = count, statistic = statistic, p.value = tail)
}

# The squared length of an `estimate` under a `factor` of its covariance; NA if that is singular.
standard_squares <- function(estimate, factor) {
  se <- pmax.int(sqrt(row_squares(factor)), 1e-300)
  if (length(se) == 0L) {
    return(NA_real_)
  }
  decomposed <- qr(t(factor / se))
  if (decomposed$rank < length(se)) {
    return(NA_real_)
  }
  sum(backsolve(qr.R(decomposed), estimate / se, transpose = TRUE)^2)
}

# Wald's test fails as an effect nears separation, since the weights vanish and the standard error
# outgrows the estimate (Hauck and Donner, 1977). That sets in once a column moves the log odds or
# the log mean by 3, with a standard error of 1 under the model.
is_separating <- function(fit, columns) {
  family <- fit$design$model$family
  if (!any(family$variance %in% c("mu", "mu(1-mu)")) || !keeps_rows(fit) || length(columns) == 0L) {
    return(FALSE)
  }
  block <- fit$design$block
  used <- used_rows(block)
  reach <- vapply(columns, function(k) diff(range(block$columns[[1L]]$values[used, k])), 1)
  basis <- fit$inference$pass$plan$user_basis[columns, , drop = FALSE]
  se <- sqrt(noise_variance(fit) * row_squares(basis))
  vague <- abs(fit$theta[columns]) * reach > 3 & se * reach > 1
  !family$link %in% c("identity", "sqrt") && isTRUE(any(vague))
}

# The rise in deviance without some columns, at the same tuning, and in the same effective rows.
deviance_test <- function(fit, columns) {
  design <- fit$design
  design$block$columns[[1L]]$values[, columns] <- 0
  controls <- replace(fit$controls, c("reused", "screen"), list(fit$tuning, FALSE))
  smaller <- without_notices(fit_design(design, controls, character(), NULL))
  rise <- max(deviance(smaller) - deviance(fit), 0) * fit$state$size / fit$state$count
  statistic <- rise / sigma(fit)^2 / length(columns)
  df <- min(residual_df(fit), max(fit$inference$clusters - 1, 2))
  tail <- pf(statistic, length(columns), df, lower.tail = FALSE)
  c(edf = length(columns), statistic = statistic, p.value = tail)
}
