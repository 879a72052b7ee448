#' Predict outputs and forecast series
#'
#' The prediction is the fitted operator applied to `newdata`, plus the intercept, covariates and
#' offset. Given the outputs `f`, it adds the forecast of the autoregressive noise:
#' \deqn{\hat f_t = m_t + E(r_t \mid r_{t - k}, r_{t - k - 1}, \ldots),}{m_t + E(r_t | r_(t-k),
#' r_(t-k-1), ...),}
#' where \eqn{m} is that prediction, \eqn{r = f - m} and \eqn{k} is `ahead`. No later output is
#' read. The inputs are taken as known up to time \eqn{t}.
#'
#' To forecast past the end of the training series, use `continue = TRUE` and `f = NA`. If the noise
#' is a random walk, `continue = TRUE` is enough: the forecast starts from the last residual and
#' follows the drift, and its prediction interval grows without bound. With no earlier output, the
#' walk is taken to be at its mean over the training record.
#'
#' If the response outlasts the window, as `summary()` reports, predictions include the part beyond
#' it, and so read all the earlier inputs that are given.
#'
#' For a fit by formula, `newdata` is a table like the training one, with its times and series.
#' `f` is looked up in it, and `ahead` alone takes the formula's response for `f`. With `continue`,
#' each series follows the training series of its label, and a new one starts with no history.
#'
#' Short gaps in `newdata` are filled, up to the fit's `max_gap`, with a message. With `f`, an
#' operator that reads only the past has them filled from the past alone. Intervals take the fills
#' as exact.
#'
#' @param object A fit from [learn_kernel()].
#' @param newdata New inputs, in any form that `u` takes. By default, the training inputs. Except
#'   for lags, curves may have another spacing, and are then interpolated linearly. A radial
#'   kernel is read at the offsets of fields with any spacing. For a fit by formula, a table.
#' @param interval `"none"`, `"confidence"` for the mean, or `"prediction"` for a new output.
#' @param level Number: the intervals' coverage.
#' @param se.fit Flag: return standard errors too?
#' @param type `"response"` for the mean, `"link"` for the linear predictor of a `family`, or
#'   `"terms"` for each kernel's contribution to that.
#' @param data Data frame or list with the covariates, `by` variables, offset and time that go with
#'   `newdata`, under the names that the fit used.
#' @param continue Flag: does `newdata` follow the training series? Its end then supplies the
#'   history of the inputs, and of the noise.
#' @param f The observed outputs that go with `newdata`, with `NA` where they are unknown.
#' @param ahead Whole number: the least age, in steps, of the outputs that a forecast may use.
#' @param offset,time Values for `newdata`, when `data` does not hold them. Date-times written with
#'   no zone are in that of the training times.
#' @param ... Must be empty.
#' @return One value per point of `newdata`, in its form, with `NA` where the window is incomplete
#'   or a covariate is missing. Functional classes of other packages give [curves()]. With an
#'   interval the result is a list of `fit`, `lwr` and `upr`, and `se.fit` adds `se.fit`, `df` and
#'   `residual.scale`. `type = "terms"` gives a list with an element per kernel. For a fit by
#'   formula there is a value per row of the table, and an interval's list is a data frame.
#' @examples
#' lead <- diff(BJsales.lead)
#' sales <- diff(BJsales)
#' fit <- learn_kernel(window(lead, end = 140), window(sales, end = 140), op_lag(0:15))
#' predict(fit, window(lead, start = 141), continue = TRUE)
#'
#' # One step ahead, from the sales seen so far
#' predict(fit, window(lead, start = 141), f = window(sales, start = 141), continue = TRUE)
#' @export
predict.funkern_kernel <- function(object, newdata = NULL,
                                   interval = c("none", "confidence", "prediction"), level = 0.95,
                                   se.fit = FALSE, # nolint: object_name.
                                   type = c("response", "terms", "link"), data = NULL,
                                   continue = FALSE, f = NULL, ahead = 1, offset = NULL,
                                   time = NULL, ...) {
  check_no_dots(...)
  object <- check_fit(object)
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  type <- check_choice(type, "type", c("response", "terms", "link"))
  se <- check_flag(se.fit, "se.fit")
  continue <- check_flag(continue, "continue")
  given <- names(match.call())
  ahead <- check_number(ahead, "ahead", 1, 1e9, whole = TRUE)
  if (is.null(newdata)) {
    target <- training_target(object, given)
  } else {
    data <- prediction_data(object, newdata, data)
    if (has_table(object)) f <- evaluate_variable(substitute(f), data, parent.frame(), "f")
    if ("ahead" %in% given) f <- f %||% table_response(object, data)
    values <- lapply(
      list(offset = substitute(offset), time = substitute(time)), evaluate_variable, data,
      parent.frame()
    )
    target <- new_target(object, newdata, data, values[lengths(values) > 0L], continue, !is.null(f))
  }
  if (type == "terms") {
    return(kernel_terms(object, target, given))
  }
  # A walk goes on from where it ended.
  if (continue && has_unit_root(object$tuning$ar)) f <- f %||% NA
  forecasting <- !is.null(f)
  result <- predict_target(object, target, interval, level, se || forecasting && interval != "none")
  result <- on_scale(result, object, type, interval, level)
  if (forecasting) {
    result <- add_forecast(result, object, target, f, ahead, level, interval == "prediction")
  }
  shape_prediction(result, target$layout, interval != "none", se)
}

