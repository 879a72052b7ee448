#' Predict from a regression on curves
#'
#' Computes \eqn{z'a + \sum_k \int x_k(s) \phi_k(s) ds}, plus any offset, for each row of `newdata`.
#' The result has the form that [predict.lm()] gives.
#'
#' New curves may be of any class that [as_curves()] takes, lie on another grid, and have gaps. A
#' row with a missing variable gives `NA`. Every variable must be in `newdata`: none is taken from
#' the environment.
#'
#' The columns of a matrix or table are matched to the training ones by name, in any order. Failing
#' that they are placed by the grid that their names give. If either side has no names, or only
#' numbers its columns, they are matched by position. Any other difference in names is an error.
#'
#' @param object A fit from [flr()].
#' @param newdata A data frame or list with the variables of the formula. If the model has one
#'   variable, as after `flr(x, y)`, its curves or matrix will do. `NULL` means the training rows.
#' @param interval `"confidence"` for the mean response, or `"prediction"` for a new one.
#' @param level Number: the coverage of the interval.
#' @param se.fit `TRUE` to return standard errors too.
#' @param type `"response"` is the mean, and `"link"` the linear predictor of a `family`. On that
#'   scale `"terms"` gives each term's contribution, centred on its training mean if the model
#'   has an intercept.
#' @param terms With `type = "terms"`, the labels or numbers of the terms wanted; all by default.
#' @param weights Numeric vector: for a prediction interval, each row's weight or number of trials.
#'   `NULL` takes those of the fit's call, if `newdata` has their columns, and otherwise the mean
#'   weight or one trial.
#' @param ... Must be empty.
#' @return A named vector with one prediction per row, in order, or with an interval a matrix with
#'   columns `fit`, `lwr` and `upr`. With `se.fit`, a list of that `fit`, `se.fit`, `df` and
#'   `residual.scale`.
#'
#'   For `type = "terms"`, a matrix with a column per term and the attribute `constant`. With an
#'   interval or `se.fit`, a list as above, which has the interval in the matrices `lwr` and `upr`.
#' @examples
#' fit <- flr(fat ~ absorb + water, data = tecator_meat[1:200, ])
#' new <- tecator_meat[201:203, ]
#' predict(fit, new)
#' predict(fit, new, interval = "prediction")
#' predict(fit, new, type = "terms")
#' @export
predict.funkern_flr <- function(object, newdata = NULL,
                                interval = c("none", "confidence", "prediction"), level = 0.95,
                                se.fit = FALSE, # nolint: object_name.
                                type = c("response", "terms", "link"), terms = NULL,
                                weights = NULL, ...) {
  check_no_dots(...)
  object <- check_fit(object)
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  type <- check_choice(type, "type", c("response", "terms", "link"))
  request <- list(interval = interval, level = level, se = check_flag(se.fit, "se.fit"))
  rows <- if (is.null(newdata)) training_rows(object) else new_rows(object, newdata)
  if (type == "terms") {
    return(predict_terms(object, rows, request, terms))
  }
  if (interval == "prediction") request$weight <- new_weights(object, newdata, rows, weights)
  result <- predict_columns(object, rows$columns, request, new = !is.null(newdata))
  result <- on_scale(shift_prediction(result, rows$offset %||% 0), object, type, interval, level)
  fit <- if (interval == "none") result$fit else do.call(cbind, result[c("fit", "lwr", "upr")])
  fit <- place_rows(fit, rows)
  if (!request$se) {
    return(fit)
  }
  se <- place_rows(result$se, rows)
  list(fit = fit, se.fit = se, df = result$df, residual.scale = result$sigma)
}

#' Predict from column sets, which may have no rows
#'
#' @param fit Fit from `flr()`.
#' @param columns List of column sets, or NULL for no rows.
#' @param request List of `interval`, `level` and `se`.
#' @inheritParams predict_block
#' @noRd
predict_columns <- function(fit, columns, request, new) {
  if (is.null(columns)) {
    none <- double()
    return(list(fit = none, se = none, lwr = none, upr = none, df = NA_real_, sigma = NA_real_))
  }
  block <- c(new_block(NULL, columns), list(new_weight = request$weight))
  predict_block(fit, block, request$interval, request$level, request$se, new)
}

# The weight of each complete one of some `rows`, or NULL: that `given`, or that of the fit's call.
# One that is not known is the mean weight, or one trial.
new_weights <- function(fit, newdata, rows, given) {
  own <- given_weights(fit)
  cases <- is_binomial(fit$design$model$family)
  if (!all(is.numeric(given %||% 1), length(given %||% 1) %in% c(1L, length(rows$at)))) {
    stop_input("weights", "must be a number for each row.", "Give one for each, or one for all.")
  }
  weights <- given %||% if (!is.null(newdata)) call_weights(fit, newdata)
  weights <- if (is.null(weights %||% newdata)) {
    if (!cases || any(fit$design$block$y %% 1 != 0)) own
  } else {
    rep_len(weights %||% NA, length(rows$at))[!is.na(rows$at)]
  }
  if (!is.null(weights)) replace(weights, !is.finite(weights) | weights <= 0, usual_weight(fit))
}

usual_weight <- function(fit) {
  family <- fit$design$model$family
  own <- if (!is_binomial(family)) given_weights(fit)
  if (is.null(family)) 1 / fit$state$weight_scale else if (is.null(own)) 1 else mean(own[own > 0])
}

