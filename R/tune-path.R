#' Choose each path's ridge by a criterion, or among given ones
#'
#' @inheritParams fit_penalised
#' @param request List from C: the `term`; its `paths` and the `grid` of ridges, rising down a
#'   column for each; the `basis` and `ridge` of all else in the model; the response's products `b`
#'   and `yy`, and effective `size`; the pilot's `theta`, `gamma` and `curvature`; and whether this
#'   is the `last_word`, before which the likelihood decides.
#' @return List: the `edf` and `score` on the grid, and the `best` from `best_ridges()`.
#' @noRd
choose_ridges <- function(work, request) {
  criterion <- if (request$last_word) work$job$controls$tune else "reml"
  cross_validate <- if (criterion == "cv") ridge_validator(work$job, request)
  score <- function(ridges) {
    values <- score_ridges(request, ridges, criterion)
    if (criterion == "cv") values$score[] <- cross_validate(ridges)
    values
  }
  values <- score(request$grid)
  zooms <- is.null(work$parts[[request$term]]$lambda) && criterion != "lcurve"
  c(values, list(best = best_ridges(request$grid, values, criterion, if (zooms) score)))
}

#' Score a grid of ridges, as minus twice a log likelihood
#'
#' @inheritParams choose_ridges
#' @param ridges Double matrix with a column per path.
#' @param criterion String.
#' @return List of matrices like `ridges`: `edf`, `rss`, `norm`, and `score`, which is Inf where a
#'   fit is not allowed.
#' @noRd
score_ridges <- function(request, ridges, criterion) {
  values <- .Call(ffi_path_values, request$paths, request, ridges, serial_runtime())
  values$rss <- pmax(values$penalised - ridges * values$norm, 1e-15 * request$yy, 1e-290)
  if (criterion %in% c("gcv", "bic")) {
    edf <- values$edf + request$paths$others_edf
    score <- information_score(values$rss, edf, request$size, criterion)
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

#' The best ridge of each path, with its edf and score: a matrix of those three columns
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
  cbind(grid[at], values$edf[at], pmin(values$score[at], 1e300))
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
