# The stages of a family's fit. Each job is the working problem at an anchor, and the next is
# anchored at that job's estimate: penalised iteratively reweighted least squares.

most_anchors <- 25L

# The view, anchored at a constant mean.
anchor_at_start <- function(view, controls) {
  family <- controls$family
  object <- glm_family(family)
  view <- set_view(view)
  totals <- over_blocks(view, block_response_totals)
  if (totals[["rows"]] == 0) stop_input("weights", "are all zero.", "Give some rows a weight.")
  y <- pulled_in(spread_responses(view, totals[["rows"]]), family)
  mean <- mean(y)
  theta <- numeric(length(view_centers(view)))
  start <- if (view$design$model$intercept) suppressWarnings(object$linkfun(mean)) else 0
  if (!is.finite(start) || !object$valideta(start) || !object$validmu(object$linkinv(start))) {
    stop_input(
      "family", paste0("has the link ", family$link, ", which gives this model no valid start."),
      "Keep the intercept, or use a link that suits the sign of the response."
    )
  }
  if (all(family$link == "log", totals[["squares"]] / totals[["rows"]] > 100^2)) {
    stop_input("offset", "is far too large for the logarithm of a mean.", "Give log() of it.")
  }
  theta[1L] <- view$design$model$intercept * (start - totals[["offset"]] / totals[["rows"]])
  ratio <- max(mean((y - mean)^2) / object$variance(mean), 1e-290)
  # As in glm(), weights count cases under the binomial family, and not under its quasi one.
  single <- any(family$name == "binomial", totals[["several"]] == 0)
  binary <- all(is_binomial(family), totals[["shares"]] == 0, single)
  dispersion <- if (binary) 1 else known_dispersion(view$design$model, totals)
  loss <- controls$reused$choices$loss %||%
    start_loss(controls, totals, if (is.null(dispersion)) ratio, mean)
  anchor <- list(theta = theta, loss = loss, binary = binary)
  anchor$dispersion <- dispersion
  set_view(view, anchor = anchor)
}

# The dispersion, where the data cannot show it; else NULL. That of yes-or-no responses follows from
# their sampling weights, and a random effect with a level for each row stands in its place.
known_dispersion <- function(model, totals) {
  if (all(is_binomial(model$family), model$family$name != "binomial", totals[["between"]] == 0)) {
    return(totals[["squared_weight"]] / totals[["weight"]])
  }
  levels <- kernel_sizes(model)[random_kernels(model)]
  if (model$family$name %in% c("binomial", "poisson") && any(levels >= totals[["rows"]])) 1
}

# Responses whose mean is a safe start. The largest twentieth count as the next one, and half a case
# keeps the mean of counts or shares inside its range.
pulled_in <- function(y, family) {
  most <- max(sort.int(y)[ceiling(0.95 * length(y))], min(y[y > 0], Inf))
  if (!is_binomial(family)) y <- pmin.int(y, most)
  c(y, if (all(y == 0) || is_binomial(family)) 0.5)
}

# Sums over the rows in use: their number; their weights and their offsets, with the squares of
# those; and how many are `fractions`, are not 0 or 1, are not whole numbers of like cases, and
# weigh over 1.
block_response_totals <- function(block) {
  used <- used_rows(block)
  y <- block$y[used]
  c(
    rows = length(used), weight = sum(block$weight), fractions = sum(y != round(y)),
    offset = sum(block$offset[used]), squares = sum(block$offset[used]^2),
    shares = sum(y != 0 & y != 1 | (block$weight[used] %||% 1) %% 1 != 0),
    several = sum(block$weight[used] > 1), between = sum(y != 0 & y != 1),
    squared_weight = sum(block$weight^2)
  )
}

