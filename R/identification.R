# A fit's `gram` matrix or `rows`, from a pass over the data only if none is at hand.
fit_gram <- function(fit) {
  fit$inference$moments %||% fit$state$moments %||% fit_job(fit, list(method = "tikhonov"))$moments
}

# The density of the exploration measure on each kernel's grid.
exploration_densities <- function(model, moments, terms = seq_along(model$kernels)) {
  squares <- gram_diagonal(moments) - rowSums(mean_link(moments, model$intercept)^2)
  columns <- kernel_columns(model)
  job <- list(model = model, controls = list(measure = "exploration"))
  lapply(terms, function(k) {
    own <- squares[columns[[k]]]
    if (is_effect(model$kernels[[k]])) rep.int(1, length(own)) else job_density(job, k, own)
  })
}

# For each kernel: its `size`, the grid points that are `unexplored`, and the `null_dimension` of
# its normal matrix once the scalar terms are taken out.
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
