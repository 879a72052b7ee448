# The columns of a response of curves. Most are a product of what a curve gives and functions of t.
# Whitening keeps that form, so they are never written out. Those with `limits` must be.

# The most numbers in the columns that are written out: 256 MB.
most_response_cells <- 2^25

# Row i is the Kronecker product of the columns `curve[i]` of `left`, which varies fastest, and
# `place[i]` of `right`.
columns_product <- function(left, curve, right, place, scale = rep(1, nrow(left) * nrow(right))) {
  new_columns(
    "product", scale,
    left = list(values = left, codes = curve), right = list(values = right, codes = place)
  )
}

# The engine's column sets for the points `t` of each `curve`, from the curves' own `sets`. One with
# limits is `local`: its left factor has a column for each point.
response_columns <- function(model, sets, curve, t) {
  distinct <- unique(t)
  place <- match(t, distinct)
  spline <- Find(function(kernel) inherits(kernel$domain, "funkern_spline"), model$kernels)
  spline <- if (!is.null(spline)) t(spline_columns(spline$domain, distinct))
  c(list(columns_dense(matrix(0, length(t), 0L))), lapply(model$kernels, function(kernel) {
    set <- sets[[kernel$source]]
    if (!is.null(kernel$component)) {
      by <- component_values(kernel, distinct)[place] * (set$by[curve] %||% 1)
      return(new_columns("indicator", set$scale, values = set$values[curve], by = by))
    }
    if (kernel$source == 1L) {
      return(columns_product(t(set$values[, kernel$column]), curve, spline, place))
    }
    x <- set$values * (set$by %||% 1)
    if (kernel$limits == "now") {
      left <- t(input_now(kernel, x, curve, t))
      return(c(columns_product(left, seq_along(t), spline, place), local = TRUE))
    }
    sides <- kernel$domain$sides
    # A row integrates along s, and reads one t.
    right <- t(side_weights(sides$t, distinct)) / sides$t$weights
    if (kernel$limits == "past") {
      left <- t(past_integrals(sides$s, x, curve, t))
      set <- columns_product(left, seq_along(t), right, place, kernel$domain$weights)
      return(c(set, local = TRUE))
    }
    left <- t(x %*% (sides$s$reducer %||% side_reducer(sides$s)))
    columns_product(left, curve, right, place, kernel$domain$weights)
  }))
}

# The function of t that a component of a random effect multiplies.
component_values <- function(kernel, t) {
  smooth_basis(unit_scale(t, kernel$span), kernel$component)[kernel$component, ]
}

# For each t, the last grid point at or before it, and the `share` of the next step that it takes.
grid_places <- function(grid, t) {
  left <- findInterval(t + 1e-8 * diff(range(grid)), grid)
  inner <- left > 0L & left < length(grid)
  from <- pmax.int(left, 1L)
  to <- from + inner
  step <- grid[to] - grid[from]
  list(left = left, from = from, to = to, step = step, share = (t - grid[from]) / (step + !inner))
}

# The value of each `curve` of `x` at its t.
input_now <- function(kernel, x, curve, t) {
  at <- grid_places(kernel$input$grid, t)
  before <- x[cbind(curve, at$from)]
  before + at$share * (x[cbind(curve, at$to)] - before)
}

# The integrals of each `curve` of `x`, up to its t, with the functions of a `side`.
past_integrals <- function(side, x, curve, t) {
  basis <- scale_columns(side_weights(side, side$shown), 1 / side$weights)
  at <- grid_places(side$shown, t)
  from <- at$from + ncol(x) * (curve - 1)
  to <- from + (at$to - at$from)
  x <- t(x)
  integrals <- vapply(seq_len(ncol(basis)), function(k) {
    values <- x * basis[, k]
    whole <- running_integral(values, side$shown, side$summed)[from]
    mean <- values[from] + at$share / 2 * (values[to] - values[from])
    (at$left > 0L) * (whole + if (side$summed) 0 else at$share * at$step * mean)
  }, as.double(t))
  matrix(integrals, length(t))
}

