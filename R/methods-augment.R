#' Add a fit's values to the data
#'
#' A method for the generic that broom and the generics package export. The table has a row per
#' observation for [flr()] and for any fit by formula. Otherwise, for [learn_kernel()], it has a row
#' per point of the input, curve after curve.
#'
#' @param x A fit from [flr()] or [learn_kernel()].
#' @param data Data frame to add the columns to. For `flr()` or a formula it is the training data,
#'   whose rows are matched by name. Otherwise it has a row per point of a series, or else per
#'   curve, and with `newdata` it is also passed to `predict()`.
#' @param newdata New data, as for `predict()`, or `NULL` for the training rows.
#' @param interval,level As for `predict()`.
#' @param se_fit `TRUE` adds the standard errors of the fitted values.
#' @param conf.level A number: broom's name for `level`.
#' @param ... Passed to `predict()`.
#' @return A data frame: the columns of the data, `.fitted`, with an interval `.lower` and
#'   `.upper`, and with `se_fit` `.se.fit`. New data get `.resid` if they hold the response of a
#'   formula. For `learn_kernel()` without one, `.curve` and `.x` place each point.
#'
#'   Training rows also get `.observed`, `.resid`, the leverage `.hat`, the Huber weight `.weight`,
#'   `.set_aside` (was it screened out as a gross error?), `.sigma` (the noise's scale without the
#'   row), Cook's distance `.cooksd` and the [rstandard()] residual `.std.resid`, all `NA` where a
#'   row was not used. `.sigma` and `.cooksd` use the formulas of [lm()], with the effective degrees
#'   of freedom and the clipped residual, so under a penalty or the Huber loss they are
#'   approximations.
#' @seealso [tidy.funkern_fit()]
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- flr(fat ~ absorb, data = tecator_meat[1:200, ])
#' head(generics::augment(fit, tecator_meat[1:200, ]))
#' generics::augment(fit, newdata = tecator_meat[201:203, ], interval = "prediction")
#' @exportS3Method generics::augment
augment.funkern_fit <- function(x, data = NULL, newdata = NULL, # nolint: object_name.
                                interval = c("none", "confidence", "prediction"), level = 0.95,
                                se_fit = FALSE, conf.level = level, ...) { # nolint: object_name.
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  check_augmented(data)
  x <- check_fit(x, "x")
  by_points <- !by_rows(x)
  columns <- if (is.null(newdata)) training_columns(check_rows(x, in_memory = TRUE, "x"))
  if (any(check_flag(se_fit, "se_fit"), !is.null(newdata), interval != "none", ...length() > 0L)) {
    extra <- if (by_points && !is.null(newdata)) list(data = data)
    extra$se.fit <- if (se_fit) TRUE
    request <- c(list(x, newdata, interval = interval, level = conf.level, ...), extra)
    columns <- utils::modifyList(as.list(columns), predicted_columns(request))
  }
  table <- if (is_fields(columns$.fitted)) {
    augment_cells(columns, data)
  } else if (by_points) {
    augment_points(columns, data)
  } else {
    augment_regression(columns, x, data, newdata, list(...)[["type"]])
  }
  if (is.null(newdata)) add_influence(table, x) else table
}

check_augmented <- function(data) {
  if (!is.null(data) && !is.data.frame(data)) {
    stop_input("data", paste0("cannot be ", describe(data), "."), "Give a data frame.")
  }
}

# The column that each part of a prediction becomes.
augmented_names <- c(fit = ".fitted", lwr = ".lower", upr = ".upper", se.fit = ".se.fit")

# The table of a regression, with residuals for new data that hold the response. It has no
# counterpart on the scale of another `type` of prediction.
augment_regression <- function(columns, fit, data, newdata, type) {
  blueprint <- fit$blueprint
  comparable <- startsWith("response", type %||% "")[1L] || is.null(blueprint$family)
  observed <- if (!is.null(newdata) && comparable) new_response(fit, newdata)
  if (length(observed) == length(columns$.fitted)) columns$.resid <- observed - columns$.fitted
  response <- if (isTRUE(blueprint$xy)) "" else variable_label(blueprint$formula[[2L]])
  augment_rows(columns, newdata %||% data, response)
}

