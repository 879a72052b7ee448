# The overhang: the part of a response that outlasts its window. Left in the noise it would bias the
# last lags, and under a filter near a unit root it would tilt them all. It is modelled by a few
# exponential decays, as an offset with `coef` for the columns below and the inputs' `levels`.

# The decays' time scales, in lengths of the window.
overhang_scales <- c(1 / 4, 1, 4)

# The places among a block's column sets of those that read past inputs.
lagged_sets <- function(block) {
  which(vapply(block$columns, function(set) max(set$lags, 0L) > 1L && !is.null(set$age), NA))
}

# For each lagged set and each scale, a vector: the decaying mean of the inputs beyond the window,
# less a level. Inputs from before a curve count as the mean of its first window.
overhang_columns <- function(block, levels) {
  do.call(c, Map(block$columns[lagged_sets(block)], levels, f = function(set, level) {
    last <- max(set$lags)
    decays <- exp(-1 / (last * overhang_scales))
    means <- .Call(ffi_decaying_means, set, block$segments, level, last, decays)
    if (is.null(set$by)) means else lapply(means, `*`, set$by)
  }))
}

# The overhang on each row: of all the kernels, or of one.
overhang_values <- function(block, overhang, kernel = NULL) {
  if (is.null(overhang)) {
    return(0)
  }
  coef <- overhang$coef * (overhang$kernel == (kernel %||% overhang$kernel))
  drop(do.call(cbind, overhang_columns(block, overhang$levels)) %*% coef)
}

# A fit's values on the rows of a plain block, without its offset.
fitted_rows <- function(fit, block) {
  block_forward(block, fit$theta) + overhang_values(block, fit$state$overhang)
}
