# From a formula and its data to variables, and from those to the rows that a fit uses.

row_arguments <- c("weights", "subset", "groups", "folds")

#' Evaluate everything that has a value per row
#'
#' @param source List from `formula_source()` or `xy_source()`.
#' @param caller List: the `frame` of `flr()` and the `env` of its caller.
#' @return A list of the `terms`; the `values`, response first, and their `recipe`; the `specials`
#'   of each variable and the positions of the `functional` ones; the `extras` (weights, subset,
#'   groups, folds), with their `extras_recipe` for chunks; `fold_count`; and `row_names`.
#' @noRd
read_flr_frame <- function(source, caller) {
  data <- source$data
  terms <- read_terms(source$formula, data)
  listed <- list_variables(terms, data, source$env)
  read <- read_variables(listed$exprs, data, source$env)
  settings <- freeze_settings(bare_formula(terms), list(read$recipe), data, source$env)
  read$recipe$scope <- c(read$recipe$scope, settings)
  check_no_operators(c(listed$specials, read$values))
  if ("." %in% all.vars(source$formula)) check_dot(read$values[-1L])
  candidates <- setdiff(seq_along(listed$specials), c(1L, attr(terms, "offset")))
  functional <- Filter(function(i) {
    !is.null(listed$specials[[i]]) || holds_fields(read$values[[i]]) ||
      comes_from_matrix(listed$exprs[[i]], read$values[[i]], data, source$env)
  }, candidates)
  for (i in functional) {
    resample <- is_functional(read$values[[i]])
    special <- listed$specials[[i]] %||% new_term("fterm")
    if (holds_fields(read$values[[i]])) special <- image_term(special, names(read$values)[i])
    bare <- is.null(listed$specials[[i]]) && (source$bare %||% !resample)
    special[c("resample", "bare", "variable")] <- list(resample, bare, i)
    listed$specials[[i]] <- special
  }
  frame <- list(
    terms = terms, recipe = read$recipe, specials = listed$specials, functional = functional
  )
  y <- read$values[[1L]]
  frame$family <- if (is.null(source$family)) implied_family(y) else source$family[[1L]]
  read$values[[1L]] <- if (is_functional(y)) {
    as_curves(y)
  } else {
    read_response(y, names(read$values)[1L], frame$family)
  }
  frame$values <- curves_in_place(read$values, frame)
  if (!is.data.frame(data)) check_paired(y, frame$values[functional], names(frame$values)[1L])
  frame$row_names <- row_names(data, frame$values)
  frame <- c(frame, read_row_arguments(source, caller))
  if (length(frame$extras$folds) == 1L) {
    frame$fold_count <- frame$extras$folds
    frame$extras$folds <- NULL
  }
  frame
}

# Refuse a response `y`, with this `label`, whose names are those of some `curves` in another order.
# Pairing by position could be an oversight, or a permutation test.
check_paired <- function(y, curves, label) {
  ids <- if (is.data.frame(y)) NULL else rownames(y) %||% names(y)
  for (name in names(curves)[vapply(curves, function(x) is_shuffled(names(x), ids), NA)]) {
    stop_input(
      label, paste0("has the names of `", name, "` in another order."),
      "To pair them by name, index it with the curves' names; by position, unname() it.",
      class = c("ids", "input")
    )
  }
}

#' Turn the functional variables into curves, and check that all variables have the same rows
#'
#' @param values Named list of variables, NULL where unused.
#' @param layout List with `functional` and `specials`, as from `read_flr_frame()`.
#' @noRd
curves_in_place <- function(values, layout) {
  for (i in layout$functional) {
    values[[i]] <- term_value(layout$specials[[i]], values[[i]], names(values)[i])
  }
  # A zoo series would sort any rows that are taken from it.
  values <- lapply(values, without_times)
  present <- values[!vapply(values, is.null, NA)]
  if (length(present)) check_row_counts(present, NROW(present[[1L]]))
  values
}

#' The names of the rows, as integers where they are only numbered
#'
#' @param data Data frame, list, environment or NULL.
#' @param values List of variables, NULL where unused. With none, the rows are those of `data`.
#' @noRd
row_names <- function(data, values) {
  first <- Find(Negate(is.null), values)
  n <- NROW(first %||% if (is.data.frame(data) || !is.list(data)) data else Find(length, data))
  if (is.data.frame(data) && nrow(data) == n) {
    return(attr(data, "row.names"))
  }
  (if (is.matrix(first)) rownames(first) else names(first)) %||% seq_len(n)
}

#' Evaluate `weights`, `subset`, `groups` and `folds`
#'
#' An argument that names no column is an ordinary argument, so it can be passed on from function to
#' function. The others are evaluated in the data and the formula's environment, as by `lm()`, or
#' else in the caller's.
#'
#' @inheritParams read_flr_frame
#' @return A list of `extras`, and for chunks the `extras_recipe` of those that vary by row.
#' @noRd
read_row_arguments <- function(source, caller) {
  given <- row_arguments[row_arguments %in% names(source$call)]
  data <- if (!isTRUE(source$xy)) source$data
  read <- lapply(setNames(nm = given), function(arg) {
    expr <- do.call(substitute, list(as.name(arg), caller$frame))
    symbols <- free_variables(expr)
    outside <- setdiff(symbols, names(data))
    visible <- function(env) all(vapply(outside, exists, NA, envir = env))
    if (length(outside) == length(symbols) && (is.null(data) || visible(caller$env))) {
      expr <- with_input_error(
        get(arg, caller$frame), arg, "could not be evaluated", "Check its spelling."
      )
      if (!is.null(source$chunks) && length(expr) > 1L) {
        stop_input(arg, "cannot be a vector when the data are in chunks.", "Name a column of them.")
      }
      return(list(value = exact_numbers(expr, arg)))
    }
    env <- if (visible(source$env)) source$env else caller$env
    rows <- if (is.null(source$chunks) || arg %in% c("groups", "folds")) "any" else "apart"
    read <- read_variables(setNames(list(expr), arg), data, env, rows)
    list(value = read$values[[1L]], recipe = read$recipe)
  })
  list(extras = lapply(read, `[[`, "value"), extras_recipe = lapply(read, `[[`, "recipe"))
}

