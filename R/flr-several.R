#' Fits of several responses
#'
#' With a matrix response, [flr()] gives a named list with a fit for each column, of class
#' `funkern_fits`. Take one out with `$` or `[[`, and some with `[`. These cover them all:
#'
#' | Function | Gives |
#' | --- | --- |
#' | `coef()`, `fitted()`, `residuals()` | A matrix with a column per response |
#' | `hatvalues()`, `rstandard()`, `cooks.distance()` | The same |
#' | `predict()` | Such a matrix; with an interval, `se.fit` or terms, a list by response |
#' | `nobs()`, `sigma()`, `deviance()`, `df.residual()`, `AIC()`, `BIC()` | A named vector |
#' | `summary()`, `anova()`, `confint()`, `vcov()`, `weights()`, `logLik()` | A list by response |
#' | `formula()`, `terms()`, `model.frame()`, `family()`, `simulate()`, `augment()` | The same |
#' | `tidy()`, `glance()` | One table, with the column `response` |
#' | `plot()`, `autoplot()` | A panel for each response |
#' | `update()` | Fits of the same class, or of the response that the formula names |
#' | [cross_validate()], [screen_curves()] | One result, also for a plain list of fits |
#'
#' @param object,x Fits of several responses, from [flr()].
#' @param newdata As for [predict.funkern_flr()].
#' @param which,term As for [plot.funkern_fit()].
#' @param ... Passed to the method for each fit.
#' @return See the table.
#' @examples
#' fits <- flr(cbind(fat, protein) ~ absorb, data = tecator_meat[1:200, ])
#' fits
#' predict(fits, tecator_meat[201:203, ])
#' plot(fits)
#' @name funkern-several
NULL

new_fits <- function(fits) structure(fits, class = c("funkern_fits", "list"))

# One fit or several, as a plain list. Several have names.
fit_list <- function(fit) {
  several <- is.list(fit) && length(fit) > 0L && all(vapply(fit, inherits, NA, "funkern_fit"))
  if (!several) {
    return(list(fit))
  }
  names <- names(fit) %||% character(length(fit))
  names[!nzchar(names)] <- vapply(fit[!nzchar(names)], response_label, "")
  setNames(unclass(fit), make.unique(names))
}

# A method's result for each fit. They read the same data, so a warning is given once.
each_fit <- function(fits, method, ...) warn_once(lapply(fits, method, ...))

# Named vectors as the columns of a matrix, with NA for the names that one lacks.
side_by_side <- function(vectors) {
  names <- lapply(vectors, names)
  if (length(unique(names)) > 1L) {
    all <- unique(unlist(names[order(-lengths(names))]))
    vectors <- lapply(vectors, function(values) setNames(values[all], all))
  }
  do.call(cbind, vectors)
}

# Named tables one under another, behind the column `response`, with NA for what one lacks.
stack_tables <- function(tables) {
  columns <- unique(unlist(lapply(tables, names)))
  do.call(rbind, c(make.row.names = FALSE, Map(function(table, response) {
    table[setdiff(columns, names(table))] <- list(rep(NA, nrow(table)))
    cbind(response = rep(response, nrow(table)), table[columns])
  }, unname(tables), names(tables))))
}

# A method's values for the training rows as a matrix, in the order of the data.
training_matrix <- function(fits, method, ...) {
  omitted <- lapply(fits, function(fit) if (inherits(fit$na.action, "omit")) fit$na.action)
  for (k in which(lengths(omitted) > 0L)) class(fits[[k]]$na.action) <- "exclude"
  values <- side_by_side(each_fit(fits, method, ...))
  values[!seq_len(nrow(values)) %in% Reduce(intersect, omitted), , drop = FALSE]
}

#' @export
`[.funkern_fits` <- function(x, ...) {
  fits <- unclass(x)[...]
  if (length(fits) > 0L && all(lengths(fits) > 0L)) new_fits(fits) else fits
}

#' @rdname funkern-several
#' @export
predict.funkern_fits <- function(object, newdata = NULL, ...) {
  results <- each_fit(object, predict, newdata, ...)
  if (!all(vapply(results, is.vector, NA, "numeric"))) {
    return(results)
  }
  if (is.null(newdata)) training_matrix(object, predict, ...) else do.call(cbind, results)
}

#' @rdname funkern-several
#' @export
coef.funkern_fits <- function(object, ...) {
  each <- each_fit(object, coef, ...)
  about <- attributes(each[[1L]])
  do.call(structure, c(list(side_by_side(each)), about[names(about) != "names"]))
}

#' @export
fitted.funkern_fits <- function(object, ...) training_matrix(object, fitted, ...)

#' @export
residuals.funkern_fits <- function(object, ...) training_matrix(object, residuals, ...)

#' @export
nobs.funkern_fits <- function(object, ...) unlist(each_fit(object, nobs, ...))

#' @export
sigma.funkern_fits <- function(object, ...) unlist(each_fit(object, sigma, ...))

#' @export
weights.funkern_fits <- function(object, ...) each_fit(object, weights, ...)

#' @export
vcov.funkern_fits <- function(object, ...) each_fit(object, vcov, ...)

#' @export
formula.funkern_fits <- function(x, ...) each_fit(x, formula, ...)

#' @export
terms.funkern_fits <- function(x, ...) each_fit(x, terms, ...)

#' @export
model.frame.funkern_fits <- function(formula, ...) {
  env <- parent.frame()
  each_fit(formula, function(fit) do.call(model.frame, list(fit, ...), envir = env))
}

#' @export
family.funkern_fits <- function(object, ...) each_fit(object, family, ...)