# A block of points, whitened. If its local columns would be too many to write out, runs of
# whitened rows are pooled. Their noise stays white, and only detail along t is lost.
whiten_block <- function(block, noise) {
  points <- list(s = block$t, sizes = block$segments)
  local <- vapply(block$columns, function(set) isTRUE(set$local), NA)
  width <- block_width(list(columns = block$columns[local]))
  check_response_size(length(block$segments), width)
  rows <- whitened_rows(points, ceiling(as.double(block$size) * width / most_response_cells))
  whole <- function(x) drop(whiten_points(noise, points, t(x), rows$into))
  rights <- whitened <- NULL
  for (k in seq_along(block$columns)[-1L]) {
    set <- block$columns[[k]]
    if (local[k]) {
      set <- columns_dense(whiten_local(set, points, noise, rows$into), set$scale)
    } else if (set$kind == "indicator") {
      set[c("values", "by")] <- list(set$values[rows$first], whole(set$by))
    } else {
      # Scalar columns follow each other, and share their functions of t.
      if (!identical(set$right$values, rights)) {
        rights <- set$right$values
        own <- rights[, set$right$codes[rows$own], drop = FALSE]
        whitened <- whiten_points(noise, keep_points(points, rows$own), own, rows$into)
      }
      set$left$codes <- set$left$codes[rows$first]
      set$right <- list(values = whitened, codes = rows$place)
    }
    block$columns[[k]] <- set
  }
  block$columns[[1L]] <- columns_dense(matrix(0, length(rows$first), 0L))
  # The labels of groups and folds are attributes.
  first <- function(x) `attributes<-`(x[rows$first], attributes(x))
  whitened <- new_block(
    whole(block$y), block$columns, tabulate(point_owners(points)[rows$first]), block$curve,
    block$weight[rows$first], first(block$group), first(block$fold)
  )
  c(whitened, list(omitted = block$omitted))
}

# The rows of some points that are pooled in runs of a `length`: the row that each goes `into`, or
# NULL for its own, and each row's `first` point. Complete curves share their whitened functions of
# t, so only some points need their `own`, among which each row has its `place`.
whitened_rows <- function(points, length) {
  owner <- point_owners(points)
  slot <- sequence(points$sizes)
  if (length > 1) {
    # The runs of different curves overlap, so that the mean curve keeps its detail.
    starts <- slot == 1L | (slot + owner) %% length == 0
    first <- which(starts)
    return(list(into = cumsum(starts), first = first, own = slot > 0L, place = seq_along(first)))
  }
  complete <- which(is_complete(points))
  own <- !owner %in% complete[-1L]
  place <- cumsum(own)
  place[!own] <- place[match(complete[1L], owner)] + slot[!own] - 1L
  list(first = seq_along(slot), own = own, place = place)
}

# The whitened columns of a local set, without its scale. They are formed a few curves at a time.
whiten_local <- function(set, points, noise, into) {
  set$scale[] <- 1
  block <- list(size = length(points$s), columns = list(set))
  piece <- (cumsum(as.double(points$sizes)) * length(set$scale)) %/% 2^21
  owner <- point_owners(points)
  do.call(rbind, lapply(unique(piece), function(k) {
    index <- which(piece[owner] == k)
    some <- list(s = points$s[index], sizes = points$sizes[piece == k])
    t(whiten_points(noise, some, block_rows(block, index), into[index]))
  }))
}

# Pooling leaves each curve a few rows.
check_response_size <- function(curves, width) {
  most <- most_response_cells %/% (4 * width)
  if (curves > most) {
    stop_input(
      "data",
      sprintf(
        "has %s curves, and the limit for %s coefficients under `limits` is %s.",
        format_count(curves), format_count(width), format_count(most)
      ),
      "Use fewer curves, or fewer terms with limits.",
      class = "size"
    )
  }
}
