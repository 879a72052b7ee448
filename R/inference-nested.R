# The test of one fit against a larger one. It is made within the larger fit, in which the smaller
# model is a set of kernels that both have and some free directions among the rest.

# The test between two fits, whichever is the smaller.
nested_test <- function(fits, labels) {
  rows <- shared_rows(fits, labels)
  check_same_scale(fits, labels, rows)
  sizes <- vapply(fits, function(fit) length(fit$theta), 1)
  for (order in list(order(sizes), rev(order(sizes)))) {
    large <- fits[[order[2L]]]
    null <- embed_model(fits[[order[1L]]], large, rows[order])
    if (!is.null(null)) {
      shared <- rows[[order[2L]]]
      if (!is.null(rows) && length(shared) < given_count(large)) large <- refit_rows(large, shared)
      return(embedded_test(with_inference(large), null))
    }
  }
  stop_comparison(
    labels[2L], paste0(
      "and `", labels[1L], "` are not nested: neither is a special case of the other",
      if (is.null(rows)) " by its terms' names, which are all that fits without rows can show", "."
    ),
    "Use AIC() or compare_fits()."
  )
}

# Refuse two fits whose terms add up to different things.
check_same_scale <- function(fits, labels, rows) {
  scales <- lapply(fits, function(fit) {
    family <- fit$design$model$family
    c(family$link, family$variance)
  })
  offsets <- Map(function(fit, rows) fit$offset[rows] %||% (0 * rows), fits, rows %||% list(0L))
  shifted <- !is.null(rows) && !same_numbers(offsets[[1L]], offsets[[2L]])
  if (!identical(scales[[1L]], scales[[2L]]) || shifted) {
    stop_comparison(
      labels[2L], paste0("has another family, link or offset than `", labels[1L], "`."),
      "Give both the same, or use AIC() or compare_fits()."
    )
  }
}

# The `small` model within the `large` fit, or NULL if it does not lie there. It lacks the large
# one's kernels `terms` and its `random` effects. In their place, and in that of the scalar terms,
# it has the `free` directions.
embed_model <- function(small, large, rows) {
  twins <- twin_kernels(small, large, rows)
  if (any(is.na(twins[random_kernels(small$design$model)]))) {
    return(NULL)
  }
  model <- large$design$model
  added <- setdiff(seq_along(model$kernels), twins)
  terms <- setdiff(added, random_kernels(model))
  own <- smaller_directions(small, which(is.na(twins)), large$state$count)
  free <- if (is.null(rows)) {
    named <- match(small$design$model$scalar_names[!small$aliased], model$scalar_names)
    if (!anyNA(c(twins, named))) unit_columns(named, length(large$theta))
  } else {
    images <- project_rows(plain_view(small$design)$block, own)[rows[[1L]], , drop = FALSE]
    (if (!anyNA(twins)) directions_for(images, large, integer(), rows[[2L]])) %||%
      directions_for(images, large, terms, rows[[2L]], shares_variables(small, large))
  }
  if (!is.null(free)) list(terms = terms, random = setdiff(added, terms), free = free)
}

# For each kernel of the `small` fit, the same one's number in the `large` fit, or NA. A spline's
# knots follow the rows, so if those differ its name, and any `df`, must do.
twin_kernels <- function(small, large, rows) {
  fits <- list(small, large)
  blocks <- if (!is.null(rows)) lapply(fits, function(fit) plain_view(fit$design)$block)
  image <- function(side, k) {
    columns <- kernel_columns(fits[[side]]$design$model)[[k]]
    mixture <- replace(0 * fits[[side]]$theta, columns, cos(seq_along(columns)^2))
    block_forward(blocks[[side]], mixture)[rows[[side]]]
  }
  moved <- given_count(small) != given_count(large)
  vapply(seq_along(small$design$model$kernels), function(k) {
    kernel <- small$design$model$kernels[[k]]
    Position(function(j) {
      other <- large$design$model$kernels[[j]]
      named <- identical(kernel$name, other$name)
      if (is.null(rows)) {
        return(named && identical(kernel$domain$grid, other$domain$grid))
      }
      sized <- length(kernel$domain$grid) == length(other$domain$grid)
      if (all(named, moved, is_effect(kernel))) {
        return(sized || !isTRUE(kernel$domain$fixed))
      }
      sized && same_numbers(image(1L, k), image(2L, j))
    }, seq_along(large$design$model$kernels))
  }, 1L)
}

# A fit's scalar columns and some of its kernels, as directions. A kernel with more points than a
# quarter of the `count` of rows is stood for by its smoothest functions and its estimate.
smaller_directions <- function(fit, kernels, count) {
  model <- fit$design$model
  width <- length(fit$theta)
  most <- max(min(count %/% (4 * max(length(kernels), 1)), 512), 2)
  parts <- lapply(kernels, function(k) {
    columns <- kernel_columns(model)[[k]]
    basis <- smooth_probes(model$kernels[[k]]$domain, most)
    if (length(columns) > most) basis <- cbind(basis, fit$theta[columns])
    embed_basis(basis, columns, width)
  })
  do.call(cbind, c(list(unit_columns(which(!fit$aliased), width)), parts))
}

