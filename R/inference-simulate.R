#' Simulate responses from a fit
#'
#' Each simulation is the fitted values plus new noise, made from the residuals so that it keeps
#' their heavy tails and skewness.
#'
#' * By default the noise is drawn with replacement from the centred residuals, and scaled by the
#'   weights. Each is first enlarged to its geometric mean with its leave-one-out value, which for
#'   least squares is \eqn{r / \sqrt{1 - h}}{r / sqrt(1 - h)}.
#' * With autoregressive noise the innovations are drawn so, and run through the autoregression. A
#'   random walk starts from each curve's first residual, and has the fitted drift.
#' * With `groups`, `smooth` or noise that is correlated across a field, each cluster keeps its own
#'   residuals, with one random sign. Clusters are described in [funkern-inference].
#' * With a `family` the response is drawn from the fit's law: see [funkern-families]. Trials give
#'   shares of successes.
#'
#' @param object A fit from [flr()] or [learn_kernel()], to data in memory.
#' @param nsim Whole number: the number of simulations.
#' @param seed `NULL` draws from the current random stream. A whole number gives repeatable draws,
#'   and leaves that stream as it was.
#' @param ... Must be empty.
#' @return For [flr()] or any fit by formula, a data frame with a column per simulation, as for
#'   [lm()]. Otherwise a list of outputs in the form of `u`. The attribute `seed` is as in
#'   [stats::simulate()].
#' @examples
#' fit <- flr(fat ~ absorb, data = tecator_meat)
#' head(simulate(fit, nsim = 3, seed = 1))
#' @export
simulate.funkern_fit <- function(object, nsim = 1, seed = NULL, ...) {
  check_no_dots(...)
  object <- check_rows(object, in_memory = TRUE)
  block <- object$design$block
  nsim <- check_number(nsim, "nsim", 1, size_limits$rows %/% block$size, whole = TRUE)
  draw <- if (is.null(object$design$model$family)) {
    fitted <- fitted_rows(object, block)
    noise <- noise_sampler(object, replace(block$y - fitted, aside_rows(object), 0))
    function() fitted + (object$offset %||% 0) + noise()
  } else {
    response_sampler(object)
  }
  outputs <- seeded_draws(nsim, seed, function() shape_rows(object, draw()))
  if (!by_rows(object)) {
    return(outputs)
  }
  table <- data.frame(lapply(outputs, unname), row.names = names(outputs[[1L]]))
  structure(table, seed = attr(outputs, "seed"))
}

# A named list of `nsim` results of `draw()`, with the attribute `seed` of `simulate()`.
seeded_draws <- function(nsim, seed, draw) {
  draw_all <- function() lapply(seq_len(nsim), function(i) draw())
  if (is.null(seed)) {
    # A session has no stream until its first draw.
    if (is.null(globalenv()[[".Random.seed"]])) runif(1L)
    seed <- globalenv()[[".Random.seed"]]
    outputs <- draw_all()
  } else {
    start <- check_number(seed, "seed", -.Machine$integer.max, .Machine$integer.max, whole = TRUE)
    outputs <- with_own_seed(start, {
      attr(seed, "kind") <- as.list(RNGkind())
      draw_all()
    })
  }
  names(outputs) <- paste0("sim_", seq_len(nsim))
  structure(outputs, seed = seed)
}

# A function that draws noise for each of a fit's rows, from its unfiltered `residuals`.
noise_sampler <- function(fit, residuals) {
  pass <- row_pass(fit)
  block <- pass$view$block
  if (fit$state$groups > 0 || !is.null(fit$controls$test_function) || is.list(block$filter)) {
    cluster <- row_clusters(block, pass$plan) %||% seq_len(block$size)
    return(function() residuals * sample(c(-1, 1), max(cluster), replace = TRUE)[cluster])
  }
  rows <- block_diagnostics(block, pass$plan)
  weight <- block$weight %||% rep.int(1, block$size)
  pool <- (sign(rows$residual) * sqrt(abs(rows$residual * rows$loo) * weight))[weight > 0]
  pool <- pool - mean(pool)
  scale <- 1 / sqrt(replace(weight, weight == 0, 1))
  draw <- function(n) pool[sample.int(length(pool), n, replace = TRUE)]
  ar <- fit$tuning$ar
  if (length(ar) == 0L) {
    return(function() scale * draw(block$size))
  }
  plain <- fit$design$block
  gaps <- segment_links(plain[c("segments", "start", "curve")])$gaps
  walks <- has_unit_root(ar)
  # Enough discarded steps to forget the past stand for a longer gap, and lead each curve.
  memory <- if (walks) steps_of_walk(ar) else ar
  lead <- min(ceiling(log(100) / log(min(Mod(polyroot(c(1, -memory))), 100))), 1000)
  skipped <- ifelse(gaps == Inf | !walks & gaps > lead, lead, gaps - 1)
  at <- seq_len(block$size) + rep.int(cumsum(skipped), plain$segments)
  noise <- function() as.double(filter(draw(at[block$size]), ar, "recursive"))[at]
  if (!walks) {
    return(function() scale * noise())
  }
  # A walk sets out from its curve's first residual.
  first <- match(row_curves(plain), row_curves(plain))
  function() {
    walk <- noise() + (fit$tuning$drift %||% 0) * at
    residuals[first] + walk - walk[first]
  }
}
