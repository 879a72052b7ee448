# A summary's account of what a fit chose, in words.

#' Say what a fit chose, and why
#'
#' @param fit A `funkern_fit`.
#' @param clipped Number of clipped residuals.
#' @noRd
describe_choices <- function(fit, clipped) {
  c(
    if (!is.null(fit$tuning$ncomp)) {
      describe_dimension(fit)
    } else if (length(fit$design$model$kernels) > 3L) {
      describe_penalties(fit)
    } else {
      vapply(seq_along(fit$design$model$kernels), describe_penalty, "", fit = fit)
    },
    describe_pools(fit), describe_loss(fit, clipped), describe_skewness(fit),
    describe_filter(fit), describe_groups(fit)
  )
}

#' Say where a tuning value came from
#'
#' @inheritParams describe_choices
#' @param given Numeric vector: the user's values for it, or NULL.
#' @noRd
describe_origin <- function(fit, given) {
  if (isTRUE(fit$controls$repeated)) {
    return("as in an earlier fit")
  }
  if (length(given) == 1L) {
    return("as given")
  }
  criterion <- criterion_name(fit)
  paste0("chosen by ", criterion, if (length(given)) paste(" among", length(given), "candidates"))
}

#' The name of the criterion that tuned a fit
#'
#' @inheritParams describe_choices
#' @noRd
criterion_name <- function(fit) {
  switch(fit$controls$tune,
    auto = if (fit$controls$method == "tlse") "estimated error" else "restricted likelihood",
    reml = "restricted likelihood",
    gcv = "GCV",
    bic = "BIC",
    cv = "cross-validation",
    lcurve = "the L-curve"
  )
}

#' Describe one kernel's penalty and its lambda
#'
#' @param term Integer: the kernel.
#' @inheritParams describe_choices
#' @noRd
describe_penalty <- function(term, fit) {
  kernel <- fit$design$model$kernels[[term]]
  weights <- fit$tuning$choices$terms[[term]]$choice$weight
  if (!is.null(kernel$domain$levels)) {
    return(paste0("Variance of ", kernel$name, ": ", penalty_origin(kernel, fit), "."))
  }
  if (isTRUE(kernel$domain$fixed)) {
    return(paste0("Penalty of ", kernel$name, ": none, since `df` was given."))
  }
  kept <- weights[weights > 0]
  best <- names(kept)[which.max(kept)]
  penalty <- if (length(kept) > 1L) {
    sprintf(
      "an average of %d, led by \"%s\" with %s of the weight", length(kept), best,
      format_percent(max(kept))
    )
  } else {
    paste0("\"", best, "\"", if (length(weights) > 1L) paste(", the best of", length(weights)))
  }
  sprintf(
    "Penalty of %s: %s; lambda = %s, %s.", kernel$name, penalty,
    format_each(fit$tuning$lambda[[term]]), penalty_origin(kernel, fit)
  )
}

# Where a kernel's lambda came from. The fit's `tune` does not apply to a random effect.
penalty_origin <- function(kernel, fit) {
  if (!is.null(kernel$domain$levels)) fit$controls$tune <- "reml"
  describe_origin(fit, if (!is_effect(kernel)) kernel$lambda %||% fit$controls$lambda)
}

# One sentence for the penalties of many kernels.
describe_penalties <- function(fit) {
  kernels <- fit$design$model$kernels
  tuned <- Filter(function(kernel) !isTRUE(kernel$domain$fixed), kernels)
  origins <- vapply(tuned, penalty_origin, "", fit)
  counts <- table(c(origins, rep("unpenalised", length(kernels) - length(tuned))))
  paste0("Penalties: ", paste(counts, names(counts), collapse = "; "), ". See tuning().")
}

#' Describe the tLSE's dimension
#'
#' @inheritParams describe_choices
#' @noRd
describe_dimension <- function(fit) {
  sprintf(
    "Dimension: ncomp = %d leading eigenfunctions of the %s spectrum, %s.", fit$tuning$ncomp,
    if (is.null(fit$controls$spectrum)) "sample" else "given",
    describe_origin(fit, fit$controls$ncomp)
  )
}

#' Describe gamma and what it clipped
#'
#' @inheritParams describe_choices
#' @noRd
describe_loss <- function(fit, clipped) {
  gamma <- fit$tuning$gamma
  if (!is.null(fit$design$model$family)) {
    return(describe_family(fit, clipped))
  }
  if (!is.finite(gamma)) {
    return("Loss: least squares, so no residual was clipped.")
  }
  sprintf(
    "Loss: Huber with gamma = %s, %s. It clipped %s of %s residuals (%s)%s.", format_each(gamma),
    gamma_reason(fit), format_count(clipped), format_count(fit$state$count),
    format_percent(clipped / fit$state$count),
    if (fit$controls$outliers == "curves") ", in whole curves" else ""
  )
}

