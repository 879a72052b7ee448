# Matching by name: inputs to their operators, and the rows of curves and variables to one another.

# Does `u` hold an input under each operator's name, and not one input for them all?
holds_named_inputs <- function(u, names) {
  is_input_list(u) || is.data.frame(u) && any(length(names) > 1L, names %in% names(u)) ||
    is.matrix(u) && ncol(u) > 1L && all(names %in% colnames(u))
}

# Did the inputs of a record come by name, and differ if there are several?
has_own_inputs <- function(record) {
  inputs <- record$inputs
  same <- vapply(inputs, function(input) identical(input$values, inputs[[1L]]$values), NA)
  inputs[[1L]]$arg != "u" && (length(inputs) == 1L || !all(same))
}

# Refuse one input in place of a fit's several, or a column under another name than the fit's.
check_own_inputs <- function(u, blueprint, arg) {
  names <- names(blueprint$stencils)
  if (!isTRUE(blueprint$own_inputs) || holds_named_inputs(u, names)) {
    return(invisible())
  }
  if (length(names) > 1L || is.data.frame(u) && length(u) == 1L) {
    stop_input(
      arg, paste0("does not name the fit's inputs: ", enumerate(names), "."),
      "Give a list or data frame with an element under each of those names."
    )
  }
}

# The rows of `arg`, named `own`, in the order of the curves named `ids`. NULL if they are in that
# order, or if the two have no name in common.
match_rows <- function(own, ids, arg) {
  if (length(own) != length(ids) || identical(own, ids)) {
    return(NULL)
  }
  moved <- which(own != ids & nzchar(own) & own %in% ids)
  if (length(moved) == 0L) {
    return(NULL)
  }
  rows <- match(ids, own)
  fault <- if (anyNA(rows)) {
    paste("lacks", enumerate(ids[is.na(rows)]))
  } else if (anyDuplicated(rows)) {
    "repeats some names"
  } else if (all(ids %in% seq_along(ids))) {
    "its names may be only row numbers"
  }
  if (!is.null(fault)) {
    stop_input(
      arg, paste0("names its rows in another order than the other curves, and ", fault, "."),
      "Put the rows in the same order, or remove the names with unname() to pair them as they are."
    )
  }
  rows
}

# A signal with its curves in the order of `ids`, and the flag `moved` if that changed it.
order_signal <- function(signal, ids) {
  rows <- match_rows(signal$ids, ids, signal$arg)
  if (!is.null(rows)) {
    signal[c("values", "ids", "moved")] <- list(take_rows(signal$values, rows), ids, TRUE)
  }
  signal
}

# A variable with a row per curve, in the order of a record's curves. Its rows have their own names,
# or else those of the rows of `data`.
order_variable <- function(value, label, record) {
  own <- NULL
  if (NROW(value) == length(record$ids)) {
    own <- if (is.matrix(value)) rownames(value) else names(value)
    if (!any(own %in% record$ids)) own <- record$data_ids
  }
  if (isTRUE(record$moved) && !any(own %in% record$ids)) stop_unordered(label)
  rows <- match_rows(own, record$ids, label)
  if (is.null(rows)) value else if (is.matrix(value)) value[rows, , drop = FALSE] else value[rows]
}

# The same for `subset`, which may also hold the names or the numbers of curves.
order_subset <- function(subset, record) {
  if (isTRUE(record$moved) && is.numeric(subset)) stop_unordered("subset")
  if (is.logical(subset)) order_variable(subset, "subset", record) else subset
}

# Refuse a variable that could follow either of two orders of the curves.
stop_unordered <- function(label) {
  stop_input(
    label, "has no names to match, and `u` and `f` name their curves in different orders.",
    "Put the curves in one order, or give it their names."
  )
}

# The names of the rows of `data`, if it has any.
row_ids <- function(data) {
  if (is.data.frame(data) && is.character(.row_names_info(data, 0L))) row.names(data)
}
