# The density of each row's response, for `logLik()`.

# The limits of a law's parameters: the log `dispersion`, about its start; one over a t's degrees of
# freedom, as its `tail`; its `centre`, in starting standard deviations; a negative binomial's
# `excess`, or one over its size; and the `share` of gross errors.
law_limits <- cbind(
  dispersion = c(-30, 30), tail = c(1e-8, 1), centre = c(-10, 10), excess = c(1e-8, 1e4),
  share = c(1e-12, 0.5)
)

# A fit's law: its `name` in `log_densities`; the `start` of its parameters, those that are `free`,
# and how many `parameters` it counts; and the `reference` density of gross errors.
noise_law <- function(fit) {
  family <- fit$design$model$family
  name <- law_name(fit)
  reference <- reference_law(fit, name)
  robust <- is.finite(fit$tuning$gamma) && !(name == "gaussian" && reference$tied)
  dispersed <- name %in% c("gaussian", "Gamma", "inverse.gaussian")
  heavy <- robust && name == "gaussian"
  free <- names(which(c(
    dispersion = robust && dispersed, tail = heavy,
    centre = heavy && is.null(family) && fit$design$model$intercept,
    excess = name == "negbin" && is.null(family$excess), share = robust
  )))
  dispersion <- max(sigma(fit)^2 / if (is.null(family)) fit$state$weight_scale else 1, 1e-280)
  list(
    name = name, robust = robust, dispersed = dispersed, free = free, reference = reference,
    # The centre takes the place of the intercept.
    parameters = sum(free != "centre", dispersed && !robust), unit = sqrt(dispersion),
    counted_by_weight = counts_by_weight(fit), weight = if (keeps_rows(fit)) given_weights(fit),
    start = c(
      dispersion = dispersed * log(dispersion), tail = 0.1 * heavy, centre = 0,
      excess = max(fit$state$loss$law$excess, 1e-8), share = 0
    ),
    aside = fit$design$screen$rows, offset = if (is.null(family)) fit$offset
  )
}

law_name <- function(fit) sub("^quasi.*", "quasi", fit$design$model$family$name %||% "gaussian")

is_discrete <- function(name) name %in% c("binomial", "poisson", "negbin")

# Is the response a share or a rate, which its weight turns into a count?
counts_by_weight <- function(fit) {
  is_discrete(law_name(fit)) && fit$state$loss$law$kind != "counts"
}

# A fit's design with the rows that screening set aside, and the response with its offset.
given_design <- function(fit) {
  design <- fit$design
  design$screen <- NULL
  if (keeps_rows(fit)) {
    design$block["weight"] <- list(given_weights(fit))
    if (is.null(design$model$family)) design$block$y <- design$block$y + (fit$offset %||% 0)
  }
  design
}

# The `rough_scale()` of all the responses. A Cauchy density of scale 1 or more sums to within 0.4%
# of 1 over the whole numbers, so it serves for counts too.
reference_law <- function(fit, name) {
  sample <- sample_rows(plain_view(given_design(fit)), 2001L, responses_at)[[1L]]
  rough <- rough_scale(sample[, 1L] * if (counts_by_weight(fit)) sample[, 2L] else 1, TRUE)
  replace(rough, "unit", max(rough$unit, is_discrete(name)))
}

# A plain block's rows that the model describes: their `y`, `mean` and `weight`, how many `copies`
# each stands for, and the log density `wild` that each would have as a gross error. Under a filter
# `y` is the innovation. The block also has a number of rows set `aside` and of `starts` of walks,
# whose log densities are in the `constant` with the filter's Jacobian.
scored_rows <- function(block, model, law) {
  aside <- law$aside[[block$chunk %||% 1L]]
  weight <- block$weight %||% rep.int(1, block$size)
  rows <- list(y = block$y, mean = block_means(block, model), weight = weight, copies = weight)
  if (law$name == "gaussian") rows$copies <- rep.int(1, block$size)
  counted <- law$counted_by_weight
  if (counted) {
    rows <- list(y = weight * rows$y, mean = weight * rows$mean, weight = weight, copies = weight^0)
  }
  observed <- if (counted) block$y * (law$weight %||% replace(weight, aside, 1)) else block$y
  observed <- observed + (law$offset %||% 0)
  rows$wild <- dcauchy(observed, law$reference$center, law$reference$unit, log = TRUE)
  kept <- weight > 0
  starts <- NULL
  jacobian <- numeric(block$size)
  if (!is.null(model$state$filter)) {
    block$raw_y <- rows$y - rows$mean
    if (!is.null(model$drift)) block$raw_y <- block$raw_y - model$drift * row_slots(block)
    block <- filter_block(block, model$state$filter)
    starts <- which(kept & untapped_rows(block))
    kept[starts] <- FALSE
    jacobian <- log(replace(leading_taps(block), !kept, 1))
    rows[c("y", "mean")] <- list(block$y, 0 * block$y)
  }
  constant <- sum(rows$wild[c(aside, starts)], jacobian[kept])
  rows$wild <- rows$wild - jacobian
  c(
    lapply(rows, `[`, which(kept)),
    list(aside = length(aside), starts = length(starts), constant = constant)
  )
}

