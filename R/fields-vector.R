# Fields as a vector with an element per observation.

#' @export
`[.fields` <- function(x, i, ..., drop = FALSE) {
  if (...length() > 0L) {
    stop_input("...", "must be empty: fields have one index.", "For cells, use as.array(x)[, , ].")
  }
  `attr<-`(new_fields(field_arrays(x)[i], field_axes(x)), "snapshots", attr(x, "snapshots"))
}

#' @export
`[<-.fields` <- function(x, i, value) {
  arrays <- field_arrays(x)
  blank <- is.atomic(value) && length(value) == 1L && is.na(value)
  arrays[i] <- if (blank) list(NULL) else field_arrays(fields_on(value, field_axes(x), "value"))
  `attr<-`(new_fields(arrays, field_axes(x)), "snapshots", attr(x, "snapshots"))
}

#' @export
`[[<-.fields` <- function(x, i, value) `[<-.fields`(x, i, value)

#' @export
c.fields <- function(...) {
  axes <- field_axes(..1)
  parts <- lapply(Filter(Negate(is.null), list(...)), fields_on, axes, "...")
  new_fields(do.call(c, lapply(parts, field_arrays)), axes)
}

#' @export
rep.fields <- rep.curves

#' @export
is.na.fields <- function(x) {
  vapply(field_arrays(x), function(cells) is.na(cells[1L]) && all(is.na(cells)), NA)
}

#' @export
as.list.fields <- function(x, ...) field_arrays(x)

#' @export
as.array.fields <- function(x, ...) {
  shape <- unname(lengths(field_axes(x)))
  cells <- t(matrix(as.double(unlist(x, use.names = FALSE)), prod(shape)))
  dim(cells) <- c(length(x), shape)
  `rownames<-`(cells, names(x))
}

#' @export
as.data.frame.fields <- function(x, ..., nm = deparse1(substitute(x))) {
  as.data.frame.vector(x, ..., nm = nm)
}

#' @export
Ops.fields <- function(e1, e2) {
  operator <- get(.Generic, baseenv()) # nolint: object_usage.
  axes <- field_axes(if (is_fields(e1)) e1 else e2)
  operands <- lapply(if (missing(e2)) list(e1) else list(e1, e2), function(x) {
    plain <- (is.numeric(x) || is.logical(x)) && length(dim(x)) < 2L
    if (plain) as.list(as.double(x)) else field_arrays(fields_on(x, axes, "e2"))
  })
  counts <- lengths(operands)
  if (length(unique(counts[counts != 1L])) > 1L) {
    stop_input(
      "e2", sprintf("has %d elements, and the other operand %d.", counts[2L], counts[1L]),
      "Give one, or one for each field."
    )
  }
  arrays <- do.call(Map, c(list(function(...) operator(...) + 0), lapply(operands, unname)))
  named <- Find(function(x) length(x) == length(arrays) && !is.null(names(x)), operands)
  new_fields(setNames(arrays, names(named)), axes)
}

#' @export
Math.fields <- function(x, ...) {
  name <- .Generic # nolint: object_usage.
  if (startsWith(name, "cum")) {
    stop_input("x", paste0("is fields, which have no ", name, "()."), "Use as.array().")
  }
  new_fields(lapply(field_arrays(x), get(name, baseenv()), ...), field_axes(x))
}

#' @export
format.fields <- function(x, ...) {
  ifelse(is.na(x), "NA", paste0("<", format_shape(lengths(field_axes(x))), ">"))
}

#' @export
print.fields <- function(x, ...) {
  cat(counted(length(x), "field"), " of ", describe_axes(field_axes(x)), "\n", sep = "")
  shown <- utils::head(seq_along(x), 6L)
  for (i in shown) {
    cells <- x[[i]][!is.na(x[[i]])]
    masked <- length(x[[i]]) - length(cells)
    about <- "missing"
    if (length(cells)) about <- paste(format_each(range(cells), 4L), collapse = " to ")
    if (masked > 0L && length(cells)) about <- paste0(about, "; ", counted(masked, "cell"), " NA")
    cat("[", names(x)[i] %||% i, "] ", about, "\n", sep = "")
  }
  if (length(x) > 6L) cat("... and", format_count(length(x) - 6L), "more\n")
  invisible(x)
}
