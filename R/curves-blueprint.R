#' How fits treat gaps, own grids and sparse curves
#'
#' A curve with missing points keeps its row. A fit puts every curve on one grid and fills what was
#' not observed, and `predict()` does the same with new curves, whatever their grid. Observed values
#' never change, the response plays no part, and `summary()` says how much was filled.
#'
#' @section The grid:
#' Curves on their own grids are put on the union of their points if these recur and number at most
#' 500, or twice the longest curve. Otherwise the grid is even, with the median number of points per
#' curve, but from 101 to 1001. Use [curve_resample()] to choose another. New curves that have no
#' grid, such as a matrix without column names, must have as many points as the fit's.
#'
#' @section Filling:
#' A gap is short if it spans at most 5% of the domain and hides at most four grid points. A curve
#' with only short gaps, and at least 40% as many points as the grid, is interpolated: by cubics if
#' they predict its own left-out points clearly better, else by lines. Any other curve is filled
#' with its conditional expectation
#' \deqn{\mu(s) + C(s, o) C(o, o)^{-1} (x(o) - \mu(o)),}{mu(s) + C(s, o) C(o, o)^-1 (x(o) - mu(o)),}
#' where \eqn{o} are its observed points. The mean \eqn{\mu} and covariance \eqn{C} come from the
#' training curves. \eqn{C} is the sum of a few factors, a Matern process and white noise. With
#' mostly observed curves the factors are up to 24 principal components, weighted against the rest
#' by how well gaps cut into held-out curves are filled.
#' With sparse curves they are smooth functions fitted by maximum likelihood, as many as BIC allows,
#' and the variance may change along the domain.
#'
#' Filling assumes that whether a point is missing does not depend on its value. Standard errors and
#' intervals treat filled values as known.
#'
#' @section Curves that start late or end early:
#' The ends of such curves are filled too, which suits a subject who dropped out while the process
#' went on. If nothing happened there, as after a hospital stay, use `fterm(x, outside = "zero")`.
#' [flr()] warns when gaps have this pattern, unless [fterm()] is given `outside`.
#'
#' @section Short new curves:
#' A new curve that spans less of the domain than every training curve is an error below 80% of the
#' domain, and gets a warning below 95%. When the training curves themselves fell below 80%, a few
#' in any large sample will be shorter still, so up to one new curve in 20 gets only the warning.
#' With `outside = "zero"` a new curve may be of any length, and values beyond the domain are left
#' out with a warning.
#'
#' @name curves-gaps
#' @seealso [curves()], [as_curves()]
NULL

#' What a fit must remember of its training curves to prepare others like them
#'
#' @param x Curves, or anything that `as_curves()` takes.
#' @param arg String: their name in messages.
#' @param zero Flag: is each curve zero outside its span?
#' @return List: `grid`, `grid_label`, `about`, `filled`, the `shortest` span as a share of the
#'   domain, `zero`, their `shape`, and the covariance `model` if these curves needed one.
#' @noRd
curve_blueprint <- function(x, arg, zero = FALSE) {
  x <- input_curves(x, arg)
  counts <- observed_counts(x)
  if (!any(counts > 0L)) {
    stop_input(arg, "has no observed point.", "Give curves with values.")
  }
  about <- curve_about(x)
  grid <- common_grid(x)
  blueprint <- list(
    grid = grid, grid_label = about$label, about = about,
    filled = c(points = 0, curves = 0, share = 0), shortest = 1, zero = zero,
    shape = input_shape(x)
  )
  if (is_complete_on(x, grid)) {
    return(blueprint)
  }
  x <- x[counts > 0L]
  lacking <- length(grid) - points_on_grid(x, grid)
  if (zero) lacking <- pmax(lacking - Reduce(`+`, outside_counts(x, grid)), 0)
  blueprint$filled[] <- c(sum(lacking), sum(lacking > 0), mean(lacking) / length(grid))
  spans <- span_shares(x, grid)
  if (!zero) check_overlap(x, spans, arg)
  blueprint$shortest <- min(spans)
  bridge <- if (zero) bridge_inner_gaps else bridge_short_gaps
  if (anyNA(bridge(x[lacking > 0], grid))) {
    blueprint$model <- estimate_model(x, grid)
  }
  blueprint
}

#' How many points of a grid each curve has a value at
#'
#' @param x Curves.
#' @param grid Increasing doubles: theirs, if they share one.
#' @noRd
points_on_grid <- function(x, grid) {
  if (is_ragged(x)) {
    rowSums(!is.na(interpolate(x, grid, bridge_rule(grid, hidden = 0))))
  } else {
    as.double(observed_counts(x))
  }
}

#' The share of a grid's range between each curve's first and last point
#'
#' @param x Curves.
#' @param grid Increasing doubles.
#' @noRd
span_shares <- function(x, grid) {
  ends <- curve_ends(x)
  first <- grid[1L]
  last <- grid[length(grid)]
  inside <- pmin(ends[, 2L], last) - pmax(ends[, 1L], first)
  if (last > first) pmax(inside, 0) / (last - first) else as.double(inside >= 0)
}

