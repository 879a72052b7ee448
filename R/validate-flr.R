# A fit from flr() as a trial: see `run_trial()`. A fold is fitted to its own rows of the formula's
# inputs, so nothing that a variable learns comes from the rows held out.
flr_trial <- function(fit, data, env) {
  units <- fit_units(fit)
  block <- units$design$block
  block["weight"] <- list(given_weights(units))
  found <- found_source(fit, data, env)
  frame <- read_flr_frame(found, NULL)
  check_own_rows(frame$recipe, -1L)
  size <- length(frame$row_names)
  rows <- fitted_data_rows(units, frame$row_names, fit$call, found)
  y <- take_rows(frame$values[[1L]], rows)
  check_found_rows(fit, frame, y, rows)
  inputs <- row_columns(found, frame)
  response <- make.unique(c(names(inputs$columns), "response"))[length(inputs$columns) + 1L]
  formula <- as.formula(call("~", as.name(response), inputs$terms), inputs$env)
  part <- function(flags) lapply(inputs$columns, sample_input, rows[flags], size)
  controls <- given_controls(fit)
  scored <- if (is_functional(y)) point_lines(fit) else row_lines(fit)
  codings <- if (!is_functional(y)) units$blueprint$scalars$codings
  factors <- frame$values[names(codings)[lengths(lapply(codings, `[[`, "levels")) > 0L]]
  predict <- function(train, held) {
    # A level that only the fold has cannot be predicted. Its rows train with no weight, so that the
    # factor keeps its coding.
    lost <- Reduce(`|`, lapply(factors, function(x) !x[rows] %in% x[rows[train]]), !held) & held
    weights <- if (any(lost)) (block$weight %||% 1) * !lost else block$weight
    train <- train | lost
    refit <- opened_fit(do.call(flr, c(controls, list(
      formula = formula, data = c(part(train), setNames(list(y[train]), response)),
      weights = weights[train], groups = block$group[train],
      folds = block$fold[train] %||% fit$controls$folds
    ))))
    own <- held[scored$owner]
    new <- c(part(held), setNames(list(y[held]), response))
    means <- held_out_means(refit, new, cumsum(held)[scored$owner[own]], scored$places[own])
    replace(means, lost[scored$owner[own]], NA)
  }
  labels <- function(folds) if (length(folds) == size) folds[rows] else folds
  c(scored, list(fit = fit, block = block, rows = rows, labels = labels, predict = predict))
}

# A fit's formula and data, in the form of `formula_source()`.
found_source <- function(fit, data, env) {
  blueprint <- fit$blueprint
  if (blueprint$xy) {
    check_data(data, "data")
    given <- lapply(c(x = "x", y = "y"), function(arg) {
      data[[arg]] %||% call_argument(fit, arg, env)
    })
    # Under a binomial family two columns are one response.
    if (NCOL(given$y) >= max(blueprint$column, 2L + is_binomial(blueprint$family))) {
      given$y <- given$y[, blueprint$column, drop = FALSE]
    }
    source <- xy_source(names(given), quote(flr(x = x, y = y)), list(frame = list2env(given)))
  } else {
    formula <- as.formula(blueprint$formula, thaw_scope(blueprint$recipe$scope, env))
    source <- formula_source(formula, data, quote(flr()), env)
  }
  c(source, list(family = list(blueprint$family)))
}

# Where a fit's rows are among those of its data, which have these `names`.
fitted_data_rows <- function(fit, names, call, source) {
  if (anyDuplicated(names)) {
    subset <- evaluate_variable(call[["subset"]], source$data, source$env, "subset")
    rows <- subset_rows(subset, length(names), names)
    rows <- rows[!seq_along(rows) %in% fit$na.action]
  } else {
    rows <- named_rows(fit$row_names, names)
  }
  if (anyNA(rows) || length(rows) != length(fit$row_names)) stop_changed("rows")
  rows
}

# Refuse a `frame` whose `rows`, with the response `y`, are not those of the fit.
check_found_rows <- function(fit, frame, y, rows) {
  units <- fit_units(fit)
  missing <- lapply(frame$values[-1L], function(value) missing_rows(value)[rows])
  if (any(unlist(missing))) stop_changed("variables")
  prepared <- prepare_flr(frame, rows, NULL)
  block <- new_block(NULL, prepared$columns, weight = given_weights(units))
  if (is_functional(y)) {
    if (!isTRUE(all.equal(flat_values(y), flat_values(fit$response$y)))) stop_changed("response")
    block$y <- units$design$block$y
  } else {
    block$y <- as.double(y) - (if (is.null(frame$family)) prepared$offset %||% 0 else 0)
  }
  if (!isTRUE(all.equal(prepared$offset, units$offset))) stop_changed("offset")
  check_same_design(list(model = prepared$model, block = block), units$design)
}

# The `columns` that a formula's right side reads row by row, the `terms` that read them, and the
# `env` of all else. A call that makes the rows from other objects, as X[keep, ] does, is evaluated
# once and becomes a column.
row_columns <- function(source, frame) {
  env <- source$data
  if (!is.environment(env)) env <- list2env(as.list(env)[nzchar(names(env))], parent = source$env)
  size <- length(frame$row_names)
  inputs <- frame$recipe$inputs[-1L]
  columns <- mget(as.character(unique(unlist(inputs))), env, inherits = TRUE)
  columns <- lapply(columns, function(x) if (is_functional(x)) as_curves(x) else x)
  aligned <- vapply(columns, has_n_rows, NA, size)
  sources <- lapply(c(names(columns)[!aligned]), as.name)
  columns <- columns[aligned]
  made <- names(inputs)[lengths(inputs) == 0L]
  terms <- replace_calls(source$formula[[3L]], function(expr) {
    label <- variable_label(expr)
    value <- if (label %in% made || any(as.list(expr)[-1L] %in% sources)) {
      evaluate_variable(expr, NULL, env)
    }
    if (NROW(value) == size) {
      columns[[label]] <<- value
      as.name(label)
    }
  })
  list(columns = columns, terms = terms, env = with_formula_functions(env))
}

# The lines of a trial whose response is curves: its points, at their `places` on the grid.
point_lines <- function(fit) {
  points <- curve_points(fit$response$y)
  owner <- point_owners(points)
  list(owner = owner, places = points$s, lines = data.frame(
    row = as.character(fit$units$row_names)[owner],
    t = axis_values(points$s, fit$response$axis$about), observed = points$value,
    set_aside = seq_along(owner) %in% fit$response$aside
  ))
}

# A fit's means for `new` data; for a response of curves, at the `places` of each `curve`.
held_out_means <- function(fit, new, curve, places) {
  if (!is.null(places)) {
    rows <- new_rows(replace(fit$units, "blueprint", fit["blueprint"]), new)
    return(response_values(kernel_fit(fit), rows, curve, places)$mean)
  }
  rows <- new_rows(fit, new)
  predictor <- fitted_rows(fit, new_block(NULL, rows$columns)) + (rows$offset %||% 0)
  fitted_means(fit, predictor)[rows$at]
}
