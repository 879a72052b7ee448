#' Fix a model on its training data
#'
#' @param u,f,operator,intercept,covariates,data,max_gap As in `learn_kernel()`.
#' @param formulas Named list of one-sided formulas for the other variables, by role.
#' @param chunks The `chunks()` of which this is the first piece, or NULL.
#' @param family List: empty, or the result of `check_family()` if one was given.
#' @param table In place of `u` and `f`, the like formulas for the columns of a long table.
#' @return List: the `record`, the other `variables`, the `rows`, the `blueprint` that repeats the
#'   preparation, and the count of `folds` if one was given. A NULL `f` stands for zeros.
#' @noRd
kernel_setup <- function(u, f, operator, intercept = NULL, covariates = NULL, data = NULL,
                         formulas = list(), chunks = NULL, max_gap = 0, family = list(),
                         table = NULL) {
  chunked <- !is.null(chunks)
  operators <- name_operators(operator, u)
  terms <- covariate_terms(covariates, data)
  listed <- covariate_variables(terms, data)
  needed <- c(table, model_formulas(listed, operators))
  read <- given_variables(needed, formulas, data, if (is.null(table)) "ordered" else "apart")
  variables <- read$values
  y <- if (is.null(table)) f else variables[[1L]]
  family <- if (length(family)) family[[1L]] else implied_family(y)
  # An operator that conserves mass has no constant in its output, but a family's mean has a level.
  level <- attr(terms, "intercept") == 1L && !(is.null(family) && conserves_mass(operators))
  attr(terms, "intercept") <- as.integer(check_flag(intercept %||% level, "intercept"))
  if (is.null(table)) {
    if (is.factor(f)) f <- c(read_response(f, "f", family))
    record <- read_record(u, f, operators, variables[["time"]], data = data)
  } else {
    variables <- read_table_response(variables, family)
    record <- table_record(variables, operators, data, max_gap)
    check_row_order(needed, read, data, record)
  }
  stencils <- Map(training_stencil, operators, record$inputs, list(record$axis), list(max_gap))
  rows <- find_rows(record, stencils, variables)
  check_skipped_steps(record, stencils, rows$points)
  check_some_rows(rows$points, record$output$arg)
  by <- stencils
  for (name in names(stencils)) by[name] <- list(by_coding(name, rows, drop = !chunked))
  blueprint <- list(
    stencils = stencils, axis = record$axis, series = record$output$series, chunked = chunked,
    recipes = kept_recipes(read, record, chunked), own_inputs = has_own_inputs(record),
    fold_coding = if (chunked) fold_coding(rows$variables[["folds"]]$value),
    term_labels = c(attr(terms, "term.labels"), names(stencils)),
    by = by, family = family, outcomes = if (is.factor(y) || is.character(y)) levels(as.factor(y))
  )
  blueprint$stencils <- learn_value_sides(blueprint, rows, chunks)
  blueprint <- c(blueprint, learn_covariates(terms, listed$specials, rows, blueprint, chunks))
  list(
    record = record, variables = variables, rows = rows, blueprint = blueprint, folds = read$folds
  )
}

#' Read the variables that have a value per output
#'
#' @param needed,optional Named lists of one-sided formulas. An optional one may turn out NULL.
#' @inheritParams kernel_setup
#' @param rows String: as in `read_variables()`.
#' @return That of `read_model_variables()`, with `folds` set apart if it is a count.
#' @noRd
given_variables <- function(needed, optional, data, rows = "ordered") {
  if (length(needed) + length(optional) == 0L) {
    return(list(values = list(), recipes = list()))
  }
  read <- read_model_variables(c(needed, optional), data, rows)
  folds <- if (length(read$values[["folds"]]) == 1L) read$values[["folds"]]
  unset <- c(names(Filter(is.null, read$values[names(optional)])), if (!is.null(folds)) "folds")
  kept <- !names(read$values) %in% unset
  list(values = read$values[kept], recipes = read$recipes[kept], folds = folds)
}

no_covariates <- terms(`environment<-`(~1, baseenv()))

#' The terms of the covariates
#'
#' @inheritParams kernel_setup
#' @noRd
covariate_terms <- function(covariates, data) {
  if (!is.null(covariates) && (!inherits(covariates, "formula") || length(covariates) != 2L)) {
    stop_input(
      "covariates", "must be a one-sided formula.",
      "Write it as ~ x + z, with the variables in `data`."
    )
  }
  check_data(data, "data")
  terms <- if (is.null(covariates)) no_covariates else read_terms(covariates, data, "covariates")
  if (!is.null(attr(terms, "offset"))) {
    stop_input("covariates", "holds an offset() term.", "Give it in the argument `offset`.")
  }
  terms
}

#' Do all the operators conserve mass? Then a constant source is no part of their equation
#'
#' @param operators Named list of operators.
#' @noRd
conserves_mass <- function(operators) all(operator_kinds(operators) %in% radial_kinds)

#' The kind of each operator
#'
#' @inheritParams conserves_mass
#' @noRd
operator_kinds <- function(operators) {
  kinds <- character()
  for (operator in operators) kinds <- c(kinds, operator$kind)
  kinds
}

