# The noise stage of a family. Single cases have a dispersion of 1, and counts at least that,
# whatever their residuals show when they separate.
read_working <- function(job, estimate) {
  anchor <- job$view$settings$anchor
  # The weights were scaled to mean 1, from the mean curvature.
  scale <- job$view$settings$weight_scale
  estimate$loss <- replace(anchor$loss, "curvature", 1 / scale)
  sums <- over_blocks(job$view, block_working_sums, estimate$theta, estimate$loss)
  unit <- scale * max(job$moments$count - estimate$edf, 1)
  least <- has_unit_dispersion(job$controls$family) * unit
  known <- anchor$dispersion
  estimate$squares <- if (is.null(known)) max(sums$squares, least) else unit * known
  estimate$score <- sums$score
  estimate$variance <- estimate$squares / max(estimate$size - estimate$edf, 1)
  estimate
}

block_working_sums <- function(block, theta, loss) {
  residuals <- working_residuals(block, theta, loss)
  list(score = block_adjoint(block, residuals), squares = sum(block$weight * residuals^2))
}