#' Refuse training curves that are all small pieces of the domain, as calendar time makes them
#'
#' @param x Curves.
#' @param spans Doubles from `span_shares()`.
#' @param arg String: their name in messages.
#' @noRd
check_overlap <- function(x, spans, arg) {
  if (max(spans) < 0.2) {
    stop_input(
      arg,
      paste0(
        "has no curve that spans even 20% of the grid, and its points lie from ",
        describe_span(curve_ends(x)[, 1:2], curve_about(x)), "."
      ),
      paste(
        "Measure the grid from each curve's own start, or cut it down with curve_window().",
        "If the curves are zero elsewhere, use fterm(outside = \"zero\")."
      )
    )
  }
}

#' Curves as a matrix on a fit's grid, with their gaps filled. Missing curves give rows of NA
#'
#' @inheritParams curve_blueprint
#' @param blueprint List from `curve_blueprint()`.
#' @param reference NULL, or the completed training matrix. It gives the covariance when the
#'   blueprint holds none; failing that, `x` itself does.
#' @param numbers Integers: each curve's row in the user's data, for messages.
#' @noRd
complete_curves <- function(x, blueprint, arg, reference = NULL, numbers = seq_along(x)) {
  grid <- blueprint$grid
  x <- match_curves(input_curves(x, arg), blueprint$shape, arg)
  x <- adopt_grid(x, grid, blueprint$about$origin, arg)
  check_same_time(curve_about(x)$time, blueprint$about$time, arg)
  if (is_complete_on(x, grid)) {
    return(curve_values(x))
  }
  zero <- isTRUE(blueprint$zero)
  (if (zero) check_within_domain else check_spans)(x, blueprint, arg, numbers)
  values <- if (zero) bridge_inner_gaps(x, grid) else bridge_short_gaps(x, grid)
  open <- if (anyNA(values)) which(is.na(rowSums(values)) & !is.na(x))
  if (length(open) > 0L) {
    model <- blueprint$model %||% if (is.null(reference)) {
      estimate_model(x, grid)
    } else {
      reference_model(reference, grid, blueprint$memo, arg)
    }
    filled <- fill_curves(x[open], grid, model)
    values[open, ] <- if (zero) replace(filled, outside_span(x[open], grid), 0) else filled
  }
  values
}

# The covariance model of a training matrix. A fit on complete curves does not pay for one until a
# gap needs it. Passes over chunks share a `memo`, which keeps it under the variable's name.
reference_model <- function(reference, grid, memo, name) {
  key <- paste("model of", name)
  rows <- spread_out(seq_len(nrow(reference)), model_rows(grid))
  model <- memo[[key]] %||% estimate_model(new_curves(reference[rows, , drop = FALSE], grid), grid)
  if (!is.null(memo)) memo[[key]] <- model
  model
}

# A `grid` in other units may cover the fit's domain with a few of its points.
warn_if_sliver <- function(grid, blueprint, arg) {
  ends <- range(blueprint$grid)
  inside <- sum(grid >= ends[1L] & grid <= ends[2L])
  covers <- grid[1L] <= ends[1L] && grid[length(grid)] >= ends[2L]
  if (covers && inside < min(length(grid), length(blueprint$grid)) / 2) {
    warn(paste0(
      "Only ", inside, " of the ", length(grid), " points of `", arg, "` lie in the fit's domain (",
      describe_span(ends, blueprint$about), "), and the rest are not read.\nCheck the grid's units."
    ), "grid")
  }
}

#' Refuse, or warn of, curves that cover less of the domain than any in training
#'
#' @param x Curves.
#' @inheritParams complete_curves
#' @noRd
check_spans <- function(x, blueprint, arg, numbers) {
  if (!isTRUE(blueprint$training) && !is_ragged(x)) warn_if_sliver(common_grid(x), blueprint, arg)
  spans <- span_shares(x, blueprint$grid)
  short <- which(spans < min(0.95, blueprint$shortest) - 1e-9)
  if (length(short) == 0L) {
    return(invisible())
  }
  severe <- short[spans[short] < 0.8 - 1e-9]
  by_chance <- blueprint$shortest < 0.8 && length(severe) <= length(x) / 20 && min(spans[short]) > 0
  refused <- length(severe) > 0L && !by_chance
  rows <- if (refused) severe else short
  problem <- paste0(
    "covers only ", floor(100 * min(spans[rows]) + 1e-6), "% of the fit's domain (",
    describe_span(blueprint$grid, blueprint$about), ") in ", name_curves(x, rows, numbers),
    ", less than any training curve."
  )
  if (refused) {
    stop_input(arg, problem, paste(
      "Check the grid and its units, or refit on the shared part with curve_window().",
      "If curves are zero where they were not recorded, refit with fterm(outside = \"zero\")."
    ))
  }
  if (!isTRUE(blueprint$training)) {
    warn(paste0("`", arg, "` ", problem, "\nThe rest is extrapolated."), "extrapolation")
  }
}
