# The kinds of column set, numbered as in src/design.h.
column_kinds <- c(dense = 0L, custom = 1L, lag = 2L, nonlocal = 3L, aggregation = 4L)

#' A block of rows: scalar responses, or output points curve after curve
#'
#' @param y Double vector: responses less offsets, or NULL for prediction.
#' @param columns List of column sets: the unpenalised dense columns, then one set per kernel.
#' @param segments Integer vector: lengths of the runs of consecutive output points, or NULL.
#' @param curve Integer vector: each segment's curve, or NULL.
#' @param weight Double vector with a value per row, or NULL.
#' @param group,fold Integer vectors with a code per row, or NULL.
#' @noRd
new_block <- function(y, columns, segments = NULL, curve = NULL, weight = NULL, group = NULL,
                      fold = NULL) {
  list(
    size = nrow(columns[[1L]]$values), y = y, columns = columns, segments = segments,
    curve = curve, weight = weight, group = group, fold = fold
  )
}

#' Column sets
#'
#' With i the place of a row in `u`, column j of a row is `scale[j] * by[row]` times:
#' * dense: `x[row, j]`
#' * lag: `u[i - lags[j]]`
#' * nonlocal: `u[i + k] + u[i - k] - 2 u[i]`, with k = j - 1
#' * aggregation: `v(i + 1) - v(i - 1)`, with `v(i) = u[i] (u[i - k] - u[i + k])`
#' * custom: `rows(data, row)[j]`
#'
#' @param x Double matrix.
#' @param u Double vector: finite inputs, end to end.
#' @param origin Integer vector: the place in `u` of each segment's first row.
#' @param lags Increasing integer vector.
#' @param rows String: the name of a function in this package.
#' @param data Any object, passed to `rows`.
#' @param scale Double vector: a quadrature weight per column.
#' @param by Double vector with a value per row, or NULL.
#' @noRd
columns_dense <- function(x, scale = rep(1, ncol(x)), by = NULL) {
  list(kind = column_kinds[["dense"]], values = x, scale = scale, by = by)
}

columns_lag <- function(u, origin, lags, scale, by = NULL) {
  list(
    kind = column_kinds[["lag"]], values = u, origin = origin, lags = lags, scale = scale, by = by
  )
}

columns_nonlocal <- function(u, origin, scale, by = NULL) {
  list(kind = column_kinds[["nonlocal"]], values = u, origin = origin, scale = scale, by = by)
}

columns_aggregation <- function(u, origin, scale, by = NULL) {
  list(kind = column_kinds[["aggregation"]], values = u, origin = origin, scale = scale, by = by)
}

columns_custom <- function(rows, data, scale, by = NULL) {
  list(kind = column_kinds[["custom"]], rows = rows, data = data, scale = scale, by = by)
}

#' Rows of a custom column set, as the C layer asks for them
#'
#' @param set List made by `columns_custom()`.
#' @param index Integer vector of rows.
#' @noRd
custom_rows <- function(set, index) {
  get(set$rows, envir = topenv(), mode = "function", inherits = FALSE)(set$data, index)
}

#' Products with a block's design X
#'
#' `block_forward()` is X theta; `block_adjoint()` is X' (weight * r clipped at gamma);
#' `block_gram()` is X' diag(weight) X; `block_rows()` is the transpose of `X[index, ]`.
#'
#' @param block List made by `new_block()`.
#' @param theta Double vector with a value per column.
#' @param r,weight Double vectors with a value per row; a NULL weight is 1.
#' @param gamma Number.
#' @param index Integer vector of rows.
#' @noRd
block_forward <- function(block, theta) {
  .Call(ffi_forward, block, theta, block$runtime %||% runtime())
}

block_adjoint <- function(block, r, gamma = Inf, weight = block$weight) {
  .Call(ffi_adjoint, block, r, gamma, weight, block$runtime %||% runtime())
}

block_gram <- function(block, weight = block$weight) {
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
