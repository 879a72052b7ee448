# Cosines run this far past each end of the domain, so that they leave the ends free.
cosine_margin <- 0.25

# The stationary priors of the automatic penalty, on the domain scaled to [0, 1]: the smoothness
# and the range of a Matern covariance, which at infinite smoothness is Gaussian.
stationary_priors <- list(
  "Matern 1/2, range 1" = c(0.5, 1), "Matern 3/2, range 2" = c(1.5, 2),
  "Matern 3/2, range 0.2" = c(1.5, 0.2), "Gaussian, range 0.45" = c(Inf, 0.45),
  "Gaussian, range 0.25" = c(Inf, 0.25), "Gaussian, range 0.15" = c(Inf, 0.15),
  "Gaussian, range 0.09" = c(Inf, 0.09), "Gaussian, range 0.05" = c(Inf, 0.05)
)

# The priors that are multiplied by an envelope that decays, and by one that tapers to zero.
decaying_priors <- list("Matern 3/2" = c(1.5, 0.7))
tapering_priors <- stationary_priors[c("Gaussian, range 0.45", "Gaussian, range 0.15")]

# Standard deviations of the coefficients of Chebyshev polynomials.
polynomial_priors <- list(linear = c(1, 1), quadratic = c(1, 1, 0.7), polynomial = 0.3^(0:9))

#' The candidate priors of one kernel
#'
#' A family is a `basis` for the kernel's values, with members that differ only in `priors`: the
#' standard deviations of its leading coefficients. Its members share their prior `odds`, and a lone
#' penalty may have a `null` space.
#'
#' @param job List made by `new_job()`.
#' @param term Integer: the kernel.
#' @param penalties List of penalties, or NULL for the dictionary.
#' @param resolution Integer: the dictionary's number of cosines.
#' @return List of families.
#' @noRd
penalty_families <- function(job, term, penalties, resolution) {
  if (is.null(penalties)) {
    return(dictionary_families(job, term, resolution))
  }
  labels <- make.unique(vapply(penalties, `[[`, "", "label"), sep = " ")
  families <- Map(penalty_family, list(job), term, penalties, labels)
  if (length(families) > 1L) {
    return(lapply(families, penalise_null_space))
  }
  if (length(families[[1L]]$priors[[1L]]) == 0L) {
    stop_input(
      "penalty", paste0("leaves all of the kernel `", job$model$kernels[[term]]$name, "` free."),
      "Its grid is too short for this order: lower the order, or use pen_l2()."
    )
  }
  families
}

#' The family of one penalty
#'
#' @inheritParams penalty_families
#' @param penalty A `funkern_penalty`.
#' @param label String.
#' @noRd
penalty_family <- function(job, term, penalty, label) {
  kernel <- job$model$kernels[[term]]
  columns <- job$columns[[term]]
  if (penalty$kind == "spectral") {
    spectrum <- job_spectrum(job, term)
    scales <- spectrum$values^(penalty$beta / 2)
    return(lone_family(scale_columns(spectrum$functions, scales), label))
  }
  root <- penalty_root(penalty, kernel$grid, kernel$weights)
  basis <- if (penalty$kind == "l2") {
    visible_diagonal(root$times(1), job$moments, columns)
  } else {
    visible_basis(root, job$moments, columns)
  }
  c(lone_family(basis, label), root["null"])
}

#' A family of one prior, under which the coefficients of a basis are white noise
#'
#' @param basis Double matrix, or a vector that stands for a diagonal one.
#' @inheritParams penalty_family
#' @noRd
lone_family <- function(basis, label) {
  size <- if (is.matrix(basis)) ncol(basis) else length(basis)
  list(basis = basis, priors = `names<-`(list(rep(1, size)), label), odds = 1)
}

#' A root as a basis, less the directions that no row can see
#'
#' @param root List made by `penalty_root()`.
#' @param scale Double vector: a diagonal root. It stays a vector if every direction is seen.
#' @param moments List holding `gram` or `rows`.
#' @param columns Integer vector: the kernel's columns.
#' @noRd
visible_basis <- function(root, moments, columns) {
  if (isTRUE(ncol(moments$rows) < root$rank)) {
    root$times(qr.Q(qr(root$cross(moments$rows[columns, , drop = FALSE]), LAPACK = TRUE)))
  } else {
    root$times(diag(root$rank))
  }
}

visible_diagonal <- function(scale, moments, columns) {
  few <- !is.null(moments$rows) && ncol(moments$rows) < length(scale)
  if (few) visible_basis(diagonal_root(scale), moments, columns) else scale
}

#' Give a family's null space a wide proper prior, so that its likelihood compares with others'
#'
#' @param family List made by `penalty_family()`.
#' @noRd
penalise_null_space <- function(family) {
  if (length(family$null)) {
    null <- scale_columns(family$null, 5 * sqrt(sum(family$basis^2) / colSums(family$null^2)))
    family$basis <- cbind(null, family$basis)
    family$priors[[1L]] <- rep(1, ncol(family$basis))
  }
  family$null <- NULL
  family
}

