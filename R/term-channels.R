# The term of the lags of several channels: a surface of lag by channel.

# Channels that lie along no axis need not resemble their neighbours, so each is a node.
channel_term <- function(stencil) {
  channels <- stencil$channels
  sizes <- lengths(list(stencil$grid, channels$grid))
  counts <- node_counts(sizes)
  ordered <- !is.null(channels$about)
  if (!ordered && counts[2L] < sizes[2L]) {
    counts <- c(max(most_nodes[["surface"]] %/% sizes[2L], 16L), sizes[2L])
  }
  if (counts[2L] > most_nodes[["side"]]) {
    stop_input(
      "formula", sprintf("lags %d channels; the limit is %d.", sizes[2L], most_nodes[["side"]]),
      "If neighbouring channels act alike, give them as curves(X, grid). Otherwise use fewer.",
      c("size", "surface")
    )
  }
  lags <- new_side(lag_domain(stencil$grid, stencil$weights, TRUE), counts[1L])
  across <- interval_domain(channels$grid, TRUE, channels$about$label %||% "channel")
  across[c("names", "unordered")] <- list(channels$names, !ordered)
  term <- new_term(
    "channels",
    stencil = stencil, domain = product_domain(lags, new_side(across, counts[2L]))
  )
  term$domain$about <- channels$about
  for (setting in c("penalty", "lambda")) term[[setting]] <- stencil[[setting]]
  term
}

# nolint start: object_name, object_length.
#' @export
term_columns.funkern_channels <- function(term, value, runs, ...) {
  sides <- term$domain$sides
  series <- value$series
  # No row reads a gap, but sums that run across rows may touch one.
  for (k in seq_len(ncol(series) * anyNA(value$u))) series[, k] <- fill_unread(series[, k])
  set <- columns_channels(
    series, term$stencil$lags, value$before + runs$slot, term$domain$weights,
    if (isTRUE(sides$s$thinned)) side_reducer(sides$s)
  )
  if (isTRUE(sides$t$thinned)) set[c("raw", "across")] <- list(series, side_reducer(sides$t))
  with_input(set, series)
}

#' @export
term_labels.funkern_channels <- function(term, fit) {
  sides <- term$domain$sides
  list(
    xlab = term_labels.funkern_stencil(list(domain = sides$s), fit)$xlab,
    ylab = sub("^channel$", "Channel", sides$t$label), about_t = term$domain$about,
    channels = sides$t$names, noun = "lag", heading = "Surfaces"
  )
}
# nolint end