# Describe what a family's loss clipped, and the law of its noise.
describe_family <- function(fit, clipped) {
  loss <- fit$state$loss
  law <- lapply(loss$law[c("dispersion", "spread")], format_each)
  count <- fit$state$count
  c(
    if (is.finite(loss$gamma)) {
      sprintf(
        "Loss: the deviance, with residuals clipped at %s %s. That clipped %s of %s (%s).",
        format_each(loss$gamma), if (loss$relative) "sd or more" else "Pearson units",
        format_count(clipped), format_count(count), format_percent(clipped / count)
      )
    } else {
      "Loss: the deviance, so no residual was clipped."
    },
    if (loss$law$kind == "counts") {
      sprintf("Variance: %s mean + %s mean^2.", law$dispersion, law$spread)
    } else if (!fit$state$anchor$binary) {
      sprintf("Dispersion: %s.", law$dispersion)
    }
  )
}

#' Why gamma has its value
#'
#' @inheritParams describe_choices
#' @noRd
gamma_reason <- function(fit) {
  given <- fit$controls$gamma
  efficient <- fit$tuning$choices$efficient
  if (isTRUE(fit$controls$repeated) || is.numeric(given)) {
    describe_origin(fit, given)
  } else if (identical(given, "diverging")) {
    "from the diverging rule, which clips ever less as the data grow"
  } else if (fit$tuning$gamma > efficient) {
    paste0("raised from ", format_each(efficient), ", since more clipping would distort the fit")
  } else {
    "chosen for a low variance under this noise"
  }
}

#' Describe the move from the Huber fit towards the conditional mean
#'
#' @inheritParams describe_choices
#' @noRd
describe_skewness <- function(fit) {
  shares <- fit$tuning$choices$calibration$shares
  if (any(shares > 0)) {
    shares <- c(shares[1L] * fit$design$model$intercept, max(shares[-1L], 0))
    moves <- paste(c("its level", "its slopes up to"), format_percent(shares))[shares > 0]
    paste0(
      "Skewness: clipping pulled the fit off the mean, so it was shifted back: ",
      paste(moves, collapse = " and "), " of the way to a fit that clips very little."
    )
  }
}

#' Describe the autoregression or the test function
#'
#' @inheritParams describe_choices
#' @noRd
describe_filter <- function(fit) {
  ar <- fit$tuning$ar
  if (!is.null(fit$controls$test_function)) {
    sprintf(
      "Test function: both sides were averaged over %s, against noise in the input (smooth = %s).",
      counted(length(all_taps(fit$controls$test_function)), "point"), format_each(fit$smooth)
    )
  } else if (is_correlated_field(fit)) {
    describe_field_noise(fit)
  } else if (length(ar) && !is.null(fit$design$model$family)) {
    sprintf(
      "Noise: serially correlated, so tuning gave the rows an effective size of %s.",
      format_count(round(fit$state$size))
    )
  } else if (has_unit_root(ar)) {
    describe_walk(fit)
  } else if (length(ar)) {
    sprintf(
      "Noise: autoregressive of order %d (%s). The loss applies to the filtered residuals.",
      length(ar), paste(format_each(ar, 2L), collapse = ", ")
    )
  } else if (fit$design$model$operator) {
    found <- is.null(fit$controls$ar) && is.null(fit$equations) && !isTRUE(fit$controls$repeated)
    if (found) "Noise: white; no autoregression was needed." else "Noise: taken to be white."
  }
}

# Describe noise with a unit root.
describe_walk <- function(fit) {
  steps <- steps_of_walk(fit$tuning$ar)
  drift <- fit$tuning$drift
  paste0(
    "Noise: a random walk", if (!is.null(drift)) paste(" with a drift of", format_each(drift)),
    if (length(steps)) paste0(", whose steps are autoregressive of order ", length(steps)),
    ". The kernel is fitted to the changes from step to step, which say nothing of a level.",
    if (!is.null(drift)) " The intercept is the record's mean level, and has no standard error."
  )
}

#' Describe what the groups are worth
#'
#' @inheritParams describe_choices
#' @noRd
describe_groups <- function(fit) {
  state <- fit$state
  if (state$groups > 0 && is.null(state$random)) {
    sprintf(
      "Groups: tuning gave the %s of %s an effective size of %s.",
      counted(state$count, "observation"), counted(state$groups, "group"), format_count(state$size)
    )
  }
}

describe_pools <- function(fit) {
  sprintf(
    "Pooling: the levels of %s share a common part, and their penalties are on what each adds.",
    fit$term_labels[pooled_terms(fit)]
  )
}
