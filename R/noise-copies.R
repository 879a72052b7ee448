# Rows that copy another, as in a bootstrap sample or in repeated scans of one specimen. They say
# nothing more of the noise, and a fit through the other rows would have a likelihood without bound.

# The curves of two rows are compared in this many mixtures of their columns.
copy_mixtures <- 8L

# A code for each used row of a job, which copies share. A fit through the rest takes as many
# coefficients as rows, so from ten times that they are not sought, and the result is NULL.
copy_codes <- function(job) {
  block <- job$view$block
  possible <- !job$model$operator && is.null(job$controls$family) &&
    job$moments$count < 10 * job$width && (is.null(block) || anyDuplicated(block$y) > 0L)
  sizes <- if (possible) lengths(job$columns) * !vapply(job$model$kernels, is_effect, NA)
  if (sum(sizes) == 0L) {
    return(NULL)
  }
  # Each term's mixtures start afresh, so that the order of the terms plays no part.
  at <- unlist(job$columns[sizes > 0L])
  scale <- (job$squares > 1e-20 * job$centers^2)[at] / sqrt(job$squares[at] + 1e-290)
  mixtures <- scale * cos(tcrossprod(sequence(sizes)^2, seq_len(copy_mixtures)))
  keys <- do.call(rbind, each_block(job$view, row_keys, embed_basis(mixtures, at, job$width)))
  code_copies(keys[, 1L], keys[, -1L, drop = FALSE])
}

# Groups of a fit's rows that a fold must hold whole, or a copy would train for its twin; else NULL.
copy_groups <- function(fit) {
  block <- fit$design$block
  if (fit$design$model$operator || anyDuplicated(block$y) == 0L) {
    return(NULL)
  }
  view <- new_view(fit$design)
  codes <- if (is.null(fit$controls$family)) copy_codes(new_job(view, fit$controls, NULL, FALSE))
  if (anyDuplicated(codes)) replace(-seq_len(block$size), used_rows(block), codes)
}

# For each used row, its response and then its mixtures.
row_keys <- function(block, mixtures) {
  cbind(block$y, project_rows(block, mixtures))[used_rows(block), , drop = FALSE]
}

# A copy has the response `y` of another row, and under a tenth of the usual squared distance from
# it in the whitened `x`. Unrelated rows are that near once in a thousand. Ties may be chance, so
# they count only up to a distance within which they outnumber the rows that differ.
code_copies <- function(y, x) {
  x <- x - rep(colMeans(x), each = nrow(x))
  axes <- symmetric_eigen(crossprod(x))
  kept <- axes$values > 1e-12 * max(axes$values)
  x <- x %*% scale_columns(axes$vectors[, kept, drop = FALSE], 1 / sqrt(axes$values[kept]))
  neighbours <- function(order) {
    list(apart = row_squares(diff(x[order, , drop = FALSE])), tied = diff(y[order]) == 0)
  }
  by_response <- order(y, rowSums(x))
  ties <- neighbours(by_response)
  near <- which(ties$tied & ties$apart < 0.2 * sum(kept) / nrow(x))
  near <- near[order(ties$apart[near])]
  all <- neighbours(order(rowSums(x)))
  others <- findInterval(ties$apart[near] + 1e-12 / nrow(x), sort.int(all$apart[!all$tied]))
  copies <- near[seq_len(max(which(others < seq_along(near)), 0L))] + 1L
  cumsum(!seq_along(y) %in% copies)[order(by_response)]
}
