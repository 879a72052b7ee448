# Rows that copy another, as in a bootstrap sample or in repeated scans of one specimen. They say
# nothing more of the noise, and a fit through the other rows would have a likelihood without bound.

# The curves of two rows are compared in this many mixtures of their columns.
copy_mixtures <- 8L

# How many rows of a job are copies. A fit through the rest takes as many coefficients as rows, so
# from ten times that they are not sought.
copied_rows <- function(job) {
  if (job$moments$count >= 10 * job$width || !may_have_copies(job$view$design)) {
    return(0)
  }
  keeper <- list(cache = job$view$log)
  cached(keeper, "copies", sum(duplicated(copy_codes(job$view, job$squares))))
}

may_have_copies <- function(design) {
  model <- design$model
  !model$operator && !all(vapply(model$kernels, is_effect, NA)) &&
    (is.null(design$block) || anyDuplicated(design$block$y) > 0L)
}

# For a fit to rows in memory that has copies and no `groups`, a code for each row, which copies
# share; else NULL.
copy_groups <- function(fit) {
  block <- fit$design$block
  if (is.null(block) || !is.null(block$group) || !may_have_copies(fit$design)) {
    return(NULL)
  }
  view <- set_view(new_view(fit$design, centring = fit$state$centring))
  used <- used_rows(block)
  sample <- spread_out(used, min(200, max(2^20 %/% block_width(block), 10)))
  codes <- copy_codes(view, row_squares(block_rows(view$block, sample)))
  if (anyDuplicated(codes)) {
    codes <- replace(-seq_len(block$size), used, codes)
    match(codes, unique(codes))
  }
}

# The fit as inference sees it: with its copies as groups, if they are a fifth of its rows. Fewer
# would widen an interval by less than a fifth.
with_copies_grouped <- function(fit) {
  codes <- copy_groups(fit)
  groups <- if (is.null(codes)) 0L else length(unique(codes[used_rows(fit$design$block)]))
  if (groups >= fewest_groups && groups <= 0.8 * fit$state$count) {
    fit$design$block[c("group", "copied")] <- list(codes, TRUE)
    fit$state$groups <- groups
  }
  fit
}

# The `leverage` that sets a row's error were it left out, and its copies with it.
held_leverage <- function(block, leverage) {
  if (is.null(block[["copied"]])) {
    return(leverage)
  }
  pmin.int(rowsum(rep_len(leverage, block$size), block$group)[block$group], 1)
}

# A code for each used row of a view whose columns have these sums of `squares`.
copy_codes <- function(view, squares) {
  model <- view$design$model
  columns <- kernel_columns(model)[!vapply(model$kernels, is_effect, NA)]
  at <- unlist(columns)
  scale <- (squares > 1e-20 * view_centers(view)^2)[at] / sqrt(squares[at] + 1e-290)
  # Each term's mixtures start afresh, so that the order of the terms plays no part.
  mixtures <- scale * cos(tcrossprod(sequence(lengths(columns))^2, seq_len(copy_mixtures)))
  keys <- do.call(rbind, each_block(view, row_keys, embed_basis(mixtures, at, length(squares))))
  code_copies(keys[, 1L], keys[, -1L, drop = FALSE])
}

# For each used row, its response and then its mixtures.
row_keys <- function(block, mixtures) {
  cbind(block$y, project_rows(block, mixtures))[used_rows(block), , drop = FALSE]
}

# A copy has the response `y` of another row, and under a tenth of the usual squared distance from
# it in the whitened `x`. Unrelated rows are that near once in a thousand. Ties may be chance, so
# they count only up to a distance within which they are twice as many as the rows that differ lead
# one to expect.
code_copies <- function(y, x) {
  x <- x - rep(colMeans(x), each = nrow(x))
  axes <- symmetric_eigen(crossprod(x))
  kept <- axes$values > 1e-12 * max(axes$values)
  x <- x %*% scale_columns(axes$vectors[, kept, drop = FALSE], 1 / sqrt(axes$values[kept]))
  bar <- 0.2 * sum(kept) / nrow(x)
  place <- rowSums(x)
  ties <- near_pairs(x, order(y, place), bar)
  ties <- ties[y[ties[, 1L]] == y[ties[, 2L]], , drop = FALSE]
  code <- seq_along(y)
  if (nrow(ties) == 0L) {
    return(code)
  }
  all <- near_pairs(x, order(place), bar)
  others <- findInterval(ties[, 3L] + 1e-12 / nrow(x), all[y[all[, 1L]] != y[all[, 2L]], 3L])
  differ <- 1 - sum((tabulate(match(y, y)) / length(y))^2)
  ties <- ties[seq_len(max(which(2 * others < differ * seq_along(others)), 0L)), , drop = FALSE]
  code[rev(ties[, 2L])] <- rev(ties[, 1L])
  while (any(code != code[code])) code <- code[code]
  # Where a tenth are rough copies and chance ties are rare, other ties are scans that differ more.
  if (differ > 0.95 && sum(!duplicated(ties[ties[, 3L] > bar / 100, 2L])) >= length(y) / 10) {
    return(match(y, y))
  }
  code
}

# Pairs of rows of x that are within four places in an `order`, and within a squared distance `bar`:
# the earlier row, the later one and that distance, nearest first. Other rows can come between the
# scans of one specimen.
near_pairs <- function(x, order, bar) {
  sorted <- x[order, , drop = FALSE]
  pairs <- do.call(rbind, lapply(seq_len(min(4L, nrow(x) - 1L)), function(lag) {
    apart <- row_squares(diff(sorted, lag))
    near <- which(apart < bar)
    cbind(order[near], order[near + lag], apart[near])
  }))
  pairs[order(pairs[, 3L]), , drop = FALSE]
}
