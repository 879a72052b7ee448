# The screening stage: gross errors lie beyond a gap, whereas a tail is continuous. Rows are named
# by a *selection*: a list with, for each block, the sorted numbers of some of its rows.

# Does a fit with these controls screen its rows?
screens <- function(controls) {
  reused <- controls$reused
  chosen <- if (is.null(reused)) !is.numeric(controls$gamma) else isTRUE(reused$choices$screens)
  isTRUE(controls$screen) && chosen && !is_squared(controls)
}

# The pilot of the design less its gross errors. If there are any, its design has a `screen`.
screen_design <- function(design, controls) {
  design$screen <- NULL
  whole <- plain_view(design)
  inputs <- wild_inputs(whole, controls$shared)
  screen <- refute_inputs(whole, controls, inputs$wild)
  pilot <- sift_responses(whole, controls, screen)
  spikes <- refute_spikes(whole, controls, inputs, screen, pilot)
  if (!is.null(spikes)) pilot <- sift_responses(whole, controls, spikes)
  pilot$design <- narrow_smooths(label_screen(pilot$design))
  pilot
}

# A smooth whose far values were all set aside is shown over the rest.
narrow_smooths <- function(design) {
  if (is.null(design$screen)) {
    return(design)
  }
  far <- vapply(design$model$kernels, function(kernel) !is.null(kernel$domain[["usual"]]), NA)
  if (any(far)) far <- far & over_blocks(plain_view(design), block_far_counts) == 0
  for (k in which(far)) {
    domain <- design$model$kernels[[k]]$domain
    shown <- seq(domain$usual[1L], domain$usual[2L], length.out = length(domain$shown))
    design$model$kernels[[k]]$domain$shown <- shown
  }
  design
}

block_far_counts <- function(block) {
  vapply(block$columns[-1L], function(set) sum(set[["excess"]] * (block$weight %||% 1) > 0), 1)
}

# The rows that a screen sets aside in chunks need their `labels` kept.
label_screen <- function(design) {
  if (!is.null(design$screen) && !is.null(design$chunks)) {
    whole <- plain_view(replace(design, "screen", list(NULL)))
    design$screen$labels <- unlist(each_block(whole, chunk_labels, design$screen$rows))
  }
  design
}
