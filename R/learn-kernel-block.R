# From a record and its variables to the engine's block. The variables are a named list with the
# roles "covariates NUMBER LABEL", "by NAME", "offset", "weights", "subset", "groups", "folds" and
# "time". A formula adds "offset LABEL", and the roles of R/series-table.R.

#' Find the output points that can be used, as runs of neighbours
#'
#' @param record A record.
#' @param stencils Named list of discretised operators.
#' @param variables Named list of values, by role.
#' @return List: the laid-out `inputs`, the `runs`, each row's `cell` in the output, the aligned
#'   `variables`, the `layout` for `restore_form()`, the `axis`, counts `points` and `filled`,
#'   and the output's name `arg`, with a table's `order`.
#' @noRd
find_rows <- function(record, stencils, variables = list()) {
  find <- if (on_fields(record$axis)) find_field_rows else find_line_rows
  find(record, stencils, variables)
}

find_line_rows <- function(record, stencils, variables) {
  output <- record$output
  axis <- record$axis
  inputs <- record$inputs
  closed <- !is.null(output$values)
  for (k in seq_along(inputs)) {
    inputs[[k]] <- lay_out_input(inputs[[k]], stencils[[k]], axis)
    closed <- closed && inputs[[k]]$cycle > 0L && inputs[[k]]$cycle < axis$size
  }
  if (!is.null(record$order)) variables <- sorted_variables(variables, record)
  aligned <- list()
  for (role in names(variables)[!names(variables) %in% c("subset", "time")]) {
    aligned[[role]] <- align_variable(variables[[role]], role_label(role), record)
  }
  keep <- wanted_cells(aligned, variables[["subset"]], record)
  if (closed) {
    keep <- (keep %||% TRUE) & rep(output$slot != axis$size, each = output$curves)
  }
  windows <- c(inputs, if (!is.null(axis$panel)) series_barrier(stencils, axis))
  found <- .Call(ffi_valid_runs, windows, placement(output, axis), output$values, keep)
  runs <- list(curve = found$curve, slot = output$slot[found$column], length = found$length)
  if (!is.null(record$order)) runs <- c(runs, run_places(found$column, record))
  list(
    inputs = inputs, runs = runs, cell = run_cells(runs, found$column, output$curves),
    variables = aligned, axis = axis, filled = count_filled(inputs, record),
    arg = output$arg, order = record$order,
    layout = c(
      record$inputs[[1L]][c("curves", "form")],
      list(slot = record$shown %||% record$inputs[[1L]]$slot),
      list(size = axis$size, runs = runs, closed = closed)
    ),
    points = c(
      used = sum(runs$length), missing_output = found$counts[1L],
      incomplete_window = found$counts[2L]
    )
  )
}

#' The name of a variable in messages
#'
#' @param role String.
#' @noRd
role_label <- function(role) {
  sub("^(covariates [0-9]+|response|input|offset) ", "", sub("^by .*", "by", role))
}

#' One multiplier for each kernel of an operator
#'
#' @param by Its `by` variable on the rows, or NULL.
#' @param coding List from `scalar_coding()`, or NULL.
#' @noRd
by_multipliers <- function(by, coding) {
  if (is.null(by)) {
    return(list(NULL))
  }
  by <- apply_coding(by, coding, "by")
  if (is.factor(by)) {
    lapply(seq_len(nlevels(by)), level_multiplier, by)
  } else {
    list(as.double(by))
  }
}

#' Build the block of some rows
#'
#' @inheritParams covariate_values
#' @param blueprint List with the `stencils`, the `scalars` and the codings `by`.
#' @param y Double vector: the outputs on the rows, or NULL.
#' @noRd
kernel_block <- function(rows, blueprint, y = NULL) {
  n <- length(rows$cell)
  take <- function(role) on_rows(rows$variables[[role]], rows)
  covariates <- covariate_values(rows, blueprint$specials)
  columns <- list(columns_dense(scalar_matrix(blueprint$scalars, covariates, n)))
  for (name in names(blueprint$stencils)) {
    multipliers <- by_multipliers(take(by_role(name)), blueprint$by[[name]])
    term <- operator_term(blueprint$stencils[[name]])
    set <- term_columns(term, rows$inputs[[name]], rows$runs, rows$axis)
    columns <- c(columns, multiplied_columns(set, multipliers))
  }
  columns <- c(columns, unname(do.call(c, term_sets(blueprint, covariates)$sets)))
  block <- new_block(
    NULL, columns,
    segments = rows$runs$length, curve = rows$runs$series %||% rows$runs$curve,
    start = rows$runs$place %||% rows$runs$slot,
    weight = check_weights(take("weights"), n), group = code_labels(take("groups"), n, "groups"),
    fold = fold_codes(take("folds"), n, blueprint$fold_coding)
  )
  block$lattice <- rows[["lattice"]]
  with_response(
    block, y, if (!is.null(y)) row_offset(rows), blueprint$family, rows$arg,
    rows$order[rows$cell] %||% rows$cell
  )
}

