# The *target* of a kernel's prediction: the block of its training rows, or of new inputs.

#' The training rows as the target of a prediction
#'
#' @param fit A `funkern_kernel`.
#' @param given Character vector: the arguments of `predict()` that were given.
#' @noRd
training_target <- function(fit, given) {
  needing <- intersect(c("data", "continue", "f", "ahead", "offset", "time"), given)
  if (length(needing) > 0L || is.null(fit$layout)) {
    stop_input(
      "newdata",
      if (is.null(fit$layout)) {
        "is needed, because this fit keeps no rows."
      } else {
        paste0("is needed with `", needing[1L], "`.")
      },
      "Give the inputs to predict from."
    )
  }
  list(block = fit$design$block, layout = fit$layout, offset = fit$offset)
}

#' New inputs as the target of a prediction
#'
#' @inheritParams training_target
#' @inheritParams predict.funkern_kernel
#' @param values Named list: the offset and the time, where they were given as arguments.
#' @param forecasting Flag: were outputs given?
#' @return List: the `block` (NULL if it has no rows), `layout`, `offset`, `record` and `cell`.
#' @noRd
new_target <- function(fit, newdata, data, values, continue, forecasting = FALSE) {
  if (forecasting && !is.null(fit$design$model$family)) {
    stop_input("f", "is for forecasts under the Gaussian family alone.", "Leave it out.")
  }
  blueprint <- fit$blueprint
  if (on_fields(blueprint$axis)) {
    refuse_on_fields(c(continue = continue, f = forecasting), "Leave it out.")
  }
  recipes <- needed_recipes(blueprint, data, names(values))
  arg <- if (has_table(fit)) "newdata" else "data"
  variables <- c(replay_model_variables(recipes, data, arg), values)
  record <- new_record(fit, newdata, data, variables, continue)
  blueprint$stencils <- if (on_fields(record$axis)) {
    lapply(blueprint$stencils, respace_fields, record$axis)
  } else {
    lapply(blueprint$stencils, respace, record$axis$step)
  }
  blueprint$stencils <- lapply(blueprint$stencils, gaps_for_prediction, forecasting)
  rows <- find_rows(record, blueprint$stencils, variables)
  report_filled(rows$filled, "newdata")
  target <- list(layout = rows$layout, offset = row_offset(rows), record = record, cell = rows$cell)
  if (length(rows$cell) > 0L) {
    pooled <- pooled_terms(fit) - length(blueprint$term_labels) + length(blueprint$stencils)
    blueprint$by[pooled] <- lapply(blueprint$by[pooled], c, open = TRUE)
    target$block <- kernel_block(rows, blueprint)
    warn_extrapolation(fit, target$block$columns)
  } else {
    warn(
      paste(
        "No point of `newdata` has its whole window and its covariates, so all predictions are NA.",
        if (!on_fields(record$axis)) "Give more history, or use continue = TRUE."
      ),
      "window"
    )
  }
  target
}

# The record of new inputs, behind the ends of the training series if they `continue` those.
new_record <- function(fit, newdata, data, variables, continue) {
  blueprint <- fit$blueprint
  if (has_table(fit)) {
    if (continue) check_continuation(fit)
    history <- if (continue) fit$history
    return(table_record(variables, blueprint$stencils, data, NULL, blueprint$axis, history))
  }
  # Beside a series, a table holds inputs in its columns, and not curves in its rows.
  if (blueprint$series && is.data.frame(newdata) && ncol(newdata) > 1L) newdata <- as.list(newdata)
  check_own_inputs(newdata, blueprint, "newdata")
  record <- read_record(
    newdata, NULL, blueprint$stencils, variables[["time"]], blueprint$axis, "newdata", data
  )
  # One row of a matrix arrives as a vector, and its variables are still per curve.
  record$output$series <- record$output$series && blueprint$series
  if (continue) prepend_history(record, fit) else record
}

#' The recipes that a prediction must replay
#'
#' Without their times new points are consecutive, but a table's rows may be in any order.
#'
#' @param blueprint List from `kernel_setup()`.
#' @param data Data frame, list or NULL.
#' @param given Character vector: the roles whose values are at hand.
#' @noRd
needed_recipes <- function(blueprint, data, given) {
  held <- function(role) {
    inputs <- unlist(blueprint$recipes[[role]]$inputs)
    length(inputs) > 0L && all(inputs %in% names(data))
  }
  untimed <- !held("time") && is.null(blueprint$axis$panel)
  unused <- c("weights", "subset", "groups", "folds", "response", given, if (untimed) "time")
  roles <- sub("^response .*", "response", names(blueprint$recipes))
  recipes <- blueprint$recipes[!roles %in% unused]
  if ("offset" %in% names(recipes) && !held("offset")) {
    stop_input("offset", "is part of the fit, but was not given.", "Give it here or in `data`.")
  }
  recipes
}
