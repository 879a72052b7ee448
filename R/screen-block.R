# A block's wild inputs, and the block without its gross errors.

# Apply a screen to the `i`th block. Its `rows` get no weight, `inputs` being those among them that
# read a refuted input. If it has `wild` values of a series, they are bridged.
screen_block <- function(block, screen, i) {
  rows <- screen$rows[[i]]
  if (length(rows)) block$weight <- replace(block$weight %||% rep.int(1, block$size), rows, 0)
  if (is.null(screen$wild)) block else tame_block(block, screen$wild)
}

# The `kind` of input in each column set: "scalars", "curves" or "series", or "" if it keeps none.
input_kinds <- function(block) {
  kinds <- vapply(block$columns, input_kind, "", USE.NAMES = FALSE)
  replace(kinds, kinds == "curves" & seq_along(kinds) == 1L, "scalars")
}

input_kind <- function(set) {
  if (!is.null(set$origin) && !is.null(set$values)) {
    return("series")
  }
  if (set$kind == "dense" && is.null(set$derived) && ncol(set$values) > 0L) "curves" else ""
}

curve_measures <- function(set, center) .Call(ffi_measure_curves, set$values, center)

# Which of a set's values are wild? One wild measure makes the whole curve so.
wild_cells <- function(set, block, kind, wild) {
  if (kind == "series") {
    return(wild_series(set, block, wild))
  }
  each <- function(x) rep(x, each = nrow(set$values))
  center <- wild$center
  apart <- if (kind == "curves") curve_measures(set, center) else set$values - each(center)
  beyond <- apart > each(wild$bars[1L, ]) | -apart > each(wild$bars[2L, ])
  if (kind == "curves") array(rowSums(beyond) > 0, dim(set$values)) else beyond
}

# The block with ordinary values in place of the wild. It lists the values that it has `tamed`.
tame_block <- function(block, wild) {
  kinds <- input_kinds(block)
  before <- NULL
  for (k in which(lengths(wild) > 0L)) {
    values <- block$columns[[k]]$values
    cells <- wild_cells(block$columns[[k]], block, kinds[k], wild[[k]])
    if (!identical(values, before)) block$tamed <- c(block$tamed, values[cells])
    before <- values
    values[cells] <- if (kinds[k] == "series") {
      bridge_series(values, cells, wild[[k]]$center)
    } else {
      wild[[k]]$usual[(which(cells) - 1) %/% nrow(values) + 1]
    }
    block$columns[[k]] <- with_input(block$columns[[k]], values)
  }
  block$latest <- if (!is.null(block$latest)) new.env(FALSE, emptyenv())
  block
}

tamed_values <- function(block, wild) tame_block(block, wild)$tamed

# The used rows that read a wild value.
suspect_rows <- function(block, wild) {
  kinds <- input_kinds(block)
  reads <- logical(block$size)
  for (k in which(lengths(wild) > 0L)) {
    set <- block$columns[[k]]
    cells <- wild_cells(set, block, kinds[k], wild[[k]])
    count <- if (kinds[k] == "series") cells_in_windows(cells, set, block) else rowSums(cells)
    reads <- reads | count * (set$by %||% 1) != 0
  }
  # The trial takes rows as independent, so it cannot judge one of a few groups against the rest.
  if (!is.null(block$group)) {
    whole <- function(reads) all(reads) && length(reads) > max(block$size / 20, 1)
    reads <- reads & !ave(reads, block$group, FUN = whole)
  }
  which(reads & (block$weight %||% 1) > 0)
}

# How many of some `cells` of a series lie in each row's window.
cells_in_windows <- function(cells, set, block) {
  if (!is.null(set[["field"]])) {
    return(reads_missing(replace(set, "values", list(c(0, NA)[cells + 1L])), block$segments))
  }
  totals <- c(0L, cumsum(cells))
  places <- sequence.default(block$segments, set$origin)
  totals[places + set$window[2L] + 1L] - totals[places + set$window[1L]]
}
