# A block as the stages see it: centred, weighted and filtered.

# Apply a view's settings to a block.
ready_block <- function(block, settings) {
  block <- thin_block(block, settings$places)
  block$eliminated <- settings$eliminated
  for (k in seq_along(settings$centers)) {
    block$columns[[k]]$center <- settings$centers[[k]]
  }
  if (!is.null(block$weight)) block <- split_at_unused(block)
  block[c("runtime", "latest")] <- list(runtime(), new.env(FALSE, emptyenv()))
  if (!is.null(settings$anchor)) block <- anchor_block(block, settings$anchor)
  block <- scale_weights(block, settings$weight_scale)
  if (!is.null(settings$overhang)) block$y <- block$y - overhang_values(block, settings$overhang)
  block$raw_y <- block$y <- if (settings$shift == 0) block$y else block$y - settings$shift
  if (is.null(settings$filter)) block else filter_block(block, settings$filter, settings$drift)
}

# Put a block's rows through a filter, from its `raw_y`. A row with no taps has no weight.
filter_block <- function(block, table, drift = FALSE) {
  if (is.list(table)) {
    return(filter_fields(block, table))
  }
  if (has_unit_root(attr(table, "ar"))) block$columns[[1L]] <- walking_scalars(block, drift)
  back <- segment_links(block)
  bridges <- filter_bridges(table, back$gaps)
  block[c("filter", "bridges", "links")] <- list(table, bridges, back$links)
  block$y <- .Call(ffi_filter, block, block$raw_y, runtime())
  if (table[1L] == 0) block$weight <- (block$weight %||% 1) * !untapped_rows(block)
  block
}

# A ready block as it was before its filter.
unfiltered <- function(block) {
  if (!is.null(block$filter)) {
    block[c("filter", "y", "latest")] <- list(NULL, block$raw_y, new.env(FALSE, emptyenv()))
  }
  block
}

# The scalar columns under a unit root. One that is constant along each curve becomes exactly zero.
# With a `drift`, time takes the place of the intercept.
walking_scalars <- function(block, drift) {
  values <- block$columns[[1L]]$values
  curves <- row_curves(block)
  values <- values - values[match(curves, curves), , drop = FALSE]
  if (isTRUE(drift)) values[, 1L] <- row_slots(block)
  columns_dense(values, block$columns[[1L]]$scale)
}

# Start a new segment wherever rows of weight zero begin or end, so that no filter reads them.
split_at_unused <- function(block) {
  if (is.null(block$segments) || all(block$weight > 0)) {
    return(block)
  }
  old <- cumsum(c(1L, block$segments))
  new <- sort(unique(c(old, which(diff(block$weight > 0) != 0) + 1L)))
  block$segments <- diff(new)
  new <- new[-length(new)]
  parent <- findInterval(new, old)
  block$curve <- block$curve[parent]
  if (!is.null(block$start)) block$start <- block$start[parent] + new - old[parent]
  block$columns <- lapply(block$columns, function(set) {
    if (!is.null(set$origin)) set$origin <- set$origin[parent] + new - old[parent]
    if (!is.null(set$age)) set$age <- set$age[parent] + new - old[parent]
    set
  })
  block
}

scale_weights <- function(block, scale) {
  if (!is.null(block$weight) && scale != 1) block$weight <- block$weight * scale
  block
}
