# A slope on a long grid is fitted as a function that is linear between nodes, which the automatic
# priors cannot tell from a free one. The stages see only the nodes, and `uncentre()` leads back to
# the whole grid. A design's `nodes` hold, for each kernel, NULL or their places in its grid.

# Three to the shortest half wave of `spectrum_sets()`.
first_node_count <- 384L

# The design with the nodes to start from: those of a reused tuning, or its grids' first.
plan_nodes <- function(design, controls) {
  sizes <- kernel_sizes(design$model)
  automatic <- controls$method != "tlse" && all(lengths(controls[c("penalty", "lambda")]) == 0L)
  reused <- controls$reused$choices$terms
  for (k in which(automatic & sizes > 1.5 * first_node_count)) {
    kernel <- design$model$kernels[[k]]
    earlier <- if (k <= length(reused)) reused[[k]]
    given <- c(kernel$penalty, kernel$lambda, earlier$penalties)
    if (inherits(kernel$domain, "funkern_interval") && length(given) == 0L) {
      same <- max(earlier$nodes, 0L) == sizes[k]
      design$nodes <- design$nodes %||% vector("list", length(sizes))
      design$nodes[[k]] <- if (same) earlier$nodes else starting_nodes(kernel$domain)
    }
  }
  design
}

# Evenly many points apart, and at both sides of any hole in the grid.
starting_nodes <- function(domain) {
  even <- round(seq.int(1, length(domain$grid), length.out = first_node_count))
  sort.int(unique(c(as.integer(even), match(unlist(grid_holes(domain)), domain$grid))))
}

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

# The design with more nodes, if the estimate shows a need for them; else NULL. That stops once more
# nodes have not taken a tenth off the noise's variance.
revise_nodes <- function(job, estimate, design) {
  nodes <- design$nodes
  if (is.null(nodes) || !is.null(job$controls$reused) ||
    estimate$variance > 0.9 * (design$coarser_variance %||% Inf)) {
    return(NULL)
  }
  places <- job$view$settings$places
  details <- over_blocks(job$view, block_details, estimate$theta, estimate$loss, places)
  for (k in which(lengths(nodes) > 0L)) {
    edf <- sum(estimate$system$leverage[estimate$system$owner == k])
    nodes[[k]] <- finer_nodes(nodes[[k]], details[[k]], edf, estimate$variance)
  }
  if (!identical(nodes, design$nodes)) {
    replace(design, c("nodes", "coarser_variance"), list(nodes, estimate$variance))
  }
}

# For each thinned kernel, the `sums` of src/nodes.h for the working residuals, and the totals of
# their `weight` and of each `residual`.
block_details <- function(block, theta, loss, places) {
  residuals <- working_residuals(block, theta, loss)
  Map(function(set, at) {
    if (!is.null(at)) {
      by <- set$by %||% rep.int(1, block$size)
      weight <- by * (block$weight %||% 1)
      sums <- .Call(ffi_node_detail, set$whole, at, set$values, residuals * weight, weight * by)
      list(sums = sums, weight = sum(weight * by), residual = sum(residuals * weight))
    }
  }, block$columns[-1L], places)
}

# A point becomes a node, with its neighbours, if the detail that the nodes miss there explains the
# residuals at the 1% level over the whole grid. The nodes double if there are over 32 such points,
# or if the kernel has under four nodes to a degree of freedom.
finer_nodes <- function(nodes, details, edf, variance) {
  sums <- details$sums
  size <- ncol(sums)
  mean <- sums[2L, ] / max(details$weight, 1e-300)
  left <- pmax.int(sums[3L, ] - mean * sums[2L, ], 1e-10 * sums[3L, ], 1e-290)
  evidence <- (sums[1L, ] - mean * details$residual)^2 / left / variance
  clear <- which(evidence > clear_evidence(size))
  crowded <- length(clear) > 32L || 4 * edf > length(nodes)
  clear <- utils::head(clear[order(-evidence[clear])], 32L)
  more <- if (crowded) nodes[-1L] - diff(nodes) %/% 2L
  sort.int(unique(c(nodes, more, pmin.int(pmax.int(outer(clear, -1:1, "+"), 1L), size))))
}
