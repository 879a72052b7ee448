# The law of a family's noise, which clipping and prediction intervals assume.

# The first loss. Its law takes all the response's variance for noise: `ratio` times the family's,
# or NULL if that is known.
start_loss <- function(controls, totals, ratio, mean) {
  family <- controls$family
  relative <- controls$method == "huber" && is.null(controls$gamma)
  clips <- relative && !is_binomial(family)
  gamma <- controls$gamma %||% if (clips) family_gamma(totals[["rows"]]) else Inf
  counts <- family$variance == "mu" && totals[["fractions"]] == 0
  trials <- is_binomial(family) && (family$name == "binomial" || gamma == Inf)
  law <- list(
    kind = if (counts) "counts" else if (trials) "trials" else "continuous", dispersion = 1,
    spread = family$excess %||% 0, excess = family$excess %||% 0,
    nudge = case_nudge(controls, totals, mean)
  )
  loss <- family_loss(family, law, gamma, relative)
  if (is.null(ratio) || has_fixed_law(family, loss)) {
    return(loss)
  }
  with_law(family, loss, if (counts) c(1, max(ratio - 1, 0) / mean) else c(ratio, 0))
}

# Cases that a scalar term separates, or a level without any, have no finite fit. So the default
# spreads half a case over all the rows, as Clogg and others (1991) spread a few. A fit that must be
# the exact minimiser gets only enough to stop it where glm() would stop.
case_nudge <- function(controls, totals, mean) {
  family <- controls$family
  exact <- controls$method == "tikhonov" || !is.null(controls$gamma)
  share <- if (exact) 1e-8 else 0.5 / max(totals[c("rows", "weight")])
  switch(family$variance, "mu(1-mu)" = share, mu = share * min(mean, 1), 0)
}

# Clipping at a given gamma takes a family of known dispersion at its word.
has_fixed_law <- function(family, loss) {
  given <- !loss$relative && is.finite(loss$gamma) && family$name %in% c("poisson", "binomial")
  given || !is.null(family$excess)
}

# The loss under a law of another dispersion and spread.
with_law <- function(family, loss, values) {
  law <- replace(loss$law, c("dispersion", "spread"), values)
  if (family$name == "negbin") law$excess <- law$spread
  family_loss(family, law, loss$gamma, loss$relative)
}

# The normal equations of the law's variance, as a regression of the clipped squares on its parts.
block_law_sums <- function(block, theta, loss, link) {
  used <- block$weight > 0
  # Without clipping, a fit that one row has wrecked could leave squares that overflow.
  squares <- pmin.int(loss_rows(block, theta, loss, "spread"), 1e12) * used
  if (loss$law$kind != "counts") {
    return(list(squares = sum(squares)))
  }
  # A row that was set aside for its input may have an infinite mean.
  mean <- replace(make.link(link)$linkinv(block_predictor(block, theta)), !used, 0)
  flat <- used / (loss$law$dispersion + loss$law$spread * mean)
  parts <- cbind(flat, flat * mean)
  list(gram = crossprod(parts), products = drop(crossprod(parts, squares)), squares = sum(squares))
}

# The loss after one step towards the law under which the clipped squares have their expected size,
# as in Huber's second proposal; and the relative `change` that they asked for. Counts are never
# taken as steadier than Poisson ones, and a negative binomial has a spread alone.
revise_law <- function(job, estimate) {
  family <- job$controls$family
  loss <- estimate$loss
  known <- !is.null(job$view$settings$anchor$dispersion)
  if (known || !is.null(job$controls$reused) || has_fixed_law(family, loss)) {
    return(list(loss = loss, change = 0))
  }
  sums <- over_blocks(job$view, block_law_sums, estimate$theta, loss, family$link)
  dof <- max(job$moments$count - estimate$edf, 1)
  if (loss$relative && is.finite(loss$gamma)) {
    clipped <- over_blocks(job$view, block_clipped, estimate$theta, loss)
    loss$gamma <- family_gamma(job$moments$count, clipped / job$moments$count)
  }
  before <- c(loss$law$dispersion, loss$law$spread)
  if (is.null(sums$gram)) {
    ratio <- max(sums$squares / dof, 1e-6)
    return(list(loss = with_law(family, loss, before * ratio), change = abs(log(ratio))))
  }
  values <- 1:0 + excess_parts(sums, job$moments$count / dof, family$name == "negbin")
  step <- values - before
  list(
    loss = with_law(family, loss, values),
    change = sqrt(abs(sum(step * sums$gram %*% step)) / job$moments$count)
  )
}

# The dispersion above 1 and the spread, by least squares with neither negative.
excess_parts <- function(sums, inflation, spread_alone) {
  gram <- sums$gram
  left <- inflation * sums$products - gram[, 1L]
  alone <- pmax.int(left, 0) / pmax.int(diagonal(gram), 1e-290) * c(!spread_alone, 1)
  both <- c(gram[4L], -gram[2L], -gram[2L], gram[1L]) * rep(left, each = 2L)
  determinant <- gram[1L] * gram[4L] - gram[2L]^2
  both <- (both[1:2] + both[3:4]) / determinant
  if (isTRUE(all(!spread_alone, determinant > 1e-8 * gram[1L] * gram[4L], both >= 0))) {
    return(both)
  }
  alone * (1:2 == which.max(alone * left))
}
