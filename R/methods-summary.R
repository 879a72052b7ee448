#' Print and summarise a fit
#'
#' `print()` shows the data used, the functional terms and the tuning. `summary()` leads with the
#' leave-one-out error, each term's test, and each lag kernel's total and peak. The scalar
#' coefficients follow, and then in words what the fit chose and what the data leave open. A long
#' factor prints as its one test, and a long table as its first rows; the result holds them whole.
#' With too few `groups` for standard errors, the tables hold `NA` in their place and a note says
#' so.
#'
#' @section What the data cannot identify:
#' The data say nothing of a kernel at a grid point where the exploration measure \eqn{\rho} is 0,
#' nor along any \eqn{v} with \eqn{A v = 0}, where \eqn{A} is the kernel's normal matrix with the
#' scalar terms taken out. There the estimate comes from the penalty alone. The dimension of this
#' null space counts the grid points whose values the others give to within a millionth. Smooth
#' curves, and grids with more points than there are curves, always have one; it does no harm to
#' predictions for curves like those of the training data, and gets no note. A note appears if the
#' null space holds a smooth function, as when the curves sum to a constant; if \eqn{\rho} is 0 on
#' more than 5% of the grid; or if the grid has a hole. [kernel_effect()] then gives `NA` for what
#' the data cannot tell.
#'
#' @param object,x A fit from [flr()] or [learn_kernel()], or its summary.
#' @param digits Whole number: the number of significant digits.
#' @param ... Passed to [printCoefmat()] when a summary is printed, and otherwise not used.
#' @return `print()` returns `x`, invisibly. `summary()` returns a list of class `summary_funkern`:
#'
#'   * `coefficients`: a matrix for the scalar terms, as for [lm()].
#'   * `terms`: a data frame with each kernel's `term`, effective degrees of freedom `edf`, and the
#'     `statistic` and `p.value` of the test that it is zero. With random effects it also has their
#'     standard deviations `sd`. `headings` says what kind each kernel is.
#'   * `factors`: the same for each scalar term of several columns, with its Wald test.
#'   * `lags`: `NULL`, or a data frame with each lag or convolution kernel's `term`, its `total`
#'     with the `lower` and `upper` 95% limits, and its value of greatest size, `peak`, which is
#'     `at` that lag. These are on the scale of the link.
#'   * `loo.rmse`: the root mean square error, on the response's scale, when each row is left out at
#'     the same tuning. For a filtered series it is one step ahead. It leaves out rows that were set
#'     aside, and is `NA` for a fit that holds no rows. The tuning and the rest of a row's group
#'     have seen that row, so [compare_fits()] is stricter.
#'   * `sigma`, `edf`, `nobs`, and `r.squared`: one minus the residuals' sum of squares over the
#'     response's, about its mean if there is an intercept. It is `NA` for a fit that holds no rows.
#'   * `clipped`: how many residuals the Huber loss clipped.
#'   * `set_aside`: `NULL`, or for data in memory a data frame of the gross errors: each one's
#'     `row`, its `observed` and `fitted` values, and the `reason`, `"response"` or `"input"`.
#'   * `identification`: for each kernel, the grid points that are `unexplored`, its `size` and its
#'     `null_dimension`.
#'   * `choices` and `notes`: the sentences that are printed.
#' @seealso [tuning()], [coef_curve()], [plot.funkern_fit()]
#' @examples
#' fit <- flr(fat ~ absorb + protein, data = tecator_meat)
#' fit
#' summary(fit)
#' summary(fit)$terms
#' @export
summary.funkern_fit <- function(object, ...) {
  fit <- try_inference(check_fit(object))
  rows <- if (keeps_rows(fit)) row_scores(fit)
  clipped <- rows$clipped %||% round(fit$state$clipped)
  names <- kernel_names(fit$design$model)
  structure(
    list(
      call = fit$call, heading = fit_heading(fit), coefficients = scalar_table(fit),
      terms = term_tests(fit), sigma = sigma(fit), edf = fit$tuning$edf, nobs = nobs(fit),
      r.squared = explained_share(fit), clipped = clipped, identification = identification(fit),
      choices = describe_choices(fit, clipped), notes = c(describe_limits(fit), rows$note),
      explained = if (is.null(fit$design$model$family)) "R-squared" else "deviance explained",
      headings = kernel_headings(fit), set_aside = aside_table(fit),
      linearity = linearity_tests(fit, setNames(as.list(seq_along(names)), names)),
      factors = factor_tests(fit), assign = fit$assign, lags = lag_table(fit),
      loo.rmse = rows$loo %||% NA_real_, ahead = !is.null(fit$state$filter)
    ),
    class = "summary_funkern"
  )
}

