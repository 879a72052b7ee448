# A block of rows: scalar responses, or output points curve after curve. `y` is less any offset, or
# NULL for prediction. `columns` holds the set of unpenalised dense columns, then one set for each
# kernel. `segments` are the lengths of the runs of consecutive output points, each with its `curve`
# and its `start` along that. `weight`, `group` and `fold` have a value per row.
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

# Some rows of a custom set, as C asks for them. Its `rows` names a function of this package.
custom_rows <- function(set, index) {
  get(set$rows, envir = topenv(), mode = "function", inherits = FALSE)(set$data, index)
}

# Products with a block's design X: X theta; X' (weight * r); X' diag(weight) X, which with
# `eliminated` sets is an arrow; and the transpose of `X[index, ]`. A NULL weight is 1.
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

block_width <- function(block) {
  width <- 0L
  for (set in block$columns) width <- width + length(set$scale)
  width
}

# A block's rows, in pieces that are small enough to form.
row_pieces <- function(block) {
  size <- max(2^18 %/% block_width(block), 16)
  lapply(seq(1, by = size, length.out = ceiling(block$size / size)), function(first) {
    first:min(first + size - 1, block$size)
  })
}

# Each row's curve, numbered from 1 within the block.
row_curves <- function(block) {
  if (is.null(block$segments)) {
    return(seq_len(block$size))
  }
  rep.int(match(block$curve, unique(block$curve)), block$segments)
}

# Each output point's place along its curve. Without their starts, segments each begin at 1.
row_slots <- function(block) sequence(block$segments, block[["start"]] %||% 1L)

# At `most` so many elements, evenly spaced.
spread_sample <- function(x, most = 2001L) {
  if (length(x) <= most) x else x[seq.int(1.5, length(x) + 0.5, length.out = most)]
}

# Each row's level of a block's last random effect, or NULL if it has none.
last_levels <- function(block) {
  last <- block$columns[[length(block$columns)]]
  if (last$kind == "indicator") last$values
}

# A ready block without its `eliminated` sets, as `dense`; and of those, the `count` of levels, the
# rows' `codes` and their entries `z`.
part_levels <- function(block) {
  last <- seq_along(block$columns) > length(block$columns) - block$eliminated
  sets <- block$columns[last]
  block[c("columns", "eliminated")] <- list(block$columns[!last], NULL)
  list(
    dense = block, count = length(sets[[1L]]$scale), codes = sets[[1L]]$values,
    z = level_multipliers(block, sets)
  )
}

block_arrow <- function(block, weight) {
  parts <- part_levels(block)
  z <- parts$z
  sums <- function(block) {
    t(.Call(ffi_level_sums, block, parts$codes, parts$count, z * (weight %||% 1), runtime()))
  }
  dense <- block_gram(parts$dense, weight)
  arrow <- rbind(
    cbind(dense, matrix(0, nrow(dense), ncol(z))),
    cbind(sums(parts$dense), sums(new_block(NULL, list(columns_dense(z)))))
  )
  `attr<-`(arrow, "effects", ncol(z))
}

# Each row's entry in each of some indicator sets, after the block's filter.
level_multipliers <- function(block, sets) {
  z <- vapply(sets, function(set) {
    by <- set$by %||% rep.int(1, block$size)
    if (is.null(block$filter)) by else .Call(ffi_filter, block, by, runtime())
  }, numeric(block$size))
  `dim<-`(z, c(block$size, length(sets)))
}

# The rows of a block that have weight.
used_rows <- function(block) {
  if (is.null(block$weight)) seq_len(block$size) else which(block$weight > 0)
}

# The product of a block's design with a matrix that has a row per column of it.
project_rows <- function(block, basis) {
  .Call(ffi_project, block, basis, block$runtime %||% runtime())
}

# The sums of X'r in a `basis`, with a row for each `cluster`, in one pass.
cluster_scores <- function(block, r, cluster, basis) {
  # Every cluster would have a sum for every level.
  if (!is.null(block$eliminated)) {
    parts <- part_levels(block)
    dense <- seq_len(nrow(basis)) <= block_width(parts$dense)
    levels <- level_products(parts$codes, parts$z * r, cluster, basis[!dense, , drop = FALSE])
    return(cluster_scores(parts$dense, r, cluster, basis[dense, , drop = FALSE]) + levels)
  }
  settings <- block$runtime %||% runtime()
  # Adjoints suit long runs of a series, and sums of formed rows all else.
  sums <- if (is.null(block$segments) || is.list(block$filter)) {
    .Call(ffi_level_sums, block, cluster, max(cluster, 0L), cbind(r), settings)
  } else {
    .Call(ffi_cluster_scores, block, r, cluster, max(cluster, 0L), settings)
  }
  fast_cross(sums, basis)
}

# The rows that a block's filter sets to zero: where a test function does not fit, or a walk starts.
untapped_rows <- function(block) {
  table <- block$filter
  if (is.list(table)) {
    return(if (is.null(table$idle)) FALSE else rep.int(table$idle, diff(table$starts)))
  }
  if (!isTRUE(table[1L] == 0)) {
    return(FALSE)
  }
  idle <- if (is.null(attr(table, "ar"))) nrow(table) - 1L else block$links == 0L
  sequence(block$segments) <= rep.int(rep_len(idle, length(block$segments)), block$segments)
}
