# Rows that copy another, as in a bootstrap sample or in repeated scans of one specimen. They say
# nothing more of the noise, and a fit through the other rows would have a likelihood without bound.

# The curves of two rows are compared in this many mixtures of their columns.
copy_mixtures <- 8L

# How many rows of a job are copies. A fit through the rest takes as many coefficients as rows, so
# from ten times that they are not sought.
copied_rows <- function(job) {
  block <- job$view$block
  possible <- !job$model$operator && is.null(job$controls$family) &&
    job$moments$count < 10 * job$width && (is.null(block) || anyDuplicated(block$y) > 0L)
  sizes <- if (possible) lengths(job$columns) * !vapply(job$model$kernels, is_effect, NA)
  if (sum(sizes) == 0L) {
    return(0)
  }
  # Each term's mixtures start afresh, so that the order of the terms plays no part.
  at <- unlist(job$columns[sizes > 0L])
  scale <- (job$squares > 1e-20 * job$centers^2)[at] / sqrt(job$squares[at] + 1e-290)
  mixtures <- scale * cos(tcrossprod(sequence(sizes)^2, seq_len(copy_mixtures)))
  keys <- do.call(rbind, each_block(job$view, row_keys, embed_basis(mixtures, at, job$width)))
  count_copies(keys[, 1L], keys[, -1L, drop = FALSE])
}

# For each used row, its response and then its mixtures.
row_keys <- function(block, mixtures) {
  cbind(block$y, project_rows(block, mixtures))[used_rows(block), , drop = FALSE]
}

# A copy has the response `y` of another row, and under a tenth of the usual squared distance from
# it in the whitened `x`. Unrelated rows are that near once in a thousand. Ties may be chance, so
# they count only up to a distance within which they outnumber the rows that differ.
count_copies <- function(y, x) {
  x <- x - rep(colMeans(x), each = nrow(x))
  axes <- symmetric_eigen(crossprod(x))
  kept <- axes$values > 1e-12 * max(axes$values)
  x <- x %*% scale_columns(axes$vectors[, kept, drop = FALSE], 1 / sqrt(axes$values[kept]))
  neighbours <- function(order) {
    list(apart = row_squares(diff(x[order, , drop = FALSE])), tied = diff(y[order]) == 0)
  }
  ties <- neighbours(order(y, rowSums(x)))
  near <- sort.int(ties$apart[ties$tied & ties$apart < 0.2 * sum(kept) / nrow(x)])
  all <- neighbours(order(rowSums(x)))
  others <- findInterval(near + 1e-12 / nrow(x), sort.int(all$apart[!all$tied]))
  max(which(others < seq_along(near)), 0)
}
