# A design as the estimators see it: centred, weighted and filtered. With an intercept, columns and
# responses are shifted by rough centres from the first block. The fit does not depend on them; they
# only keep large offsets out of the sums. A fit keeps its `centring`, which spares finding it
# again.
new_view <- function(design, center = design$model$intercept, centring = NULL) {
  first <- store_small_custom(store_small_radial(design$block) %||% first_block(design))
  centring <- centring %||% rough_centring(first, center, is.null(design$model$family))
  log <- new.env(FALSE, emptyenv())
  log$passes <- 0L
  log$marks <- design$marks
  on_nodes(list(
    design = design, source = if (!is.null(design$block)) first,
    fold_count = max(first$fold, length(attr(first$fold, "levels"))),
    unit = centring$unit, tied = centring$tied,
    log = log, settings = c(
      centring[c("centers", "shift")],
      list(weight_scale = 1, filter = NULL, overhang = NULL, drift = design$model$intercept)
    )
  ))
}

# The `centers` of a block's columns, and the `shift` and `unit` of its response.
rough_centring <- function(block, center, linear) {
  used <- spread_sample(used_rows(block))
  center <- center && length(used) > 0L
  # A family reads its response as it is.
  rough <- if (linear) rough_scale(block$y[used], center) else list(center = 0, unit = 1e-100)
  c(list(centers = if (center) column_centers(block, used), shift = rough$center), rough[-1L])
}

# The median of y as its `center`, if one is wanted, and as its `unit` the MAD of the other values.
# Are most values `tied` there?
rough_scale <- function(y, center) {
  center <- if (center) median(y) else 0
  others <- abs(y[y != center] - center)
  unit <- if (length(others)) 1.4826 * median(others) else max(abs(center), 1) * 1e-8
  list(center = center, unit = unit, tied = length(others) < length(y) / 2)
}

# The same for a job's whole response. Chunks give the sample that their rows would give in memory.
rough_response <- function(job) {
  view <- job$view
  if (!is.null(view$block)) {
    return(list(center = job$shift, unit = view$unit, tied = view$tied))
  }
  rough_scale(spread_responses(view, sum(view$log$counts)) + job$shift, job$model$intercept)
}

# Change a view's settings, and prepare its block if that is in memory.
set_view <- function(view, ...) {
  view$settings[names(list(...))] <- list(...)
  view$settings$eliminated <- view$design$model$eliminated
  view$block <- if (!is.null(view$source)) ready_block(view$source, view$settings)
  view
}

# The view that a fit was made on, without its centring.
fit_view <- function(fit) {
  fit <- check_rows(fit)
  as_fitted(new_view(fit$design, FALSE), fit$state)
}

# A view with the weights and the noise model of a fit's `state`.
as_fitted <- function(view, state, ...) {
  set_view(
    view, ...,
    weight_scale = state$weight_scale, filter = state$filter, overhang = state$overhang
  )
}

# For each column set, its rough means; or NULL if centring would spoil its structure.
column_centers <- function(block, used) {
  used <- spread_sample(used, 32L)
  centers <- lapply(block$columns, function(set) if (is.null(set$by)) rough_means(set, used))
  centers[[1L]][1L] <- 0
  centers
}

# What centring takes off each column.
view_centers <- function(view) {
  model <- view$design$model
  centers <- view$settings$centers
  taken <- centers[[1L]] %||% numeric(length(model$scalar_names))
  for (k in seq_along(model$kernels)) {
    taken <- c(taken, model$kernels[[k]]$domain$weights * (centers[[k + 1L]] %||% 0))
  }
  taken
}

# Keep a custom operator's rows when they are few, since each pass would call R for them again.
store_small_custom <- function(block) {
  for (k in seq_along(block$columns)) {
    set <- block$columns[[k]]
    if (set$kind == "custom" && block$size <= 2^21 / length(set$scale)) {
      rows <- do.call(rbind, lapply(row_pieces(block), custom_rows, set = set))
      block$columns[[k]] <- columns_dense(rows, set$scale, set$by)
    }
  }
  block
}

# From the coefficients of centred rows to the user's: a matrix of changes, and a whole estimate.
# `centring` has the `centers` and the `shift`, which are zero without an intercept. It may be a job
# on nodes.
uncentre <- function(centring, x) {
  x[1L, ] <- x[1L, ] - crossprod(centring$centers, x)
  off_nodes(centring, x)
}

user_coefficients <- function(centring, theta) {
  theta <- drop(uncentre(centring, cbind(theta)))
  theta + centring$shift * (seq_along(theta) == 1L)
}

# A design's rows as they were given: not centred, not filtered, and none set aside.
plain_view <- function(design) {
  log <- new.env(FALSE, emptyenv())
  log$passes <- 0L
  settings <- list(shift = 0, weight_scale = 1)
  set_view(list(design = design, source = design$block, settings = settings, log = log))
}
