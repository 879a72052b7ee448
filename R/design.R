# Past these, one factorisation takes minutes and gigabytes.
size_limits <- list(solve = 5000, grid = 1e6, rows = 1e9)

# A design is a model and its rows. The model has `scalar_names`, `intercept`, `response`,
# `spacing`, `operator`, and `kernels` from `term_kernel()`. Rows in chunks are made by the function
# that `prepare` names, from a piece and the `blueprint`.
new_design <- function(model, block) {
  check_design_size(block$size, integral_sizes(model), length(model$scalar_names))
  list(model = model, block = block)
}

chunked_design <- function(model, chunks, prepare, blueprint) {
  check_design_size(size_limits$rows, integral_sizes(model), length(model$scalar_names))
  list(model = model, chunks = chunks, prepare = prepare, blueprint = blueprint)
}

# The number of grid points of each kernel.
kernel_sizes <- function(model) {
  sizes <- integer()
  for (kernel in model$kernels) sizes <- c(sizes, length(kernel$domain$grid))
  sizes
}

# The points along s of each kernel that rows integrate.
integral_sizes <- function(model) {
  vapply(Filter(Negate(is_effect), model$kernels), function(kernel) {
    length(kernel$domain$sides$s$shown %||% kernel$domain$grid)
  }, 1L)
}

# The places of each kernel's values among the coefficients.
kernel_columns <- function(model) {
  columns <- list()
  last <- length(model$scalar_names)
  for (size in kernel_sizes(model)) {
    columns <- c(columns, list(last + seq_len(size)))
    last <- last + size
  }
  columns
}

kernel_names <- function(model) {
  names <- character()
  for (kernel in model$kernels) names <- c(names, kernel$name)
  names
}

# For each pool, the numbers of its kernels.
pool_members <- function(model) {
  pooled <- which(vapply(model$kernels, function(kernel) isTRUE(kernel$pooled), NA))
  if (length(pooled)) split(pooled, vapply(model$kernels[pooled], `[[`, 0L, "term"))
}

# Refuse a problem with too many `rows`, points of its kernels or scalar columns.
check_design_size <- function(rows, kernel_sizes, scalars = 0) {
  width <- sum(kernel_sizes) + scalars
  if (rows > size_limits$rows) {
    stop_input(
      "data",
      sprintf("has %s rows; the limit is %s.", format_count(rows), format_count(size_limits$rows)),
      "Give it in pieces, with chunks().",
      class = "size"
    )
  }
  limit <- if (rows > size_limits$solve) size_limits$solve else size_limits$grid
  if (sum(kernel_sizes) > limit + 1 || width > limit + 1000) {
    stop_input(
      "grid",
      paste0(
        "is too fine: the model has ", format_count(width), " coefficients, and the limit for ",
        "this many rows is ", format_count(limit), " grid points and 1,000 scalar columns."
      ),
      "Coarsen the curves with curve_resample(), or shorten the kernel's support.",
      class = "size"
    )
  }
}

# The same before factors are expanded, for `n` rows and functional terms of these `sizes`, each
# with the codings of its `by`. The counts are lower bounds, so `new_design()` checks again.
check_model_size <- function(n, sizes, by, scalars) {
  check_design_size(n, sizes)
  codings <- c(scalars$codings, unlist(by, recursive = FALSE))
  if (length(codings) == 0L) {
    return(invisible())
  }
  widths <- function(codings) {
    vapply(codings, function(coding) {
      coding$width %||% ncol(coding$contrasts) %||% (length(coding$levels) - 1)
    }, 0)
  }
  members <- asplit(attr(scalars$terms, "factors") %||% matrix(0L, 0L, 0L), 2L)
  columns <- vapply(members, function(inside) prod(widths(scalars$codings[inside > 0L])), 0)
  copies <- vapply(by, function(codings) prod(widths(codings)), 0)
  tryCatch(check_design_size(n, sizes * copies, sum(columns)), funkern_error_size = function(e) {
    widest <- codings[which.max(widths(codings))]
    count <- length(widest[[1L]]$levels)
    if (count == 0L) stop(e)
    stop_input(
      names(widest), paste0("has ", counted(count, "level"), ", which make the model too large."),
      "If it labels rows that belong together, use (1 | id) or `groups =`; else merge levels.",
      class = "size"
    )
  })
}
