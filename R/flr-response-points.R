# From curves to the engine's rows, in memory or in chunks. A `plan` has the `model`, the response's
# `axis` and `level`, and perhaps a selection of points to set `aside` and the `noise` to whiten.

# The block of some `rows` of a frame, as for a number, with the response's `curves` and their
# `row_names`. Its `y` is minus any offset.
unit_block <- function(prepared, frame, rows, ...) {
  blank <- list(values = double(length(frame$row_names)))
  c(training_block(prepared, frame, blank, rows, ...), list(
    curves = as_curves(frame$values[[1L]])[rows],
    row_names = unique_names(take_rows(frame$row_names, rows))
  ))
}

# Each curve's weight.
curve_weights <- function(units) units$design$block$weight %||% rep.int(1, units$design$block$size)

# The points of the curves that have weight, less any offset, with their places `among` all.
weighted_points <- function(own) {
  points <- curve_points(own$curves)
  owners <- point_owners(points)
  points$value <- points$value + own$y[owners]
  used <- (own$weight %||% rep.int(1, own$size))[owners] > 0
  c(keep_points(points, used), list(among = which(used)))
}

# Each curve's cluster: its group, or itself. Those of a random effect's level share its estimate,
# so the levels serve as groups if there are enough.
curve_clusters <- function(own) {
  levels <- last_levels(own)
  enough <- count_distinct(levels[used_rows(own)]) >= fewest_curves
  own$group %||% (if (enough) levels) %||% seq_len(own$size)
}

# The design of the points of some `units`.
point_design <- function(units, plan) {
  design <- units$design
  if (is.null(design$chunks)) {
    return(new_design(plan$model, point_block(design$block, plan)))
  }
  blueprint <- c(design$blueprint, list(plan = plan))
  chunked_design(plan$model, design$chunks, "point_piece_block", blueprint)
}

point_piece_block <- function(piece, blueprint) {
  plan <- blueprint$plan
  block <- point_block(flr_piece_block(piece, blueprint), plan, blueprint$chunk)
  if (is.null(block) || is.null(plan$noise)) block else whiten_block(block, plan$noise)
}

# The block of the points of the curves in their `own` block, which is that of a `chunk`; NULL if
# there is none. It has each point's `t`, its place `among` all, and each curve's name in `labels`.
point_block <- function(own, plan, chunk = 1L) {
  points <- if (!is.null(own)) weighted_points(own)
  kept <- !seq_along(points$s) %in% plan$aside[[chunk]]
  if (!any(kept)) {
    return(NULL)
  }
  among <- points$among[kept]
  points <- check_points(keep_points(points, kept), plan)
  curve <- point_owners(points)
  group <- curve_clusters(own)[curve]
  seen <- which(points$sizes > 0L)
  block <- new_block(
    points$value - plan$level, response_columns(plan$model, own$columns, curve, points$s),
    points$sizes[seen], seen, own$weight[curve],
    group = `attr<-`(match(group, unique(group)), "labels", attr(own$group, "labels")),
    fold = `attr<-`(own$fold[curve], "levels", attr(own$fold, "levels"))
  )
  c(block, list(t = points$s, among = among, labels = own$row_names, omitted = own$omitted))
}

# The most points of curves that are not complete. Each holds about 100 numbers at once.
most_own_points <- 2^21

# Refuse points that are infinite, too many, or over a step of the knots beyond a first chunk's
# axis.
check_points <- function(points, plan) {
  label <- plan$model$response
  if (!all(is.finite(points$value))) stop_input(label, "has an infinite value.", "Correct it.")
  beyond <- abs(unit_scale(range(points$s), plan$axis$grid) - 0.5) - 0.5
  if (any(beyond > 1 / length(plan$axis$knots))) {
    stop_response(
      label, "has points beyond the range that it has in the first chunk.",
      "Put first a chunk whose curves span the whole range."
    )
  }
  own <- if (length(points$s) > most_own_points) sum(points$sizes[!is_complete(points)])
  if (isTRUE(own > most_own_points)) {
    stop_input(
      label,
      sprintf(
        "has %s points in curves with gaps or their own grids; the limit is %s.", format_count(own),
        format_count(most_own_points)
      ),
      "Coarsen it with curve_resample(), or give the data in chunks().",
      class = "size"
    )
  }
  points
}

# Which curves have a point wherever any has?
is_complete <- function(points) points$sizes == length(unique(points$s))

# Some of a view's curves, with their errors at `theta` in units of weight 1, as points. Those set
# `aside` are left out. It also has the `spread` of the response.
error_sample <- function(view, theta, aside = NULL) {
  parts <- each_block(view, block_error_sample, theta, aside, view$design$chunks$n %||% 1L)
  sample <- do.call(Map, c(list(c), Filter(length, parts)))
  replace(sample, "spread", max(sample$spread))
}

block_error_sample <- function(block, theta, aside, chunks) {
  root <- sqrt(block$weight %||% 1)
  errors <- (block$y - block_forward(block, theta)) * root
  points <- list(s = block$t, value = errors, sizes = block$segments)
  points <- keep_points(points, !seq_along(errors) %in% aside[[block$chunk %||% 1L]])
  if (length(points$s)) {
    points <- some_curves(points, 20000 / chunks, ceiling(200 / chunks))
    c(points, spread = noise_size(block$y * root))
  }
}
