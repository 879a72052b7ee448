#' Fix a model on its training data
#'
#' @param u,f,operator,intercept,covariates,data As in `learn_kernel()`.
#' @param formulas Named list of one-sided formulas for the other variables, by role.
#' @param chunked Flag: is this only the first piece of the data?
#' @return List: the `record`, its `rows`, the `blueprint` that repeats the preparation, and the
#'   count of `folds` if one was given. A NULL `f` stands for zeros.
#' @noRd
kernel_setup <- function(u, f, operator, intercept = NULL, covariates = NULL, data = NULL,
                         formulas = list(), chunked = FALSE) {
  operators <- name_operators(operator, u)
  terms <- covariate_terms(covariates, data, intercept, operators)
  read <- read_model_variables(c(model_formulas(terms, operators), formulas), data)
  unset <- names(Filter(is.null, read$values[names(formulas)]))
  variables <- read$values[setdiff(names(read$values), unset)]
  folds <- if (length(variables[["folds"]]) == 1L) variables[["folds"]]
  if (!is.null(folds)) variables$folds <- NULL
  record <- read_record(u, f, operators, variables[["time"]])
  stencils <- lapply(operators, training_stencil, record$axis)
  rows <- find_rows(record, stencils, variables)
  check_some_rows(rows$points)
  blueprint <- list(
    stencils = stencils, axis = record$axis, series = record$output$series, chunked = chunked,
    recipes = read$recipes[names(variables)],
    fold_coding = if (chunked) fold_coding(rows$variables[["folds"]]$value),
    term_labels = c(attr(terms, "term.labels"), names(stencils)),
    scalars = scalar_blueprint(terms, covariate_values(rows), drop = !chunked),
    by = lapply(setNames(nm = names(stencils)), by_coding, rows, drop = !chunked)
  )
  list(record = record, rows = rows, blueprint = blueprint, folds = folds)
}

#' The terms of the covariates, with the intercept settled
#'
#' @inheritParams kernel_setup
#' @param operators Named list of operators.
#' @noRd
covariate_terms <- function(covariates, data, intercept, operators) {
  if (!is.null(covariates) && (!inherits(covariates, "formula") || length(covariates) != 2L)) {
    stop_input(
      "covariates", "must be a one-sided formula.",
      "Write it as ~ x + z, with the variables in `data`."
    )
  }
  terms <- read_terms(covariates %||% ~1, data, "covariates")
  if (!is.null(attr(terms, "offset"))) {
    stop_input("covariates", "holds an offset() term.", "Give it in the argument `offset`.")
  }
  for (expr in as.list(attr(terms, "variables"))[-1L]) {
    check_foreign_term(expr, data, environment(terms), "covariates")
  }
  intercept <- intercept %||% (attr(terms, "intercept") == 1L && !conserves_mass(operators))
  attr(terms, "intercept") <- as.integer(check_flag(intercept, "intercept"))
  terms
}

#' Do all the operators conserve mass? Then a constant source is no part of their equation
#'
#' @inheritParams covariate_terms
#' @noRd
conserves_mass <- function(operators) all(vapply(operators, is_radial, NA))

#' Is an operator's kernel a function of distance?
#'
#' @param operator A `funkern_operator`.
#' @noRd
is_radial <- function(operator) operator$kind == "nonlocal" || operator$kind == "aggregation"

#' One formula for each covariate and each `by`, named by role
#'
#' @param terms Terms of the covariates.
#' @inheritParams covariate_terms
#' @noRd
model_formulas <- function(terms, operators) {
  exprs <- as.list(attr(terms, "variables"))[-1L]
  names(exprs) <- sprintf("covariates %d %s", seq_along(exprs), vapply(exprs, variable_label, ""))
  by <- setNames(lapply(operators, `[[`, "by"), paste("by", names(operators)))
  c(lapply(exprs, one_sided, environment(terms)), by[lengths(by) > 0L])
}

#' Discretise an operator for a fit, which must not hold the caller's environment
#'
#' @param operator A `funkern_operator`.
#' @param axis The lattice.
#' @noRd
training_stencil <- function(operator, axis) {
  operator$by <- NULL
  if (operator$kind == "custom") operator$g <- self_contained(operator$g)
  stencil <- discretise(operator, axis$step)
  check_stencil_fits(stencil, axis$size)
  stencil
}

#' Refuse data with no usable output, saying what became of the points
#'
#' @param points Named counts from `find_rows()`.
#' @noRd
check_some_rows <- function(points) {
  if (points[["used"]] == 0L) {
    stop_input(
      "f",
      sprintf(
        "has no usable point: %d are missing or lack a variable; %d lack part of their window.",
        points[["missing_output"]], points[["incomplete_window"]]
      ),
      "Check `subset` and `time`, fill the gaps in `u`, or shorten the operator's support.",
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
  by <- on_rows(rows$variables[[paste("by", name)]], rows)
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
  by <- lapply(unname(blueprint$by), function(coding) if (!is.null(coding)) list(by = coding))
  sizes <- lengths(lapply(blueprint$stencils, `[[`, "grid"))
  check_model_size(length(rows$cell), sizes, by, blueprint$scalars)
  y <- setup$record$output$values[rows$cell] %||% double(length(rows$cell))
  block <- kernel_block(rows, blueprint, y)
  model <- list(
    scalar_names = as.character(colnames(block$columns[[1L]]$values)),
    intercept = blueprint$scalars$intercept, response = response, operator = TRUE,
    spacing = row_spacing(setup), kernels = kernel_descriptions(blueprint)
  )
  new_design(model, block)
}

#' The spacing of the output points, which lags count as 1
#'
#' @inheritParams kernel_design
#' @noRd
row_spacing <- function(setup) {
  if (all(vapply(setup$blueprint$stencils, `[[`, "", "kind") == "lag")) 1 else setup$rows$axis$step
}

#' Describe each kernel for the engine
#'
#' @param blueprint List from `kernel_setup()`.
#' @noRd
kernel_descriptions <- function(blueprint) {
  kernels <- lapply(names(blueprint$stencils), function(name) {
    stencil <- blueprint$stencils[[name]]
    levels <- blueprint$by[[name]]$levels
    term <- length(blueprint$scalars$keep) + match(name, names(blueprint$stencils))
    lapply(if (is.null(levels)) name else paste0(name, ":", levels), function(name) {
      list(
        name = name, term = term, grid = stencil$grid, weights = stencil$weights,
        grid_label = if (stencil$kind == "lag") "lag" else "s", radial = is_radial(stencil)
      )
    })
  })
  unlist(kernels, recursive = FALSE)
}

#' The design of an operator with no other terms
#'
#' @inheritParams kernel_setup
#' @noRd
operator_design <- function(u, f, operator, intercept = NULL) {
  kernel_design(kernel_setup(u, f, operator, intercept))
}
