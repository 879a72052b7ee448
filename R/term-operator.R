# The term of a discretised operator.
operator_term <- function(stencil) {
  if (!is.null(stencil$channels)) {
    return(channel_term(stencil))
  }
  if (!is.null(stencil[["steps"]])) {
    return(field_term(stencil))
  }
  domain <- if (stencil$kind %in% radial_kinds) {
    radius_domain(stencil$grid, stencil$weights)
  } else {
    lag_domain(stencil$grid, stencil$weights, stencil$kind == "lag")
  }
  term <- new_term("stencil", stencil = stencil, domain = domain)
  for (setting in c("penalty", "lambda")) term[[setting]] <- stencil[[setting]]
  if (is.null(stencil[["side"]])) term else nonlinear_lags(term, stencil$side)
}

# The operators whose kernel is a function of distance.
radial_kinds <- c("nonlocal", "aggregation")

# The place in a laid-out input of the first row of each run.
run_origins <- function(input, runs) (runs$curve - 1L) * input$stride + input$before + runs$slot

# nolint start: object_name, object_length.
# `value` is from `lay_out_input()`. `runs` has the `curve`, first lattice `slot` and `length` of
# each run of rows, and `axis` is the lattice.
#' @export
term_columns.funkern_stencil <- function(term, value, runs, axis, ...) {
  stencil <- term$stencil
  if (stencil$kind == "custom") {
    data <- integrand_data(stencil, value, runs, axis)
    return(new_columns("custom", stencil$weights, rows = "integrand_rows", data = data))
  }
  kind <- if (stencil$kind == "convolution") "lag" else stencil$kind
  # The divergence is a central difference.
  new_columns(
    kind, stencil$weights / if (kind == "aggregation") 2 * stencil$step else 1,
    values = fill_unread(value$u), lags = if (kind == "lag") stencil$lags,
    window = range(stencil$from, stencil$to), origin = run_origins(value, runs),
    # The steps since each run's series began.
    age = runs$slot - c(1L, axis$panel$first)[slot_series(runs$slot, axis) + 1L]
  )
}

#' @export
term_labels.funkern_stencil <- function(term, fit) {
  axis <- fit$blueprint$axis
  line <- kernel_line(term)
  lags <- line$summed
  unit <- intersect(axis$unit, c("seconds", "days", "months"))
  if (lags && length(unit) && axis$step != 1) {
    unit <- paste("steps of", format_each(axis$step, 6L), unit)
  }
  along <- if (!lags) fit$layout$form$about$label
  xlab <- paste0(line$label, sprintf(" (%s)", unit))
  list(
    xlab = if (is.null(along)) sub("^lag", "Lag", xlab) else paste("Shift s in", along),
    ylab = "Kernel", noun = if (lags) "lag" else "point", input = "u"
  )
}
# nolint end
