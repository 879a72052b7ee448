# A record is data on one lattice: the placed signals `inputs` (one per operator) and `output`,
# their `axis`, and the flag `timed` if `time` gave it. With nothing observed, the output has the
# first input's points and no values. All curves are in the order of the names `ids`, with the flag
# `moved` if some came in another; `data_ids` names the rows of the other variables.

#' Give each operator a name
#'
#' @param operator A `funkern_operator`, or a list of them.
#' @param u The inputs, whose names serve when one operator is given for several.
#' @noRd
name_operators <- function(operator, u) {
  if (inherits(operator, "funkern_operator")) {
    names <- if (is_input_list(u)) check_input_names(u, "u") else "u"
    return(`names<-`(rep(list(operator), length(names)), names))
  }
  if (!is.list(operator) || !all(vapply(operator, inherits, NA, "funkern_operator"))) {
    stop_input(
      "operator", paste0("cannot be ", describe(operator), "."),
      "Give one such as op_lag(0:10) or op_convolution(c(0, 1)), or a named list of them."
    )
  }
  setNames(operator, check_input_names(operator, "operator"))
}

#' Is this a list of inputs, and not one input?
#'
#' @param u Any object.
#' @noRd
is_input_list <- function(u) is.list(u) && !is.object(u)

#' The names of a list, which must be present and distinct
#'
#' @param x List.
#' @param arg String: its name.
#' @noRd
check_input_names <- function(x, arg) {
  names <- names(x)
  if (length(names) == 0L || anyNA(names) || !all(nzchar(names)) || anyDuplicated(names)) {
    stop_input(
      arg, "is a list without a distinct name for each input.",
      "Name its elements. If they make up one input, join them with as_curves() or as_fields()."
    )
  }
  names
}

#' Read the input of each operator. One input serves them all
#'
#' @param u One input, or a list or data frame of them.
#' @param names Character vector: the operators' names.
#' @param arg String: the name of `u`.
#' @param read Function from one input and its name to a signal.
#' @noRd
read_inputs <- function(u, names, arg, read = read_signal) {
  if (!holds_named_inputs(u, names)) {
    return(`names<-`(rep(list(c(read(u, arg), arg = arg)), length(names)), names))
  }
  surplus <- all(arg == "u", is_input_list(u), length(u) > length(names))
  if (is.matrix(u)) u <- column_list(u, arg)
  if (surplus || !all(names %in% names(u)) || sum(names(u) %in% names) > length(names)) {
    stop_input(
      arg, paste0("does not match the operators' names: ", enumerate(names), "."),
      "Give one input under each of those names, or a single input by itself."
    )
  }
  args <- paste0(arg, "$", names)
  Map(function(x, arg) c(read(x, arg), arg = arg), as.list(u)[names], args)
}

#' Read inputs and outputs, and place them on one lattice
#'
#' @param u,f,time As in `learn_kernel()`; `f` and `time` may be NULL.
#' @param operators Named list of operators.
#' @param known The training axis, or NULL.
#' @param arg String: the name of `u`.
#' @param data Data frame, list or NULL: where the other variables are.
#' @noRd
read_record <- function(u, f, operators, time = NULL, known = NULL, arg = "u", data = NULL) {
  if (has_field_inputs(u) || on_fields(known)) {
    return(field_record(u, f, operators, time, known, arg, data))
  }
  inputs <- read_inputs(u, names(operators), arg)
  output <- if (!is.null(f)) c(read_signal(f, "f"), arg = "f")
  ids <- Reduce(`%||%`, lapply(c(inputs, list(output)), `[[`, "ids"))
  inputs <- lapply(inputs, order_signal, ids)
  output <- order_signal(output, ids)
  first <- inputs[[1L]]
  if (!is.null(time)) {
    first[c("position", "step")] <- list(series_times(time, first$size, known), NULL)
    inputs[] <- lapply(inputs, `[[<-`, "position", NULL)
    output <- output[names(output) != "position"]
  } else if (is.null(first$position) && is.null(known) && identical(output$size, first$size)) {
    first[c("position", "step")] <- list(output$position, output$step)
  }
  lagged <- all(operator_kinds(operators) == "lag")
  found <- signal_axis(first, known, lagged, if (is.null(time)) first$arg else "time")
  first$slot <- found$slot
  list(
    inputs = lapply(inputs, place_signal, first, found$axis), axis = found$axis,
    timed = !is.null(time),
    output = place_signal(output %||% `[[<-`(first, "values", NULL), first, found$axis),
    ids = ids, data_ids = row_ids(data),
    moved = any(unlist(lapply(c(inputs, list(output)), `[[`, "moved")))
  )
}

