# The kernels of a response of curves. Each multiplies one `source` of the curves' own block, which
# is a column set and for a scalar its `column`, by functions of t.

# The most knots of a curve.
response_knots <- 48L

# The functions of t in a random effect, and the most nodes on a side of the pilot's surfaces.
coarse_size <- 8L

# The axis t: the `grid` on which results are shown, its `about`, and `knots` at quantiles of the
# points of the curves' `own` block. The intercept is not penalised, so there are five points or
# more to a knot, unless the curves are `sparse`: most knots of a curve then have no point.
response_axis <- function(own, label) {
  y <- own$curves
  points <- weighted_points(own)
  grid <- common_grid(y)
  seen <- if (is_ragged(y)) points$s else unique(points$s)
  count <- min(response_knots, length(unique(seen)), length(points$s) %/% 5L)
  knots <- quantile(seen, seq(0, 1, length.out = count), names = FALSE, type = 1L)
  knots <- knots[diff(c(-Inf, knots)) > 1e-6 * (max(grid) - grid[1L])]
  if (length(knots) < 3L) {
    stop_response(
      label, "has too few points for a response of curves, which needs 15, at 3 or more places.",
      "Give a matrix, for one fit per column."
    )
  }
  list(
    grid = grid, knots = knots, about = curve_about(y), label = curve_about(y)$label %||% "t",
    sparse = mean(points$sizes[points$sizes > 0L]) < length(knots) / 2
  )
}

# The nodes that a surface starts with, for so many `points`. A spline's error asks for about the
# sixth root of the points on each side. Columns that look into the past are formed, so they start
# at the least.
first_nodes <- function(units, points) {
  past <- vapply(units$blueprint$specials, function(term) identical(term[["limits"]], "past"), NA)
  wanted <- if (any(past)) 0 else 16 * points^(1 / 3)
  min(max(round(wanted), 256), most_nodes[["surface"]])
}

# Does a surface that was cut to so many `nodes` spend over a quarter of them, and could it have
# more?
lacks_nodes <- function(fit, nodes) {
  cut <- vapply(fit$design$model$kernels, function(kernel) isTRUE(kernel$domain$cut), NA)
  nodes < most_nodes[["surface"]] && any(fit$tuning$term_edf[cut] > nodes / 4)
}

# The engine's model: the functional terms and smooths, the scalar columns, the intercept, and the
# random effects. Terms are numbered from the intercept. A surface has at most so many `nodes`.
# `shapes` are those of the noise; without them this is the pilot's model.
response_model <- function(units, axis, nodes, shapes = NULL) {
  own <- units$design$model
  axis$shapes <- shapes
  free <- own$intercept && !axis$sparse
  scalars <- Map(function(name, term, column) {
    new_term(
      "varying",
      name = name, term = term + 1L, domain = varying_domain(axis, free && term == 0L),
      source = 1L, column = column, about_t = axis$about
    )
  }, own$scalar_names, units$assign, seq_along(units$assign))
  kernels <- Map(function(kernel, source) {
    kernel[c("source", "term")] <- list(source, kernel$term + 1L)
    if (inherits(kernel, "funkern_random")) {
      return(level_components(kernel, axis))
    }
    list(varying_kernel(kernel, units$blueprint$specials[[kernel$variable]], axis, nodes))
  }, own$kernels, seq_along(own$kernels) + 1L)
  random <- seq_along(kernels) %in% random_kernels(own)
  kernels <- c(kernels[!random], list(scalars[order(units$assign == 0L)]), kernels[random])
  list(
    scalar_names = character(), intercept = FALSE, spacing = 1, operator = FALSE,
    kernels = unname(do.call(c, kernels)), response = own$response,
    unpenalised = as.integer(free)
  )
}

# The kernel of a functional `term` or a smooth, as it varies along the axis.
varying_kernel <- function(kernel, term, axis, nodes) {
  limits <- term[["limits"]] %||% "all"
  kernel[c("limits", "input", "about_s", "about_t")] <- list(
    limits, kernel$domain, term$curves$about %||% kernel$domain$about, axis$about
  )
  if (limits == "now") kernel$pooled <- NULL
  kernel$domain <- switch(limits,
    now = varying_domain(axis),
    response_surface(kernel, axis, nodes)
  )
  `class<-`(kernel, class(new_term("varying")))
}

# A level's `effect` is a curve: a sum of smooth functions, whose coefficients are random effects
# with a variance each. Each function is one kernel, its `component`.
level_components <- function(kernel, axis) {
  lapply(seq_len(min(coarse_size, length(axis$knots) %/% 2L)), function(k) {
    kernel[c("name", "effect", "component", "span")] <- list(
      paste0(kernel$name, "[", k, "]"), kernel$name, k, range(axis$grid)
    )
    kernel
  })
}

