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
  if (!is.null(value)) {
    return(chosen_curves(x, grid, id, find_columns(x, value, "value")))
  }
  found_curves(x, grid, id)
}

# The same, where the columns of values are still to be found. `id` is a position or NULL.
found_curves <- function(x, grid, id) {
  numbering <- row_number_columns(x)
  candidates <- setdiff(which(!is_padding(x)), c(id, numbering))
  check_has_header(x, candidates)
  lead <- setdiff(seq_along(x), numbering)[1L]
  label <- id %||% if (looks_like_id(x, lead)) lead
  columns <- value_columns(x, candidates, length(grid), label)
  value <- columns$value
  if (is.null(grid) && !is.na(columns$numbered)) {
    # Row names that were a grid come back in the place of row numbers.
    named_rows <- numbering[vapply(as.list(x)[numbering], is_measured_grid, NA)]
    suspects <- c(named_rows, setdiff(lead, if (columns$numbered) value))
    for (first in if (is.null(id)) suspects) check_grid_column(x, first, value, columns$numbered)
    if (!columns$numbered) check_end_columns(x, value)
  }
  id <- c(setdiff(label, value), rev(numbering))[1L]
  report_unused(x, setdiff(candidates, c(id, value)), lead)
  chosen_curves(x, grid, if (!is.na(id)) id, value)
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
  check_repeated_header(labels, names(x)[id])
  if (is.null(grid)) value <- value[numeric_order(names(x)[value])]
  values <- table_matrix(x, value)
  if (is.null(grid)) check_grid_row(values, labels)
  dimnames(values) <- list(labels, names(x)[value])
  matrix_curves(without_total(values, labels[nrow(x)], "row"), grid, "x", chosen = TRUE)
}

#' Curves from a table with a column per curve
#'
#' @inheritParams wide_curves
#' @noRd
column_curves <- function(x, grid, value) {
  grid <- find_column(x, grid, "grid")
  others <- setdiff(which(!is_padding(x)), c(grid, row_number_columns(x)))
  value <- find_columns(x, value %||% others, "value")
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
  values <- without_total(values, names(x)[value[length(value)]], "column")
  matrix_curves(values, point$values, "x", names(x)[grid])
}

#' Is a column text or dates, or named as row labels are?
#'
#' Text that is mostly numbers is a column of values with a mistake in it.
#'
#' @param x Data frame.
#' @param column Integer position.
#' @noRd
looks_like_id <- function(x, column) {
  first <- x[[column]]
  if (column == length(x) || holds_curves(first)) {
    return(FALSE)
  }
  named <- is_id_name(names(x)[column]) || grepl("^(X|x|[.]{3}1)?$", names(x)[column])
  named || !is.numeric(first) && !is.logical(first) && !any(grepl("^ *[-+]?[0-9.,]+ *$", first))
}

#' Choose the columns that hold the values
#'
#' @param x Data frame.
#' @param candidates Integer positions.
#' @param size Integer: the length of the user's grid, 0 without one.
#' @param label Integer or NULL: the column that names the rows.
#' @return List: the positions `value`, and the flag `numbered`: did their names choose them? It is
#'   NA where there was no choice to make.
#' @noRd
value_columns <- function(x, candidates, size, label) {
  whole <- candidates[vapply(as.list(x)[candidates], holds_curves, NA)]
  if (length(whole) > 0L || length(candidates) %in% c(0L, size)) {
    return(list(value = if (length(whole) > 0L) whole else candidates, numbered = NA))
  }
  names <- names(x)[candidates]
  member <- run_members(names)
  if (length(member) < 2L || size > length(member) && size == length(setdiff(candidates, label))) {
    return(list(value = unlabelled_columns(x, candidates, label), numbered = FALSE))
  }
  check_one_run(names, member)
  stray <- setdiff(seq(member[1L], member[length(member)]), member)
  if (length(stray) > 0L) {
    stop_input(
      "x", paste0("has a column `", names[stray[1L]], "` among its grid points."),
      "Correct its name, or select the columns with `value`."
    )
  }
  list(value = candidates[member], numbered = TRUE)
}

#' Refuse to choose between two runs of numbered columns, as two spectra have, or between a short
#' run and the many columns around it
#'
#' @param names Character vector.
#' @param member Integers: the positions of the longest run.
#' @noRd
check_one_run <- function(names, member) {
  others <- names[-member]
  rival <- if (length(others) > 1L) others[run_members(others)]
  problem <- if (length(rival) >= max(2, min(10, length(member) / 2))) {
    sprintf("has two runs of numbered columns, from `%s` and `%s`.", names[member[1L]], rival[1L])
  } else if (length(member) == 2L && length(others) > 3L) {
    paste0("has only two grid points among its columns: ", enumerate(names[member]), ".")
  }
  if (!is.null(problem)) {
    stop_input(
      "x", problem,
      "Select one curve's columns with `value`. If they are all one curve, give its `grid`."
    )
  }
}

#' The value columns of a table whose names give no grid. A long table is refused
#'
#' @inheritParams value_columns
#' @noRd
unlabelled_columns <- function(x, candidates, label) {
  labels <- if (!is.null(label)) x[[label]]
  if (length(candidates) <= 5L && length(labels) >= 2L * max(1L, count_distinct(labels))) {
    stop_long_table(names(x)[label])
  }
  names <- names(x)[candidates]
  apart <- is_id_name(names) | is_summary_name(names) | tolower(names) == "year"
  setdiff(candidates[!apart], label)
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
#' @param lead Integer: the first column after any row numbers.
#' @noRd
report_unused <- function(x, unused, lead) {
  if (length(unused) > 0L) {
    message(
      "Columns left out of the curves: ", enumerate(names(x)[unused]), ".",
      if (lead %in% unused && regularity(x[[lead]]) > 0L) {
        paste0(" If the curves run down the columns, give `grid = ", describe(names(x)[lead]), "`.")
      }
    )
  }
}
