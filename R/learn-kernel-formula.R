# The formula of `learn_kernel()`, as the operators, covariates and variables that it stands for.

# The `formula` of a call, its `data` or `chunks`, and the `call` with those arguments by name; NULL
# if it has no formula. Unnamed, they land in `u` and `f`. `frame` is that of `learn_kernel()`.
formula_arguments <- function(call, frame) {
  given <- intersect(c("formula", "u", "f", "data"), names(call))
  first <- if (any(c("formula", "u") %in% given)) given_signal(get(given[1L], frame), given[1L])
  meant <- inherits(first, "formula") || is.character(first) && grepl("~", first[1L], fixed = TRUE)
  if (!any(meant, "formula" %in% given)) {
    return(NULL)
  }
  if (!is_formula(first, c(x = FALSE, y = FALSE)) || length(first) != 3L) {
    stop_input("formula", "must be a formula with a response.", "Write y ~ lagged(x, 0:10).")
  }
  idle <- c(if (length(given) > 2L) given[2L], intersect(c("operator", "covariates"), names(call)))
  for (arg in idle) {
    stop_input(
      arg, "cannot be given with a formula.",
      "Put every term in the formula, as in y ~ lagged(x, 0:10) + z, and name what follows `data`."
    )
  }
  names(call)[match(given, names(call))] <- c("formula", "data")[seq_along(given)]
  call$formula <- bare_formula(first)
  data <- if (length(given) == 2L) {
    with_input_error(get(given[2L], frame), "data", "could not be evaluated", "Check its spelling.")
  }
  call <- call[order(match(names(call), c("", "formula", "data")))]
  chunks <- if (inherits(data, "funkern_chunks")) data
  list(call = call, formula = first, data = data, chunks = chunks)
}

# A checked table. A time series with named columns gives a data frame that holds its `times`.
table_data <- function(data, arg = "data") {
  if (has_own_times(data) && !is.null(colnames(data))) {
    columns <- lapply(column_list(data, arg), without_times)
    return(structure(new_frame(columns, nrow(data)), times = own_times(data, arg)))
  }
  check_data(data, arg)
  data
}

# The result of `kernel_setup()` for what `formula_arguments()` was `given`, with the label of its
# `response`. `caller` is as in `row_formulas()`.
formula_setup <- function(given, intercept, data, caller, chunks, max_gap, family) {
  env <- with_formula_functions(environment(given$formula) %||% caller$env)
  terms <- read_terms(given$formula, data)
  model <- split_formula(terms, data, env)
  setup <- kernel_setup(
    NULL, NULL, model$operators, intercept, model$covariates, data,
    row_formulas(given$call, caller, names(data)), chunks, max_gap, family, model$table
  )
  setup$blueprint$formula <- bare_formula(terms)
  setup$blueprint$settings <-
    freeze_settings(setup$blueprint$formula, setup$blueprint$recipes, data, env)
  if (!setup$record$timed && is.data.frame(data)) check_unread_times(data, setup$record)
  c(setup, list(response = setup$record$output$arg))
}

# The named `operators` of a formula's terms; its other terms as `covariates`; and the `table` of
# one-sided formulas for its response, inputs and offsets, by role.
split_formula <- function(terms, data, env) {
  exprs <- as.list(attr(terms, "variables"))[-1L]
  members <- lapply(seq_along(attr(terms, "term.labels")), function(k) {
    which(attr(terms, "factors")[, k] > 0L)
  })
  if (1L %in% unlist(members)) stop_own_response()
  check_no_lag(exprs, data, env)
  special <- operator_variables(exprs)
  has_operator <- vapply(members, function(inside) any(inside %in% special), NA)
  if (!any(has_operator)) {
    stop_input("formula", "has no term with an operator.", "Add one, such as lagged(x, 0:10).")
  }
  kernels <- lapply(members[has_operator], function(inside) {
    own <- intersect(inside, special)
    repeated <- length(inside) > 1L && any(vapply(members, setequal, NA, own))
    if (any(length(own) > 1L, repeated)) stop_interaction(exprs[[own[1L]]])
    kernel <- formula_operator(exprs[[own]], exprs[setdiff(inside, own)], data, env)
    if (identical(kernel$x, exprs[[1L]]) && 0L %in% kernel$operator$lags) stop_own_response()
    kernel
  })
  inputs <- lapply(kernels, `[[`, "x")
  operators <- setNames(lapply(kernels, `[[`, "operator"), operator_names(kernels))
  scalars <- lapply(members[!has_operator], function(inside) {
    join_calls(lapply(exprs[inside], function(x) if (call_name(x) == "|") call("(", x) else x), ":")
  })
  offsets <- exprs[attr(terms, "offset")]
  roles <- c(
    paste("response", variable_label(exprs[[1L]])), input_role(names(operators)),
    sprintf("offset %s", vapply(offsets, variable_label, ""))
  )
  list(
    operators = operators,
    covariates = one_sided(join_calls(c(as.double(attr(terms, "intercept")), scalars), "+"), env),
    table = setNames(lapply(c(exprs[1L], inputs, offsets), one_sided, env), roles)
  )
}

