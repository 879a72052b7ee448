#' Test each term of a fit, or compare nested fits
#'
#' Each term is tested against zero with all the others in the model. A scalar term, such as a
#' factor, gets a Wald F test from the covariance of [funkern-inference]. If a level is rare, its
#' statistic is at most that under equal variances. If the term all but separates cases or counts,
#' where Wald's test fails, the rise in deviance without it is tested instead.
#'
#' A functional term gets a score test that does not depend on its tuned penalty. Cosines of rising
#' frequency on the kernel's grid (24; more on large data, fewer on small) are made orthonormal in
#' their effect on the response, once the other terms are taken out. With \eqn{u_j} the score of the
#' \eqn{j}th under the null fit,
#' \deqn{Q = \sum_j u_j^2 / j.}{Q = sum(u_j^2 / j).}
#' Its reference distribution is that under random changes of sign of each cluster's score. A
#' scaled chi-squared distribution with the same three cumulants stands in for resampling, so very
#' small p-values are rough. The weights favour smooth kernels, so with few rows of long curves a
#' second test with equal weights gets a tenth of the level.
#'
#' @section Nested fits:
#' Given several fits, `anova()` tests each against the one before. One of the two must be a special
#' case of the other, which is judged from their columns and not their names. So a line is nested in
#' `s(z)`, short lags in longer ones, a linear term in a nonlinear one, and a common kernel in one
#' with a `by`. Other pairs are refused, as are other responses, rows, weights, offsets or links.
#' Only [learn_kernel()] fits may differ in their rows; the test then uses those that they share.
#'
#' The test is made within the larger fit, under its loss, filter and clusters, and does not compare
#' likelihoods. So the fits may differ in `method`, `gamma`, `ar` and the rows that they set aside.
#' If they differ only in scalar terms it is the Wald test, and otherwise the score test. Random
#' effects get their likelihood ratio; if other terms differ too, the lesser p-value is doubled.
#'
#' @param object A fit from [flr()] or [learn_kernel()].
#' @param ... More fits, to compare with it.
#' @param test String: accepted as in [anova.glm()], and not used: the terms decide the test.
#' @return A data frame of class `anova` with a row per term: its degrees of freedom `edf`, the
#'   `statistic` (F, or \eqn{Q} over its null mean) and the `p.value`. The kernels of a term
#'   with a factor `by` are tested together. Each [nonlinear term][funkern-nonlinear] adds a last
#'   row, for the test that it is linear.
#'
#'   For several fits it has a row per fit: its `df.residual` and `deviance` on the rows that all of
#'   them keep, the change in `edf`, and the `statistic` and `p.value`.
#' @examples
#' anova(flr(fat ~ absorb + cut(protein, 3), data = tecator_meat))
#'
#' small <- flr(fat ~ protein, data = tecator_meat)
#' anova(small, update(small, . ~ . + absorb))
#' @export
anova.funkern_fit <- function(object, ..., test = NULL) {
  if (!is.null(test)) check_choice(test, "test", c("F", "Chisq", "LRT", "Rao"))
  if (...length() > 0L) {
    return(nested_anova(list(object, ...), argument_labels(substitute(list(object, ...))[-1L])))
  }
  fit <- with_inference(object)
  model <- fit$design$model
  assign <- fit$assign %||% integer()
  scalars <- split(which(assign > 0L), assign[assign > 0L])
  kernels <- split(seq_along(model$kernels), vapply(model$kernels, `[[`, 0L, "term"))
  tests <- c(lapply(scalars, wald_test, fit = fit), lapply(kernels, score_test, fit = fit))
  terms <- sort(as.integer(names(tests)))
  table <- t(vapply(tests[as.character(terms)], identity, c(edf = 0, statistic = 0, p.value = 0)))
  rownames(table) <- make.unique(fit$term_labels[terms] %||% kernel_names(model))
  names(kernels) <- sprintf("nonlinearity of %s", rownames(table)[match(names(kernels), terms)])
  table <- rbind(table, linearity_tests(fit, kernels))
  new_anova(table, "Tests of each term, given all the others\n")
}

nested_anova <- function(fits, labels) {
  fits <- Map(check_fit, fits, labels)
  rows <- shared_rows(fits, labels)
  check_same_weights(fits, labels, rows)
  tests <- vapply(seq_along(fits)[-1L], function(k) {
    nested_test(fits[k - 1:0], labels[k - 1:0])[c("statistic", "p.value")]
  }, c(statistic = 0, p.value = 0))
  edf <- vapply(fits, function(fit) fit$tuning$edf, 1)
  given <- length(rows[[1L]])
  if (is.null(rows)) {
    table <- cbind(df.residual = vapply(fits, df.residual, 1), deviance = vapply(fits, deviance, 1))
  } else {
    rows <- common_rows(fits, labels)
    squares <- Map(function(fit, rows) sum(glm_residuals(fit, "deviance")[rows]^2), fits, rows)
    table <- cbind(df.residual = length(rows[[1L]]) - edf, deviance = unlist(squares))
  }
  table <- cbind(table, edf = c(NA, diff(edf)), rbind(NA, t(tests)))
  rownames(table) <- seq_along(fits)
  models <- paste0("Model ", seq_along(fits), ": ", vapply(fits, model_text, ""), "\n")
  heading <- c("Tests of each fit against the one before, within the larger\n\n", models)
  lost <- given - length(rows[[1L]])
  if (lost > 0L) {
    note <- sprintf("The deviances leave out %d row(s) that a fit set aside.\n", lost)
    heading <- c(heading, note)
  }
  new_anova(table, paste(heading, collapse = ""))
}

# A fit's formula, or its call if it has none.
model_text <- function(fit) {
  formula <- if (!isTRUE(fit$blueprint$xy)) fit$blueprint[["formula"]]
  deparse(formula %||% fit$call, width.cutoff = 500L, nlines = 1L)
}

new_anova <- function(table, heading) {
  class <- c("funkern_anova", "anova", "data.frame")
  structure(as.data.frame(table), heading = heading, class = class)
}

#' @export
print.funkern_anova <- function(x, digits = max(getOption("digits") - 3L, 3L), ...) {
  digits <- check_digits(digits)
  cat(attr(x, "heading"), "\n", sep = "")
  if (nrow(x) == 0L) {
    cat("The model has no term but its intercept.\n")
    return(invisible(x))
  }
  tested <- identical(names(x)[ncol(x)], "p.value")
  printCoefmat(
    as.matrix(x), digits,
    cs.ind = NULL, tst.ind = which(names(x) == "statistic"), P.values = tested, has.Pvalue = tested,
    na.print = if ("deviance" %in% names(x)) "" else "NA", ...
  )
  invisible(x)
}
