# A panel's series lie end to end on one lattice, so that its size follows the rows. Its axis has a
# `panel`: the `first` and `last` slot of each series, the `room` that was left, and for the user's
# series their `labels` and the time of each one's `end`.

# The room that some stencils need: empty slots `before` and `after` each series, for a boundary's
# padding; and the `longest` gap that differs from any longer one in what it lets them read or fill.
# Five of an overhang's slowest decays leave under 1% of it.
panel_room <- function(stencils, max_gap = NULL) {
  room <- list(before = 0, after = 0, longest = 0)
  for (stencil in stencils) {
    reach <- c(max(0, -stencil$from), max(0, stencil$to))
    padding <- reach * (stencil$boundary != "interior")
    memory <- 5 * max(overhang_scales) * (sum(reach) + 1)
    longest <- max(memory, max_gap, stencil[["gaps"]]$longest)
    room[] <- pmax(unlist(room), c(padding, longest + 1))
  }
  room
}

# The `slot` of each row and the panel's `axis`, for rows in order of their `series`, which are
# numbered from 1, and then of their times `at`. Gaps are cut to the longest that matters.
pack_series <- function(series, at, axis, room) {
  count <- tabulate(series)
  opens <- cumsum(count) - count + 1L
  steps <- pmin(round(c(0, diff(at)) / axis$step), room$longest + 1)
  steps[opens] <- room$before + 1 + (opens > 1L) * (room$after + 1)
  slot <- cumsum(steps)
  check_point_count(slot[length(slot)] + room$after, "data")
  slot <- as.integer(slot)
  axis$size <- slot[length(slot)] + as.integer(room$after)
  axis$panel <- list(first = slot[opens], last = slot[cumsum(count)], room = room)
  list(slot = slot, axis = axis)
}

# A series' own past is correlated with its errors about its own level, which biases the kernel by
# about one over the series' length (Nickell, 1981). That matters once it rivals the standard error.
warn_if_short_dynamics <- function(fit) {
  state <- fit$state
  steps <- state$count / state$curves
  levels <- length(fit$aliased) + sum(fit$tuning$term_edf[state$random$kernels])
  many <- state$curves > steps / 4 && levels > max(state$curves / 2, 2)
  named <- any(all.vars(fit$call[["series"]]) %in% all.vars(fit$blueprint[["formula"]]))
  if (many && named && reads_own_response(fit)) {
    warn(paste0(
      "The response's own past stands beside a level for each series, of about ", round(steps),
      " steps.\nIts effect is then too low, by about ", format_each(1.5 / steps, 1L), "."
    ), "bias")
  }
}

# The series that each slot lies in or follows; 0 on an axis with no panel.
slot_series <- function(slot, axis) findInterval(slot, axis$panel$first)

# Write a stencil's boundary around each series of a laid-out input.
pad_series <- function(input, stencil, panel) {
  if (stencil$boundary != "interior") {
    offsets <- c(-seq_len(max(0L, -stencil$from)), seq_len(max(0L, stencil$to)))
    series <- rep(seq_along(panel$first), each = length(offsets))
    first <- panel$first[series]
    last <- panel$last[series]
    slot <- ifelse(rep_len(offsets < 0L, length(series)), first, last) + offsets
    wrapped <- first + (slot - first) %% (last - first + 1L)
    input$u[slot] <- if (stencil$boundary == "zero") 0 else input$u[wrapped]
  }
  input
}

# One more input for `ffi_valid_runs`, in a list, whose gaps bar every window that leaves its
# series. Lags that skip some steps could otherwise jump the slot between two series.
series_barrier <- function(stencils, axis) {
  interior <- Filter(function(stencil) stencil$boundary == "interior", stencils)
  if (length(axis$panel$first) > 1L && length(interior) > 0L) {
    offsets <- c(0L, unlist(lapply(interior, `[`, c("from", "to"))))
    u <- replace(double(axis$size), axis$panel$first[-1L] - 1L, NA)
    list(list(u = u, before = 0L, from = min(offsets), to = max(offsets)))
  }
}

# Each run's `series`; its `place` in steps of the time that all series share, as far as integers
# go; and the `start` that the lattice would have if it reached the run unbroken. `column` is the
# first row of each in the record's output.
run_places <- function(column, record) {
  output <- record$output
  at <- output$position[column]
  step <- record$axis$step
  list(
    series = output$code[column], start = at - (output$slot[column] - 1) * step,
    place = as.integer(round((at - min(output$position)) / step) %% 2^30) + 1L
  )
}

# The ends of a panel's training series, as rows with a `series`, a time `at` and the `values` of
# each input: all that later outputs can read.
panel_history <- function(inputs, axis, depth = NULL) {
  panel <- axis$panel
  depth <- depth %||% max(0L, -unlist(lapply(inputs, `[[`, "from")))
  depth <- pmin(depth, panel$last - panel$first + 1L)
  series <- rep.int(seq_along(depth), depth)
  slot <- sequence(depth, panel$last - depth + 1L)
  list(
    series = series, at = panel$end[series] - (panel$last[series] - slot) * axis$step,
    values = lapply(inputs, function(input) take_rows(input[["series"]] %||% input$u, slot))
  )
}

# Pack new rows behind the `past` rows of their series. Both have a `series`, a time `at` and a list
# of `values`; `known` gives each new series' number in the past, or NA. The result is that of
# `pack_series()`, with the joined `values`, and the slots of the `new` rows.
pack_after <- function(rows, past, known, axis, room) {
  series <- match(past$series, known)
  kept <- which(!is.na(series))
  if (length(kept) == 0L) {
    packed <- pack_series(rows$series, rows$at, axis, room)
    return(c(packed, list(values = rows$values, new = packed$slot)))
  }
  series <- c(series[kept], rows$series)
  order <- order(series)
  packed <- pack_series(series[order], c(past$at[kept], rows$at)[order], axis, room)
  values <- Map(function(new, old) {
    take_rows((if (is.matrix(new)) rbind else c)(take_rows(old, kept), new), order)
  }, rows$values, past$values)
  c(packed, list(values = values, new = packed$slot[order > length(kept)]))
}
