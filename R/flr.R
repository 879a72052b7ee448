#' Regression on curves
#'
#' Fits the functional linear model
#' \deqn{y = z'a + \sum_k \int x_k(s) \phi_k(s) ds + e,}
#' with unpenalised scalar terms \eqn{z} and a penalised slope function \eqn{\phi_k} for each
#' functional term. By default the loss is Huber's, and the penalty, its weight and the robustness
#' are chosen from the data. Integrals use the trapezoid rule on each term's own grid.
#'
#' @section Formulas:
#' A term is functional when it is [curves()], a functional class that [as_curves()] takes, or a
#' matrix that comes from a matrix variable, such as `X` or `log(X)`. Every other term, a matrix
#' built from vectors like `splines::ns(age, 3)` included, behaves as in [lm()]. A matrix whose
#' columns look like separate variables gets a warning, which [fterm()] or [curves()] silences.
#'
#' * `fterm(x, ...)` sets the grid, penalty or integral of one term, among others: see [fterm()].
#' * `x:z` multiplies the curves `x` by a number `z`, or gives one slope per level of a factor `z`.
#'   In `x * z` the slope of `x` is that of the first level, and the others are differences from it.
#' * Images, from [as_fields()] or an array, have a surface for a slope: see [funkern-surfaces].
#' * `s(z)` is a smooth function of a number or a date: see [funkern-smooths].
#' * `(1 | id)` and `(t | id)` are random effects: see [funkern-random].
#' * `offset(z)` adds `z` with a coefficient of 1.
#' * [curve_msc()], `curve_deriv(x)` and the other [curve_transforms] are repeated by `predict()`.
#' * `scale()`, `poly()`, spline bases and any function with a [makepredictcall()] method keep their
#'   training settings, also inside other calls. So do summaries, as in `I(z - mean(z))`.
#' * Any other term that depends on other rows, such as `rank(z)`, can be fitted, but `predict()`
#'   refuses new data. Such terms are found by evaluating them again on a few samples of the rows.
#'
#' The constants and functions that a formula names are copied into the fit, and nothing else of its
#' environment, so a saved fit predicts anywhere.
#'
#' @section A response of curves:
#' If the response is [curves()], every coefficient varies along it: see [funkern-surfaces].
#'
#' @section Missing values:
#' A curve with gaps keeps its row, and the gaps are filled: see [curves-gaps].
#' A row is missing, and handled by `na.action`, if a curve has no observed point, or if its
#' response, a scalar variable, its weight, group or fold is `NA`. Each column of a matrix response
#' keeps all of its own rows.
#'
#' @section Data in chunks:
#' With `data = chunks(...)` each piece is a data frame, in which `weights`, `subset`, `groups` and
#' `folds` are evaluated too. The first piece fixes the grids, the spline knots, and the levels of
#' factors and fold labels, so give it factors that have all their levels. It also fixes the
#' settings of `scale()` and the reference of `curve_msc()`. Other terms that depend on other rows,
#' summaries included, are refused.
#'
#' @param formula A model formula. It needs no functional term, so `y ~ 1` gives a baseline.
#' @param data A data frame, list or environment with the variables, or [chunks()] of data frames.
#'   Variables that it lacks come from the formula's environment.
#' @inheritParams funkern-controls
#' @inheritParams funkern-families
#' @param na.action A function, or its name, that handles rows with missing values, as in [lm()].
#'   With `na.exclude`, fitted values and residuals are padded with `NA`.
#' @param ... Must be empty.
#' @param x,y In place of `formula` and `data`, and in their positions if unnamed: curves, or
#'   anything that [as_curves()] takes, and the response: a vector or two-level factor with a value
#'   per curve, a matrix with a column per response, or curves.
#' @return A fit of class `funkern_flr`. A matrix response gives a named list with one fit per
#'   column, in which columns with the same rows share their factorisation: see [funkern-several].
#' @seealso [predict.funkern_flr()], and `vignette("getting-data-in")`.
#' @examples
#' fit <- flr(fat ~ absorb, data = tecator_meat)
#' fit
#' predict(fit, tecator_meat[1:3, ])
#'
#' # Second derivatives of the spectra, a scalar term, and two responses
#' fits <- flr(cbind(fat, protein) ~ curve_deriv(absorb, 2) + water, data = tecator_meat)
#' names(fits)
#'
#' # Without a formula
#' flr(tecator_meat$absorb, tecator_meat$fat, method = "tlse")
#' @export
flr <- function(formula, data = NULL, method = "huber", penalty = "auto", lambda = NULL,
                ncomp = NULL, gamma = NULL, tune = "auto", spectrum = NULL, measure = NULL,
                tame = TRUE, groups = NULL, folds = NULL, weights = NULL, subset = NULL,
                na.action = getOption("na.action", "na.omit"), # nolint: object_name.
                screen = TRUE, family = gaussian, ..., x, y) {
  call <- match.call()
  for (arg in intersect(names(call), names(glm_arguments))) {
    stop_input(arg, "is not an argument of flr().", glm_arguments[[arg]])
  }
  check_no_dots(...)
  if (call_name(call) != "flr") {
    call[[1L]] <- quote(funkern::flr)
  }
  given <- c(x = !missing(x), formula = !missing(formula), data = !missing(data), y = !missing(y))
  caller <- list(frame = environment(), env = parent.frame())
  source <- if (given[["formula"]] && is_formula(formula, given)) {
    formula_source(formula, data, call, caller$env)
  } else {
    xy_source(names(which(given)), call, caller)
  }
  na_action <- check_na_action(na.action, caller$env)
  source$family <- if (!missing(family)) list(check_family(family, caller$env))
  fit_from <- function(data) {
    source["data"] <- list(data)
    frame <- read_flr_frame(source, caller)
    controls <- fit_controls(
      method = method, penalty = penalty, lambda = lambda, ncomp = ncomp, gamma = gamma,
      tune = tune, spectrum = spectrum, measure = measure, tame = tame, folds = frame$fold_count,
      screen = screen, family = frame$family
    )
    fit_responses(frame, source, controls, na_action)
  }
  warn_once(
    if (is.null(source$chunks)) fit_from(source$data) else with_first_piece(source$chunks, fit_from)
  )
}