# The weights or trials that a fit's call gives new data, or NULL. Only arithmetic on its columns is
# sure to mean the same there. The weights of single cases are no trials.
call_weights <- function(fit, newdata) {
  cases <- is_binomial(fit$design$model$family)
  response <- fit$blueprint$formula[[2L]]
  paired <- cases && call_name(response) == "cbind"
  expr <- if (paired) response else fit$call[["weights"]]
  names <- free_variables(expr)
  plain <- all(all.names(expr) %in% c(names, "cbind", "+", "-", "*", "/", "^", "(", "sqrt"))
  single <- cases && !paired && keeps_rows(fit) && all(fit$design$block$y %% 1 == 0)
  if (all(plain, !single, length(names) > 0L, names %in% names(newdata))) {
    columns <- as.list(newdata)[names]
    if (all(vapply(columns, is.numeric, NA))) rowSums(cbind(eval(expr, columns, baseenv())))
  }
}

#' The training rows of a fit
#'
#' @inheritParams predict_columns
#' @return A list of `columns`, `offset`, the `names` of all rows, and for each of those its
#'   position `at` among the rows of `columns`, or NA.
#' @noRd
training_rows <- function(fit) {
  if (is.null(fit$row_names)) {
    stop_input(
      "newdata", "is needed, because a fit from chunks keeps no rows.", "Give one piece at a time."
    )
  }
  at <- naresid(fit$na.action, setNames(seq_along(fit$row_names), fit$row_names))
  list(columns = fit$design$block$columns, offset = fit$offset, names = names(at), at = at)
}

#' The rows of new data, in the form of `training_rows()`
#'
#' @inheritParams predict_columns
#' @param newdata The argument of `predict()`.
#' @noRd
new_rows <- function(fit, newdata) {
  blueprint <- fit$blueprint
  data <- name_lone_input(newdata, blueprint)
  values <- replay_variables(blueprint$recipe, data, which = -1L)
  values <- curves_in_place(c(list(response = NULL), values), blueprint)
  names <- row_names(data, c(values[blueprint$functional], values))
  missing <- Reduce(`|`, Filter(length, lapply(values, missing_rows)))
  used <- if (is.null(missing)) seq_along(names) else which(!missing)
  rows <- list(names = as.character(names), at = match(seq_along(names), used))
  if (length(used) == 0L) {
    return(rows)
  }
  if (any(fit$aliased)) {
    warn("The fit has aliased columns, so its predictions may be misleading.", "aliased")
  }
  for (i in which(vapply(values, is.double, NA))) {
    check_not_infinite(values[[i]], names(values)[i])
  }
  values <- predictor_rows(values, used)
  for (k in which(vapply(blueprint$kernel_terms, `[[`, 0L, "term") %in% pooled_terms(fit))) {
    codings <- blueprint$kernel_terms[[k]]$codings
    blueprint$kernel_terms[[k]]$codings <- lapply(codings, c, open = TRUE)
  }
  prepared <- flr_columns(blueprint, values, used, fit_references(fit))
  warn_extrapolation(fit, prepared$columns)
  c(rows, prepared[c("columns", "offset")])
}

#' Wrap bare curves in a list, if the model has only one input
#'
#' @inheritParams new_rows
#' @param blueprint List from `prepare_flr()`.
#' @noRd
name_lone_input <- function(newdata, blueprint) {
  inputs <- unique(unlist(blueprint$recipe$inputs[-1L]))
  if (blueprint$xy && !is_fields(newdata) && is_table_of_curves(newdata)) {
    newdata <- table_curves(newdata, blueprint$recipe$shapes$x)
  }
  lone <- is_functional(newdata) || is_fields(newdata) || is.atomic(newdata)
  if (length(inputs) == 1L && lone) {
    setNames(list(newdata), inputs)
  } else {
    newdata
  }
}

# Curves from a wide table or a list. A table that has the training columns gives just those.
table_curves <- function(x, shape) {
  value <- if (is.data.frame(x)) match_columns(names(x), shape$names)
  if (is.null(value)) {
    return(as_curves(restore_order(x, shape)))
  }
  id <- if (!1L %in% value && looks_like_id(x, 1L)) 1L
  as_curves(x, grid = if (shape$placed) shape$grid, id = id, value = value)
}

#' Is this a wide table or a list of vectors, and not a holder of the variable `x`?
#'
#' @inheritParams new_rows
#' @noRd
is_table_of_curves <- function(newdata) {
  is.list(newdata) && !is_functional(newdata) && !"x" %in% names(newdata) &&
    !any(vapply(newdata, holds_curves, NA))
}

#' The completed training curves of each functional variable, from which gaps are filled
#'
#' @inheritParams predict_columns
#' @noRd
fit_references <- function(fit) {
  if (is.null(fit$row_names)) {
    return(fit$design$blueprint$references)
  }
  variables <- vapply(fit$design$model$kernels, `[[`, 0L, "variable")
  sets <- fit$design$block$columns[match(fit$blueprint$functional, variables) + 1L]
  lapply(sets, completed_curves)
}

#' Name the results for complete rows, and put NA for the other rows
#'
#' @param values Vector, or matrix with a row for each complete row.
#' @param rows List from `training_rows()` or `new_rows()`.
#' @noRd
place_rows <- function(values, rows) {
  if (is.matrix(values)) {
    `rownames<-`(values[rows$at, , drop = FALSE], rows$names)
  } else {
    setNames(values[rows$at], rows$names)
  }
}
