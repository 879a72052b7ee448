# From a record of fields to rows, and back. Rows follow the cells of each field in turn. A run lies
# along the first axis, and its `slot` is the number of its first cell in the field.

# As `find_rows()`. The outputs `y` and the variables that have a value per cell are already on the
# rows, so that no index is as large as the data. The block's `lattice` has the fields' `shape`,
# and the `first` index and the `extents` of the box that holds the rows.
find_field_rows <- function(record, stencils, variables) {
  axis <- record$axis
  count <- record$output$curves
  inputs <- Map(lay_out_fields, record$inputs, stencils, list(axis))
  closed <- Reduce(`&`, lapply(inputs, function(input) input$cycle < axis$shape))
  box <- output_box(stencils, axis, closed)
  runs <- box_runs(box, axis$shape, count)
  roles <- setdiff(names(variables), "subset")
  aligned <- Map(align_field_variable, variables[roles], role_label(roles), list(record), list(box))
  y <- if (!is.null(record$output$values)) gather_cells(record$output$values, box)
  whole <- whole_windows(inputs, stencils, runs, axis)
  known <- known_cells(c(aligned, list(list(value = y, per_curve = FALSE))), box)
  wanted <- subset_cells(variables[["subset"]], record, box)
  cells <- sum(as.double(runs$length))
  counted_in <- function(flags) if (length(flags) == 1L) flags * cells else sum(flags)
  keep <- wanted & whole & known
  points <- c(
    used = counted_in(keep), missing_output = counted_in(wanted & whole & !known),
    incomplete_window = counted_in(wanted & !whole) + count * prod(axis$shape - closed) - cells
  )
  if (!all(keep)) {
    runs <- kept_runs(runs, keep)
    y <- y[keep]
    for (role in roles[!vapply(aligned, `[[`, NA, "per_curve")]) {
      aligned[[role]]$value <- aligned[[role]]$value[keep]
    }
  }
  list(
    inputs = lapply(inputs, function(input) `[[<-`(input, "u", fill_unread(input$u))),
    runs = runs, cell = seq_len(points[["used"]]), y = y, variables = aligned, axis = axis,
    filled = 0, arg = record$output$arg, points = `storage.mode<-`(points, "integer"),
    lattice = list(
      shape = axis$shape, first = vapply(box, `[`, 1L, 1L), extents = lengths(box)
    ),
    layout = c(
      axis[c("axes", "shape", "size")],
      list(curves = count, names = record$ids, runs = runs, closed = closed)
    )
  )
}

# An input for one operator: the fields `u` end to end, each of a `shape` that is padded for the
# boundary, by so many cells `before`; and the `cycle` of each axis. For a box the second axis is
# `reversed`, so that its lines follow in the order of their lags.
lay_out_fields <- function(signal, stencil, axis) {
  padded <- stencil$boundary != "interior"
  cycle <- axis$shape
  if (!is.null(stencil$period)) {
    cycle <- mapply(function(step, size) {
      cycle_length(replace(stencil, "step", step), size)
    }, axis$steps, axis$shape)
  }
  indices <- Map(function(size, cycle, before, after) {
    index <- (1L - before):(size + after)
    if (stencil$boundary == "periodic") (index - 1L) %% cycle + 1L else match(index, seq_len(size))
  }, axis$shape, cycle, padded * stencil$before, padded * stencil$after)
  reversed <- !is.null(stencil[["box"]])
  if (reversed) indices[[2L]] <- rev(indices[[2L]])
  check_point_count(prod(lengths(indices)) * signal$curves, signal$arg)
  list(
    u = gather_cells(signal$values, indices), shape = lengths(indices),
    before = padded * stencil$before, cycle = cycle, reversed = reversed
  )
}

# The cells of some arrays at a list of `indices`, end to end. An index that is NA gives 0.
gather_cells <- function(arrays, indices) {
  shape <- dim(arrays[[1L]])
  if (identical(indices, lapply(shape, seq_len))) {
    return(unlist(arrays, use.names = FALSE))
  }
  cells <- lapply(arrays, function(array) do.call(`[`, c(list(array), indices)))
  if (anyNA(unlist(indices))) {
    cells <- lapply(cells, replace, is.na(cell_numbers(indices, shape)), 0)
  }
  unlist(cells, use.names = FALSE)
}

# For each axis, the outputs whose windows lie in the field. One that is `closed` repeats its first.
output_box <- function(stencils, axis, closed) {
  margin <- function(side) {
    widths <- lapply(stencils, function(stencil) stencil[[side]] * (stencil$boundary == "interior"))
    as.integer(Reduce(pmax.int, widths))
  }
  before <- margin("before")
  sizes <- pmax.int(axis$shape - closed - margin("after") - before, 0L)
  Map(function(before, size) before + seq_len(size), before, sizes)
}

axis_strides <- function(shape) as.integer(cumprod(c(1, shape[-length(shape)])))

# The number in its field of each cell at a list of `indices`.
cell_numbers <- function(indices, shape) {
  moves <- Map(function(index, stride) (index - 1L) * stride, indices, axis_strides(shape))
  c(Reduce(function(a, b) outer(a, b, `+`), moves)) + 1L
}

# The runs of `count` fields that fill a box.
box_runs <- function(box, shape, count) {
  slot <- cell_numbers(replace(box, 1L, list(utils::head(box[[1L]], 1L))), shape)
  list(
    curve = rep(seq_len(count), each = length(slot)), slot = rep.int(slot, count),
    length = rep.int(length(box[[1L]]), length(slot) * count)
  )
}

