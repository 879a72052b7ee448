# A summary's notes: what a fit left out, filled in or could not tell.

#' Say what a reader of a fit should beware of
#'
#' @param fit Result of `try_inference()`.
#' @noRd
describe_limits <- function(fit) {
  model <- fit$design$model
  as.character(c(
    describe_screen(fit),
    if (fit$tuning$tamed) {
      paste(
        "The normal matrix failed the taming test, so the estimate was tamed to zero. That is no",
        "evidence that the kernel is zero: try a smaller `ncomp`."
      )
    },
    if (!is.null(fit$no_inference)) paste("No standard errors or tests:", fit$no_inference),
    if (any(fit$aliased)) {
      paste0("Aliased with other scalar terms: ", enumerate(model$scalar_names[fit$aliased]), ".")
    },
    if (!is.null(fit$inference$pass$plan$period)) {
      "The series share their noise at equal times, so the errors are clustered by time."
    },
    describe_separation(fit), describe_filling(fit), describe_overhang(fit),
    unlist(Map(describe_knots, model$kernels, fit$tuning$term_edf)),
    unlist(lapply(seq_along(model$kernels), describe_identification, fit = fit)),
    if (is.null(fit$no_inference)) leverage_note(fit)
  ))
}

# Say if a fit tells every case from every other row.
describe_separation <- function(fit) {
  binary <- isTRUE(fit$state$anchor$binary)
  if (binary && keeps_rows(fit) && all(abs(row_values(fit)$residual) < 0.5)) {
    "The cases are separated, so the data do not bound the effects' size, and tests mean little."
  }
}

# Say which windows are too short.
describe_overhang <- function(fit) {
  overhang <- fit$state$overhang
  kernels <- unique(overhang$kernel[overhang$coef != 0])
  sprintf(
    paste(
      "The window of %s is too short: the response outlasts it. The part beyond it was fitted as a",
      "slow decay, which is in the predictions but not in the kernel. Lengthen the window."
    ),
    kernel_names(fit$design$model)[kernels]
  )
}

#' Say how much of each functional variable was filled
#'
#' @inheritParams describe_choices
#' @noRd
describe_filling <- function(fit) {
  terms <- Filter(function(term) !is.null(term$curves), fit$blueprint$specials)
  unlist(lapply(terms, function(term) {
    filled <- term$curves$filled
    if (filled[["points"]] > 0) {
      sprintf(
        "Gaps in %s%s: %s (%s) in %s had to be filled.", term$label,
        if (keeps_rows(fit)) "" else ", in the first chunk", counted(filled[["points"]], "point"),
        format_percent(filled[["share"]]), counted(filled[["curves"]], "curve")
      )
    }
  }), use.names = FALSE)
}

# Say that a smooth has used nearly all of its knots, if its variable has more values.
describe_knots <- function(kernel, edf) {
  if (any(vapply(kernel$domain$sides, function(side) isTRUE(side$thinned), NA))) {
    counts <- function(part) format_shape(lengths(lapply(kernel$domain$sides, `[[`, part)))
    return(sprintf(
      "%s is held at %s nodes of its %s points, so finer detail is not estimated.", kernel$name,
      counts("grid"), counts("shown")
    ))
  }
  knots <- length(kernel$domain$grid)
  if (isTRUE(kernel$domain$bounded) && edf > 0.8 * (knots - 1)) {
    paste0(kernel$name, " uses nearly all that its ", knots, " knots allow: try a larger `k`.")
  }
}
