# The normal equations of each fold's training and test rows. Under the Huber loss the response is
# the pilot fit plus its clipped, rescaled residuals, so that wild rows can mislead neither the
# training nor the test.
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
    job$view, block_fold_moments, count, max(integral_sizes(job$model), 1L),
    is.null(job$moments$gram), target[c("theta", "loss")]
  )
}

# One block's part of `fold_moments()`.
block_fold_moments <- function(block, count, gap, wide, target) {
  y <- block$y
  if (target$loss$kind != "squared") {
    y <- block_forward(block, target$theta) + working_residuals(block, target$theta, target$loss)
  }
  whole <- if (!wide) block_gram(block)
  sums <- function(mask, gram) {
    weight <- mask * (block$weight %||% 1)
    c(gram, list(b = block_adjoint(block, y, weight), yy = sum(weight * y^2)))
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

# The squared error on a fold's test rows, for each column of coefficients.
test_error <- function(test, theta) {
  change <- .colSums(theta * (gram_times(test, theta) - 2 * test$b), nrow(theta), ncol(theta))
  pmax.int(test$yy + change, 1e-15 * test$yy, 1e-290)
}

# The ridges of a fold that trains on a `share` of the rows. A factor level may lie wholly in the
# rows that are held out, so each column of the `basis` gets a slight one.
training_ridge <- function(job, basis, ridge, share) {
  share * ridge + 1e-10 * colSums(basis * gram_times(job$moments, basis))
}

# For each fold, each kernel's local problem on the training rows, with their `share` of all the
# rows and the `test` moments.
fold_problems <- function(job, estimate) {
  system <- surroundings(job, estimate)
  lapply(fold_moments(job, estimate), function(fold) {
    share <- fold$train$share[1L] / fold$train$share[2L]
    trained <- factorise_system(replace(system, c("gram", "ridge"), list(
      gram_within(fold$train, system$basis), training_ridge(job, system$basis, system$ridge, share)
    )))
    locals <- local_problems(job, trained, fold$train, fold$train)
    lapply(locals, c, list(share = share, test = fold$test))
  })
}

# A function that cross-validates ridges, with a column for each prior of some `sets`.
ridge_validator <- function(local, sets) {
  paths <- spread(lapply(local$folds, `[`, c("moments", "columns", "link")), factorise_paths, sets)
  tests <- lapply(local$folds, function(fold) lapply(sets, set_test, fold))
  function(ridges) {
    local$size * log(Reduce(`+`, Map(fold_errors, local$folds, paths, tests, list(ridges))))
  }
}

# A fold's test moments for the coefficients of a set of priors, which the rest of the model
# follows.
set_test <- function(set, fold) {
  basis <- if (is.matrix(set$basis)) set$basis else diag(set$basis, length(set$basis))
  rest <- fold$whitened(cbind(fold$effects))
  moves <- -fold$whitened(fast_cross(fold$link, basis))
  moves[fold$columns, ] <- moves[fold$columns, ] + basis
  list(
    gram = gram_within(fold$test, moves), yy = test_error(fold$test, rest),
    b = drop(fast_cross(moves, fold$test$b - gram_times(fold$test, rest)))
  )
}

fold_errors <- function(fold, paths, tests, ridges) {
  vapply(seq_len(ncol(ridges)), function(m) {
    coef <- .Call(ffi_path_solve, paths, fold$b, m, fold$share * ridges[, m], serial_runtime())
    test <- tests[[paths$of_set[m]]]
    test_error(test, embed_basis(paths$priors[[m]] * coef, seq_len(nrow(coef)), length(test$b)))
  }, numeric(nrow(ridges)))
}
