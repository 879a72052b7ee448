#' A fit as tidy tables
#'
#' Methods for the generics that broom and the generics package export.
#'
#' @param x A fit from [flr()] or [learn_kernel()].
#' @param type `"coefficients"` for a row per element of `coef()`, or `"terms"` for the test of each
#'   kernel.
#' @param conf.int,conf.level Add pointwise confidence limits, and at what level?
#' @param ... Not used.
#' @return A data frame.
#'
#'   `tidy()` has the columns `term`, `s` (the grid point; `NA` for a scalar term), `estimate`,
#'   `std.error`, `statistic` and `p.value` (scalar terms only), and if asked `conf.low` and
#'   `conf.high`. For `type = "terms"` it is `summary(x)$terms`. With too few `groups` for
#'   standard errors, all that needs them is `NA`.
#'
#'   `glance()` has one row, with the same columns for every fit: `method`, `r.squared`, `sigma`,
#'   `edf`, `lambda` (`NA` for several kernels), `ncomp`, `gamma`, `ar.order`, `df.residual` and
#'   `nobs`.
#' @seealso [augment.funkern_fit()], [summary.funkern_fit()]
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- flr(fat ~ absorb + protein, data = tecator_meat)
#' head(generics::tidy(fit, conf.int = TRUE))
#' generics::tidy(fit, "terms")
#' generics::glance(fit)
#' @exportS3Method generics::tidy
tidy.funkern_fit <- function(x, type = c("coefficients", "terms"), # nolint start: object_name.
                             conf.int = FALSE, conf.level = 0.95, ...) { # nolint end
  type <- check_choice(type, "type", c("coefficients", "terms"))
  level <- check_number(conf.level, "conf.level", 0, 1, open = TRUE)
  fit <- try_inference(check_fit(x, "x"))
  if (type == "terms") {
    return(term_tests(fit))
  }
  model <- fit$design$model
  scalars <- unname(scalar_table(fit))
  kernels <- lapply(seq_along(model$kernels), function(k) {
    replace(kernel_table(fit, k, level, "pointwise"), "s", list(model$kernels[[k]]$grid))
  })
  curves <- do.call(rbind, kernels)
  blank <- rep(NA_real_, nrow(curves))
  table <- data.frame(
    term = c(model$scalar_names, rep(kernel_names(model), kernel_sizes(model))),
    s = c(rep(NA_real_, nrow(scalars)), curves$s), estimate = c(scalars[, 1L], curves$estimate),
    std.error = c(scalars[, 2L], curves$se), statistic = c(scalars[, 3L], blank),
    p.value = c(scalars[, 4L], blank)
  )
  if (check_flag(conf.int, "conf.int")) {
    limits <- if (is.null(fit$no_inference)) confint(fit, level = level) else NA_real_
    table[c("conf.low", "conf.high")] <- limits
  }
  table
}

#' @rdname tidy.funkern_fit
#' @exportS3Method generics::glance
glance.funkern_fit <- function(x, ...) { # nolint: object_name.
  tuning <- check_fit(x, "x")$tuning
  data.frame(
    method = x$controls$method, r.squared = explained_share(x), sigma = sigma(x), edf = tuning$edf,
    lambda = if (length(tuning$lambda) == 1L) tuning$lambda else NA_real_,
    ncomp = tuning$ncomp %||% NA_integer_, gamma = tuning$gamma, ar.order = length(tuning$ar),
    df.residual = nobs(x) - tuning$edf, nobs = nobs(x)
  )
}

#' Add a fit's values to the data
#'
#' A method for the generic that broom and the generics package export. The table has a row per
#' observation for [flr()], and a row per point of the input, curve after curve, for
#' [learn_kernel()].
#'
#' @param x A fit from [flr()] or [learn_kernel()].
#' @param data Data frame to add the columns to. For `flr()` it is the training data, whose rows are
#'   matched by name. For `learn_kernel()` it has a row per point of a series, or else per curve,
#'   and with `newdata` it is also passed to `predict()`.
#' @param newdata New data, as for `predict()`, or `NULL` for the training rows.
#' @param interval,level As for `predict()`.
#' @param ... Passed to `predict()`.
#' @return A data frame: the columns of the data, `.fitted`, and with an interval `.lower` and
#'   `.upper`. Training rows also get `.observed`, `.resid`, the leverage `.hat` and the Huber
#'   weight `.weight`, all `NA` where a row was not used. For `learn_kernel()`, `.curve` and `.x`
#'   place each point.
#' @seealso [tidy.funkern_fit()]
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- flr(fat ~ absorb, data = tecator_meat[1:200, ])
#' head(generics::augment(fit, tecator_meat[1:200, ]))
#' generics::augment(fit, newdata = tecator_meat[201:203, ], interval = "prediction")
#' @exportS3Method generics::augment
augment.funkern_fit <- function(x, data = NULL, newdata = NULL, # nolint: object_name.
                                interval = c("none", "confidence", "prediction"), level = 0.95,
                                ...) {
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  if (!is.null(data) && !is.data.frame(data)) {
    stop_input("data", paste0("cannot be ", describe(data), "."), "Give a data frame.")
  }
  operator <- check_fit(x, "x")$design$model$operator
  columns <- if (is.null(newdata)) training_columns(check_rows(x, in_memory = TRUE, "x"))
  if (!is.null(newdata) || interval != "none") {
    extra <- if (operator && !is.null(newdata)) list(data = data)
    request <- c(list(x, newdata, interval = interval, level = level, ...), extra)
    columns <- utils::modifyList(as.list(columns), predicted_columns(request))
  }
  if (operator) {
    augment_points(columns, data)
  } else {
    response <- if (x$blueprint$xy) "" else variable_label(x$blueprint$formula[[2L]])
    augment_rows(columns, newdata %||% data, response)
  }
}