# What is left of some runs of one length, given a flag for each row.
kept_runs <- function(runs, keep) {
  size <- runs$length[1L]
  rows <- which(keep) - 1L
  first <- which(diff(c(-2L, rows)) > 1L | rows %% size == 0L)
  parent <- rows[first] %/% size + 1L
  list(
    curve = runs$curve[parent], slot = runs$slot[parent] + rows[first] %% size,
    length = diff(c(first, length(rows) + 1L))
  )
}

# Each row's cell in its field.
row_cells <- function(runs) sequence.default(runs$length, runs$slot)

# The place in a laid-out input of the first row of each run.
field_origins <- function(input, runs, axis) {
  index <- t(arrayInd(runs$slot, axis$shape)) - 1L + input$before
  if (input$reversed) index[2L, ] <- input$shape[2L] - 1L - index[2L, ]
  as.integer((runs$curve - 1) * prod(input$shape) + colSums(index * axis_strides(input$shape)) + 1)
}

# Has each row its whole window in every input? One flag may stand for all.
whole_windows <- function(inputs, stencils, runs, axis) {
  whole <- TRUE
  for (k in which(vapply(inputs, function(input) anyNA(input$u), NA) & length(runs$slot) > 0L)) {
    set <- term_columns(field_term(stencils[[k]]), inputs[[k]], runs, axis)
    whole <- whole & !reads_missing(set, runs$length)
  }
  whole
}

# Which rows of some `segments` read an NA among a set's values? The operator carries it to them.
reads_missing <- function(set, segments) {
  set[c("by", "center")] <- NULL
  block <- list(size = sum(segments), segments = segments, columns = list(set))
  is.na(block_forward(block, rep.int(1, length(set$scale))))
}

# Has each cell of the box all of some aligned `variables`? One flag may stand for all.
known_cells <- function(variables, box) {
  known <- TRUE
  for (variable in Filter(function(variable) anyNA(variable$value), variables)) {
    each <- if (variable$per_curve) prod(lengths(box)) else 1L
    known <- known & rep(complete.cases(variable$value), each = each)
  }
  known
}

# As `align_variable()`, on the cells of a box.
align_field_variable <- function(value, label, record, box) {
  if (is_cellwise(value, record)) {
    return(list(value = variable_cells(value, label, record, box), per_curve = FALSE))
  }
  count <- record$output$curves
  if (!is.atomic(value) || NROW(value) != count || length(dim(value)) > 2L) {
    stop_input(
      label,
      sprintf(
        "is %s, but the outputs are %s of %s cells.", describe_array(value),
        counted(count, "field"), format_shape(record$axis$shape)
      ),
      "Give one value per field, fields or an array like the outputs, or one array for them all."
    )
  }
  value <- order_variable(value, label, record)
  if (is.double(value)) check_numeric_variable(value, label, NCOL(value))
  list(value = value, per_curve = TRUE)
}

# Has a variable a value for each cell, of each field or of them all?
is_cellwise <- function(value, record) {
  shape <- record$axis$shape
  dims <- if (is.atomic(value)) unname(dim(value))
  is_fields(value) || identical(dims, shape) || identical(dims, c(record$output$curves, shape))
}

# Such a variable on the cells of a box, in the order of the record's fields.
variable_cells <- function(value, label, record, box) {
  if (is.character(value) || is.factor(value) || is.logical(value)) {
    labels <- if (is.logical(value)) c(FALSE, TRUE) else sort(unique(`dim<-`(value, NULL)))
    codes <- array(match(value, labels), dim(value), dimnames(value))
    return(labels[variable_cells(codes, label, record, box)])
  }
  signal <- field_signal(value, record$axis, label)
  count <- record$output$curves
  if (!signal$curves %in% c(1L, count)) {
    stop_input(
      label, sprintf("has %d fields, but the outputs are %d.", signal$curves, count),
      "Give one for each output, or one for them all."
    )
  }
  own <- setNames(seq_len(signal$curves), signal$ids)
  own <- if (signal$curves == count) order_variable(own, label, record) else rep.int(1L, count)
  gather_cells(signal$values[own], box)
}

# Does `subset` choose each cell of the box? One flag may stand for all.
subset_cells <- function(subset, record, box) {
  if (is.null(subset)) {
    return(TRUE)
  }
  if (is_cellwise(subset, record)) {
    flags <- variable_cells(subset, "subset", record, box)
    if (!all(flags %in% c(0, 1, NA))) {
      stop_input("subset", "has cells that are not TRUE or FALSE.", "Give a flag for each cell.")
    }
    return(flags %in% 1)
  }
  flags <- chosen_flags(order_subset(subset, record), record$output$curves, record$ids)
  rep(flags, each = prod(lengths(box)))
}

# As `restore_form()`.
restore_fields <- function(layout, values) {
  runs <- layout$runs
  own <- split(seq_along(runs$curve), factor(runs$curve, seq_len(layout$curves)))
  ends <- cumsum(runs$length)
  repeated <- Map(function(size, closed) {
    replace(seq_len(size), closed * size, 1L)
  }, layout$shape, layout$closed)
  arrays <- lapply(own, function(own) {
    cells <- array(NA_real_, layout$shape)
    sizes <- runs$length[own]
    cells[sequence.default(sizes, runs$slot[own])] <-
      values[sequence.default(sizes, ends[own] - sizes + 1L)]
    if (any(layout$closed)) cells_at(cells, repeated) else cells
  })
  new_fields(setNames(turn_fields(arrays, layout$axes), layout$names), layout$axes)
}

# Names such as 2[10, 7] for some cells of some fields, by the indices that the user knows.
cell_labels <- function(field, cell, layout) {
  index <- arrayInd(cell, layout$shape)
  indices <- lapply(seq_along(layout$axes), function(k) order(layout$axes[[k]])[index[, k]])
  sprintf("%d[%s]", field, do.call(paste, c(indices, sep = ",")))
}
