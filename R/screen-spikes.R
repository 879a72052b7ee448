# Scattered errors in a series, such as slipped decimals. They are spread among the true values and
# leave no gap, so the largest are tried together. If those are refuted, each lesser one is judged.

# The `screen` of the refuted wild `inputs`, with the spikes that the outputs refute; or NULL if
# there are none. They are found afresh from each new pilot, whose kernel is less shrunk by them.
refute_spikes <- function(whole, controls, inputs, screen, pilot) {
  if (is.null(inputs$spiky) || !opposes_spikes(pilot, inputs$spiky)) {
    return(NULL)
  }
  refuted <- refute_inputs(whole, controls, inputs$spiky)
  cells <- NULL
  for (round in seq_len(4L * !is.null(refuted))) {
    pilot <- sift_responses(whole, controls, refuted)
    sifted <- pilot$design$screen
    gross <- if (!is.null(sifted$rows)) Map(setdiff, sifted$rows, sifted$inputs %||% list(NULL))
    others <- list(wild = screen$wild, rows = if (!is.null(gross)) join(gross, screen$rows))
    found <- each_block(whole, block_spikes, inputs$spiky, pilot_coefficients(pilot), others)
    if (identical(found, cells) || length(unlist(found)) == 0L) break
    cells <- found
    refuted <- spike_screen(whole, cells, screen, inputs)
  }
  refuted
}

# The screen of each block's `cells`, and of the wild `inputs` if an earlier `screen` refuted them.
spike_screen <- function(whole, cells, screen, inputs) {
  named <- lapply(seq_along(inputs$spiky), function(k) {
    own <- lapply(cells, `[[`, k)
    if (any(lengths(own) > 0L)) list(cells = own, center = inputs$spiky[[k]]$center)
  })
  rows <- join(each_block(whole, suspect_rows, named), screen$inputs)
  if (!is.null(screen)) named <- Map(c, named, inputs$wild)
  if (!is.null(screen$wild)) rows <- each_block(whole, suspect_rows, named)
  input_screen(whole, named, rows)
}

# Are the outputs 200 times likelier if a pilot's kernels meet no spikes? Errors shrink a kernel, so
# its size is fitted again, as is the level. Rain is all spikes, and this spares it a trial.
opposes_spikes <- function(pilot, spiky) {
  theta <- user_coefficients(pilot$job, pilot$estimate$theta)
  sums <- over_blocks(plain_view(pilot$design), block_spike_sums, spiky, theta, pilot$job$shift)
  sums <- sums[-1L, -1L] - tcrossprod(sums[-1L, 1L]) / sums[1L]
  explained <- sums[1L, 2:3]^2 / pmax.int(diag(sums)[2:3], 1e-300)
  isTRUE(diff(explained) > 2 * pilot_noise(pilot) * log(refuting_odds))
}

# The products of a constant, the outputs, and the fitted values with the spikes and without.
block_spike_sums <- function(block, spiky, theta, shift) {
  fitted <- block_forward(block, theta)
  for (k in spiky_sets(spiky)) {
    values <- set_input(block$columns[[k]])
    block$columns[[k]] <- with_input(block$columns[[k]], values - large_spikes(values, spiky[[k]]))
  }
  columns <- cbind(block$y, fitted, block_forward(block, theta)) - shift
  columns <- cbind(rep.int(1, block$size), columns)
  fast_cross(if (is.null(block$weight)) columns else columns * sqrt(block$weight))
}

spiky_sets <- function(spiky) which(vapply(spiky, function(wild) any(wild$spike < Inf), NA))

# The spikes of some `values` that pass their channel's bar, with zeros for the rest.
large_spikes <- function(values, wild) {
  vapply(seq_along(wild$spike), function(k) {
    spikes <- spikes_of(channel_values(values, k))
    spikes * (abs(spikes) > wild$spike[k])
  }, numeric(NROW(values)))[, ]
}

