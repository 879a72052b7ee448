#' Check a simulation's decay. Return it as a list
#'
#' @param decay,r As the user gave them.
#' @noRd
simulated_decay <- function(decay, r) {
  type <- check_choice(decay, "decay", decay_types)
  check_decay(type, r %||% if (type == "polynomial") 1 else 0.25)
}

#' Eigenvalues that start at 1 and follow a decay, as far as normal equations can resolve them
#'
#' @param decay List with the `type` and the rate `r`.
#' @param most Integer: the most to return.
#' @param multiplicity Integer: how many indices each one will fill.
#' @noRd
decaying_values <- function(decay, most, multiplicity = 1L) {
  scale <- decay_scale(multiplicity * seq_len(most), decay$type)
  values <- exp(-decay$r * (scale - scale[1L]))
  values[values > 1e-12]
}

#' The kernel of a given smoothness, as one curve
#'
#' @param spectrum A `funkern_spectrum`.
#' @param beta Number.
#' @noRd
smooth_kernel <- function(spectrum, beta) {
  k <- seq_along(spectrum$values)
  squares <- spectrum$values^beta / if (spectrum$decay$type == "polynomial") k else 1
  new_curves(((-1)^(k + 1) * sqrt(squares)) %*% curve_values(spectrum$functions), spectrum$grid)
}

#' Check the size of a simulation, and return its number of curves
#'
#' @param n,points As the user gave them.
#' @param dimension Whole number: how many axes have those points.
#' @noRd
check_simulation_size <- function(n, points, dimension = 1L) {
  n <- check_number(n, "n", 1, whole = TRUE)
  points <- check_number(points, "points", 8, c(4096, 512, 96)[dimension], whole = TRUE)^dimension
  if (n * points > 5e8) {
    stop_input(
      "n", sprintf("asks for %.3g values, and the limit is 5e8.", n * points),
      "Simulate in pieces, and fit them with chunks()."
    )
  }
  n
}

#' A matrix of standard normal draws
#'
#' @param rows,columns Whole numbers.
#' @noRd
normal_matrix <- function(rows, columns) {
  draws <- rnorm(rows * columns)
  dim(draws) <- c(rows, columns)
  draws
}

#' Make a simulation
#'
#' @param ... Its named fields.
#' @noRd
new_simulation <- function(...) structure(list(...), class = "funkern_simulation")

#' @export
print.funkern_simulation <- function(x, ...) {
  cat(
    sprintf(
      "<simulation> %d %s, %s\n", length(x$mean), if (is_fields(x$mean)) "fields" else "curves",
      if (is.null(x$operator)) "scalar response" else format(x$operator)
    ),
    "Decay: ", format_decay(x$spectrum$decay), "\n",
    sprintf("Smoothness: beta = %.3g\nNoise: %s, sigma = %.3g\n", x$beta, x$noise, x$sigma),
    "Fields: ", toString(names(x)), "\n",
    sep = ""
  )
  invisible(x)
}
