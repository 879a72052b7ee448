# A fit from learn_kernel() as a trial: see `run_trial()`. A fold leaves out outputs, as `subset`
# does, and its variables learn from the rows that remain.
kernel_trial <- function(fit, data, env) {
  block <- fit$design$block
  block["weight"] <- list(given_weights(fit))
  # A stretch of a field is a band, and a step across it passes a whole slice of cells.
  stride <- prod(utils::head(fit$layout[["shape"]], -1L))
  trial <- c(row_lines(fit), list(
    fit = fit, block = block, gap = stride * max(integral_sizes(fit$design$model), 0L),
    capped = !reads_own_response(fit), order = if (has_table(fit)) order(table_rows(fit)),
    labels = function(folds) labels_on_rows(folds, fit)
  ))
  given <- kernel_arguments(fit, data, env)
  if (fit$smooth > 0 || is_snapshot_output(given[["f"]])) {
    return(c(trial, list(ordered = TRUE, predict = prepared_predictor(fit))))
  }
  everything <- output_mask(fit, rep(TRUE, block$size))
  set_up <- function(given) found_setup(c(given, list(subset = everything)), fit, env)
  setup <- withCallingHandlers(set_up(given), funkern_error = function(error) {
    if (error$arg == "subset") stop_changed("rows")
  })
  check_same_design(kernel_design(setup), fit$design)
  learnt <- learnt_labels(setup$blueprint$recipes)
  predict <- function(train, held) {
    mask <- output_mask(fit, train)
    if (length(learnt)) {
      given <- relearn_variables(given, learnt, mask)
      setup <- set_up(given)
    }
    arguments <- c(given, given_controls(fit), list(subset = mask))
    refit <- opened_fit(do.call(learn_kernel, arguments, envir = env))
    predictor <- fitted_rows(refit, kernel_block(setup$rows, refit$blueprint))
    fitted_means(fit, predictor + (fit$offset %||% 0))[held]
  }
  c(trial, list(predict = predict))
}

# The arguments that say what a fit's data and model are. Those that may name columns stay as
# they were written.
kernel_arguments <- function(fit, data, env) {
  named <- function(names) setNames(nm = intersect(names, names(fit$call)))
  values <- named(c("u", "f", "operator", "covariates", "intercept", "smooth", "max_gap"))
  piece <- if (!has_table(fit) && !is.data.frame(data) && all(c("u", "f") %in% names(data))) data
  given <- c(
    lapply(values, function(arg) piece[[arg]] %||% call_argument(fit, arg, env)),
    list(data = piece[["data"]] %||% data),
    as.list(fit$call)[named(c("offset", "weights", "groups", "folds", "time", "series"))]
  )
  if (has_table(fit)) {
    given$formula <- as.formula(fit$blueprint$formula, thaw_scope(formula_scope(fit), env))
  }
  given
}

# The result of `kernel_setup()` for such arguments.
found_setup <- function(given, fit, env) {
  call <- as.call(c(quote(learn_kernel), given))
  caller <- list(frame = given, env = env)
  family <- list(fit$design$model$family)
  data <- given[["data"]]
  if (has_table(fit)) {
    table <- list(formula = given$formula, call = call)
    return(formula_setup(
      table, given[["intercept"]], table_data(data), caller, NULL, given[["max_gap"]], family
    ))
  }
  kernel_setup(
    given[["u"]], given[["f"]], given[["operator"]], given[["intercept"]], given[["covariates"]],
    data, row_formulas(call, caller, names(data)), NULL, given[["max_gap"]], family
  )
}

is_snapshot_output <- function(f) {
  !is.null(if (inherits(f, "curves")) curve_about(f)$snapshots else attr(f, "snapshots"))
}

# Snapshots are denoised and differenced as a whole, so their folds are rows of the fit's design.
prepared_predictor <- function(fit) {
  observed <- row_values(fit)$observed
  function(train, held) {
    mask <- list(held = !train, scored = held)
    observed[held] - held_out_errors(mask, fit, seq_along(train), observed)
  }
}

# Is the response one of the inputs?
reads_own_response <- function(fit) {
  sides <- if (has_table(fit)) as.list(fit$blueprint$formula)[2:3] else fit$call[c("f", "u")]
  holds <- function(expr) {
    identical(expr, sides[[1L]]) || is.call(expr) && any(vapply(expr, holds, NA))
  }
  holds(sides[[2L]])
}

# A value for each row of a fit's block, as a plain vector or array in the form of its input.
plain_shape <- function(fit, values) {
  shaped <- shape_rows(fit, as.double(values))
  if (is_functional(shaped)) shaped <- as.matrix(shaped)
  if (is_fields(shaped)) shaped <- as.array(shaped)
  structure(as.double(shaped), dim = if (!fit$blueprint$series) dim(shaped))
}

# Flags of the block's rows, as `subset` takes them.
output_mask <- function(fit, flags) {
  shaped <- plain_shape(fit, flags)
  !is.na(shaped) & shaped == 1
}

# A user's labels for the points of the input, or for its curves, on the rows of the block.
labels_on_rows <- function(folds, fit) {
  size <- fit$design$block$size
  index <- plain_shape(fit, seq_len(size))
  cells <- match(seq_len(size), index)
  if (is_functional(folds)) folds <- as.matrix(folds)
  if (length(folds) == length(index)) {
    folds[cells]
  } else if (length(folds) == NROW(index)) {
    folds[(cells - 1L) %% NROW(index) + 1L]
  } else {
    in_block_order(folds, fit)
  }
}

# The labels of the inputs and covariates that learn from their rows, such as ns(z, 3).
learnt_labels <- function(recipes) {
  recipes <- recipes[grepl("^(input|covariates) ", names(recipes))]
  calls <- do.call(c, unname(lapply(recipes, `[[`, "calls")))
  names(calls)[vapply(calls, variable_label, "") != names(calls)]
}

# The arguments, with each variable that has one of the `labels` replaced by its values under what
# it learns from the rows in a `mask`.
relearn_variables <- function(given, labels, mask) {
  name <- if (is.null(given[["formula"]])) "covariates" else "formula"
  formula <- given[[name]]
  env <- new.env(parent = with_formula_functions(environment(formula)))
  data <- table_data(given[["data"]])
  rows <- which(if (is.null(dim(mask))) mask else rowSums(mask) > 0)
  formula[[length(formula)]] <- replace_calls(formula[[length(formula)]], function(expr) {
    label <- variable_label(expr)
    if (label %in% labels) {
      inputs <- lapply(setNames(nm = free_variables(expr)), function(name) {
        sample_input(if (name %in% names(data)) data[[name]] else get0(name, env), rows, NROW(mask))
      })
      recipe <- read_variables(list(expr), inputs, env, "ordered")$recipe
      env[[label]] <- evaluate_variable(recipe$calls[[1L]], data, env, label)
      as.name(label)
    }
  })
  environment(formula) <- env
  replace(given, name, list(formula))
}
