# Finding a response that outlasts its window. The overhang is fitted by least squares beside
# unpenalised kernels, since a prior tuned to the short window has already bent to it.

# The job with an overhang, if there is one and it has not been looked for; else NULL.
revise_overhang <- function(job, estimate) {
  controls <- job$controls
  open <- c(
    job$model$operator, is.null(job$model$dimension), !is.null(job$view), is.null(job$sought),
    controls$method != "tlse", lengths(controls[c("ar", "test_function", "family")]) == 0L
  )
  if (all(open) && may_outlast(job, estimate)) {
    job <- with_overhang(job)
    if (!is.null(job$view$settings$overhang)) job
  }
}

# Is some kernel two standard errors from zero at its last lag? A filter with much memory pulls it
# to zero there, whatever the truth.
may_outlast <- function(job, estimate) {
  last <- vapply(job$columns, max, 1)
  spread <- estimate$system$basis[last, , drop = FALSE] %*% estimate$system$inverse
  sum(job$ar) > 0.5 || any(estimate$theta[last]^2 > 4 * estimate$variance * rowSums(spread^2))
}

# The job with its overhang taken off the outputs. `sought` marks that this was tried.
with_overhang <- function(job) {
  job$sought <- TRUE
  overhang <- if (job$moments$count > 3 * job$width && job$width <= 2000L) fit_overhang(job)
  if (!is.null(overhang)) {
    job$view <- set_view(job$view, overhang = overhang)
    job$moments[c("b", "yy")] <- view_moments(job$view, shared = list2env(list(
      gram = job$moments["gram"]
    )))[c("b", "yy")]
  }
  job
}

# The overhang, with the `pull` of its errors on the columns; or NULL. Decays enter one by one while
# each gains twice the cost of an autoregressive coefficient, and must do so under the sandwich too.
fit_overhang <- function(job) {
  view <- job$view
  kernels <- lagged_sets(view$source %||% first_block(view$design)) - 1L
  if (length(kernels) == 0L) {
    return(NULL)
  }
  inputs <- over_blocks(view, block_input_sums)
  levels <- job$model$intercept * inputs[1L, ] / inputs[2L, ]
  sums <- over_blocks(view, block_overhang_sums, levels)
  factor <- ridge_factor(square_gram(job$moments$gram), 1e-10 * job$squares + 1e-290)$inverse
  explained <- crossprod(factor, sums$cross)
  left <- sums$own - crossprod(explained)
  dof <- job$moments$count - job$width
  bar <- 2 * (log(job$moments$count) + 2)
  used <- forward_selection(left, 1e-8 * diagonal(sums$own), bar / dof)
  if (length(used) == 0L) {
    return(NULL)
  }
  y <- nrow(left)
  bread <- chol2inv(chol(left[used, used]))
  coef <- replace(numeric(y - 1L), used, bread %*% left[used, y])
  meat <- over_blocks(view, block_overhang_meat, levels, factor %*% explained, coef, used)
  covariance <- bread %*% meat %*% bread * job$moments$count / dof
  if (sum(crossprod(inverse_factor(covariance, 0 * used), coef[used])^2) > bar) {
    list(
      coef = coef, levels = levels, kernel = rep(kernels, each = length(overhang_scales)),
      pull = sums$cross[, used, drop = FALSE] %*% covariance_root(covariance)
    )
  }
}

# The columns that forward selection takes, from their products with the response last. Each must
# cut the log of the sum of squares by `gain`, and keep a sum of squares over its `floor`.
forward_selection <- function(products, floor, gain) {
  y <- nrow(products)
  used <- integer()
  repeat {
    squares <- diagonal(products)
    falls <- ifelse(squares > floor, products[, y]^2 / squares, 0)[-y]
    best <- which.max(falls)
    if (squares[y] <= floor[y] || falls[best] <= -expm1(-gain) * squares[y]) break
    used <- c(used, best)
    products <- products - tcrossprod(products[, best]) / squares[best]
  }
  used
}

# For each lagged set: the sum of its rows' oldest inputs, or 0 if it has multipliers and so must
# not be centred; and their number.
block_input_sums <- function(block) {
  vapply(lagged_sets(block), function(k) {
    set <- block$columns[[k]]
    oldest <- set$values[sequence(block$segments, set$origin) - max(set$lags)]
    c(is.null(set$by) * sum(oldest), block$size)
  }, numeric(2L))
}

# A list of the overhang's filtered columns, and then the response.
overhang_rows <- function(block, levels) {
  columns <- overhang_columns(block, levels)
  if (!is.null(block$filter)) {
    columns <- lapply(columns, function(x) .Call(ffi_filter, block, x, runtime()))
  }
  c(columns, list(block$y))
}

# Their products with the design's columns, and with each other.
block_overhang_sums <- function(block, levels) {
  rows <- overhang_rows(block, levels)
  cross <- vapply(rows, block_adjoint, numeric(block_width(block)), block = block)
  if (!is.null(block$weight)) rows <- lapply(rows, `*`, sqrt(block$weight))
  own <- outer(rows, rows, function(a, b) mapply(fast_cross, a, b))
  list(cross = cross, own = own)
}

# The squared scores of the `used` columns, once the design's `slopes` are taken out.
block_overhang_meat <- function(block, levels, slopes, coef, used) {
  rows <- do.call(cbind, overhang_rows(block, levels)) - project_rows(block, slopes)
  crossprod(rows[, used, drop = FALSE] * drop(rows %*% c(-coef, 1)) * (block$weight %||% 1))
}
