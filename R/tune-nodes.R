# The choice of the nodes of R/nodes.R.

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
    edf <- owner_edf(estimate$system, k)
    squares <- mean(job$squares[job$columns[[k]]])
    nodes[[k]] <- finer_nodes(nodes[[k]], details[[k]], edf, estimate$variance, squares)
  }
  # The levels of a pool share a common part, and so their nodes.
  for (members in pool_members(design$model)) {
    nodes[members] <- list(sort(unique(unlist(nodes[members]))))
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
# or if the kernel has under four nodes to a degree of freedom. Every point becomes one if the
# evidence is spread over them all, and the curves are rough: the details hold over a tenth of the
# nodes' mean `squares`. Those of smooth curves are a few patterns, whose evidence is all alike.
finer_nodes <- function(nodes, details, edf, variance, squares) {
  sums <- details$sums
  size <- ncol(sums)
  mean <- sums[2L, ] / max(details$weight, 1e-300)
  left <- pmax.int(sums[3L, ] - mean * sums[2L, ], 1e-10 * sums[3L, ], 1e-290)
  evidence <- (sums[1L, ] - mean * details$residual)^2 / left / variance
  if (mean(left) > squares / 10 && is_widespread(evidence)) {
    return(seq_len(size))
  }
  clear <- which(evidence > clear_evidence(size))
  crowded <- length(clear) > 32L || 4 * edf > length(nodes)
  clear <- utils::head(clear[order(-evidence[clear])], 32L)
  more <- if (crowded) nodes[-1L] - diff(nodes) %/% 2L
  sort.int(unique(c(nodes, more, pmin.int(pmax.int(outer(clear, -1:1, "+"), 1L), size))))
}