#' One formula for each covariate and each `by`, named by role
#'
#' @param listed Result of `covariate_variables()`.
#' @inheritParams conserves_mass
#' @noRd
model_formulas <- function(listed, operators) {
  formulas <- list()
  for (expr in listed$exprs) {
    role <- sprintf("covariates %d %s", length(formulas) + 1L, variable_label(expr))
    formulas[[role]] <- one_sided(expr, listed$env)
  }
  for (name in names(operators)) formulas[[by_role(name)]] <- operators[[name]][["by"]]
  formulas
}

#' The role of an operator's `by`
#'
#' @param name String: the operator.
#' @noRd
by_role <- function(name) sprintf("by %s", name)

#' Discretise an operator for a fit, which must not hold the caller's environment
#'
#' @param operator A `funkern_operator`.
#' @param input Its signal.
#' @param axis The lattice.
#' @inheritParams kernel_setup
#' @noRd
training_stencil <- function(operator, input, axis, max_gap) {
  operator$by <- NULL
  if (on_fields(axis)) {
    refuse_on_fields(c(max_gap = isTRUE(max_gap > 0)), "Leave it out: cells are never filled.")
    return(field_stencil(operator, axis))
  }
  if (operator$kind == "custom") operator$g <- self_contained(operator$g)
  stencil <- discretise(operator, axis$step)
  check_stencil_fits(stencil, axis$size)
  stencil$channels <- input[["channels"]]
  stencil$gaps <- gap_rule(stencil, input, max_gap)
  stencil
}

#' Refuse data with no usable output, saying what became of the points
#'
#' @param points Named counts from `find_rows()`.
#' @param arg String: the output's name.
#' @noRd
check_some_rows <- function(points, arg) {
  if (points[["used"]] == 0L) {
    stop_input(
      arg,
      sprintf(
        "has no usable point: %d are missing or lack a variable; %d lack part of their window.",
        points[["missing_output"]], points[["incomplete_window"]]
      ),
      "Check `subset` and `time`, fill the input's gaps, or shorten the operator's support.",
      class = c("empty", "input")
    )
  }
}

#' Record the type of an operator's `by`, or NULL if it has none
#'
#' @param name String: the operator.
#' @param rows Result of `find_rows()`.
#' @param drop Flag: drop the levels that do not occur?
#' @noRd
by_coding <- function(name, rows, drop) {
  by <- on_rows(rows$variables[[by_role(name)]], rows)
  if (!is.null(by)) {
    coding <- scalar_coding(by, "by", drop)
    if (is_categorical(by)) coding["levels"] else replace(coding, "width", 1L)
  }
}

#' The design of data in memory
#'
#' @param setup Result of `kernel_setup()`.
#' @param response String: the output's label.
#' @noRd
kernel_design <- function(setup, response = "f") {
  rows <- setup$rows
  blueprint <- setup$blueprint
  sizes <- by <- NULL
  for (name in names(blueprint$stencils)) {
    sizes <- c(sizes, length(blueprint$stencils[[name]]$grid))
    by <- c(by, list(if (!is.null(blueprint$by[[name]])) list(by = blueprint$by[[name]])))
  }
  check_model_size(length(rows$cell), sizes, by, blueprint$scalars)
  y <- row_outputs(rows, setup$record) %||% double(length(rows$cell))
  block <- kernel_block(rows, blueprint, y)
  model <- list(
    scalar_names = as.character(dimnames(block$columns[[1L]]$values)[[2L]]),
    intercept = blueprint$scalars$intercept, response = response, operator = TRUE,
    spacing = row_spacing(setup), family = blueprint$family,
    kernels = c(kernel_descriptions(blueprint), blueprint$covariate_kernels)
  )
  model$dimension <- if (on_fields(rows$axis)) length(rows$axis$shape)
  new_design(model, block)
}

#' The length, area or volume that an output point stands for, which lags count as 1
#'
#' @inheritParams kernel_design
#' @noRd
row_spacing <- function(setup) {
  if (all(operator_kinds(setup$blueprint$stencils) == "lag")) 1 else cell_volume(setup$rows$axis)
}

#' Describe each kernel for the engine
#'
#' @param blueprint List from `kernel_setup()`.
#' @noRd
kernel_descriptions <- function(blueprint) {
  kernels <- list()
  covariates <- length(blueprint$term_labels) - length(blueprint$stencils)
  for (k in seq_along(blueprint$stencils)) {
    name <- names(blueprint$stencils)[k]
    levels <- blueprint$by[[k]]$levels
    term <- operator_term(blueprint$stencils[[k]])
    term$pooled <- if (length(levels) > 1L && is.null(blueprint$stencils[[k]]$apart)) TRUE
    names <- if (is.null(levels)) name else paste0(name, ":", levels)
    kernels <- c(kernels, lapply(names, term_kernel, term = term, number = covariates + k))
  }
  kernels
}

#' The design of an operator with no other terms
#'
#' @inheritParams kernel_setup
#' @noRd
operator_design <- function(u, f, operator, intercept = NULL) {
  kernel_design(kernel_setup(u, f, operator, intercept))
}
