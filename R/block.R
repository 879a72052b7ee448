#' A block of rows: scalar responses, or output points curve after curve
#'
#' @param y Double vector: responses less offsets, or NULL for prediction.
#' @param columns List of column sets: the unpenalised dense columns, then one set per kernel.
#' @param segments Integer vector: lengths of the runs of consecutive output points, or NULL.
#' @param curve Integer vector: each segment's curve, or NULL.
#' @param start Integer vector: each segment's first place along its curve, or NULL.
#' @param weight Double vector with a value per row, or NULL.
#' @param group,fold Integer vectors with a code per row, or NULL.
#' @noRd
new_block <- function(y, columns, segments = NULL, curve = NULL, weight = NULL, group = NULL,
                      fold = NULL, start = NULL) {
  list(
    size = nrow(columns[[1L]]$values), y = y, columns = columns, segments = segments,
    curve = curve, weight = weight, group = group, fold = fold, start = start
  )
}

# A set of columns of a `kind` in src/columns.c, which says what its other fields are. Column j of a
# row is also multiplied by `scale[j]`, its quadrature weight, and by `by[row]` unless that is NULL.
new_columns <- function(kind, scale, ..., by = NULL) list(kind = kind, scale = scale, by = by, ...)

columns_dense <- function(x, scale = rep(1, ncol(x)), by = NULL) {
  new_columns("dense", scale, values = x, by = by)
}

# The `lags` of each column of the matrix `series`, lags fastest. A `reducer` has a row per lag, and
# combines them into fewer columns. `origin` is the place in the series of each segment's first row.
columns_channels <- function(series, lags, origin, scale, reducer = NULL) {
  new_columns(
    "channels", scale,
    series = series, lags = lags, reducer = reducer, window = -rev(range(lags)), origin = origin
  )
}

# The input that a set was made from. Channels that are combined `across` keep their `raw` series.
set_input <- function(set) set[["values"]] %||% set[["raw"]] %||% set[["series"]]

# A set with other `values` of its input. Those of a nonlinear term have a spline basis on their
# `side`, and its `series` follow them.
with_input <- function(set, values) {
  set[[intersect(c("values", "raw", "series"), names(set))[1L]]] <- values
  if (!is.null(set[["side"]])) set$series <- spline_columns(set$side, values)
  if (!is.null(set[["across"]])) set$series <- fast_times(values, set$across)
  set
}

# Rough centres of a set's columns on some `rows`, or NULL if centring would spoil their structure.
# A set on windows of its inputs can be centred only if its columns are those inputs, at `lags`.
rough_means <- function(set, rows) {
  if (set$kind == "lag") {
    rep.int(.Call(ffi_column_medians, cbind(spread_sample(set$values, 255L))), length(set$lags))
  } else if (!is.null(set[["mass"]])) {
    median(spread_sample(set$values, 255L)) * set$mass
  } else if (is.null(set$origin) && set$kind != "indicator") {
    colMeans(if (is.null(set$rows)) set$values[rows, , drop = FALSE] else custom_rows(set, rows))
  }
}

#' Rows of a custom column set, as the C layer asks for them
#'
#' @param set A set whose `rows` name a function in this package, of its `data` and `index`.
#' @param index Integer vector of rows.
#' @noRd
custom_rows <- function(set, index) {
  get(set$rows, envir = topenv(), mode = "function", inherits = FALSE)(set$data, index)
}

#' Products with a block's design X
#'
#' `block_forward()` is X theta, `block_adjoint()` is X' (weight * r), and
#' `block_gram()` is X' diag(weight) X, while `block_rows()` is the transpose of `X[index, ]`.
#' With `eliminated` sets the Gram matrix is an arrow, as in R/levels.R.
#'
#' @param block List made by `new_block()`.
#' @param theta Double vector with a value per column.
#' @param r,weight Double vectors with a value per row; a NULL weight is 1.
#' @param index Integer vector of rows.
#' @noRd
block_forward <- function(block, theta) {
  .Call(ffi_forward, block, theta, block$runtime %||% runtime())
}

block_adjoint <- function(block, r, weight = block$weight) {
  .Call(ffi_adjoint, block, r, weight, block$runtime %||% runtime())
}

block_gram <- function(block, weight = block$weight) {
  if (!is.null(block$eliminated)) {
    return(block_arrow(block, weight))
  }
  .Call(ffi_gram, block, weight, block$runtime %||% runtime())
}

block_rows <- function(block, index) {
  .Call(ffi_rows, block, as.integer(index), block$runtime %||% runtime())
}

#' A block's number of columns
#'
#' @param block List made by `new_block()`.
#' @noRd
block_width <- function(block) {
  width <- 0L
  for (set in block$columns) width <- width + length(set$scale)
  width
}

#' Cut a block's rows into pieces that are small enough to form
#'
#' @param block List made by `new_block()`.
#' @return List of integer vectors.
#' @noRd
row_pieces <- function(block) {
  size <- max(2^18 %/% block_width(block), 16)
  lapply(seq(1, by = size, length.out = ceiling(block$size / size)), function(first) {
    first:min(first + size - 1, block$size)
  })
}

#' Each row's curve, numbered from 1 within the block
#'
#' @param block List made by `new_block()`.
#' @noRd
row_curves <- function(block) {
  if (is.null(block$segments)) {
    return(seq_len(block$size))
  }
  rep.int(match(block$curve, unique(block$curve)), block$segments)
}

# Each output point's place along its curve. Without their starts, segments each begin at 1.
row_slots <- function(block) sequence(block$segments, block[["start"]] %||% 1L)

#' A bounded number of evenly spaced elements
#'
#' @param x Vector.
#' @param most Integer.
#' @noRd
spread_sample <- function(x, most = 2001L) {
  if (length(x) <= most) x else x[seq.int(1.5, length(x) + 0.5, length.out = most)]
}
