# A block's wild inputs, and the block without its gross errors.

# Apply a screen to the `i`th block. Its `rows` get no weight, `inputs` being those among them that
# read a refuted input. If it has `wild` values of a series, they are bridged.
screen_block <- function(block, screen, i) {
  rows <- screen$rows[[i]]
  if (length(rows)) block$weight <- replace(block$weight %||% rep.int(1, block$size), rows, 0)
  if (is.null(screen$wild)) block else tame_block(block, screen$wild)
}

# The `kind` of input in each column set: "scalars", "curves", "series" of one or more channels, or
# a "smooth" of a variable with far values; or "" if there is nothing to screen. Images are curves.
input_kinds <- function(block) {
  kinds <- vapply(block$columns, input_kind, "", USE.NAMES = FALSE)
  replace(kinds, kinds == "curves" & seq_along(kinds) == 1L, "scalars")
}

input_kind <- function(set) {
  if (!is.null(set$origin) && !is.null(set_input(set))) {
    return("series")
  }
  if (!is.null(set[["excess"]])) {
    return("smooth")
  }
  if (set$kind == "dense" && is.null(set$derived) && ncol(set$values) > 0L) "curves" else ""
}

curve_measures <- function(set, center) .Call(ffi_measure_curves, set$values, center)

# For each value of a set's input, or for each row of curves or of a smooth: 0 if it is usual, else
# its `bar_excess()`, or 1 if it is wild in some other way.
wild_excess <- function(set, block, kind, wild) {
  if (kind == "curves") {
    excess <- bar_excess(curve_measures(set, wild$center), wild$bars)
    # A flat curve is beyond every bar on flatness, true or not.
    return(cbind(pmax.int(excess[, 1L], excess[, 2L], excess[, 3L], excess[, 4L] > 0)))
  }
  switch(kind,
    series = wild_series(set, block, wild),
    smooth = cbind(set$excess),
    scalars = bar_excess(set$values - rep(wild$center, each = block$size), wild$bars)
  )
}

# The block with ordinary values in place of the wild. It lists the values that it has `tamed`.
tame_block <- function(block, wild) {
  kinds <- input_kinds(block)
  before <- NULL
  for (k in which(lengths(wild) > 0L)) {
    set <- block$columns[[k]]
    values <- set_input(set)
    cells <- which(rep_len(wild_excess(set, block, kinds[k], wild[[k]]) > 0, length(values)))
    if (!identical(values, before)) block$tamed <- c(block$tamed, values[cells])
    before <- values
    column <- (cells - 1) %/% NROW(values) + 1
    values[cells] <- if (kinds[k] == "series") {
      bridge_series(values, cells, column, wild[[k]]$center)
    } else {
      (set[["usual"]] %||% wild[[k]]$usual)[column]
    }
    block$columns[[k]] <- with_input(set, values)
  }
  block$latest <- if (!is.null(block$latest)) new.env(FALSE, emptyenv())
  block
}

tamed_values <- function(block, wild) tame_block(block, wild)$tamed

# For each row, the greatest `wild_excess()` that it reads, in whole doublings up to 32.
row_excess <- function(block, wild) {
  kinds <- input_kinds(block)
  most <- numeric(block$size)
  for (k in which(lengths(wild) > 0L)) {
    set <- block$columns[[k]]
    excess <- wild_excess(set, block, kinds[k], wild[[k]])
    for (least in Filter(function(least) least <= max(excess), 2^(0:5))) {
      count <- rowSums(excess >= least)
      if (kinds[k] == "series") count <- cells_in_windows(count, set, block)
      most <- pmax.int(most, least * (count * (set$by %||% 1) != 0))
    }
  }
  most
}

# The used rows that read a wild value.
suspect_rows <- function(block, wild, excess = row_excess(block, wild)) {
  reads <- excess > 0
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
    return(reads_missing(replace(set, "values", list(c(0, NA)[(cells > 0) + 1L])), block$segments))
  }
  totals <- c(0L, cumsum(cells))
  places <- sequence.default(block$segments, set$origin)
  totals[places + set$window[2L] + 1L] - totals[places + set$window[1L]]
}
