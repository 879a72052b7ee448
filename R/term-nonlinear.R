# The nonlinear terms. Their columns are those of a linear term for each function in a spline basis
# of the input.

# nolint start: object_name, object_length.
#' @export
term_size.funkern_nonlinear_fterm <- function(term, value) value_knots

#' @export
term_sample.funkern_nonlinear_fterm <- function(term, value) {
  value_sample(stored_values(value))
}

#' @export
train_term.funkern_nonlinear_fterm <- function(term, value, label) {
  term <- NextMethod()
  values <- term[["sample"]] %||% c(complete_curves(value, term$curves, label))
  term$sample <- NULL
  term$domain <- nonlinear_domain(term$domain, value_side(values, label))
  term
}

# The set keeps the `completed` curves, and the `extent` of their values.
#' @export
term_columns.funkern_nonlinear_fterm <- function(term, value, rows, reference, ...) {
  completed <- complete_curves(value, term$curves, term$label, reference, rows)
  sides <- term$domain$sides
  knots <- length(sides$t$grid)
  if (isTRUE(sides$s$thinned)) {
    reducer <- side_reducer(sides$s)
    columns <- do.call(cbind, lapply(seq_len(knots), function(knot) {
      values <- domain_values(sides$t, unit_columns(knot, knots), c(completed))
      fast_times(`dim<-`(values, dim(completed)), reducer)
    }))
  } else {
    columns <- spline_columns(sides$t, c(completed))
    dim(columns) <- dim(completed) * c(1L, knots)
  }
  set <- columns_dense(columns, term$domain$weights)
  c(set, list(completed = completed, extent = range(completed)))
}

# The labels of the linear term, for a surface.
#' @export
term_labels.funkern_nonlinear_fterm <- function(term, fit) {
  side <- term$domain$sides$t
  ylab <- sprintf("%s, against %s", side$label, format_each(side$reference))
  replace(NextMethod(), c("ylab", "heading"), list(ylab, "Surfaces"))
}

#' @export
term_columns.funkern_nonlinear_lags <- function(term, value, runs, axis, ...) {
  sides <- term$domain$sides
  reducer <- if (isTRUE(sides$s$thinned)) side_reducer(sides$s)
  origin <- run_origins(value, runs)
  set <- columns_channels(NULL, term$stencil$lags, origin, term$domain$weights, reducer)
  set[c("side", "extent")] <- list(sides$t, range(read_values(term$stencil, value, runs)))
  set$values <- fill_unread(value$u)
  with_input(set, set$values)
}

#' @export
term_labels.funkern_nonlinear_lags <- term_labels.funkern_nonlinear_fterm
# nolint end

# An operator's term, made nonlinear in the input that has this `side`.
nonlinear_lags <- function(term, side) {
  term$domain <- nonlinear_domain(term$domain, side)
  `class<-`(term, c("funkern_nonlinear_lags", class(term)))
}

# The values of a laid-out `input` that some `runs` of rows read, each once.
read_values <- function(stencil, input, runs) {
  window <- range(stencil$from, stencil$to)
  cells <- sequence(runs$length + diff(window), run_origins(input, runs) + window[1L])
  values <- input$u[tabulate(cells, length(input$u)) > 0L]
  values[!is.na(values)]
}

# A bounded sample of some values, with their extremes.
value_sample <- function(x) spread_sample(sort(x), 100000L)

# A blueprint's stencils, each nonlinear one with the `side` for its input: on the `rows` from
# `find_rows()`, or on those of all the `chunks`.
learn_value_sides <- function(blueprint, rows, chunks) {
  stencils <- blueprint$stencils
  names <- names(stencils)[lengths(lapply(stencils, `[[`, "nonlinear")) > 0L]
  if (length(names) == 0L) {
    return(stencils)
  }
  read <- function(rows) Map(read_values, stencils[names], rows$inputs[names], list(rows$runs))
  values <- if (is.null(chunks)) read(rows) else vector("list", length(names))
  for (piece in seq_len(sum(chunks$n))) {
    rows <- in_chunk(piece, piece_rows(load_chunk(chunks, piece), blueprint))
    if (!is.null(rows)) values <- Map(c, values, lapply(read(rows), value_sample))
  }
  for (k in seq_along(names)) {
    stencils[[names[k]]]$side <- value_side(values[[k]], stencils[[names[k]]]$nonlinear)
  }
  stencils
}

# A sentence for each nonlinear term's input that some new `columns` read beyond its training range.
beyond_training <- function(fit, columns) {
  kernels <- fit$design$model$kernels
  lines <- lapply(which(vapply(kernels, is_nonlinear, NA)), function(k) {
    side <- kernels[[k]]$domain$sides$t
    extent <- columns[[k + 1L]]$extent
    beyond <- (extent - side$extent) * c(-1, 1) > 1e-8 * diff(side$extent)
    if (any(beyond)) {
      sprintf(
        "`%s` reaches %s in `newdata`, but ran from %s to %s in training.", side$label,
        enumerate(format_each(extent[beyond])), format_each(side$extent[1L]),
        format_each(side$extent[2L])
      )
    }
  })
  unique(unlist(lines))
}

warn_extrapolation <- function(fit, columns) {
  lines <- beyond_training(fit, columns)
  if (length(lines)) {
    lines <- c(lines, "Beyond that range its effect goes on in a straight line.")
    warn(paste(lines, collapse = " "), "extrapolation")
  }
}