# For each set, the cells whose spikes are errors, given a pilot's `theta` and a screen of `others`.
# Where the outputs are not linear in the input, they are those past the bar.
block_spikes <- function(block, spiky, theta, others) {
  block <- screen_block(block, others, block$chunk %||% 1L)
  residuals <- block$y - block_forward(block, theta)
  owner <- rep.int(seq_along(block$columns), lengths(lapply(block$columns, `[[`, "scale")))
  cells <- vector("list", length(spiky))
  for (k in spiky_sets(spiky)) {
    set <- block$columns[[k]]
    values <- set_input(set)
    large <- large_spikes(values, spiky[[k]])
    taps <- input_taps(set, theta[owner == k])
    if (is.null(taps)) cells[[k]] <- which(large != 0)
    for (channel in which(spiky[[k]]$spike < Inf & !is.null(taps))) {
      errors <- possible_errors(channel_values(values, channel), channel_values(large, channel))
      judged <- judge_errors(errors, taps[, channel], set, block, residuals)
      cells[[k]] <- c(cells[[k]], judged$cells + (channel - 1) * NROW(values))
      residuals <- judged$residuals
    }
  }
  cells
}

# What the outputs gain from a unit of each channel at each of a set's `lags`; or NULL.
input_taps <- function(set, theta) {
  if (set$kind %in% c("lag", "channels") && is.null(set[["side"]])) {
    taps <- matrix(theta * set$scale, ncol = NCOL(set[["series"]] %||% 1))
    if (!is.null(set[["reducer"]])) taps <- set$reducer %*% taps
    if (is.null(set[["across"]])) taps else tcrossprod(taps, set$across)
  }
}

# The `cells` of a series of some `length` that hold the larger half of its spikes. Each has the
# `size` of its error if it is one, which is its distance from what its neighbours predict; and log
# `odds` that it is, if true spikes are exponential and errors are as spread as the `large` ones.
possible_errors <- function(x, large) {
  spikes <- abs(spikes_of(x))
  middle <- median(spikes[spikes > 0])
  cells <- which(spikes >= middle)
  law <- neighbour_law(replace(x, large != 0, NA))
  size <- x - law$mean - law$slope * (neighbour_means(x - large) - law$mean)
  count <- max(sum(large != 0), 1)
  density <- function(scale) -spikes[cells] / scale - log(scale)
  odds <- density(max(sum(abs(large)) / count, middle)) - density(middle / log(2))
  list(
    length = length(x), cells = cells, size = size[cells], large = large[cells] != 0,
    odds = pmin.int(odds + log(count / (2 * length(cells))), log(refuting_odds))
  )
}

# The `cells` of one channel that are likelier errors than not, and the `residuals` without them.
# From the large ones, each pass changes the verdicts that gain most within a window's reach. The
# noise along the kernel, however correlated, is read from what all the cells seem to be off by.
judge_errors <- function(errors, taps, set, block, residuals) {
  lags <- set$lags
  places <- sequence.default(block$segments, set$origin)
  margin <- max(abs(lags))
  by <- set$by %||% 1
  # For each cell, the sum over the outputs that read it of `x` times the `taps`.
  gather <- function(x, taps) {
    x <- replace(numeric(errors$length + 2 * margin), places + margin, x * (block$weight %||% 1))
    total <- 0
    for (l in seq_along(lags)) total <- total + taps[l] * x[errors$cells + lags[l] + margin]
    total
  }
  information <- gather(by^2, taps^2)
  seen <- information > 0
  sign <- rep.int(1, length(seen))
  changed <- which(errors$large)
  for (pass in 1:50) {
    change <- replace(numeric(errors$length), errors$cells[changed], (sign * errors$size)[changed])
    for (l in seq_along(lags)) residuals <- residuals + by * taps[l] * change[places - lags[l]]
    sign[changed] <- -sign[changed]
    score <- gather(residuals * by, taps)
    noise <- mad(score[seen] / sqrt(information[seen]), 0)^2
    fall <- -errors$size * (2 * sign * score + errors$size * information)
    gain <- fall / (2 * noise) + sign * errors$odds
    changed <- peaks_within(gain, errors$cells, diff(range(lags)))
    if (length(changed) == 0L) break
  }
  list(cells = errors$cells[sign < 0 & seen], residuals = residuals)
}

# Which positive `gains` are the greatest within some `reach` of their rising `places`?
peaks_within <- function(gains, places, reach) {
  at <- which(gains > 0)
  first <- findInterval(places[at] - reach, places[at], left.open = TRUE) + 1L
  last <- findInterval(places[at] + reach, places[at])
  best <- vapply(seq_along(at), function(i) which.max(gains[at[first[i]:last[i]]]), 1L)
  at[first - 1L + best == seq_along(at)]
}