# The job that is anchored at the estimate, or NULL if that would change the weights by under a
# tenth, the law by under 3%, and the levels' doubts, which converge slowly, by under 1%.
# The solver's own error can keep those moving, so that bound eases in later rounds.
revise_weights <- function(job, estimate) {
  anchor <- job$view$settings$anchor
  if (is.null(anchor) || sum(job$anchors) >= most_anchors) {
    return(NULL)
  }
  revised <- revise_law(job, estimate)
  scale <- job$view$settings$weight_scale
  moved <- anchor_at(job, estimate, revised$loss)
  shift <- over_blocks(job$view, block_weight_shift, moved, scale)
  doubts <- 0.1 + c(sum(unlist(anchor$doubts)), sum(unlist(moved$doubts)))
  restless <- abs(diff(log(doubts))) > 0.01 * 2^max(sum(job$anchors) - 10L, 0L)
  if (any(revised$change > 0.03, shift[1L] > 0.01 * shift[2L], restless)) {
    anchored <- anchored_job(job, moved)
    anchored[c("ar", "most_size")] <- serial_allowance(job, estimate)
    anchored
  }
}

# The weighted sum of the weights' squared relative changes, and their total.
block_weight_shift <- function(block, anchor, scale) {
  unanchored <- replace(block, "weight", list(block$prior))
  weight <- scale * anchor_block(unanchored, anchor)$weight
  c(sum((weight - block$weight)^2 / (weight + block$weight + 1e-300)) * 2, sum(block$weight))
}

# The anchor at an estimate. New doubts move the minimiser, and weights from the old one would be
# too large or too small for all the rows, which the next variances would magnify.
anchor_at <- function(job, estimate, loss) {
  anchor <- job$view$settings$anchor
  anchor$doubts <- level_doubts(job, estimate)
  if (!is.null(anchor$doubts)) {
    job$view <- set_view(job$view, anchor = anchor)
    estimate <- descend(job, replace(estimate, "score", list(NULL)), 0.1, 20L)
  }
  replace(anchor, c("theta", "loss"), list(estimate$theta, loss))
}

# `anchor` holds the fields that change.
anchored_job <- function(job, anchor) {
  view <- job$view
  view$settings$anchor[names(anchor)] <- anchor
  anchored <- new_job(view, job$controls, job$ar, response = FALSE)
  # A column does not become aliased because its rows have lost their weight.
  anchored[c("scalars", "scalar_basis")] <- job[c("scalars", "scalar_basis")]
  c(anchored, anchors = sum(job$anchors) + 1L)
}

# The autoregression of a series' working residuals, and the number of rows that they are worth.
serial_allowance <- function(job, estimate) {
  controls <- job$controls
  order <- controls$ar
  if (!job$model$operator) {
    return(list(numeric(), job$most_size))
  }
  if (!is.null(job$model$dimension) && !identical(order, 0)) {
    return(list(numeric(), field_size(job, estimate)))
  }
  ar <- controls$reused$ar %||% if (!identical(order, 0)) {
    lags <- order %||% most_ar
    sums <- over_blocks(job$view, block_lag_products, estimate$theta, estimate$loss, 0, lags)$along
    yule_walker(sums[2L, -1L] / pmax.int(sums[3L, -1L], 1e-300), sums[1L, -1L], is.null(order))
  }
  count <- job$moments$count
  if (length(ar) == 0L) {
    return(list(numeric(), count))
  }
  whitened <- whitened_basis(estimate$system)
  sums <- over_blocks(
    job$view, block_stretch_squares, estimate$theta, estimate$loss, whitened, ceiling(sqrt(count))
  )
  list(ar, count / max(sums[1L] / (sums[2L] * estimate$edf / count), 1))
}

# The squared scores of stretches of rows, and of the weighted working residuals.
block_stretch_squares <- function(block, theta, loss, whitened, length) {
  residuals <- working_residuals(block, theta, loss)
  stretch <- as.integer((seq_len(block$size) - 1L) %/% length + 1L)
  scores <- cluster_scores(block, residuals * block$weight, stretch, whitened)
  c(sum(scores^2), sum(block$weight * residuals^2))
}

# The last stage of a family: the estimate's system, for a job anchored at the minimiser itself.
reweigh <- function(job, estimate) {
  ratio <- estimate$loss$curvature * job$view$settings$weight_scale
  estimate$system <- rescale_ridges(estimate$system, job$moments, ratio, other = TRUE)
  estimate$edf <- system_edf(estimate$system)
  estimate$clipped <- over_blocks(job$view, block_clipped, estimate$theta, estimate$loss)
  read_working(job, estimate)
}
