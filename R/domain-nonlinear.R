# The domain of a nonlinear term: the product of its `line` of lags or positions, s, and the value
# of its input, t. The data tell only how the surface changes with t, so it is zero at t's median.
nonlinear_domain <- function(line, value) {
  nodes <- min(most_nodes[["surface"]] %/% length(value$grid), most_nodes[["side"]])
  line$label <- line$label %||% "s"
  domain <- product_domain(new_side(line, nodes), value)
  # The straight priors start from as many cosines as a linear term's.
  domain$resolutions <- NULL
  `class<-`(domain, c("funkern_nonlinear", class(domain)))
}

is_nonlinear <- function(kernel) inherits(kernel$domain, "funkern_nonlinear")

# The domain that a kernel is summed or integrated along.
kernel_line <- function(kernel) kernel$domain$sides$s %||% kernel$domain

# A few more than the 10 that tensor products of splines usually have: the prior sets the size.
value_knots <- 14L

# The side for the values `x` of an input. It keeps their `extent`, and their median as the
# `reference`. Values beyond a gap may be errors, so they get no knot.
#
# The knots' density is the fifth root of the values', under which a line between knots errs least.
# A natural spline is straight at its ends, so the two end intervals are halved.
value_side <- function(x, label) {
  extent <- range(x)
  reference <- median(x)
  bars <- .Call(ffi_tally_gaps, .Call(ffi_tally, x, reference, NULL), suspect_evidence, 0)
  usual <- x[x - reference <= bars[1L] & reference - x <= bars[2L]]
  if (any(usual != reference)) x <- usual
  place <- round((x - min(x)) / max(diff(range(x)), 1e-300), 9L)
  knots <- x[!duplicated(place)]
  if (length(knots) < 2L) {
    stop_input(label, "is constant, so it has no effect to learn.", "Drop the term.")
  }
  if (length(knots) > value_knots) {
    edges <- quantile(x, 0:64 / 64, names = FALSE)
    measure <- cumsum(c(0, diff(edges)^0.8))
    last <- value_knots - 3L
    shares <- sort(c(0:last, 0.5, last - 0.5)) / last
    knots <- approx(measure / max(measure), edges, shares, ties = "ordered")$y
  }
  side <- spline_domain(sort(knots), NULL, FALSE, label, NULL)
  side[c("mass", "reference", "extent")] <- list(
    drop(spline_columns(side, reference)), reference, extent
  )
  side
}

# nolint start: object_name, object_length.
# A constant is free, wherever no scalar term takes its place.
#' @export
candidate_priors.funkern_nonlinear <- function(domain, resolution) {
  line <- domain$sides$s
  sets <- straight_sets(candidate_priors(line, line_resolution(line, resolution)), domain)
  sets[[1L]]$null <- cbind(rep.int(1, length(domain$grid)))
  c(sets, if (can_bend(domain)) curved_sets(domain, resolution))
}

#' @export
learnt_priors.funkern_nonlinear <- function(domain, local) nonlinear_sets(domain, local)

#' @export
strained_priors.funkern_nonlinear <- function(domain) {
  straight_sets(strained_priors(domain$sides$s), domain)
}

#' @export
rough_prior.funkern_nonlinear <- function(domain, most = 40L) constrain(domain, NextMethod())
# nolint end