# The response of a regression in new data, or NULL if they do not give it.
new_response <- function(fit, newdata) {
  blueprint <- fit$blueprint
  read <- function() {
    y <- if (has_table(fit)) {
      table_response(fit, table_data(newdata))
    } else {
      replay_variables(blueprint$recipe, newdata, which = 1L)[[1L]]
    }
    read_response(y, "newdata", blueprint$family, blueprint$outcomes)
  }
  y <- tryCatch(read(), funkern_error = function(e) NULL)
  as.double(if (NCOL(y) > 1L) y[, blueprint$column] else y)
}

#' The new columns for the training rows, each in the form of the user's data
#'
#' @param fit A `funkern_fit`.
#' @noRd
training_columns <- function(fit) {
  values <- row_values(fit)
  diagnostics <- row_diagnostics(fit)
  aside <- aside_rows(fit)
  columns <- list(
    .observed = values$observed, .fitted = values$fitted, .resid = values$residual,
    .hat = diagnostics$leverage, .weight = replace(diagnostics$weight, aside, 0),
    .set_aside = replace(numeric(length(values$fitted)), aside, 1)
  )
  c(lapply(columns, function(values) shape_rows(fit, values)), list(.std.resid = rstandard(fit)))
}

# Add to a table of training rows what leaving each out would do, by the formulas of least squares.
add_influence <- function(table, fit) {
  squares <- (table$.std.resid * table$.weight)^2
  df <- residual_df(fit)
  table$.set_aside <- table$.set_aside == 1
  table$.sigma <- sigma(fit) * sqrt(pmax(df - squares, 0) / (df - 1))
  table$.cooksd <- cook_distances(fit, squares, table$.hat)
  table
}

#' The new columns that come from `predict()`
#'
#' @param request List of its arguments.
#' @noRd
predicted_columns <- function(request) {
  predicted <- do.call(predict, request, quote = TRUE)
  parts <- if (is.list(predicted) && !is_fields(predicted)) predicted else list(fit = predicted)
  if (inherits(request[[1L]], "funkern_flr") && request$interval != "none") {
    table <- parts$fit
    for (part in colnames(table)) parts[[part]] <- setNames(table[, part], rownames(table))
  }
  parts <- parts[intersect(names(augmented_names), names(parts))]
  setNames(parts, augmented_names[names(parts)])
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
  many <- is_functional(form) || is.matrix(form) && !has_own_times(form) && ncol(form) > 1L
  flat <- lapply(columns, function(column) as.vector(if (many) t(as.matrix(column)) else column))
  curves <- if (many) NROW(form) else 1L
  size <- length(flat$.fitted) %/% curves
  x <- if (is_functional(form)) curve_grid(form) else own_times(form, "x")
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

# The same for fields: a row for each cell, with its `.field` and its place on each axis.
augment_cells <- function(columns, data) {
  count <- length(columns$.fitted)
  axes <- field_axes(columns$.fitted)
  cells <- expand.grid(setNames(axes, paste0(".", axis_names(axes))), KEEP.OUT.ATTRS = FALSE)
  table <- c(
    list(.field = rep(seq_len(count), each = nrow(cells))), lapply(cells, rep.int, count),
    lapply(columns, unlist, use.names = FALSE)
  )
  if (is.null(data)) {
    return(list2DF(table))
  }
  if (nrow(data) != count) {
    stop_input("data", paste0("has ", counted(nrow(data), "row"), "."), "Give one for each field.")
  }
  spread <- lapply(data, function(column) {
    if (!is_fields(column)) {
      return(take_rows(column, table$.field))
    }
    unlist(fields_on(column, axes, "data"), use.names = FALSE)
  })
  new_frame(replace(spread, names(table), table), length(table$.field))
}
