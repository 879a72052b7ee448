# The layout of a stored fit.
fit_format_version <- 2L

# An object as a fit of the present format, or an error if it cannot be read.
check_fit <- function(fit, arg = "object") {
  if (!inherits(fit, "funkern_fit") || !is.list(fit)) {
    stop_input(
      arg, paste0("cannot be ", describe(fit), "."), "Give one fit from flr() or learn_kernel()."
    )
  }
  if (inherits(fit, "funkern_response")) refuse_curve_response(arg)
  if (identical(fit$format_version, 1L)) {
    fit <- tryCatch(upgrade_fit(fit), error = function(error) stop_damaged(arg))
  }
  if (!identical(fit$format_version, fit_format_version)) {
    stop_input(
      arg, "was saved in a format that this version of funkern does not know.",
      "Update funkern, or fit the model again.",
      class = "damaged"
    )
  }
  # A fit with its inference attached was checked on the way in.
  whole <- is.list(fit$inference) || tryCatch(fit_is_whole(fit), error = function(error) FALSE)
  if (!isTRUE(whole)) stop_damaged(arg)
  fit
}

# Do the parts of a fit agree in type and size?
fit_is_whole <- function(fit) {
  model <- fit$design$model
  block <- fit$design$block
  state <- fit$state
  scalars <- length(model$scalar_names)
  width <- scalars + sum(kernel_sizes(model))
  rank <- length(state$ridge)
  all(
    is.double(fit$theta), length(fit$theta) == width, length(fit$aliased) == scalars,
    is.character(fit$controls$method), inherits(fit$tuning, "funkern_tuning"),
    identical(dim(state$basis), c(width, rank)), identical(dim(state$gram), c(rank, rank)),
    lengths(state[c("count", "size", "variance")]) == 1L, length(state$minimiser) == width,
    length(block$y) == block$size, length(fit$row_names) %in% c(0L, block$size)
  )
}
