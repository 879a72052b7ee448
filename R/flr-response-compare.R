# What `compare_fits()` needs of fits whose response is curves.

# The `errors` and `weights` of each fold's points. Whole curves are left out.
held_out_curves <- function(fits, labels, folds) {
  for (label in labels[!vapply(fits, inherits, NA, "funkern_response")]) {
    stop_input(label, "has no response of curves, unlike another fit.", "Fit the same response.")
  }
  fits <- Map(check_curves, fits, labels)
  units <- lapply(fits, function(fit) c(fit$units, fit["controls"]))
  keys <- lapply(units, function(own) replace(own$row_names, curve_weights(own) == 0, NA))
  common <- setdiff(Reduce(intersect, keys), NA)
  rows <- lapply(keys, match, x = common)
  points <- Map(function(fit, rows) curve_points(fit$response$y[rows]), fits, rows)
  for (label in labels[length(common) == 0L | !vapply(points, identical, NA, points[[1L]])]) {
    stop_input(
      label, paste0("does not share its response and rows with `", labels[1L], "`."),
      "Fit every model to the same response, in the same data."
    )
  }
  curve <- point_owners(points[[1L]])
  judged <- Reduce(`&`, Map(function(fit, rows) {
    sizes <- curve_points(fit$response$y)$sizes
    !sequence(sizes[rows], cumsum(c(1L, sizes))[rows]) %in% fit$response$aside
  }, fits, rows))
  masks <- lapply(comparison_folds(units, rows, folds), function(mask) {
    list(held = mask$held, scored = mask$scored[curve] & judged)
  })
  weight <- curve_weights(units[[1L]])[rows[[1L]]][curve]
  list(
    errors = Map(function(fit, rows) spread(masks, curve_errors, fit, rows), fits, rows),
    weights = lapply(masks, function(mask) weight[mask$scored])
  )
}

# As `held_out_errors()`, for the points of the common `rows`.
curve_errors <- function(mask, fit, rows) {
  units <- fit$units
  y <- fit$response$y
  units$design$block$weight <- curve_weights(units) * seq_along(y) %in% rows[!mask$held]
  controls <- fit$controls
  if (isTRUE(controls$repeated)) controls$reused <- fit$tuning
  refit <- fit_curves(units, fit$response$axis, controls)
  points <- keep_points(curve_points(y[rows]), mask$scored)
  curve <- rows[point_owners(points)]
  points$value - response_values(refit, training_rows(units), curve, points$s)$mean
}
