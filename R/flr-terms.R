# The terms of a formula, and the variables that multiply them.

#' Refuse the formula terms of other packages, and name ours
#'
#' @param expr Language object: a variable of the formula.
#' @inheritParams list_variables
#' @param arg String: the formula's name.
#' @noRd
check_foreign_term <- function(expr, env, arg) {
  name <- call_name(expr)
  remedy <- switch(name,
    te = , ti = , t2 = paste(
      "For a smooth effect of each number use s(a) + s(b).",
      "Curves are a term as they stand: y ~ x, or y ~ fterm(x, grid = )."
    ),
    af = "Write fterm(x, nonlinear = TRUE).",
    lf = , ff = , fpc = , peer = , lf.vd = , bsignal = {
      "Curves are a term as they stand: y ~ x, or y ~ fterm(x, grid = ) for a matrix."
    },
    re = "Write a random intercept as (1 | id)."
  )
  if (is.null(remedy)) {
    return(invisible())
  }
  own <- if (is.symbol(expr[[1L]])) look_up(name, env, "function")
  if (is.null(own) || isNamespace(environment(own))) {
    problem <- paste0("has the term ", variable_label(expr), ", which belongs to another package.")
    stop_input(arg, problem, remedy)
  }
}

#' List the expressions that a formula needs evaluated
#'
#' @param terms Terms object.
#' @param data,env Where to evaluate the settings of `fterm()`.
#' @param arg String: the formula's name.
#' @return A list of `exprs` and `specials`. They start with one element per variable of `terms`: a
#'   call of `read_special()` gives way to its `x`, and has its term among the `specials`. A
#'   variable that no term uses is NULL. Each `by` is appended to `exprs`, and becomes its position
#'   there.
#' @noRd
list_variables <- function(terms, data, env, arg = "formula") {
  exprs <- as.list(attr(terms, "variables"))[-1L]
  specials <- vector("list", length(exprs))
  factors <- attr(terms, "factors")
  response <- seq_len(attr(terms, "response"))
  predictors <- if (length(factors) > 0L) which(rowSums(factors) > 0L)
  if (any(response %in% predictors)) {
    stop_input(arg, "has its response on both sides.", "Remove it from the right.")
  }
  used <- c(attr(terms, "offset"), predictors)
  exprs[!seq_along(exprs) %in% c(response, used)] <- list(NULL)
  for (i in used) {
    check_foreign_term(exprs[[i]], env, arg)
    special <- read_special(exprs[[i]], data, env)
    if (!is.null(special)) {
      exprs[[i]] <- special$x
      if (length(special$by)) {
        before <- length(exprs)
        exprs <- c(exprs, special$by)
        special$by <- (before + 1L):length(exprs)
      }
      specials[[i]] <- replace(special, "x", NULL)
    }
  }
  list(exprs = exprs, specials = specials)
}

# The term that a variable of a formula calls for, or NULL if it is an ordinary variable.
read_special <- function(expr, data, env) {
  if (is_smooth_call(expr, env)) {
    evaluate_variable(`[[<-`(expr, 1L, smooth_term), data, env, variable_label(expr))
  } else if (is_random_bar(expr, data, env)) {
    bar_term(expr)
  } else if (call_name(expr) %in% formula_terms) {
    evaluate_variable(expr, data, env)
  }
}

#' Is a variable a matrix that comes from a matrix variable, and not a basis?
#'
#' @param expr Language object.
#' @param value Its value.
#' @inheritParams list_variables
#' @noRd
comes_from_matrix <- function(expr, value, data, env) {
  if (!is_functional(value) && (NCOL(value) < 2L || inherits(value, c("basis", "poly")))) {
    return(FALSE)
  }
  if (is_functional(value) || !is.call(expr) || call_name(expr) %in% c("$", "[[", "@")) {
    return(TRUE)
  }
  any(vapply(as.list(expr)[-1L], function(part) {
    # An argument need not make sense alone, as the empty one of X[, 1:9] does not.
    inner <- if (is.language(part)) tryCatch(eval(part, data, env), error = function(e) NULL)
    comes_from_matrix(part, inner, data, env)
  }, NA))
}

#' Describe the functional terms
#'
#' @inheritParams list_variables
#' @param functional Integer vector: the variables that are functional.
#' @param specials List from `list_variables()`.
#' @return A list with, for each such term, its index `term`, its functional `variable`, the
#'   variables `by` that multiply it, and for each of those whether it is a `contrast`: as in
#'   `lm()`, a factor loses its first level when the model also has the term without that factor.
#' @noRd
functional_terms <- function(terms, functional, specials) {
  if (length(functional) == 0L) {
    return(list())
  }
  members <- unname(attr(terms, "factors") > 0L)
  lapply(which(colSums(members[functional, , drop = FALSE]) > 0L), function(term) {
    inside <- which(members[, term])
    variable <- intersect(inside, functional)
    if (length(variable) > 1L) {
      stop_input(
        "formula", paste0("multiplies two kernels in ", attr(terms, "term.labels")[term], "."),
        "Join curves, smooths and random effects with +."
      )
    }
    others <- setdiff(inside, variable)
    has_margin <- function(i) any(colSums(members != replace(members[, term], i, FALSE)) == 0L)
    own <- specials[[variable]]$by
    list(
      term = term, variable = variable, by = c(own, others),
      contrast = c(logical(length(own)), vapply(others, has_margin, NA))
    )
  })
}

#' The multipliers of a term's kernels
#'
#' @param term Element of the result of `functional_terms()`, with the `codings` of its `by`.
#' @param values Named list of all variables.
#' @return A list with one double vector per kernel, or one NULL, named by the suffix of its name.
#' @noRd
term_multipliers <- function(term, values) {
  multipliers <- setNames(list(NULL), "")
  for (i in seq_along(term$by)) {
    label <- names(values)[term$by[i]]
    value <- apply_coding(values[[term$by[i]]], term$codings[[i]], label)
    columns <- by_columns(value, term$contrast[i])
    if (!is.null(term[["origin"]])) columns[[1L]] <- columns[[1L]] - term$origin
    suffixes <- paste0(":", label, rep(names(columns), each = length(multipliers)))
    products <- lapply(columns, function(column) {
      lapply(multipliers, function(multiplier) (multiplier %||% 1) * column)
    })
    names <- paste0(names(multipliers), suffixes)
    multipliers <- setNames(unlist(products, recursive = FALSE), names)
  }
  multipliers
}

#' Split a `by` variable into named numeric columns
#'
#' @param value Factor, numeric vector or matrix.
#' @param contrast Flag: leave out a factor's first level?
#' @noRd
by_columns <- function(value, contrast) {
  if (is.factor(value)) {
    codes <- setNames(seq_len(nlevels(value)), levels(value))
    return(lapply(if (contrast) codes[-1L] else codes, level_multiplier, value))
  }
  if (NCOL(value) == 1L) {
    return(setNames(list(as.double(value)), ""))
  }
  columns <- seq_len(ncol(value))
  lapply(setNames(columns, colnames(value) %||% columns), function(j) as.double(value[, j]))
}
