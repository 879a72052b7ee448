# The term of an image: its double integral with a surface.

# The term for fields, from what `fterm()` was given for them.
image_term <- function(term, label) {
  for (arg in c("grid", "outside")[lengths(term[c("grid", "outside")]) > 0L]) {
    stop_input(
      arg, paste0("is for curves, but `", label, "` is fields."),
      "Leave it out. Give the axes to as_fields(), and mask cells with NA.", c("surface", "input")
    )
  }
  if (isTRUE(term$nonlinear) || !inherits(term, "funkern_fterm")) {
    stop_input(
      label, "is fields, which can only enter a model linearly.",
      paste0("Write ", label, ", or fterm(", label, ", by = )."), c("surface", "input")
    )
  }
  `class<-`(term, class(new_term("image")))
}

# nolint start: object_name, object_length.
#' @export
term_value.funkern_image <- function(term, value, label) {
  if (!is.null(term$axes)) {
    return(fields_on(value, term$axes, label))
  }
  value <- read_fields(value, NULL, label)
  if (length(field_axes(value)) != 2L) {
    stop_input(
      label, "has three axes, but a slope can have only two.",
      "Take a slice of it, or average over one axis.", c("surface", "input")
    )
  }
  value
}

#' @export
term_size.funkern_image <- function(term, value) {
  as.integer(prod(node_counts(lengths(field_axes(value)))))
}

# It keeps the `axes` as they were given, and the cells that are `masked` in every image.
#' @export
train_term.funkern_image <- function(term, value, label) {
  axes <- term$axes <- field_axes(value)
  masked <- which(is.na(value[[1L]]))
  for (cells in field_arrays(value)) masked <- masked[is.na(cells[masked])]
  sides <- Map(function(axis, name, most) {
    grid <- sort(axis)
    summed <- identical(term$integral, "sum")
    new_side(new_domain("interval", grid, summed, name, if (!summed) cell_widths(grid)), most)
  }, axes, axis_names(axes), node_counts(lengths(axes)))
  inside <- if (length(masked)) {
    replace(array(TRUE, lengths(axes)), masked, FALSE)[order(axes[[1L]]), order(axes[[2L]])]
  }
  if (!is.null(inside)) dim(inside) <- unname(lengths(axes))
  term[c("label", "masked")] <- list(label, masked)
  term$domain <- product_domain(sides[[1L]], sides[[2L]], inside)
  term
}

#' @export
term_columns.funkern_image <- function(term, value, rows, ...) {
  reducers <- Map(function(side, axis) {
    side_reducer(side)[rank(axis), , drop = FALSE]
  }, term$domain$sides, term$axes)
  # Where every cell is a node, and in order, there is nothing to reduce.
  whole <- all(mapply(identical, lapply(term$domain$sides, `[[`, "grid"), term$axes))
  images <- field_arrays(value)
  reduced <- vapply(seq_along(images), function(i) {
    cells <- images[[i]]
    if (length(term$masked)) cells[term$masked] <- 0
    if (!is.finite(sum(cells))) stop_cells(cells, term$label, rows[i] %||% i)
    if (whole) cells else crossprod(reducers$s, cells) %*% reducers$t
  }, numeric(length(term$domain$grid)))
  reduced <- t(`dim<-`(reduced, c(length(term$domain$grid), length(images))))
  columns_dense(reduced, term$domain$weights)
}

#' @export
term_labels.funkern_image <- function(term, fit) {
  sides <- term$domain$sides
  list(
    xlab = sides$s$label, ylab = sides$t$label, noun = "cell", heading = "Surfaces",
    input = if (isTRUE(fit$blueprint$xy)) "x"
  )
}
# nolint end

# A cell reaches halfway to each neighbour, and as far beyond an end.
cell_widths <- function(grid) {
  steps <- diff(grid)
  if (length(steps)) (c(steps[1L], steps) + c(steps, steps[length(steps)])) / 2 else 1
}

stop_cells <- function(cells, label, row) {
  if (!anyNA(cells)) {
    stop_input(label, paste0("is infinite in row ", row, "."), "Correct the value.")
  }
  stop_input(
    label,
    sprintf("lacks %s in row %d that other images have.", counted(sum(is.na(cells)), "cell"), row),
    "Cells are never filled. Mask them with NA in every image, fill them in, or drop the row."
  )
}