#' The new columns for the training rows, each in the form of the user's data
#'
#' @param fit A `funkern_fit`.
#' @noRd
training_columns <- function(fit) {
  values <- row_values(fit)
  diagnostics <- row_diagnostics(fit)
  columns <- list(
    .observed = values$observed, .fitted = values$fitted, .resid = values$residual,
    .hat = diagnostics$leverage, .weight = diagnostics$weight
  )
  lapply(columns, function(values) shape_rows(fit, values))
}

#' The new columns that come from `predict()`
#'
#' @param request List of its arguments.
#' @noRd
predicted_columns <- function(request) {
  predicted <- do.call(predict, request, quote = TRUE)
  if (request$interval == "none") {
    return(list(.fitted = predicted))
  }
  lapply(c(.fitted = "fit", .lower = "lwr", .upper = "upr"), function(name) {
    if (is.list(predicted)) predicted[[name]] else setNames(predicted[, name], rownames(predicted))
  })
}

#' Join the columns of a regression to its data
#'
#' @param columns Named list of named vectors.
#' @param data The user's data, or NULL.
#' @param response String: the name of the response.
#' @noRd
augment_rows <- function(columns, data, response) {
  if (!is.data.frame(data)) {
    return(data.frame(lapply(columns, unname), row.names = make.unique(names(columns$.fitted))))
  }
  at <- if (is.null(columns$.observed)) TRUE else match_training(columns$.observed, data, response)
  data[names(columns)] <- lapply(columns, function(column) unname(column[at]))
  data
}

#' For each row of the data, its place among a fit's rows: by name, or else by position
#'
#' Tibbles renumber their rows, so the response, if it is a column, must agree too.
#'
#' @param observed Named doubles: the fit's responses.
#' @inheritParams augment_rows
#' @noRd
match_training <- function(observed, data, response) {
  ways <- list(
    if (all(names(observed) %in% row.names(data))) match(row.names(data), names(observed)),
    if (nrow(data) == length(observed)) seq_along(observed)
  )
  y <- data[[response]]
  agrees <- function(at) {
    used <- !is.na(observed[at])
    !is.numeric(y) || isTRUE(all.equal(as.double(y[used]), unname(observed[at][used]), 1e-6))
  }
  Find(agrees, Filter(length, ways)) %||% stop_input(
    "data", "lacks rows that the fit used, or has them renumbered.",
    "Give the data that was fitted, or pass this as `newdata`."
  )
}

#' Put the columns of an operator's fit in a long table, and join them to the data
#'
#' @param columns Named list of objects in the form of the input.
#' @inheritParams augment_rows
#' @noRd
augment_points <- function(columns, data) {
  form <- columns$.fitted
  many <- is_functional(form) || is.matrix(form) && !is.ts(form) && ncol(form) > 1L
  flat <- lapply(columns, function(column) as.vector(if (many) t(as.matrix(column)) else column))
  curves <- if (many) NROW(form) else 1L
  size <- length(flat$.fitted) %/% curves
  x <- if (is_functional(form)) curve_grid(form) else if (is.ts(form)) c(time(form))
  places <- list(.curve = rep(seq_len(curves), each = size), .x = rep(x %||% seq_len(size), curves))
  table <- c(places, flat)
  if (is.null(data)) {
    return(list2DF(table))
  }
  if (nrow(data) != if (many) curves else size) {
    stop_input(
      "data", paste0("has ", counted(nrow(data), "row"), "."),
      "Give a row for each point of the input series, or else for each curve."
    )
  }
  if (many) data <- `row.names<-`(data[table$.curve, , drop = FALSE], NULL)
  data[names(table)] <- table
  data
}