#' Split the response into columns, each with the formula and call that would fit it alone
#'
#' @param frame List from `read_flr_frame()`.
#' @inheritParams read_flr_frame
#' @return A named list of lists with `values`, `column`, `label`, `formula` and `call`.
#' @noRd
split_response <- function(frame, source) {
  y <- frame$values[[1L]]
  whole <- list(
    values = y, column = 1L, label = names(frame$values)[1L],
    formula = bare_formula(frame$terms), call = source$call
  )
  if (NCOL(y) == 1L) {
    return(list(whole))
  }
  columns <- seq_len(ncol(y))
  left <- if (isTRUE(source$xy)) source$call$y else whole$formula[[2L]]
  bound <- call_name(left) == "cbind" && length(left) == ncol(y) + 1L
  exprs <- lapply(columns, function(j) if (bound) left[[j + 1L]] else bquote(.(left)[, .(j + 0)]))
  unnamed <- if (bound) vapply(exprs, variable_label, "") else paste0(whole$label, columns)
  labels <- colnames(y) %||% unnamed
  labels <- make.unique(ifelse(nzchar(labels), labels, unnamed))
  lapply(setNames(columns, labels), function(j) {
    one <- utils::modifyList(whole, list(values = y[, j], column = j, label = labels[j]))
    if (isTRUE(source$xy)) {
      one$call$y <- exprs[[j]]
    } else {
      one$formula[[2L]] <- one$call$formula[[2L]] <- exprs[[j]]
    }
    one
  })
}

#' Check that a response is numbers
#'
#' @param y The response.
#' @param label String: its name.
#' @noRd
check_response <- function(y, label) {
  if (is_functional(y)) {
    stop_input(label, "is curves, but the response must be numbers.", "Use learn_kernel().")
  }
  y <- input_numbers(y, label)
  numeric <- is.numeric(y) || is.logical(y) || inherits(y, "difftime")
  if (!numeric || inherits(y, "Surv") || length(dim(y)) > 2L || NCOL(y) == 0L) {
    remedy <- "Give a numeric response, or a factor of two levels."
    stop_input(label, paste0("cannot be ", describe(y), "."), remedy)
  }
  y
}

#' Flag the rows in which a variable is missing
#'
#' @param value Vector, curves, matrix or NULL.
#' @return A logical vector, or NULL if there is none.
#' @noRd
missing_rows <- function(value) {
  whole <- is_functional(value) || is_fields(value)
  missing <- if (whole || is.atomic(value) && anyNA(value)) is.na(value)
  if (is.matrix(missing)) rowSums(missing) > 0L else if (any(missing)) missing
}

#' Apply `subset`, and then `na.action`
#'
#' @param frame List with `values`, `extras` and `row_names`, as from `read_flr_frame()`.
#' @param response List with the `values` and `label` of one response.
#' @param na_action Function.
#' @return A list of the rows `used`, and the record of those `omitted`.
#' @noRd
choose_rows <- function(frame, response, na_action) {
  n <- length(frame$row_names)
  extras <- Filter(Negate(is.null), frame$extras[names(frame$extras) != "subset"])
  for (arg in setdiff(names(extras)[lengths(extras) != n], "weights")) {
    code_labels(extras[[arg]], n, arg)
  }
  check_row_counts(extras, n)
  rows <- subset_rows(frame$extras$subset, n, frame$row_names)
  variables <- c(setNames(list(response$values), response$label), frame$values[-1L], extras)
  missing <- lapply(variables, missing_rows)
  missing <- lapply(missing[lengths(missing) > 0L], function(flags) flags[rows] %in% TRUE)
  missing <- Filter(any, c(missing, if (anyNA(rows)) list(subset = is.na(rows))))
  chosen <- if (length(missing) == 0L) {
    list(used = rows)
  } else {
    omit_rows(rows, missing, frame$row_names, na_action)
  }
  for (i in which(vapply(variables, is.double, NA))) {
    check_not_infinite(take_rows(variables[[i]], chosen$used), names(variables)[i], chosen$used)
  }
  chosen
}

#' Let `na.action` decide on rows with missing values
#'
#' It sees one stand-in column per variable, so that no curves are copied.
#'
#' @param rows Integer vector: the rows selected.
#' @param missing Named list of logical vectors along `rows`.
#' @param names Vector: the names of all rows.
#' @inheritParams choose_rows
#' @noRd
omit_rows <- function(rows, missing, names, na_action) {
  stand_ins <- lapply(unname(missing), function(flags) replace(seq_along(rows), flags, NA))
  frame <- new_frame(setNames(stand_ins, paste0("v", seq_along(missing))), length(rows))
  label <- names(missing)[1L]
  problem <- paste0("is missing in row ", enumerate(rows[missing[[1L]]]))
  remedy <- "Fill in the values, or drop such rows with na.action = na.omit."
  kept <- with_input_error(na_action(frame), label, problem, remedy)
  dropped <- unname(which(Reduce(`|`, missing)))
  if (NROW(kept) != length(rows) - length(dropped)) {
    stop_input(label, paste0(problem, "."), remedy)
  }
  class <- class(attr(kept, "na.action") %||% structure(0L, class = "omit"))
  omitted <- structure(dropped, names = names[rows[dropped]], class = class)
  list(used = rows[-dropped], omitted = omitted)
}