# Which of a formula's variables call for an operator? None may do so inside another call.
operator_variables <- function(exprs) {
  constructors <- c("lagged", "fterm")
  for (expr in Filter(is.call, exprs)) {
    called <- unlist(lapply(unname(as.list(expr)[-1L]), free_names))
    if (any(called[names(called) == "function"] %in% constructors)) {
      stop_input(
        "formula", paste0("has an operator inside ", variable_label(expr), "."),
        "Make it a term of its own, and transform its input, as in lagged(log(x), 0:10)."
      )
    }
  }
  which(vapply(exprs, call_name, "") %in% constructors)
}

# That of stats only relabels a series' times, so in a table it would shift nothing.
check_no_lag <- function(exprs, data, env) {
  own <- Filter(function(expr) any(free_variables(expr) %in% names(data)), exprs)
  called <- unlist(lapply(own, free_names))
  lags <- "lag" %in% called[names(called) == "function"]
  if (lags && identical(look_up("lag", env, "function"), lag)) {
    stop_input(
      "formula", "has lag(), which does not move the values of a table.",
      "Write lagged(x, 1:3), or for one lag fterm(x, operator = op_lag(1))."
    )
  }
}

join_calls <- function(exprs, name) Reduce(function(a, b) call(name, a, b), exprs)

stop_own_response <- function() {
  stop_input("formula", "has its response on both sides.", "For its past write lagged(y, 1:7).")
}

stop_interaction <- function(expr) {
  stop_input(
    "formula", paste0("has ", variable_label(expr), " in an interaction that it cannot read."),
    "Give the term one `by`, as in lagged(x, 0:10, by = z), and join terms with +."
  )
}

# A term's input `x` and its `operator`, which takes the term's settings. `others` is a list of the
# variable that multiplies the term, if any.
formula_operator <- function(expr, others, data, env) {
  term <- evaluate_variable(expr, data, env)
  operator <- (if (inherits(term, "funkern_term")) term[["operator"]]) %||% stop_input(
    "formula", paste0("has the term ", variable_label(expr), ", which has no operator."),
    "Write lagged(x, 0:10), or fterm(x, operator = ). For curves with a slope use flr()."
  )
  by <- c(operator[["by"]], lapply(c(term[["by"]], others), one_sided, env))
  if (length(by) > 1L) stop_interaction(expr)
  if (!is.null(operator$period)) {
    stop_input(
      "period", "cannot be given in a formula, where each series is one period.",
      "Leave it out, and remove any last row that repeats the first."
    )
  }
  operator$by <- if (length(by) == 1L) by[[1L]]
  for (setting in c("penalty", "lambda")) operator[[setting]] <- term[[setting]]
  if (isTRUE(term[["nonlinear"]])) operator$nonlinear <- variable_label(term[["x"]])
  operator$apart <- operator$apart %||% term$apart
  list(x = term[["x"]], operator = operator)
}

# Operators are named after their inputs, and those that share one also after their `by`.
operator_names <- function(kernels) {
  inputs <- vapply(kernels, function(kernel) variable_label(kernel$x), "")
  by <- vapply(kernels, function(kernel) {
    by <- kernel$operator[["by"]]
    if (is.null(by)) "" else paste0(":", variable_label(by[[2L]]))
  }, "")
  make.unique(ifelse(inputs %in% inputs[duplicated(inputs)], paste0(inputs, by), inputs))
}

# Refuse a term whose values change when each series is sorted and the series change places. It
# reads across series, or takes rows for neighbours that are not.
check_row_order <- function(formulas, read, data, record) {
  for (role in names(formulas)) {
    if (identical(read$recipes[[role]]$reads, "others")) {
      rows <- record$order[order(-record$output$code)]
      expr <- formulas[[role]][[2L]]
      env <- if (is.environment(data)) data else environment(formulas[[role]])
      inputs <- lapply(setNames(nm = free_variables(expr)), function(name) {
        object <- if (name %in% names(data)) data[[name]] else look_up(name, env)
        sample_input(object, rows, length(rows))
      })
      again <- suppressWarnings(evaluate_variable(expr, inputs[lengths(inputs) > 0L], env))
      if (!same_on_samples(list(again), read$values[[role]], list(rows), FALSE)) {
        stop_input(
          variable_label(expr), "reads other rows, across series or out of their order in time.",
          "Compute it beforehand as a column, within each series and in order of time.",
          class = c("rows", "input")
        )
      }
    }
  }
}
