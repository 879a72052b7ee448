#' Curves from a table with a row per curve
#'
#' @param x Data frame.
#' @param grid,id,value As in `as_curves()`.
#' @noRd
wide_curves <- function(x, grid, id, value) {
  if (length(x) == 0L) {
    stop_input("x", "has no columns.", "Give a column per grid point.")
  }
  id <- if (!is.null(id)) find_column(x, id, "id")
  if (is.null(value)) {
    check_has_header(x)
    candidates <- setdiff(which(!is_padding(x)), id)
    value <- value_columns(x, candidates, length(grid))
    id <- id %||% if (!1L %in% value && looks_like_id(x)) 1L
    report_unused(x, setdiff(candidates, c(id, value)))
  } else {
    value <- find_columns(x, value, "value")
  }
  chosen_curves(x, grid, id, value)
}

#' Curves from the chosen columns of a wide table
#'
#' @inheritParams wide_curves
#' @param id,value Integer positions; `id` may be NULL.
#' @noRd
chosen_curves <- function(x, grid, id, value) {
  labels <- if (!is.null(id)) trim_text(x[[id]]) else if (.row_names_info(x) > 0L) row.names(x)
  if (length(value) == 1L && holds_curves(x[[value]])) {
    result <- as_curves(x[[value]], grid = grid)
    return(setNames(result, labels %||% names(result)))
  }
  if (length(value) == 1L && !is.null(id) && anyDuplicated(labels)) {
    stop_long_table(names(x)[id])
  }
  check_total_row(labels[nrow(x)])
  values <- table_matrix(x, value)
  dimnames(values) <- list(labels, names(x)[value])
  matrix_curves(values, grid, "x")
}

#' Curves from a table with a column per curve
#'
#' @inheritParams wide_curves
#' @noRd
column_curves <- function(x, grid, value) {
  grid <- find_column(x, grid, "grid")
  value <- find_columns(x, value %||% setdiff(which(!is_padding(x)), grid), "value")
  values <- table_matrix(x, value)
  point <- code_grid(x, grid, rowSums(!is.na(values)) > 0L)
  position <- point$rank[point$codes]
  repeated <- anyDuplicated(position, incomparables = NA)
  if (repeated > 0L) {
    stop_input(
      "x", paste0("repeats the point ", format(x[[grid]][repeated]), " in row ", repeated, "."),
      "If the table holds several curves in one column, name their `id` column too."
    )
  }
  values <- t(values[order(position, na.last = NA), , drop = FALSE])
  rownames(values) <- names(x)[value]
  matrix_curves(values, point$values, "x", names(x)[grid])
}

#' Refuse a table whose first line was a title, which leaves its header among the curves
#'
#' @param x Data frame.
#' @noRd
check_has_header <- function(x) {
  blank <- names(x)[-1L] == make.unique(rep("X", length(x)))[-length(x)] |
    names(x)[-1L] == make.unique(rep("X", length(x)))[-1L] & names(x)[1L] == "X"
  if (length(x) > 2L && all(blank)) {
    stop_input(
      "x", "has a blank header, as when a file starts with a title row.",
      "Pass over the title with `skip =` when reading, or select the columns with `value`."
    )
  }
}

#' Is the first column text or dates, or named as row labels are?
#'
#' Text that is mostly numbers is a column of values with a mistake in it.
#'
#' @param x Data frame.
#' @noRd
looks_like_id <- function(x) {
  first <- x[[1L]]
  if (length(x) < 2L || holds_curves(first)) {
    return(FALSE)
  }
  named <- grepl("^(X|[.]{3}1|(.*[._ ])?id|sample|subject)?$", names(x)[1L], ignore.case = TRUE)
  named || !is.numeric(first) && !is.logical(first) && !any(grepl("^ *[-+]?[0-9.,]+ *$", first))
}

#' Choose the columns that hold the values
#'
#' @param x Data frame.
#' @param candidates Integer positions.
#' @param size Integer: the length of the user's grid, 0 without one.
#' @noRd
value_columns <- function(x, candidates, size) {
  whole <- candidates[vapply(as.list(x)[candidates], holds_curves, NA)]
  if (length(whole) > 0L) {
    return(whole)
  }
  if (length(candidates) %in% c(0L, size)) {
    return(candidates)
  }
  member <- which(!is.na(read_labels(names(x)[candidates])$grid))
  if (length(member) < max(2L, length(candidates) / 2) && length(member) < 10L) {
    return(unlabelled_columns(x, candidates))
  }
  check_one_run(names(x)[candidates[member]], names(x)[candidates[-member]])
  stray <- setdiff(seq(member[1L], member[length(member)]), member)
  if (length(stray) > 0L) {
    stop_input(
      "x", paste0("has a column `", names(x)[candidates[stray[1L]]], "` among its grid points."),
      "Correct its name, or select the columns with `value`."
    )
  }
  candidates[member]
}

#' Refuse to choose between two runs of numbered columns, as `jan01` to `dec31` or two spectra have
#'
#' @param chosen,others Character vectors: the names in the longest run, and the rest.
#' @noRd
check_one_run <- function(chosen, others) {
  rival <- if (length(others) > 1L) others[!is.na(read_labels(others)$grid)]
  if (length(rival) >= max(2, min(10, length(chosen) / 2))) {
    stop_input(
      "x",
      paste0("has two runs of numbered columns, from `", chosen[1L], "` and `", rival[1L], "`."),
      "Select one curve's columns with `value`. If they are all one curve, give its `grid`."
    )
  }
}

#' The value columns of a table whose names give no grid. A long table is refused
#'
#' @inheritParams value_columns
#' @noRd
unlabelled_columns <- function(x, candidates) {
  labels <- if (!1L %in% candidates || looks_like_id(x)) x[[1L]]
  if (length(x) <= 5L && length(labels) >= 2L * max(1L, count_distinct(labels))) {
    stop_long_table(names(x)[1L])
  }
  if (is.null(labels)) candidates else setdiff(candidates, 1L)
}

#' Refuse a long table that was given as a wide one
#'
#' @param id String: the name of the column that repeats.
#' @noRd
stop_long_table <- function(id) {
  stop_input(
    "x", paste0("looks like a long table: its column `", id, "` repeats."),
    "Name its `id`, `grid` and `value` columns; for a wide table, select them with `value`."
  )
}

#' Say which columns were left out
#'
#' @param x Data frame.
#' @param unused Integer positions.
#' @noRd
report_unused <- function(x, unused) {
  if (length(unused) > 0L) {
    message("Columns left out of the curves: ", enumerate(names(x)[unused]), ".")
  }
}

#' Warn of a last row that a spreadsheet added to sum up the others
#'
#' @param label String or NULL: that row's label.
#' @noRd
check_total_row <- function(label) {
  if (any(tolower(label) %in% c("total", "totals", "sum", "mean", "average"))) {
    warn(paste0(
      "The last row of `x`, ", describe(label), ", counts as a curve.\n",
      "Drop it if it sums up the others."
    ), "ids")
  }
}
