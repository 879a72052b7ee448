#' Divide a block's rows into folds
#'
#' Folds are the user's labels, else whole groups, else whole curves, else stretches of rows. A
#' stretch is scored only on rows at least `gap` from the rest, or on its middle half if that is
#' more.
#'
#' @param block List made by `new_block()`.
#' @param count Integer: the number of folds.
#' @param labels Flag: use the block's own fold labels?
#' @param gap Integer.
#' @param mode String: the type of flags for whole curves. As doubles they serve as weights.
#' @return For each fold, two vectors of flags: the rows `held` out, and those `scored`.
#' @noRd
fold_masks <- function(block, count, labels = TRUE, gap = 0L, mode = "logical") {
  fold <- if (labels) block$fold
  # Whole curves are dealt by their segments, which are far fewer than their rows.
  by_segment <- is.null(fold) && is.null(block$group) && !is.null(block$segments)
  if (is.null(fold)) {
    unit <- block$group %||% block$curve %||% seq_len(block$size)
    unit <- match(unit, unique(unit))
    if (!is.null(block$segments) && max(unit, 0L) < count) {
      return(stretch_masks(block$size, count, gap))
    }
    fold <- (unit - 1L) %% count + 1L
  }
  lapply(seq_len(count), function(k) {
    held <- as.vector(fold == k, mode)
    if (by_segment) held <- rep.int(held, block$segments)
    list(held = held, scored = held)
  })
}

#' Folds that are consecutive stretches of rows
#'
#' @param size Integer: the number of rows.
#' @inheritParams fold_masks
#' @noRd
stretch_masks <- function(size, count, gap) {
  gap <- min(gap, size %/% (4L * count))
  ends <- (as.double(size) * (0:count)) %/% count
  between <- function(from, to) rep.int(c(FALSE, TRUE, FALSE), c(from, to - from, size - to))
  lapply(seq_len(count), function(k) {
    list(held = between(ends[k], ends[k + 1L]), scored = between(ends[k] + gap, ends[k + 1L] - gap))
  })
}

#' The normal equations of each fold's training and test rows
#'
#' Under the Huber loss the response is the pilot fit plus its clipped, rescaled residuals, so that
#' wild rows can mislead neither the training nor the test.
#'
#' @param job List made by `new_job()`.
#' @param target List: the pilot's `theta`, `gamma` and `curvature`.
#' @noRd
fold_moments <- function(job, target) {
  if (is.null(job$view)) {
    stop_input("tune", "cannot be \"cv\" for normal equations.", "Fit from `u` and `f` instead.")
  }
  labelled <- job$view$fold_count > 0L
  units <- if (job$moments$groups > 0 && !labelled) job$moments$groups else job$moments$count
  count <- if (labelled) job$view$fold_count else job$controls$folds %||% min(5L, units)
  if (count < 2L || count > units) {
    stop_input(
      "folds", paste0("makes ", count, " folds of ", units, " rows or groups."),
      "Use at least two folds, and no more than there are rows or groups."
    )
  }
  # Each fold holds a flag per row.
  if (count * as.double(job$view$block$size %||% 0) > size_limits$rows / 2) {
    stop_input(
      "folds", paste0("makes ", count, " folds, too many to hold for this many rows."),
      "Use 5 or 10 folds, or tune = \"gcv\" in place of leaving out one row at a time.",
      class = "size"
    )
  }
  over_blocks(
    job$view, block_fold_moments, count, max(kernel_sizes(job$model)), is.null(job$moments$gram),
    target[c("theta", "gamma", "curvature")]
  )
}

#' One block's part of `fold_moments()`
#'
#' @inheritParams fold_masks
#' @param wide Flag: keep rows in place of Gram matrices?
#' @inheritParams fold_moments
#' @noRd
block_fold_moments <- function(block, count, gap, wide, target) {
  y <- block$y
  if (is.finite(target$gamma)) {
    r <- block_residuals(block, target$theta)
    psi <- r * huber_weights(block, r, target$gamma)
    y <- block_forward(block, target$theta) + psi / target$curvature
  }
  whole <- if (!wide) block_gram(block)
  sums <- function(mask, gram) {
    weight <- mask * (block$weight %||% 1)
    c(gram, list(b = block_adjoint(block, y, Inf, weight), yy = sum(weight * y^2)))
  }
  lapply(fold_masks(block, count, gap = gap), function(mask) {
    test <- masked_gram(mask$scored, block, wide)
    train <- if (wide || !identical(mask$held, mask$scored)) {
      masked_gram(!mask$held, block, wide)
    } else {
      list(gram = whole - test$gram)
    }
    train$share <- c(sum(!mask$held), block$size)
    list(train = sums(!mask$held, train), test = sums(mask$scored, test))
  })
}

#' The squared error on a fold's test rows, for each column of coefficients
#'
#' @param test List: a fold's test moments.
#' @param theta Double matrix.
#' @noRd
test_error <- function(test, theta) {
  pmax(test$yy + colSums(theta * (gram_times(test, theta) - 2 * test$b)), 1e-15 * test$yy, 1e-290)
}

#' The unpenalised directions that a fold's training rows determine
#'
#' A factor level may lie wholly in the fold that is held out, so each gets a slight ridge.
#'
#' @param job List made by `new_job()`.
#' @param others List: the `basis` of all else in the model, and each column's `ridge`.
#' @param share Number: the training rows' share of all rows.
#' @noRd
training_ridge <- function(job, others, share) {
  squares <- colSums(others$basis * gram_times(job$moments, others$basis))
  others$ridge <- share * others$ridge + 1e-10 * squares
  others
}

#' A function that cross-validates a kernel's ridges
#'
#' @param job List made by `new_job()`.
#' @inheritParams choose_ridges
#' @noRd
ridge_validator <- function(job, request) {
  folds <- lapply(fold_moments(job, request), function(fold) {
    share <- fold$train$share[1L] / fold$train$share[2L]
    c(fold, list(share = share, others = training_ridge(job, request[c("basis", "ridge")], share)))
  })
  folds <- spread(folds, factorise_fold, request$paths[c("first", "families")])
  function(ridges) request$size * log(Reduce(`+`, lapply(folds, fold_errors, ridges)))
}

#' Replace a fold's training moments by their paths
#'
#' @param fold List: a fold's moments, and `others`.
#' @param kernel List: the kernel's `first` column and its `families`.
#' @noRd
factorise_fold <- function(fold, kernel) {
  paths <- .Call(ffi_factorise_paths, kernel, fold$train, fold$others, serial_runtime())
  list(paths = paths %||% stop_collinear(), b = fold$train$b, test = fold$test, share = fold$share)
}

#' A fold's test errors
#'
#' @param fold List made by `factorise_fold()`.
#' @param ridges Double matrix with a column per path.
#' @noRd
fold_errors <- function(fold, ridges) {
  vapply(seq_len(ncol(ridges)), function(k) {
    shrunk <- fold$share * ridges[, k]
    test_error(fold$test, .Call(ffi_path_solve, fold$paths, fold$b, k, shrunk, serial_runtime()))
  }, numeric(nrow(ridges)))
}