# Where the variables of a prediction are: in `data`, or for a formula in `newdata`.
prediction_data <- function(fit, newdata, data) {
  if (!has_table(fit)) {
    check_data(data, "data")
    return(data)
  }
  if (!is.null(data)) stop_input("data", "has no use here.", "Put every variable in `newdata`.")
  table_data(newdata, "newdata")
}

# The response of a fit's formula in a new table, which stands in for outputs that were not given.
table_response <- function(fit, data) {
  if (!has_table(fit)) {
    stop_input("ahead", "needs the outputs `f`.", "Give those that are known, or f = NA.")
  }
  recipes <- fit$blueprint$recipes
  replay_model_variables(recipes[startsWith(names(recipes), "response ")], data, "newdata")[[1L]]
}

#' Predict the rows of a target, offset included
#'
#' @inheritParams training_target
#' @param target Result of `new_target()` or `training_target()`.
#' @param interval,level,se As in `predict_block()`.
#' @noRd
predict_target <- function(fit, target, interval, level, se) {
  if (is.null(target$block)) {
    none <- double()
    return(list(fit = none, se = none, lwr = none, upr = none, df = NA_real_, sigma = NA_real_))
  }
  result <- predict_block(fit, target$block, interval, level, se)
  if (is.null(target$offset)) result else shift_prediction(result, target$offset)
}

#' Move a prediction and its interval
#'
#' @param result List from `predict_block()`.
#' @param by Double vector.
#' @noRd
shift_prediction <- function(result, by) {
  for (part in c("fit", "lwr", "upr")) {
    if (!is.null(result[[part]])) result[[part]] <- result[[part]] + by
  }
  result
}

#' Put a prediction in the form of the input
#'
#' @inheritParams shift_prediction
#' @param layout As for `restore_form()`.
#' @param interval,se Flags: which parts were asked for.
#' @noRd
shape_prediction <- function(result, layout, interval, se) {
  parts <- c(fit = "fit", if (interval) c(lwr = "lwr", upr = "upr"), if (se) c(se.fit = "se"))
  shaped <- lapply(parts, function(part) restore_form(layout, result[[part]]))
  if (se) shaped[c("df", "residual.scale")] <- result[c("df", "sigma")]
  if (interval && !se && !is.null(layout$runs$series)) {
    shaped <- structure(shaped, class = "data.frame", row.names = layout$form$attributes$names)
  }
  if (length(shaped) == 1L) shaped$fit else shaped
}

#' The contribution of each kernel to a prediction
#'
#' @inheritParams predict_target
#' @inheritParams training_target
#' @noRd
kernel_terms <- function(fit, target, given) {
  for (arg in intersect(c("interval", "se.fit", "f"), given)) {
    stop_input(arg, "does not go with type = \"terms\".", "Remove it, or predict the response.")
  }
  model <- fit$design$model
  block <- target$block
  terms <- Map(kernel_columns(model), seq_along(model$kernels), f = function(columns, k) {
    values <- if (!is.null(block)) {
      block_forward(block, replace(fit$theta, -columns, 0)) +
        overhang_values(block, fit$state$overhang, k)
    }
    restore_form(target$layout, as.double(values))
  })
  setNames(terms, kernel_names(model))
}
