# Divide a block's rows into folds. Folds are the user's labels, else whole groups, else whole
# curves, else stretches of rows. A stretch is scored only on rows at least `gap` from the rest, or
# on its middle half if that is more, and each fold has `turns` of them. It gives, for each fold,
# two vectors of flags: the rows `held` out, and those `scored`.
fold_masks <- function(block, count, labels = TRUE, gap = 0L, mode = "logical", turns = 1L) {
  fold <- if (labels) block$fold
  # Whole curves are dealt by their segments, which are far fewer than their rows.
  by_segment <- is.null(fold) && is.null(block$group) && !is.null(block$segments)
  if (is.null(fold)) {
    unit <- block$group %||% block$curve %||% seq_len(block$size)
    unit <- match(unit, unique(unit))
    if (!is.null(block$segments) && max(unit, 0L) < count) {
      return(stretch_masks(block$size, count, gap, turns))
    }
    fold <- (unit - 1L) %% count + 1L
  }
  lapply(seq_len(count), function(k) {
    held <- as.vector(fold == k, mode)
    if (by_segment) held <- rep.int(held, block$segments)
    list(held = held, scored = held)
  })
}

# Each row's fold, when its `unit` is dealt one of a run of `count`. Runs start at folds with no
# period, or a table sorted by subject and visit would lose a whole visit to each fold.
dealt_folds <- function(unit, count) {
  unit <- match(unit, unique(unit)) - 1L
  turn <- ((unit %/% count)^2 * 0.6180339887498949) %% 1
  as.integer(unit + floor(turn * count)) %% as.integer(count) + 1L
}

# Folds that take consecutive stretches of rows in turn.
stretch_masks <- function(size, count, gap, turns) {
  pieces <- count * turns
  gap <- min(gap, size %/% (4L * pieces))
  lengths <- diff((as.double(size) * (0:pieces)) %/% pieces)
  lapply(seq_len(count), function(k) {
    own <- rep_len(seq_len(count), pieces) == k
    scored <- rep.int(rbind(FALSE, own, FALSE), rbind(gap, lengths - 2 * gap, gap))
    list(held = rep.int(own, lengths), scored = scored)
  })
}

# The stretches that each of `count` folds of a fit needs. A smooth of time cannot be carried across
# a long one, so there are two for each degree of freedom of any smooth or long scalar term.
fold_turns <- function(fit, count) {
  smooth <- vapply(fit$design$model$kernels, inherits, NA, "funkern_smooth")
  columns <- tabulate(fit$assign %||% 0L)
  edf <- max(fit$tuning$term_edf[smooth], columns[columns >= 10L], 0)
  as.integer(max(min(ceiling(2 * edf / count), fit$state$count / fit$state$curves / 4 / count), 1))
}
