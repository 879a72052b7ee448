# The ridges tried, relative to the trace of the penalised Gram matrix. Below the floor, its
# rounding errors would show.
relative_ridges <- 10^seq(-13, 2.75, by = 0.25)
ridge_floor <- 1e-14

#' Factorise the Tikhonov path of each of a kernel's candidate priors
#'
#' @param moments List holding `gram` or `rows`.
#' @param columns Integer vector: the kernel's columns.
#' @param families List made by `penalty_families()`.
#' @param others List made by `join_parts()`: all else in the model.
#' @noRd
factorise_paths <- function(moments, columns, families, others) {
  profile <- profile_out(moments, others$basis, others$ridge)
  link <- profile$link[columns, , drop = FALSE]
  set <- .Call(ffi_factorise_paths, moments, columns, families, link, serial_runtime())
  c(set, list(
    families = families, columns = columns, whitened = profile$whitened, link = link,
    free = sum(others$ridge == 0), others_edf = sum(profile$whitened * profile$link),
    odds = prior_odds(families), grid = tcrossprod(relative_ridges, set$traces)
  ))
}

#' The prior odds of each candidate, with its name
#'
#' @inheritParams factorise_paths
#' @noRd
prior_odds <- function(families) {
  odds <- NULL
  for (family in families) odds <- c(odds, family$odds * (lengths(family$priors) > 0L))
  odds
}

#' The right-hand side of every path, once all else in the model is taken out
#'
#' @param set List made by `factorise_paths()`.
#' @param target List: `b` and `yy`, the products of a response with the columns and with itself.
#' @param size Number: the effective number of rows.
#' @noRd
path_target <- function(set, target, size) {
  effects <- crossprod(set$whitened, target$b)
  list(
    b = target$b[set$columns] - set$link %*% effects, yy = target$yy - sum(effects^2),
    floor = max(1e-15 * target$yy, 1e-290), dof = max(size - set$free, 2), size = size,
    effects = effects
  )
}

#' Score a grid of ridges, as minus twice a log likelihood
#'
#' @param set List made by `factorise_paths()`.
#' @param target List made by `path_target()`.
#' @param ridges Double matrix with a column per path.
#' @param criterion String.
#' @return List of matrices like `ridges`: `score`, which is Inf where a fit is not allowed, and
#'   `edf`; for the criteria that need them, `rss` and `norm` too.
#' @noRd
score_ridges <- function(set, target, ridges, criterion) {
  informed <- criterion == "gcv" || criterion == "bic"
  norms <- informed || criterion == "lcurve"
  values <- .Call(ffi_path_values, set, target, ridges, norms, serial_runtime())
  if (norms) values$rss <- pmax(values$penalised - ridges * values$norm, target$floor)
  if (informed) {
    score <- information_score(values$rss, values$edf + set$others_edf, target$size, criterion)
    values$score <- replace(score, values$score == Inf, Inf)
  }
  values
}

#' GCV or BIC, on the scale of a deviance
#'
#' Both fall without bound as a fit nears interpolation, so each is held to its valid range.
#'
#' @param rss,edf Double vectors or matrices.
#' @param size Number: the effective number of rows.
#' @inheritParams score_ridges
#' @noRd
information_score <- function(rss, edf, size, criterion) {
  share <- edf / size
  most <- max(if (criterion == "gcv") 0.9 else 0.5, min(share))
  cost <- if (criterion == "gcv") -2 * size * log1p(-pmin.int(share, 0.99)) else log(size) * edf
  ifelse(share <= most, size * log(rss) + cost, Inf)
}

#' Choose each path's ridge, and weigh the paths
#'
#' @inheritParams score_ridges
#' @param candidates Double vector of ridges, or NULL for a grid.
#' @param cross_validate Function from a matrix of ridges to their scores, for `"cv"`.
#' @return List: each path's `ridge`, `weight` and `edf`; the `grid` and its `values`.
#' @noRd
choose_ridges <- function(set, target, criterion, candidates, cross_validate = NULL) {
  score <- function(ridges) {
    values <- score_ridges(set, target, ridges, criterion)
    if (criterion == "cv") values$score[] <- cross_validate(ridges)
    values
  }
  free <- is.null(candidates)
  grid <- if (free) set$grid else outer(candidates, ridge_floor * set$traces, pmax.int)
  values <- score(grid)
  choice <- if (criterion == "auto" && free) {
    .Call(ffi_average_ridges, grid, values$edf, values$score)
  } else {
    best_ridges(grid, values, criterion, if (free && criterion != "lcurve") score)
  }
  weight <- set$odds * exp((min(choice$score) - choice$score) / 2)
  weight[weight < 0.02 * max(weight)] <- 0
  list(
    ridge = choice$ridge, edf = choice$edf, weight = weight / sum(weight), grid = grid,
    values = values
  )
}

#' The best ridge of each path
#'
#' @param grid Double matrix of ridges, rising down each column.
#' @param values List made by `score_ridges()`.
#' @param criterion String.
#' @param score Function from ridges to their values, with which to refine the grid, or NULL.
#' @noRd
best_ridges <- function(grid, values, criterion, score) {
  paths <- seq_len(ncol(grid))
  for (zoom in 0:3) {
    best <- vapply(paths, function(k) {
      if (criterion == "lcurve") {
        lcurve_corner(values$rss[, k], values$norm[, k], values$score[, k])
      } else {
        which.min(values$score[, k])
      }
    }, 1L)
    if (is.null(score) || zoom == 3L) break
    ends <- function(step) log(grid[cbind(pmin(pmax(best + step, 1L), nrow(grid)), paths)])
    share <- seq(0, 1, length.out = 17L)
    grid <- exp(tcrossprod(1 - share, ends(-1L)) + tcrossprod(share, ends(1L)))
    values <- score(grid)
  }
  at <- cbind(best, paths)
  list(ridge = grid[at], edf = values$edf[at], score = pmin(values$score[at], 1e300))
}

#' The corner of an L-curve: its sharpest turn towards the origin, on logarithmic axes
#'
#' Turns are measured between chords of a fixed length, so that points which crowd at the ends of a
#' path make no false corner. A curve without a corner leaves the choice to the likelihood.
#'
#' @param rss,norm Double vectors: squared residual and penalty norms, from the least smoothing.
#' @param score Double vector: minus twice the log likelihood; Inf where a fit is not allowed.
#' @noRd
lcurve_corner <- function(rss, norm, score) {
  point <- complex(real = log(rss), imaginary = log(pmax(norm, 1e-300)))
  arc <- cumsum(c(0, Mod(diff(point))))
  before <- findInterval(arc - 0.5, arc)
  after <- findInterval(arc + 0.5, arc) + 1L
  inner <- which(before > 0L & after <= length(arc) & is.finite(score))
  turn <- Arg((point[after[inner]] - point[inner]) / (point[inner] - point[before[inner]]))
  if (any(turn > 0.05)) inner[which.max(turn)] else which.min(score)
}