#' @export
simulate.funkern_fits <- function(object, nsim = 1, seed = NULL, ...) {
  # One stream serves all, since the same seed for each would give them the same noise.
  seeded_draws(1L, seed, function() each_fit(object, simulate, nsim, ...))[[1L]]
}

#' @export
confint.funkern_fits <- function(object, ...) each_fit(object, confint, ...)

#' @export
anova.funkern_fits <- function(object, ...) {
  compare_each(anova, list(object, ...), substitute(list(object, ...)))
}

#' @export
AIC.funkern_fits <- function(object, ..., k = 2) {
  found <- compare_each(AIC, list(object, ...), substitute(list(object, ...)), k = k)
  if (...length() == 0L) unlist(found) else found
}

#' @export
BIC.funkern_fits <- function(object, ...) {
  found <- compare_each(BIC, list(object, ...), substitute(list(object, ...)))
  if (...length() == 0L) unlist(found) else found
}

#' @export
logLik.funkern_fits <- function(object, ...) each_fit(object, logLik, ...)

#' @export
deviance.funkern_fits <- function(object, ...) unlist(each_fit(object, deviance, ...))

#' @export
df.residual.funkern_fits <- function(object, ...) unlist(each_fit(object, df.residual, ...))

#' @export
cooks.distance.funkern_fits <- function(model, ...) training_matrix(model, cooks.distance, ...)

#' @export
hatvalues.funkern_fits <- function(model, ...) training_matrix(model, hatvalues, ...)

#' @export
rstandard.funkern_fits <- function(model, ...) training_matrix(model, rstandard, ...)

# A `method` that compares the fits `given`, for each response. They keep their names in the `call`.
compare_each <- function(method, given, call, ...) {
  object <- given[[1L]]
  labels <- argument_labels(call[-1L])
  symbols <- setNames(lapply(labels, as.name), names(given))
  several <- vapply(given, inherits, NA, "funkern_fits")
  if (!all(vapply(given[several], function(fits) identical(names(fits), names(object)), NA))) {
    stop_input("...", "holds fits of other responses.", "Compare fits of the same responses.")
  }
  each_fit(setNames(nm = names(object)), function(response) {
    own <- replace(given, several, lapply(given[several], `[[`, response))
    do.call(method, c(symbols, list(...)), envir = list2env(setNames(own, labels)))
  })
}

#' @export
update.funkern_fits <- function(object, formula., ...) { # nolint: object_name.
  call <- match.call()
  call[[1L]] <- quote(stats::update)
  env <- parent.frame()
  again <- function(fit) eval(`[[<-`(call, "object", fit), env)
  two_sided <- !missing(formula.) && inherits(formula., "formula") && length(formula.) == 3L
  response <- if (two_sided) formula.[[2L]] else quote(.)
  # A response that is not made of the old ones replaces them all.
  if ("y" %in% names(call) || !"." %in% all.names(response)) {
    return(again(object[[1L]]))
  }
  results <- each_fit(object, again)
  if (!all(vapply(results, inherits, NA, "funkern_fit"))) {
    return(results)
  }
  new_fits(if (identical(response, quote(.))) results else fit_list(unname(results)))
}

#' @export
summary.funkern_fits <- function(object, ...) {
  structure(each_fit(object, summary, ...), class = "summary_funkern_fits")
}

#' @export
print.summary_funkern_fits <- function(x, ...) {
  for (k in seq_along(x)) {
    cat(if (k > 1L) "\n", "Response ", names(x)[k], "\n\n", sep = "")
    print(x[[k]], ...)
  }
  invisible(x)
}

#' @export
print.funkern_fits <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  fits <- lapply(x, check_fit, "x")
  first <- fits[[1L]]
  cat(
    fit_heading(first)[1L],
    wrap_lines(paste0(counted(length(x), "response"), " on ", deparse1(formula(first)[[3L]]))), "",
    sep = "\n"
  )
  column <- function(value) vapply(fits, value, 1)
  print(digits = check_digits(digits), data.frame(
    rows = column(nobs), edf = column(function(fit) fit$tuning$edf), sigma = column(sigma),
    r.squared = column(explained_share)
  ))
  writeLines(unlist(Map(sprintf, "%s:%s", names(x), lapply(fits, data_unused))) %||% character())
  invisible(x)
}

#' @rdname funkern-several
#' @export
plot.funkern_fits <- function(x, which = NULL, term = NULL, ...) {
  first <- check_fit(x[[1L]], "x")
  kernels <- length(first$design$model$kernels)
  which <- check_fit_panels(which %||% if (kernels) "estimate" else "residuals", first)
  counts <- ifelse(which %in% kernel_panels, if (length(term)) length(term) else kernels, 1L)
  if (sum(counts) * length(x) > 1L) {
    old <- share_page(sum(counts) * length(x))
    on.exit(graphics::par(old))
  }
  for (panel in which) {
    terms <- if (panel %in% kernel_panels) check_terms(term, first) else list(NULL)
    for (fit in x) for (one in terms) plot(fit, panel, one, ...)
  }
  invisible(x)
}

# nolint start: object_name.
#' @exportS3Method ggplot2::autoplot
autoplot.funkern_fits <- function(object, ...) autoplot.funkern_fit(object, ...)

#' @exportS3Method generics::tidy
tidy.funkern_fits <- function(x, ...) stack_tables(each_fit(x, tidy.funkern_fit, ...))

#' @exportS3Method generics::glance
glance.funkern_fits <- function(x, ...) stack_tables(each_fit(x, glance.funkern_fit, ...))

#' @exportS3Method generics::augment
augment.funkern_fits <- function(x, ...) each_fit(x, augment.funkern_fit, ...)
# nolint end