# Refuse the terms of some `units` that cannot vary along an axis.
check_response_terms <- function(units, axis) {
  model <- units$design$model
  if (length(c(model$scalar_names, model$kernels)) == 0L) {
    stop_input("formula", "has no term and no intercept.", "For the mean curve, write Y ~ 1.")
  }
  whole <- units_view(units)
  check_response_sources(model, do.call(rbind, each_block(whole, source_factor)))
  repeats <- over_blocks(whole, level_counts)
  for (k in seq_along(model$kernels)) {
    kernel <- model$kernels[[k]]
    term <- units$blueprint$specials[[kernel$variable]]
    if ((term[["limits"]] %||% "all") != "all") check_limits(term, kernel, axis, model$response)
    if (max(repeats[[k]]) == 1L) {
      stop_response(
        kernel$name, "has a level for every curve, so it is the same as the noise.",
        "Remove its random effect: the noise is already correlated along each curve."
      )
    }
  }
}

# A view of all the curves' own rows.
units_view <- function(units) {
  design <- units$design
  if (!is.null(design$chunks)) design$block <- NULL
  plain_view(design)
}

# For each kernel of the curves' own block, the number of curves at each level; 0 if it has none.
level_counts <- function(block) {
  lapply(block$columns[-1L], function(set) {
    if (set$kind == "indicator") tabulate(set$values[used_rows(block)], length(set$scale)) else 0L
  })
}

# A triangular factor of that block's scalar columns, and of one combination of each kernel's. No
# curve is orthogonal to its weights, unless by design.
source_factor <- function(block) {
  probes <- lapply(block$columns[-1L], function(set) {
    if (set$kind == "dense") set$values %*% sin(seq_along(set$scale)^2) * (set$by %||% 1) else 0
  })
  x <- do.call(cbind, c(list(block$columns[[1L]]$values), probes))[used_rows(block), , drop = FALSE]
  if (nrow(x) > 0L) qr.R(qr(x, tol = 0))
}

# Refuse a term that the scalar ones fix, since the penalties would share its effect out. `factor`
# stacks the results of `source_factor()`.
check_response_sources <- function(model, factor) {
  own <- seq_len(ncol(factor)) <= length(model$scalar_names)
  scalars <- qr(factor[, own, drop = FALSE])
  probes <- factor[, !own, drop = FALSE]
  left <- if (scalars$rank > 0L && any(!own)) qr.resid(scalars, probes) else probes
  fixed <- setdiff(which(colSums(left^2) <= 1e-14 * colSums(probes^2)), random_kernels(model))
  aliased <- scalars$pivot[seq_along(scalars$pivot) > scalars$rank]
  for (name in c(model$scalar_names[aliased], kernel_names(model)[fixed])) {
    stop_response(
      name, "is constant, or fixed by the scalar terms, so the data say nothing of its effect.",
      "Drop the term, or those that repeat it."
    )
  }
}

# Limits compare s with t, so the two must be one axis.
check_limits <- function(term, kernel, axis, label) {
  limits <- term$limits
  if (limits == "now" && length(c(kernel$penalty, kernel$lambda))) {
    stop_response("limits", "\"now\" takes no `penalty` or `lambda`.", "Leave them out.")
  }
  check_same_time(term$curves$about$time, axis$about$time, term$label)
  s <- range(term$domain$grid)
  t <- range(axis$grid)
  slack <- 1e-8 * diff(t)
  apart <- s[1L] >= t[2L] || s[2L] <= t[1L]
  if (apart || limits == "now" && (t[1L] < s[1L] - slack || t[2L] > s[2L] + slack)) {
    stop_response(
      "limits",
      sprintf(
        "is \"%s\", but `%s` runs from %s and `%s` from %s.", limits, term$label,
        describe_span(s, term$curves$about), label, describe_span(t, axis$about)
      ),
      "Give both the same axis, and cut the response to the term's range with curve_window()."
    )
  }
}

# nolint start: object_name, object_length.
#' @export
term_labels.funkern_varying <- function(term, fit) {
  sides <- term$domain$sides
  if (is.null(sides)) {
    return(list(
      about = term$about_t, xlab = term$domain$label, ylab = "Coefficient", noun = "knot",
      heading = "Coefficient curves"
    ))
  }
  list(
    about = term$about_s, about_t = term$about_t, xlab = sides$s$label, ylab = sides$t$label,
    noun = "point", heading = "Surfaces"
  )
}
# nolint end