# What each row of a filtered block counts in its own innovation.
leading_taps <- function(block) {
  if (is.list(block$filter)) {
    return(rep.int(block$filter$taps[1L, block$filter$patterns], diff(block$filter$starts)))
  }
  taps <- diagonal(block$filter)[pmin.int(sequence(block$segments), nrow(block$filter))]
  linked <- which(block$links > 0L)
  firsts <- cumsum(c(1L, block$segments))[linked]
  if (length(linked)) replace(taps, firsts, block$bridges[2L, linked]) else taps
}

scored_totals <- function(rows, law) {
  family <- if (law$dispersed) getExportedValue("stats", law$name)()
  c(
    kept = length(rows$y), aside = rows$aside, starts = rows$starts, constant = rows$constant,
    copies = sum(rows$copies),
    deviance = if (law$dispersed) sum(family$dev.resids(rows$y, rows$mean, rows$weight)) else 0
  )
}

# For each law, the log density of some `scored_rows()` at the parameters `at`.
log_densities <- list(
  gaussian = function(rows, at) {
    precision <- rows$weight / at$dispersion
    squares <- (rows$y - rows$mean - at$centre)^2 * precision
    tail <- at$tail
    fall <- if (tail == 0) squares else (1 + 1 / tail) * log1p(tail * squares)
    dt(0, 1 / tail, log = TRUE) + (log(precision) - fall) / 2
  },
  binomial = function(rows, at) {
    chance <- rows$mean / rows$weight
    lchoose(round(rows$weight), round(rows$y)) + rows$y * log(chance) +
      (rows$weight - rows$y) * log1p(-chance)
  },
  poisson = function(rows, at) dpois(round(rows$y), rows$mean, log = TRUE),
  negbin = function(rows, at) dnbinom(round(rows$y), 1 / at$excess, mu = rows$mean, log = TRUE),
  Gamma = function(rows, at) {
    dgamma(rows$y, 1 / at$dispersion, scale = rows$mean * at$dispersion, log = TRUE)
  },
  inverse.gaussian = function(rows, at) {
    spread <- at$dispersion * rows$y
    -(log(2 * pi * spread * rows$y^2) + (rows$y / rows$mean - 1)^2 / spread) / 2
  }
)

# Each row's log likelihood, with an equal part of the random effects' log prior. Their variance is
# in proportion to one over a row's information, which for a t is (1 + tail) / (1 + 3 tail) times
# the normal's.
row_likelihoods <- function(rows, law, at) {
  at <- as.list(at * c(1, 1, law$unit, 1, 1))
  at$dispersion <- exp(at$dispersion)
  own <- log_densities[[law$name]](rows, at) + log1p(-at$share)
  if (law$robust) {
    wild <- rows$wild + log(at$share)
    own <- pmax.int(own, wild) + log1p(exp(-abs(own - wild)))
  }
  rows$copies * own - law$pull / (2 * at$dispersion) * (1 + at$tail) / (1 + 3 * at$tail)
}

# The log likelihood's `value`, its `score` in the free parameters, and the `outer` product of the
# rows' scores.
likelihood_sums <- function(rows, law, at) {
  values <- row_likelihoods(rows, law, at)
  steps <- 1e-6 * ifelse(law$free == "share", max(at[["share"]], 1e-3), 1)
  scores <- vapply(seq_along(steps), function(k) {
    (row_likelihoods(rows, law, at + steps[k] * (names(at) == law$free[k])) - values) / steps[k]
  }, values)
  dim(scores) <- c(length(values), length(steps))
  aside <- if (rows$aside > 0) (law$free == "share") / at[["share"]] else 0 * steps
  list(
    value = sum(values, if (rows$aside > 0) rows$aside * log(at[["share"]])),
    score = colSums(scores) + rows$aside * aside,
    outer = crossprod(scores) + rows$aside * tcrossprod(aside)
  )
}