# How many rows were `clipped`, and the root mean square `loo` of their leave-one-out errors. The
# leverage of the columns that the sandwich did not form is spread evenly.
row_scores <- function(fit) {
  pass <- row_pass(fit)
  block <- pass$view$block
  plan <- pass$plan
  used <- used_rows(block)
  known <- fit$inference$leverage$leverage %||% if (plan$small) block_leverage(block, plan)
  known <- known %||% numeric(block$size)
  leverage <- held_leverage(block, pmin.int(known + max(plan$edf - sum(known), 0) / plan$count, 1))
  rows <- block_diagnostics(block, plan, leverage)
  errors <- rows$loo
  if (!is.null(fit$design$model$family)) {
    values <- row_values(fit)
    errors <- values$observed - fitted_means(fit, values$predictor - (rows$loo - rows$residual))
  }
  # A row that sets a coefficient alone cannot be predicted without itself.
  scored <- used[leverage[used] < 1 - 1e-6]
  weight <- fit$design$block$weight[scored] %||% rep.int(1, length(scored))
  loo <- sqrt(sum(weight * errors[scored]^2) / sum(weight))
  scores <- list(clipped = sum(rows$weight[used] < 1))
  if (is.finite(loo) && has_likelihood(fit)) {
    scores[c("loo", "note")] <- list(loo, lone_error_note(errors[scored], weight))
  }
  scores
}

# One gross error is too few for screening to be sure of, and the fit resists it, but a mean square
# does not. Among 20 normal errors, one makes 90% of it about once in a billion. The `errors` are of
# a `kind`, and several may belong to one of the `rows`.
lone_error_note <- function(errors, weight, kind = "leave-one-out", rows = NULL) {
  known <- !is.na(errors)
  squares <- ifelse(known, weight * errors^2, 0)
  worst <- which.max(squares)
  own <- if (is.null(rows)) worst else which(rows == rows[worst])
  if (sum(known) >= 20L * length(own) && sum(squares[own]) > 0.9 * sum(squares)) {
    rest <- sqrt(sum(squares[-own]) / sum((weight * known)[-own]))
    paste0(
      "One residual, of ", format_each(errors[worst]), ", decides the ", kind, " error, which is ",
      format_each(rest), " without it. Check that value: see residuals()."
    )
  }
}

# The test of each scalar term that has several columns, with its number `assign`.
factor_tests <- function(fit) {
  assign <- which(tabulate(fit$assign %||% 0L) > 1L)
  tests <- vapply(assign, function(term) {
    columns <- which(fit$assign == term)
    if (is.null(fit$no_inference)) wald_test(fit, columns) else c(length(columns), NA, NA)
  }, numeric(3L))
  tests <- unname(tests)
  list2DF(list(
    term = as.character(fit$term_labels[assign]), edf = tests[1L, ], statistic = tests[2L, ],
    p.value = tests[3L, ], assign = assign
  ))
}

# The total and the peak of each kernel on lags; or NULL. The notes say why a total is NA.
lag_table <- function(fit) {
  model <- fit$design$model
  terms <- which(vapply(lapply(model$kernels, `[[`, "domain"), inherits, NA, "funkern_lags"))
  rows <- vapply(terms, function(term) {
    domain <- model$kernels[[term]]$domain
    values <- fit$theta[kernel_columns(model)[[term]]]
    total <- if (is.null(fit$no_inference)) {
      effect <- suppressWarnings(kernel_effect(fit, term), classes = "funkern_warning_unidentified")
      unlist(effect[c("estimate", "lower", "upper")])
    } else {
      c(sum(domain$weights * values), NA, NA)
    }
    peak <- which.max(abs(values))
    c(total, values[peak], domain$grid[peak])
  }, c(total = 0, lower = 0, upper = 0, peak = 0, at = 0))
  if (length(terms)) {
    columns <- lapply(setNames(nm = rownames(rows)), function(name) unname(rows[name, ]))
    list2DF(c(list(term = kernel_names(model)[terms]), columns))
  }
}

#' A fit with its covariance, or else with the reason for having none as `no_inference`
#'
#' @param fit A `funkern_fit`.
#' @noRd
try_inference <- function(fit) {
  tryCatch(with_inference(fit), funkern_error_groups = function(error) {
    fit$no_inference <- sub("\n.*", "", conditionMessage(error))
    fit
  })
}

#' A kernel with its band, which is NA if there is no covariance
#'
#' @inheritParams scalar_table
#' @param term Integer: the kernel.
#' @param level Number.
#' @param band String, which may be `"none"`.
#' @param at As for `coef_curve()`.
#' @noRd
kernel_table <- function(fit, term, level, band, at = NULL) {
  if (band != "none" && is.null(fit$no_inference)) {
    return(coef_curve(fit, term, at, level, band))
  }
  cbind(coef_curve(fit, term, at, NULL), se = NA_real_, lower = NA_real_, upper = NA_real_)
}
