# A slope on a long grid is fitted as a function that is linear between nodes, which the automatic
# priors cannot tell from a free one. The stages see only the nodes, and `uncentre()` leads back to
# the whole grid. A design's `nodes` hold, for each kernel, NULL or their places in its grid.

# The view on its design's nodes. Its settings gain each thinned kernel's `places`, from
# `line_places()` with the `cells` of the grid and the `weights` of the nodes, and keep the
# `whole_centers`.
on_nodes <- function(view) {
  nodes <- view$design$nodes
  view$settings$whole_centers <- view$settings$centers
  for (k in which(lengths(nodes) > 0L)) {
    domain <- view$design$model$kernels[[k]]$domain
    at <- line_places(domain$grid[nodes[[k]]], domain$grid)
    at[c("cells", "weights")] <- list(domain$weights, rep.int(1, length(nodes[[k]])))
    at$weights <- drop(node_means(t(rep.int(1, length(at$cells))), at))
    domain[c("grid", "weights")] <- list(domain$grid[nodes[[k]]], at$weights)
    view$design$model$kernels[[k]]$domain <- domain
    view$settings$places <- replace(view$settings$places %||% nodes, k, list(at))
    center <- view$settings$centers[[k + 1L]]
    if (!is.null(center)) view$settings$centers[[k + 1L]] <- drop(node_means(t(center), at))
  }
  view
}

# The columns that give each row's integral against a function that is linear between the nodes.
node_means <- function(x, at) .Call(ffi_node_means, x, at, at$cells, at$weights, serial_runtime())

# A block on the nodes. Each thinned set keeps its `whole` values.
thin_block <- function(block, places) {
  for (k in which(lengths(places) > 0L)) {
    whole <- block$columns[[k + 1L]]$values
    block$columns[[k + 1L]][c("values", "scale", "whole")] <- list(
      node_means(whole, places[[k]]), places[[k]]$weights, whole
    )
  }
  block
}

# Columns of a job's coefficients, on the whole grids.
off_nodes <- function(job, x) {
  places <- job$view$settings$places
  if (is.null(places)) {
    return(x)
  }
  rows <- c(list(list(left = seq_along(job$model$scalar_names))), Map(function(at, columns) {
    if (is.null(at)) list(left = columns) else list(left = columns[at$left], share = at$share)
  }, places, job$columns))
  shares <- lapply(rows, function(part) part$share %||% numeric(length(part$left)))
  .Call(ffi_interpolate, x, list(left = unlist(lapply(rows, `[[`, "left")), share = unlist(shares)))
}

# A fit's state on the whole grids, where its coefficients are already. Effects come after all the
# integrals, so their places move together.
state_off_nodes <- function(job, state) {
  if (is.null(job$view$settings$places)) {
    return(state)
  }
  added <- length(state$minimiser) - job$width
  state$moments <- NULL
  if (!is.null(state$anchor)) state$anchor$theta <- drop(off_nodes(job, cbind(state$anchor$theta)))
  if (!is.null(state$random)) state$random$columns <- lapply(state$random$columns, `+`, added)
  at <- state$random$levels$places
  if (!is.null(at)) state$random$levels$places <- at + added
  state
}