#' The lattice of the first input, and its slots on it
#'
#' @param signal A signal.
#' @inheritParams read_record
#' @param lagged Flag: do all the operators count steps?
#' @noRd
signal_axis <- function(signal, known, lagged, arg) {
  size <- signal$size
  if (!lagged && !is.null(known) && size != known$size) {
    # Curves show their default grid, so it counts once they cannot be on the training one.
    signal$position <- signal$position %||% signal$form$grid
  }
  if (is.null(signal$position)) {
    axis <- assumed_axis(size, known, signal$series || lagged, arg)
    return(list(axis = axis, slot = seq_len(size)))
  }
  position <- calendar_digits(signal$position, known)
  adopt <- is.null(signal$step) && any(signal$series, arg == "time", size == 1L)
  found <- even_axis(position, arg, signal$step, known, adopt)
  # Positions of another sort than the training ones show the gaps, but not the spacing.
  if (!is.null(known) && found$axis$unit != known$unit) found$axis$step <- known$step
  found
}

#' The lattice of data with no positions: the training one, else steps, else even on 0 to 1
#'
#' @param size Integer: the number of points.
#' @inheritParams read_record
#' @param counted Flag: does the data count steps?
#' @noRd
assumed_axis <- function(size, known, counted, arg) {
  axis <- list(start = 1, step = 1, size = size, unit = "steps")
  if (!is.null(known)) {
    if (!counted && size != known$size) {
      stop_input(
        arg, sprintf("has no grid, and %d points where the fit had %d.", size, known$size),
        "Give its grid with curves(values, grid)."
      )
    }
    axis[c("start", "step")] <- known[c("start", "step")]
  } else if (!counted) {
    axis[c("start", "step", "unit")] <- list(0, 1 / max(size - 1, 1), "number")
  }
  axis
}

#' Give a signal its slots: by its own positions, or point by point beside the first input
#'
#' @param signal A signal with its name `arg`.
#' @param first The first input, placed.
#' @param axis The lattice.
#' @noRd
place_signal <- function(signal, first, axis) {
  own <- min(length(signal$position), length(first$position)) > 0L &&
    !identical(signal$position, first$position)
  if (signal$curves != first$curves || !own && signal$size != first$size) {
    stop_input(
      signal$arg, sprintf("has %s, but `%s` has %s.", extent(signal), first$arg, extent(first)),
      "Give them the same shape, with NA for what was not observed, or give both their grids."
    )
  }
  signal$slot <- if (own) own_slots(signal, first$arg, axis) else first$slot
  signal
}

#' The slots of a signal's own positions, which must meet the lattice
#'
#' @inheritParams place_signal
#' @param other String: the name of the first input.
#' @noRd
own_slots <- function(signal, other, axis) {
  slot <- lattice_slots(numbers_beside(signal$position, axis, signal$arg), axis)
  same_frequency <- isTRUE(all.equal(signal$step %||% axis$step, axis$step))
  if (!same_frequency || !any(slot >= 1L & slot <= axis$size)) {
    stop_input(
      signal$arg, sprintf("is on a grid that does not line up with that of `%s`.", other),
      "Give it on the same grid or on part of it; curve_resample() moves curves to another grid."
    )
  }
  slot
}

#' Word the size of a signal
#'
#' @inheritParams place_signal
#' @noRd
extent <- function(signal) {
  points <- paste(signal$size, "points")
  if (signal$series) points else paste(signal$curves, "curves of", points)
}
