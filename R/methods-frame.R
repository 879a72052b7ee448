#' A fit's terms and variables
#'
#' `terms()` gives the terms of `formula()`, which for `learn_kernel(u, f)` has only the covariates.
#' A fit keeps its columns and not its data, so `model.frame()` finds the data as [update()] does,
#' and refuses data that has changed. There is no `model.matrix()`: see `predict(type = "terms")`.
#'
#' @param x,formula A fit from [flr()] or [learn_kernel()].
#' @param data Data frame or list: the data that was fitted, if it is no longer where the call says.
#' @param ... For `terms()`, passed to [terms.formula()]. Otherwise not used.
#' @return `terms()` gives a terms object. `model.frame()` gives a data frame with a row for each
#'   row or output point that has a fitted value: the response, the other variables and any
#'   `(weights)`. A term such as `s(z)` or `lagged(x, 0:9)` gives the variable that it reads. For
#'   `learn_kernel(u, f)` it has the output and the scalar columns, curve after curve.
#' @examples
#' fit <- flr(fat ~ absorb + log(water), data = tecator_meat)
#' attr(terms(fit), "term.labels")
#' head(model.frame(fit))
#' @export
terms.funkern_fit <- function(x, ...) {
  check_fit(kernel_fit(x), "x")
  terms(formula(x), ...)
}

#' @rdname terms.funkern_fit
#' @export
model.frame.funkern_fit <- function(formula, data = NULL, ...) {
  fit <- check_rows(formula, in_memory = TRUE, "formula")
  env <- parent.frame()
  frame <- if (by_rows(fit) && !isTRUE(fit$blueprint$xy)) {
    with_fit_data(fit, data, env, function(data) found_frame(fit, data, env))
  } else {
    kept_frame(fit)
  }
  frame[["(weights)"]] <- if ("weights" %in% names(fit$call)) given_weights(fit)
  if (has_table(fit)) frame <- frame[order(table_rows(fit)), , drop = FALSE]
  structure(frame, terms = terms(formula), na.action = fit$na.action)
}

#' @export
model.matrix.funkern_fit <- function(object, ...) {
  stop_input(
    "object", "has no model matrix, since the columns of its kernels are penalised.",
    "Use model.frame() for its variables, or predict(type = \"terms\") for each term's part."
  )
}

#' @export
model.matrix.funkern_fits <- model.matrix.funkern_fit

# The frame of a fit with no formula, from what it keeps.
kept_frame <- function(fit) {
  model <- fit$design$model
  block <- fit$design$block
  columns <- setNames(list(row_values(fit)$observed), model$response)
  if (model$operator) {
    scalars <- block$columns[[1L]]$values
    for (k in which(seq_len(ncol(scalars)) > model$intercept)) {
      columns[[model$scalar_names[k]]] <- unname(scalars[, k])
    }
    return(new_frame(columns, block$size))
  }
  set <- block$columns[[2L]]
  domain <- model$kernels[[1L]]$domain
  # An image is kept only at its nodes.
  columns$x <- if (is.null(domain$sides)) curves(set$values, domain$grid) else set$values
  `row.names<-`(new_frame(columns, block$size), fit$row_names)
}

# The frame of a fit by formula, in the order of its block. Variables are looked up in the data, and
# then from `env`.
found_frame <- function(fit, data, env) {
  given <- data
  if (has_table(fit)) data <- table_data(data) else check_data(data, "data")
  recipes <- if (has_table(fit)) fit$blueprint$recipes else list(fit$blueprint$recipe)
  recipes <- recipes[!seq_along(recipes) %in% match(row_arguments, names(recipes))]
  values <- do.call(c, lapply(unname(recipes), function(recipe) {
    scope <- thaw_scope(recipe$scope, if (is.environment(data)) data else env)
    columns <- if (!is.environment(data)) data
    Map(evaluate_variable, recipe$calls, list(columns), list(scope), names(recipe$calls))
  }))
  values <- lapply(values[!duplicated(names(values)) & lengths(values) > 0L], without_times)
  names <- used_row_names(fit)
  rows <- if (has_table(fit)) table_rows(fit) else named_rows(names, row_names(data, values))
  family <- fit$design$model$family
  y <- read_response(values[[1L]], names(values)[1L], family, fit$blueprint$outcomes)
  if (NCOL(y) > 1L) y <- values[[1L]] <- y[, fit$blueprint$column]
  if (anyNA(y[rows]) || !same_numbers(row_values(fit)$observed, as.double(y[rows]))) {
    stop_input(
      "data", "has changed since the fit, or has its rows renumbered.",
      "Give the data that was fitted, as `data`.", class = c("changed", "input")
    )
  }
  # Setting up a cross-validation compares the other variables. What else it refuses is no matter.
  tryCatch(new_trial(fit, given, env), funkern_error = function(error) {
    if (class(error)[1L] == "funkern_error_changed") stop(error)
  })
  if (NCOL(values[[1L]]) == 1L) names(values)[1L] <- fit$design$model$response
  `row.names<-`(new_frame(lapply(values, take_rows, rows), length(rows)), names)
}

# The places of a fit's row names among those of its data. A row that `subset` repeats has a suffix.
named_rows <- function(used, all) {
  rows <- match(used, all)
  replace(rows, is.na(rows), match(sub("[.][0-9]+$", "", used[is.na(rows)]), all))
}
