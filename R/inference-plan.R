# What a pass over a fit's rows needs to know of the fit.

# The most values that are formed of a block's rows in a basis: 64 MB.
most_formed <- 2^23

# The coordinates in which a fit's penalised Gram matrix is the identity and its Gram matrix is
# diagonal. Their `user_basis` has the `scalars` first, and then directions of falling `leverage`.
# `inverse` leads from them to the fit's own, where `ridge` and `owner` belong.
whiten <- function(fit) {
  state <- fit$state
  # A tamed zero may have no column at all, and a column of zeros changes nothing.
  if (length(state$ridge) == 0L) {
    state <- list(basis = cbind(0 * fit$theta), gram = matrix(0), ridge = 1, owner = 1)
  }
  inverse <- inverse_factor(state$gram, state$ridge)
  leverage <- rep.int(1, length(state$ridge))
  # The factor is triangular, so the unpenalised columns, which come first, feel no penalty.
  pulled <- which(cumsum(state$ridge) > 0)
  if (length(pulled)) {
    pull <- inverse[pulled, pulled, drop = FALSE] * sqrt(state$ridge[pulled])
    axes <- symmetric_eigen(fast_cross(pull))
    rising <- rev(seq_along(pulled))
    inverse[, pulled] <- fast_times(inverse[, pulled, drop = FALSE], axes$vectors)[, rising]
    leverage[pulled] <- pmin.int(pmax.int(1 - axes$values[rising], 0), 1)
  }
  c(state[c("ridge", "owner", "gram")], list(
    inverse = inverse, leverage = leverage, scalars = sum(state$owner == 0),
    own_basis = state$basis, user_basis = fast_times(state$basis, inverse)
  ))
}

# The `view` and the `plan` of a pass over a fit's rows. They are centred as they were for the fit,
# since large offsets would swamp a Gram matrix.
row_pass <- function(fit) {
  if (!is.null(fit$inference$pass$view)) {
    return(fit$inference$pass)
  }
  state <- fit$state
  view <- as_fitted(new_view(fit$design, centring = state$centring), state, anchor = state$anchor)
  list(view = view, plan = centred_plan(fit, view_centers(view), view$settings$shift))
}

# What each block needs to know of a fit, for columns less `centers` and a response less `shift`.
# Beside the result of `whiten()` it has the whitened `basis`; `theta`; the `minimiser`, which is
# that before calibration; whether the rows are `small` enough to form; and the columns `formed`.
centred_plan <- function(fit, centers, shift) {
  state <- fit$state
  edf <- fit$tuning$edf
  width <- length(fit$theta)
  plan <- c(whiten(fit), state[c("loss", "count", "groups", "minimiser")], list(
    random = state$random, levels = state$random$levels,
    centers = centers, theta = fit$theta - (state$level %||% 0), edf = edf,
    variance = noise_variance(fit), stretch = stretch_length(fit),
    in_memory = keeps_rows(fit), binary = isTRUE(state$anchor$binary),
    wide = isTRUE(fit$design$block$size < sum(dense_sizes(fit$design$model)))
  ))
  # Where the data give under 1% of the precision, the model's variance stands in for the rows'.
  informed <- max(sum(plan$leverage > 0.01), 1L)
  model <- fit$design$model
  # A smooth along an operator's curves or stretches may owe all of a value to one of them.
  timed <- model$operator && state$groups == 0 && any(vapply(model$kernels, is_effect, NA))
  plan$small <- state$count * width <= 2^21 || state$count < max(width, 50 * edf) ||
    (!model$operator || timed) && state$count * informed <= most_formed
  # Large data has no row of much leverage, unless a scalar column singles it out.
  plan$formed <- seq_len(if (plan$small) informed else plan$scalars)
  # Centring is undone by the opposite centres.
  back <- list(centers = -centers, shift = -shift)
  plan$basis <- uncentre(back, plan$user_basis)
  plan$own_basis <- uncentre(back, plan$own_basis)
  for (name in c("theta", "minimiser")) plan[[name]] <- user_coefficients(back, plan[[name]])
  if (!is.null(state$calibration)) {
    own <- state$calibration$directions
    whitened <- crossprod(plan$inverse, plan$gram %*% own + plan$ridge * own)
    plan$calibration <- c(
      state$calibration[c("gamma", "shares")],
      list(directions = whitened, along = plan$basis %*% whitened)
    )
  }
  plan
}

# The residual degrees of freedom, at least 1.
residual_df <- function(fit) max(fit$state$count - fit$tuning$edf, 1)

# The variance of one row's pseudo-response, without the engine's allowance for clustering.
noise_variance <- function(fit) {
  fit$state$variance * max(fit$state$size - fit$tuning$edf, 1) / residual_df(fit)
}

# Changes in the kernels alone, with what the scalar terms would then take up: for centred rows, and
# for the user's. So no standard error depends on a curve that is added to all.
scalars_taken_out <- function(fit, changes) {
  plan <- fit$inference$pass$plan
  scalars <- plan$basis[, seq_len(plan$scalars), drop = FALSE]
  changes <- with_levels_refitted(fit$inference$moments$gram, plan$levels, changes)
  changes - fast_times(scalars, fast_cross(gram_times(fit$inference$moments, scalars), changes))
}

with_scalars_refitted <- function(fit, changes) {
  if (!is.null(changes)) uncentre(fit$inference$pass$plan, scalars_taken_out(fit, changes))
}

# The noise's variance as the tuning saw it, with the error of a discretisation.
tuned_variance <- function(fit) {
  fit$state$variance + fit$state$count * (fit$controls$model_error %||% 0)
}