# What to do in place of the arguments of glm() that flr() lacks.
glm_arguments <- c(
  offset = "Add + offset(z) to the formula.",
  contrasts = "Set them on the factor, with contrasts(f) <- or C(f, ...)."
)

#' Find the function that `na.action` stands for
#'
#' @param action Function, string or NULL.
#' @inheritParams formula_source
#' @noRd
check_na_action <- function(action, env) {
  found <- action %||% na.pass
  if (is.character(action) && length(action) == 1L) {
    found <- look_up(action, env, "function") %||% look_up(action, topenv(), "function")
  }
  if (!is.function(found)) {
    stop_input(
      "na.action", paste0("cannot be ", describe(action), "."),
      "Use na.omit, na.exclude or na.fail."
    )
  }
  found
}

#' Fit each column of the response
#'
#' @param frame List from `read_flr_frame()`.
#' @param source List from `formula_source()` or `xy_source()`.
#' @param controls List from `fit_controls()`.
#' @param na_action Function.
#' @noRd
fit_responses <- function(frame, source, controls, na_action) {
  if (is_functional(frame$values[[1L]])) {
    return(fit_curve_response(frame, source, controls, na_action))
  }
  check_no_limits(frame$specials)
  responses <- split_response(frame, source)
  gaps <- lapply(responses, function(response) which(is.na(response$values)))
  patterns <- vapply(gaps, function(gap) Position(function(other) identical(other, gap), gaps), 0L)
  fits <- setNames(vector("list", length(responses)), names(responses))
  for (alike in split(seq_along(responses), patterns)) {
    rows <- choose_rows(frame, responses[[alike[1L]]], na_action)
    prepared <- prepare_flr(frame, rows$used, source$chunks)
    controls$shared <- if (length(alike) > 1L && is.null(source$chunks)) new.env()
    fits[alike] <- lapply(responses[alike], function(response) {
      fit_response(response, frame, rows, prepared, source, controls, na_action)
    })
  }
  warn_set_aside(fits)
  if (length(fits) == 1L) fits[[1L]] else new_fits(fits)
}

#' Fit one response
#'
#' @param response Element of the result of `split_response()`.
#' @param rows List from `choose_rows()`.
#' @param prepared List from `prepare_flr()`.
#' @inheritParams fit_responses
#' @noRd
fit_response <- function(response, frame, rows, prepared, source, controls, na_action) {
  blueprint <- c(prepared$blueprint, response[c("formula", "column")], xy = isTRUE(source$xy))
  model <- c(prepared$model, list(response = response$label))
  in_memory <- is.null(source$chunks)
  design <- if (in_memory) {
    new_design(model, training_block(prepared, frame, response, rows$used))
  } else {
    pieces <- piece_blueprint(blueprint, prepared, frame, response, na_action)
    chunked_design(model, source$chunks, "flr_piece_block", pieces)
  }
  fit <- fit_design(
    design, controls, "funkern_flr", response$call,
    blueprint = blueprint, assign = attr(prepared$scalars, "assign"),
    term_labels = attr(frame$terms, "term.labels"),
    offset = if (in_memory) prepared$offset, na.action = if (in_memory) rows$omitted,
    row_names = if (in_memory) unique_names(take_rows(frame$row_names, rows$used))
  )
  warn_if_constant_levels(fit)
  if (!in_memory) fit$design$blueprint$fitted <- TRUE
  detach_loader(fit)
}

#' Tell apart the names of rows that `subset` repeats
#'
#' @param names Integer or character vector.
#' @noRd
unique_names <- function(names) {
  if (anyDuplicated(names)) make.unique(as.character(names)) else names
}
