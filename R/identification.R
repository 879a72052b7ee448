#' A fit's Gram matrix, from a pass over the data only if none is at hand
#'
#' @param fit A `funkern_fit`.
#' @return List holding `gram` or `rows`.
#' @noRd
fit_gram <- function(fit) {
  fit$inference$moments %||% fit$state$moments %||% fit_job(fit, list(method = "tikhonov"))$moments
}

#' The density of the exploration measure on each kernel's grid
#'
#' @param model List, as for `new_design()`.
#' @param moments List made by `fit_gram()`.
#' @param terms Integer vector: the kernels.
#' @return List of double vectors.
#' @noRd
exploration_densities <- function(model, moments, terms = seq_along(model$kernels)) {
  squares <- gram_diagonal(moments) - rowSums(mean_link(moments, model$intercept)^2)
  columns <- kernel_columns(model)
  job <- list(model = model, controls = list(measure = "exploration"))
  lapply(terms, function(k) {
    own <- squares[columns[[k]]]
    if (is_effect(model$kernels[[k]])) rep.int(1, length(own)) else job_density(job, k, own)
  })
}

#' The part of each kernel that the data cannot identify
#'
#' @inheritParams fit_gram
#' @return List with, for each kernel, the grid points that are `unexplored`, its `size`, and the
#'   `null_dimension` of its normal matrix once the scalar terms are taken out.
#' @noRd
identification <- function(fit) {
  model <- fit$design$model
  moments <- fit_gram(fit)
  scalars <- which(!fit$aliased)
  parts <- Map(function(kernel, columns, density) {
    rank <- length(columns)
    if (!is_effect(kernel)) {
      rank <- gram_rank(moments, c(scalars, columns[density > 0])) - length(scalars)
    }
    list(
      unexplored = kernel$domain$grid[density == 0 & !is_surface(kernel)],
      size = length(columns),
      null_dimension = length(columns) - max(rank, 0L)
    )
  }, model$kernels, kernel_columns(model), exploration_densities(model, moments))
  setNames(parts, kernel_names(model))
}

#' The numerical rank of some columns
#'
#' A column counts if the others leave more than a millionth of its norm: the square of anything
#' less is lost in a Gram matrix's rounding.
#'
#' @param moments List holding `gram` or `rows`.
#' @param columns Integer vector, of columns that are not zero.
#' @noRd
gram_rank <- function(moments, columns) {
  scale <- 1 / sqrt(gram_diagonal(moments)[columns])
  square <- if (is.null(moments$gram) && ncol(moments$rows) < length(columns)) {
    fast_cross(moments$rows[columns, , drop = FALSE] * scale)
  } else {
    gram_within(moments, replace(numeric(max(columns)), columns, scale), seq_len(max(columns)))
  }
  tolerance <- 1e-12 * max(diagonal(square))
  # chol() warns whenever the rank falls short.
  attr(suppressWarnings(chol(square, pivot = TRUE, tol = tolerance)), "rank")
}
