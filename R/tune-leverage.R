# The multiples of the likelihood's lambda that are checked.
lambda_multiples <- 10^seq(0, 1.5, by = 0.25)

#' The logarithm of the multiple of lambda that leave-one-out errors favour
#'
#' @inheritParams grouped_size
#' @noRd
left_out_step <- function(work, estimate) {
  tuned <- which(vapply(work$parts, function(part) is.null(part$lambda %||% part$fixed), NA))
  errors <- over_blocks(
    work$job$view, block_left_out_errors, estimate[c("theta", "gamma", "curvature")],
    stronger_fits(estimate, estimate$ridge * (estimate$owner %in% tuned)),
    work$job$moments$count / estimate$size
  )
  # The weights are those of a tempered likelihood, with a prior that leans to the present lambda.
  weight <- ((min(errors) + 1e-300) / (errors + 1e-300))^(estimate$size / 4) / lambda_multiples^0.5
  sum(weight * log(lambda_multiples)) / sum(weight)
}

#' The fits at each multiple of lambda, in a basis that makes them all diagonal
#'
#' @inheritParams grouped_size
#' @param ridge Double vector: the part of the penalty that is multiplied.
#' @return List: the `basis`; and with a column per multiple, each coefficient's `shrinkage` from
#'   its present value, and the amount `lost`.
#' @noRd
stronger_fits <- function(estimate, ridge) {
  inverse <- divide(diag(length(ridge)), estimate$factor)
  axes <- .Call(ffi_eigen, cross_product(inverse * sqrt(ridge)), serial_runtime())
  shrinkage <- 1 / (1 + tcrossprod(axes$values, lambda_multiples - 1))
  coef <- drop(crossprod(axes$vectors, estimate$factor %*% estimate$coef))
  list(
    basis = product(estimate$basis, product(inverse, axes$vectors)), shrinkage = shrinkage,
    lost = coef * (1 - shrinkage)
  )
}

#' A block's sums of squared leave-one-out errors of the pseudo-response
#'
#' @inheritParams block_score
#' @param estimate List: `theta`, `gamma` and `curvature`.
#' @param fits List made by `stronger_fits()`.
#' @param copies Number: how many rows are worth one.
#' @noRd
block_left_out_errors <- function(block, estimate, fits, copies) {
  r <- block_residuals(block, estimate$theta)
  r <- r * huber_weights(block, r, estimate$gamma) / estimate$curvature
  errors <- numeric(length(lambda_multiples))
  for (index in row_pieces(block)) {
    weight <- block$weight[index] %||% 1
    rows <- cross_product(block_rows(block, index), fits$basis)
    leverage <- pmin.int(weight * copies * rows^2 %*% fits$shrinkage, 0.999)
    errors <- errors + colSums(weight * ((r[index] + rows %*% fits$lost) / (1 - leverage))^2)
  }
  errors
}