#' The dictionary of the automatic penalty
#'
#' @inheritParams penalty_families
#' @noRd
dictionary_families <- function(job, term, resolution) {
  kernel <- job$model$kernels[[term]]
  key <- list(kernel$grid, resolution, job$model$operator, isTRUE(kernel$radial))
  # On a long grid, white noise too is built from cosines, which spares a large factorisation.
  if (length(kernel$grid) > 300L) {
    families <- do.call(smooth_families, key)
    families[[1L]]$priors$L2 <- rep(1, resolution)
    return(families)
  }
  if (!identical(latest_dictionary$made$key, key)) {
    latest_dictionary$made <- list(key = key, families = do.call(smooth_families, key))
  }
  white <- visible_diagonal(1 / sqrt(kernel$weights), job$moments, job$columns[[term]])
  c(latest_dictionary$made$families, list(lone_family(white, "L2")))
}

# The families of the latest short grid, which a bootstrap or a simulation uses again.
latest_dictionary <- new.env(parent = emptyenv())

#' The families that depend on the grid alone
#'
#' Stationary priors are diagonal in a cosine basis, so one projection of the data serves them all.
#'
#' @param grid Double vector.
#' @inheritParams penalty_families
#' @param operator,radial Flags: is the kernel an operator's, and a function of distance?
#' @noRd
smooth_families <- function(grid, resolution, operator, radial) {
  span <- max(grid[length(grid)] - grid[1L], .Machine$double.xmin)
  position <- (grid - grid[1L]) / span
  frequency <- cosine_frequencies(resolution)
  cosines <- function(shapes, envelope = NULL, label = NULL) {
    priors <- lapply(shapes, cosine_prior, frequency)
    if (!is.null(label)) names(priors) <- paste0(names(priors), ", ", label)
    list(basis = cosine_basis(position, max(lengths(priors)), envelope), priors = priors, odds = 1)
  }
  polynomials <- .Call(ffi_cosines, acos(2 * position - 1), 10L, NULL, serial_runtime())
  decays <- decay_envelopes(grid, span, operator)
  c(
    list(cosines(stationary_priors)),
    list(list(basis = polynomials, priors = polynomial_priors, odds = 3)),
    unname(Map(cosines, list(decaying_priors), decays, names(decays))),
    # A radius is chosen to hold the kernel. At zero the force of a smooth potential vanishes, and a
    # nonlocal kernel has no effect.
    if (radial) list(cosines(tapering_priors, position * (1 - position^2)^2, "zero at both ends"))
  )
}

#' The first cosines on a domain scaled to run from 0 to 1, and their frequencies
#'
#' @param position Double vector: points of that domain.
#' @param count Integer.
#' @param envelope Double vector that multiplies each cosine, or NULL.
#' @noRd
cosine_basis <- function(position, count, envelope = NULL) {
  angle <- pi * (position + cosine_margin) / (1 + 2 * cosine_margin)
  .Call(ffi_cosines, angle, count, envelope, serial_runtime())
}

cosine_frequencies <- function(count) pi * (seq_len(count) - 1) / (1 + 2 * cosine_margin)

#' How a kernel may die away: with distance from lag zero, or for a slope from either end
#'
#' @param grid Double vector.
#' @param span Number: its extent.
#' @param operator Flag.
#' @noRd
decay_envelopes <- function(grid, span, operator) {
  if (operator) {
    distance <- (abs(grid) - min(abs(grid))) / span
    return(list("slow decay" = exp(-4 * distance), "fast decay" = exp(-10 * distance)))
  }
  distance <- (grid - grid[1L]) / span
  list("decay to the right" = exp(-4 * distance), "decay to the left" = exp(4 * (distance - 1)))
}

#' The square root of a Matern spectral density, cut where it vanishes
#'
#' @param shape Two numbers: the smoothness and the range.
#' @param frequency Double vector, from 0.
#' @noRd
cosine_prior <- function(shape, frequency) {
  half <- (frequency * shape[2L])^2 / 2
  density <- if (is.finite(shape[1L])) (1 + half / shape[1L])^(-shape[1L] - 0.5) else exp(-half)
  density[1L] <- 0.5
  sqrt(density[density > 1e-18])
}

#' The numbers of cosines that the dictionary starts with and may grow to
#'
#' @inheritParams penalty_families
#' @noRd
resolution_range <- function(job, term) {
  complete <- length(job$columns[[term]]) * (1 + 2 * cosine_margin)
  most <- min(complete, max(2 * job$moments$count, 160))
  as.integer(ceiling(c(min(40, most), most)))
}

#' Multiply each column of a matrix by a number
#'
#' @param x Double matrix.
#' @param scale Double vector.
#' @noRd
scale_columns <- function(x, scale) x * rep.int(scale, rep.int(nrow(x), length(scale)))
