# What the data cannot tell of a kernel, though the penalty would give it a value. Smooth curves
# never fix its finest detail, which is harmless. These are the cases that are not.

# A kernel's `holes`, the `unexplored` points of its grid, and its `blind` directions.
kernel_limits <- function(fit, term, moments = fit_gram(fit)) {
  model <- fit$design$model
  if (is_surface(model$kernels[[term]])) {
    list(blind = blind_directions(fit, term, moments))
  } else if (!is_effect(model$kernels[[term]])) {
    list(
      holes = grid_holes(model$kernels[[term]]$domain),
      unexplored = exploration_densities(model, moments, term)[[1L]] == 0,
      blind = blind_directions(fit, term, moments)
    )
  }
}

# The ends `from` and `to` of the steps that are too long to bridge, as for a gap in a curve: over
# 5% of the grid, and as long as five of the steps around them. A sum has nothing between its terms.
grid_holes <- function(domain) {
  grid <- domain$grid
  steps <- diff(grid)
  long <- steps > 0.05 * sum(steps) & steps > 5 * min(steps, Inf) & !domain$summed
  # The median is of logarithms, so that steps may grow geometrically to the end.
  width <- min(5, (length(steps) - 1) %/% 2 * 2 + 1)
  if (any(long)) long <- long & log(steps / 5) > stats::runmed(log(steps), width)
  list(from = grid[which(long)], to = grid[which(long) + 1L])
}

# Which of some points lie within a hole?
in_holes <- function(holes, s) {
  slack <- 1e-8 * (holes$to - holes$from)
  findInterval(s, holes$from + slack) > findInterval(s, holes$to - slack)
}

# Smooth functions that could be added to a kernel with no effect on any row, as when the curves sum
# to a constant. Each has a mean square of 1, and at least a tenth of a rough process's variance.
blind_directions <- function(fit, term, moments) {
  domain <- fit$design$model$kernels[[term]]$domain
  columns <- kernel_columns(fit$design$model)[[term]]
  root <- rough_prior(domain, 16L)
  if (!is.null(domain$inside)) root <- root * !is_masked(domain, node_points(domain))
  # An operator may ignore a radial kernel at zero, which on a short grid would pass for smooth.
  ignored <- inherits(domain, "funkern_radius") && gram_diagonal(moments)[columns[1L]] == 0
  root[1L, ] <- root[1L, ] * !ignored
  # A constraint on plain sums hides a kernel that is smooth once multiplied by the weights.
  inverse <- 1 / replace(domain$weights, domain$weights == 0, Inf)
  if (diff(range(inverse)) > 1e-8 * max(inverse)) {
    root <- cbind(root, root * inverse / sqrt(mean(inverse^2))) / sqrt(2)
  }
  link <- profile_out(moments, unit_columns(which(!fit$aliased), length(fit$theta)))$link
  link <- link[columns, , drop = FALSE]
  axes <- symmetric_eigen(gram_within(moments, root, columns, link))
  # Rounded data hide a constraint, so a hundredth of the effect of white noise counts as none,
  # unless the noise is so low that it fixes the function to a tenth of the kernel's size.
  white <- sum(gram_diagonal(moments)[columns]) - sum(link^2)
  weak <- 100 * fit$state$variance / max(fit$theta[columns]^2, 1e-290)
  faint <- axes$values <= max(min(1e-4 * white, weak), 1e-10 * white)
  null <- fast_times(root, axes$vectors[, faint, drop = FALSE])
  if (sum(null^2) < 0.1 * length(columns)) {
    return(NULL)
  }
  parts <- svd(null, nv = 0L)
  kept <- parts$d^2 >= 0.1 * length(columns)
  if (any(kept)) parts$u[, kept, drop = FALSE] * sqrt(length(columns))
}

# Flags for the integrals from `from` to each of `to` that the data cannot tell, with a warning that
# says why. `integrate` takes functions on the grid, a column each, and multiplies them by `change`.
untold_effects <- function(fit, term, from, to, change, integrate) {
  limits <- kernel_limits(fit, term)
  holes <- limits$holes
  size <- length(fit$design$model$kernels[[term]]$domain$grid)
  mass <- drop(integrate(matrix(sign(change), size)))
  over <- vapply(to, function(to) sum(pmax.int(pmin(holes$to, to) - pmax(holes$from, from), 0)), 1)
  flags <- list(
    holes = in_holes(holes, from) | in_holes(holes, to) | over > (to - from) / 2,
    unexplored = drop(integrate(cbind(sign(change) * limits$unexplored))) > 0.51 * mass,
    blind = if (!is.null(limits$blind)) row_squares(integrate(limits$blind)) > (mass / 20)^2
  )
  warn_untold(fit, term, limits[names(Filter(any, flags))])
  Reduce(`|`, Filter(length, flags))
}

# The same for the kernel's values at some points.
untold_values <- function(fit, term, s) {
  kernel <- fit$design$model$kernels[[term]]
  holes <- if (!is_effect(kernel)) grid_holes(kernel$domain)
  flags <- in_holes(holes, s)
  if (any(flags)) warn_untold(fit, term, list(holes = holes))
  flags
}

warn_untold <- function(fit, term, limits) {
  if (length(limits)) {
    reasons <- describe_kernel_limits(fit, term, limits)
    lines <- c("The result is NA where the data cannot tell it.", reasons)
    warn(paste(lines, collapse = "\n"), "unidentified")
  }
}

# A sentence or two for each of a kernel's limits.
describe_kernel_limits <- function(fit, term, limits) {
  kernel <- fit$design$model$kernels[[term]]
  places <- function(s) {
    s <- kernel_positions(fit, kernel, s)
    if (is.object(s)) format(s) else format_each(s, 6L)
  }
  holes <- limits$holes
  c(
    if (length(holes$from)) {
      paste0(
        "The grid of ", kernel$name, " has a hole, with no point between ",
        enumerate(paste(places(holes$from), "and", places(holes$to))),
        ". Read its kernel on either side."
      )
    },
    if (any(limits$unexplored)) {
      paste0(
        "Not identifiable in ", kernel$name, ": its values at s = ",
        enumerate(places(kernel$domain$grid[limits$unexplored])),
        ", where the curves do not vary. Read its kernel elsewhere."
      )
    },
    if (!is.null(limits$blind) && is_surface(kernel)) {
      paste0(
        "Not identifiable in ", kernel$name, ": a smooth surface could be added with no change in ",
        "the fit, as when the inputs sum to a constant. Read its contrasts, and not its level."
      )
    } else if (!is.null(limits$blind)) {
      paste0(
        "Not identifiable in ", kernel$name, ": a smooth function could be added to its kernel ",
        "with no change in the fit, as when the curves sum to a constant or a scalar term repeats ",
        "them. Report the effect of a difference of two curves, by kernel_effect(change =), and ",
        "not the kernel's level or total."
      )
    }
  )
}

# A summary's notes on a kernel. One unexplored point, or a few in many, follow from their
# neighbours.
describe_identification <- function(term, fit) {
  limits <- kernel_limits(fit, term)
  if (sum(limits$unexplored) <= max(1, length(limits$unexplored) / 20)) limits$unexplored <- NULL
  describe_kernel_limits(fit, term, limits)
}
