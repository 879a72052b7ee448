# The normal equations of a view, with weights scaled to mean 1. With fewer rows than columns, the
# weighted `rows` stand in for the `gram` matrix. It gives `gram` or `rows`; `b` and `yy`, the
# products with the response; `count`, `curves` and `groups`; `weight_scale`; and if asked, the Gram
# matrices of two `halves`. `b` is NULL unless the `response` is wanted. An environment `shared`
# keeps the Gram matrix for other responses.
view_moments <- function(view, halves = FALSE, shared = NULL, response = TRUE) {
  wide <- !is.null(view$block) && view$block$size < sum(dense_sizes(view$design$model))
  gram <- shared$gram
  moments <- over_blocks(view, block_moments, wide, halves, is.null(gram), response)
  scale <- if (moments$count > 0) moments$count / moments$weight else 1
  if (is.null(gram)) {
    gram <- scale_gram(moments$parts[[1L]], scale)
    if (halves) {
      other <- scale_gram(moments$parts[[2L]], scale)
      gram <- c(add_grams(gram, other), list(halves = list(gram, other)))
    }
    if (!is.null(shared)) shared$gram <- gram
  }
  c(
    gram, moments[c("count", "curves", "groups", "omitted", "points")],
    list(b = if (response) moments$b * scale, yy = moments$yy * scale, weight_scale = scale)
  )
}

# One block's part of the moments.
block_moments <- function(block, wide, halves, gram, response = TRUE) {
  weight <- block$weight
  used <- if (is.null(weight)) TRUE else weight > 0
  count <- if (is.null(weight)) block$size else sum(used)
  masks <- list(NULL)
  if (halves) masks <- lapply(fold_masks(block, 2L, labels = FALSE, mode = "double"), `[[`, "held")
  list(
    parts = if (gram) lapply(masks, masked_gram, block = block, wide = wide),
    b = if (response) block_adjoint(block, block$y),
    yy = drop(crossprod(block$y, if (is.null(weight)) block$y else block$y * weight)),
    count = as.double(count), weight = if (is.null(weight)) as.double(count) else sum(weight),
    curves = if (is.null(block$segments)) as.double(count) else used_curves(block, used),
    groups = count_distinct(if (isTRUE(used)) block$group else block$group[used]),
    omitted = block$omitted %||% 0, points = block$points %||% 0
  )
}

# The number of curves with a row that is used.
used_curves <- function(block, used) {
  curves <- block$curve
  if (!isTRUE(used)) curves <- curves[diff(c(0L, cumsum(used)[cumsum(block$segments)])) > 0L]
  count_distinct(curves)
}

# How many different values are not NA.
count_distinct <- function(x) sum(match(x, x) == seq_along(x) & !is.na(x))

# The `gram` matrix of a block, or its `rows` if it is `wide`, with its weights times a `mask`.
masked_gram <- function(mask, block, wide) {
  weight <- if (is.null(mask)) block$weight else as.double(mask)
  if (!is.null(mask) && !is.null(block$weight)) weight <- weight * block$weight
  if (!wide) {
    return(list(gram = block_gram(block, weight)))
  }
  if (is.null(weight)) {
    return(list(rows = block_rows(block, seq_len(block$size))))
  }
  rows <- block_rows(block, which(weight > 0))
  list(rows = rows * rep(sqrt(weight[weight > 0]), each = nrow(rows)))
}