#' The offset on the rows of a block, or NULL
#'
#' @inheritParams covariate_values
#' @noRd
row_offset <- function(rows) {
  total <- NULL
  for (role in grep("^offset", names(rows$variables), value = TRUE)) {
    offset <- check_numeric_variable(on_rows(rows$variables[[role]], rows), role_label(role))
    total <- if (is.null(total)) as.double(offset) else total + as.double(offset)
  }
  total
}

#' Build the block of one piece of chunked data, or NULL if it is empty
#'
#' @param piece List of `u`, `f` and perhaps `data`; or a formula's table.
#' @inheritParams kernel_block
#' @noRd
prepare_kernel_piece <- function(piece, blueprint) {
  rows <- piece_rows(piece, blueprint)
  if (is.null(rows)) {
    return(NULL)
  }
  block <- kernel_block(rows, blueprint, rows$y)
  block$layout <- rows$layout
  block$points <- c(rows$points, filled = rows$filled)
  block
}

# The result of `find_rows()` for a piece, with its outputs `y`; or NULL if it is empty.
piece_rows <- function(piece, blueprint) {
  variables <- piece_variables(piece, blueprint)
  if (is.null(variables)) {
    return(NULL)
  }
  record <- if (is.null(blueprint$axis$panel)) {
    piece_record(piece, variables[["time"]], blueprint)
  } else {
    variables <- read_table_response(variables, blueprint$family, blueprint$outcomes)
    table_record(variables, blueprint$stencils, table_data(piece), known = blueprint$axis)
  }
  rows <- find_rows(record, blueprint$stencils, variables)
  `[[<-`(rows, "y", row_outputs(rows, record))
}

# The outputs on the rows, or NULL.
row_outputs <- function(rows, record) {
  if (on_fields(record$axis)) rows[["y"]] else record$output$values[rows$cell]
}

# The `u`, `f` and `data` of a piece that is to fix the model. A `table` is all data.
piece_parts <- function(piece, table) {
  if (table) {
    return(list(data = piece))
  }
  data <- piece_data(piece)
  if (is_empty_piece(piece)) stop_input("u", "has only empty chunks.", "Give data.", "empty")
  list(u = piece[["u"]], f = piece[["f"]], data = data)
}

# The variables of a piece, or NULL if it is empty.
piece_variables <- function(piece, blueprint) {
  table <- !is.null(blueprint$axis$panel)
  data <- if (table) table_data(piece) else piece_data(piece)
  empty <- if (table) all(lengths(data) == 0L) else is_empty_piece(piece)
  if (!empty) replay_model_variables(blueprint$recipes, data)
}

# The record of a piece that has its own `u` and `f`.
piece_record <- function(piece, time, blueprint) {
  check_own_inputs(piece[["u"]], blueprint, "u")
  f <- piece[["f"]]
  if (is.factor(f)) f <- c(read_response(f, "f", blueprint$family, blueprint$outcomes))
  record <- read_record(
    piece[["u"]], f, blueprint$stencils, time, blueprint$axis, "u", piece_data(piece)
  )
  if (!same_spacing(record$axis, blueprint$axis)) {
    stop_input(
      "u",
      sprintf(
        "has spacing %s, but %s in chunk 1.", format_spacing(record$axis),
        format_spacing(blueprint$axis)
      ),
      "Give every chunk the same spacing."
    )
  }
  record
}

#' Check a piece of chunked data, and return where its variables are found
#'
#' @inheritParams prepare_kernel_piece
#' @noRd
piece_data <- function(piece) {
  if (!is.list(piece) || is.null(piece[["u"]]) || is.null(piece[["f"]])) {
    stop_input(
      "u", "has a chunk without the elements `u` and `f`.",
      "Make each chunk list(u = , f = ), and add `data` for other variables."
    )
  }
  piece[["data"]] %||% piece
}

#' Has a piece neither inputs nor outputs, as when a query finds nothing?
#'
#' @inheritParams prepare_kernel_piece
#' @noRd
is_empty_piece <- function(piece) {
  inputs <- if (is_input_list(piece[["u"]])) piece[["u"]] else piece["u"]
  all(vapply(c(inputs, piece["f"]), NROW, 0) == 0)
}
