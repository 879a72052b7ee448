# Which random effects of a design are eliminated, as R/levels.R describes.

# The number of a model's last kernels that are random effects on one variable.
last_effects <- function(model) {
  labels <- vapply(model$kernels[random_kernels(model)], function(kernel) kernel$domain$label, "")
  as.integer(sum(cumprod(rev(labels == labels[length(labels)]))))
}

# The sizes of the kernels that are left once some are `eliminated`.
dense_sizes <- function(model, eliminated = model$eliminated %||% 0L) {
  kernel_sizes(model)[seq_len(length(model$kernels) - eliminated)]
}

# The design, with the number of kernels to be `eliminated` in its model. Folds and wide data keep
# whole Gram matrices, and a filter would mix levels that change along a curve.
plan_elimination <- function(design, controls) {
  model <- design$model
  if (!any(vapply(model$kernels, is_effect, NA))) {
    return(design)
  }
  count <- last_effects(model)
  rows <- design$block$size %||% size_limits$rows
  wanted <- all(count > 0L, controls$tune != "cv", rows >= sum(dense_sizes(model, count)))
  if (wanted && (!model$operator || keeps_level(design$block))) design$model$eliminated <- count
  sizes <- dense_sizes(design$model)
  levels <- sum(sizes[random_kernels(model)], na.rm = TRUE)
  if (levels > size_limits$solve) stop_many_levels(levels)
  check_design_size(rows, sizes, length(model$scalar_names))
  design
}

# Is each curve of a block known to keep one level of the last random effect?
keeps_level <- function(block) {
  if (is.null(block)) {
    return(FALSE)
  }
  curves <- row_curves(block)
  all(last_levels(block) == last_levels(block)[match(curves, curves)])
}

stop_many_levels <- function(levels) {
  stop_input(
    "formula", sprintf(
      "has %s levels of random effects whose cost is cubic; the limit is %s.", format_count(levels),
      format_count(size_limits$solve)
    ),
    "Drop an effect or merge its levels. ?`funkern-random` says which levels are cheap.",
    class = "size"
  )
}