# Directions among a fit's scalars and some of its kernels that have these `images` on its `rows`;
# or NULL if there are none. Columns that outnumber the rows can have any images, which then count
# only if they are `plausible`.
directions_for <- function(images, fit, kernels, rows, plausible = TRUE) {
  model <- fit$design$model
  columns <- c(which(!fit$aliased), unlist(kernel_columns(model)[kernels]))
  if (ncol(images) == 0L || length(columns) == 0L) {
    return(if (ncol(images) == 0L) matrix(0, length(fit$theta), 0L))
  }
  if (length(columns) >= length(rows) && !plausible) {
    return(NULL)
  }
  view <- set_view(new_view(fit$design, centring = fit$state$centring))
  block <- view$block
  block[c("columns", "eliminated")] <- list(block$columns[c(1L, kernels + 1L)], NULL)
  block$weight <- replace(numeric(block$size), rows, (block$weight[rows] %||% 1) > 0)
  level <- if (model$intercept) colMeans(images) else numeric(ncol(images))
  targets <- matrix(0, block$size, ncol(images))
  targets[rows, ] <- images - rep(level, each = length(rows))
  found <- exact_coefficients(block, targets * block$weight)
  if (!is.null(found)) {
    columns <- c(seq_along(fit$aliased), unlist(kernel_columns(model)[kernels]))
    found <- embed_basis(found, columns, length(fit$theta))
    found <- uncentre(list(centers = view_centers(view)), found)
    found[1L, ] <- found[1L, ] + level
    found
  }
}

# Coefficients that give a block's rows some `targets`, or NULL if they miss any by over a
# ten-thousandth of its size. That allows for what a Gram matrix loses to rounding.
exact_coefficients <- function(block, targets) {
  width <- block_width(block)
  if (block$size < width) {
    x <- t(block_rows(block, seq_len(block$size))) * block$weight
    solved <- solve_semidefinite(tcrossprod(x), targets)
    found <- crossprod(x, solved)
  } else {
    products <- vapply(seq_len(ncol(targets)), function(k) {
      block_adjoint(block, targets[, k])
    }, numeric(width))
    found <- solve_semidefinite(block_gram(block), matrix(products, width))
  }
  missed <- colSums((project_rows(block, found) * block$weight - targets)^2)
  if (all(missed <= 1e-8 * colSums(targets^2))) found
}

# Does the `large` fit read every variable that the `small` one does?
shares_variables <- function(small, large) {
  variables <- function(fit) all.vars(fit$blueprint[["formula"]] %||% fit$call)
  all(variables(small) %in% variables(large))
}

# The test of a `null` model from `embed_model()`. Its two parts are joined by Bonferroni's rule.
embedded_test <- function(fit, null) {
  tests <- rbind(
    if (length(null$terms)) joint_score_test(fit, null) else contrast_test(fit, null$free),
    if (length(null$random)) variance_test(fit, null$random)
  )
  if (is.null(tests)) {
    return(c(statistic = NA_real_, p.value = NA))
  }
  best <- tests[order(tests[, "p.value"])[1L], ]
  replace(best, "p.value", min(best[["p.value"]] * nrow(tests), 1))
}

# The Wald test that the scalar coefficients lie along the `free` directions; NULL if those are all.
contrast_test <- function(fit, free) {
  columns <- which(!fit$aliased)
  se <- pmax.int(combine_coefficients(fit, columns)$se, 1e-150)
  decomposed <- qr(free[columns, , drop = FALSE] / se)
  contrasts <- qr.Q(decomposed, complete = TRUE)[, seq_along(se) > decomposed$rank, drop = FALSE]
  involved <- rowSums(contrasts^2) > 1e-10
  if (ncol(contrasts) == 0L) {
    return(NULL)
  }
  if (sum(involved) == ncol(contrasts)) {
    return(wald_test(fit, columns[involved]))
  }
  df <- 1 / colSums(contrasts^2 / fit$inference$scalar_df)
  combine <- function(x) crossprod(contrasts / se, x)
  wald_test(fit, columns, combine, df)
}

# The score test of the kernels that a `null` model lacks, and of any such scalar terms, which weigh
# as much as a kernel's first cosine. An intercept is never tested.
joint_score_test <- function(fit, null) {
  plan <- fit$inference$pass$plan
  moments <- fit$inference$moments
  free <- uncentre(list(centers = -plan$centers), null$free)
  if (fit$design$model$intercept) {
    free[1L, ] <- 0
    free <- cbind(unit_columns(1L, nrow(free)), free)
  }
  free <- orthonormal_directions(moments, free)
  scalars <- plan$basis[, seq_len(plan$scalars), drop = FALSE]
  # The scalar directions that the null model leaves out wholly or in part.
  if (plan$scalars > 0L) {
    left <- symmetric_eigen(crossprod(crossprod(free, gram_times(moments, scalars))))
    scalars <- scalars %*% left$vectors[, left$values < 1 - 1e-6, drop = FALSE]
  }
  probes <- test_probes(fit, null$terms)
  weight <- c(rep.int(1, ncol(scalars)), attr(probes, "weight"))
  sizes <- pmax.int(diagonal(gram_within(moments, probes)), 1e-280)
  sizes <- ave(sizes, attr(probes, "term"), FUN = max)
  probes <- structure(cbind(scalars, scale_columns(probes, 1 / sqrt(sizes))), weight = weight)
  score_test(fit, c(null$terms, 0L), probes, free)
}
