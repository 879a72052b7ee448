# The methods of a fit whose response is curves. `check_fit()` refuses such a fit, because its rows
# are whitened points. So only what is listed here, or calls `kernel_fit()`, can read one.

# A fit as the engine made it, for a method that reads only its kernels.
kernel_fit <- function(fit) {
  if (inherits(fit, "funkern_response")) `class<-`(fit, "funkern_fit") else fit
}

# The same, checked, for a method that needs the training curves.
check_curves <- function(fit, arg = "object") check_rows(kernel_fit(fit), in_memory = TRUE, arg)

# The rows of any fit from flr(), laid out as in the fit of a number.
fit_units <- function(fit) fit[["units"]] %||% fit

refuse_curve_response <- function(arg) {
  stop_response(
    arg, "has a response of curves, for which this is not available.",
    "Use summary(), compare_fits() or residuals(): see help(\"funkern-surfaces\")."
  )
}

# The kernels of each term that a user sees, by its name. A random effect has several.
response_terms <- function(fit) {
  names <- vapply(fit$design$model$kernels, function(kernel) kernel$effect %||% kernel$name, "")
  split(seq_along(names), factor(names, unique(names)))
}

# The kernels of the one that the argument `term` means.
response_term <- function(term, fit) {
  terms <- response_terms(fit)
  terms[[kernel_number(list(kernels = lapply(names(terms), function(x) list(name = x))), term)]]
}

# What `term_tests()` gives, with a row for each of those. A random effect's `sd` is its root mean
# square along t.
response_tests <- function(fit) {
  table <- term_tests(fit)
  terms <- response_terms(fit)
  for (own in terms[lengths(terms) > 1L]) {
    table[own[1L], c("edf", "statistic", "p.value")] <- variance_test(fit, own)
    table$sd[own[1L]] <- sqrt(sum(table$sd[own]^2))
  }
  list2DF(replace(table[vapply(terms, `[`, 0L, 1L), ], "term", list(names(terms))))
}

# The residuals' root mean square `sigma`, their `deviance`, and the share `r.squared` of the
# variation about the mean curve that the fit explains, or about zero if it has no intercept. The
# last needs the curves in memory.
response_scores <- function(fit) {
  if (!keeps_rows(fit)) {
    fit$design$blueprint$plan$noise <- NULL
    sums <- over_blocks(plain_view(fit$design), block_squares, fit$theta)
    left <- sums[["squares"]]
    return(list(sigma = sqrt(left / sums[["weight"]]), r.squared = NA_real_, deviance = left))
  }
  points <- fitted_points(fit)
  weight <- curve_weights(fit$units)[point_owners(points)]
  about <- points$value - (fit$units$offset[point_owners(points)] %||% 0)
  # A gross error says nothing of the fit.
  weight[fit$response$aside] <- 0
  left <- sum(weight * (points$value - points$fitted)^2)
  if (fit$units$design$model$intercept) {
    basis <- spline_columns(varying_domain(fit$response$axis), points$s)
    about <- stats::lm.wfit(basis, about, weight)$residuals
  }
  list(
    sigma = sqrt(left / sum(weight)), r.squared = 1 - left / sum(weight * about^2), deviance = left
  )
}

response_heading <- function(fit) {
  lines <- fit_heading(fit)
  lines <- lines[cumsum(startsWith(lines, "Data: ")) == 0L]
  aside <- NROW(fit$response$set_aside)
  grouped <- !is.null(fit$units$design$block$group)
  c(
    sub("Regression on curves", "Regression of curves", lines, fixed = TRUE),
    paste0(
      "Data: ", counted(fit$response$points, "point"), " of ",
      counted(fit$state$curves, "curve"),
      if (grouped) paste(" in", counted(fit$state$groups, "group")),
      if (!keeps_rows(fit)) paste(", from", counted(fit$design$chunks$n, "chunk"))
    ),
    data_unused(replace(fit, "na.action", list(fit$units$na.action))),
    if (aside > 0L) paste0("  (", counted(aside, "point"), " set aside as gross errors)")
  )
}

#' @export
print.funkern_response <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  fit <- check_fit(kernel_fit(x), "x")
  digits <- check_digits(digits)
  terms <- response_terms(fit)
  spans <- vapply(terms, function(own) {
    span <- kernel_span(fit, fit$design$model$kernels[[own[1L]]])
    sub("sd [^ ]*$", paste("sd", format_each(sqrt(sum(random_deviations(fit)[own]^2)))), span)
  }, "")
  edf <- vapply(terms, function(own) sum(fit$tuning$term_edf[own]), 0)
  cat(response_heading(fit), sep = "\n")
  print_kernels(names(terms), spans, edf, response_headings(fit))
  cat("", wrap_lines(response_tuning(fit, digits)), sep = "\n")
  invisible(x)
}

response_headings <- function(fit) kernel_headings(fit)[vapply(response_terms(fit), `[`, 0L, 1L)]

# The variances of a random effect's many components are left to `tuning()`.
response_tuning <- function(fit, digits) {
  lambda <- fit$tuning$lambda
  fit$tuning$lambda <- lambda[!seq_along(lambda) %in% random_kernels(fit$design$model)]
  tuning_line(fit, digits)
}

#' @export
summary.funkern_response <- function(object, ...) {
  fit <- try_inference(check_fit(kernel_fit(object)))
  structure(
    c(response_scores(fit), list(
      call = fit$call, heading = response_heading(fit), coefficients = matrix(0, 0L, 4L),
      terms = response_tests(fit), edf = fit$tuning$edf, nobs = nobs(object),
      explained = "R-squared", headings = response_headings(fit), notes = fit$no_inference,
      set_aside = fit$response$set_aside, choices = c(
        describe_aside(fit$response$set_aside),
        "The noise was whitened along each curve, by a covariance estimated from a first fit.",
        response_tuning(fit, 4L)
      )
    )),
    class = "summary_funkern"
  )
}

#' @export
nobs.funkern_response <- function(object, ...) {
  as.integer(check_fit(kernel_fit(object))$state$curves)
}

#' @export
sigma.funkern_response <- function(object, ...) response_scores(check_fit(kernel_fit(object)))$sigma

#' @export
coef.funkern_response <- function(object, type = c("kernel", "channel"), ...) {
  type <- check_choice(type, "type", c("kernel", "channel"))
  if (type == "channel") refuse_curve_response("object")
  coef(kernel_fit(object))
}

#' @export
vcov.funkern_response <- function(object, ...) vcov(kernel_fit(object), ...)

#' @export
confint.funkern_response <- function(object, ...) confint(kernel_fit(object), ...)

#' @export
deviance.funkern_response <- function(object, ...) {
  response_scores(check_fit(kernel_fit(object)))$deviance
}

#' @export
df.residual.funkern_response <- function(object, ...) df.residual(kernel_fit(object))

#' @export
anova.funkern_response <- function(object, ...) anova(kernel_fit(object), ...)

# nolint start: object_name.
#' @exportS3Method generics::tidy
tidy.funkern_response <- function(x, type = c("coefficients", "terms"), ...) {
  fit <- check_fit(kernel_fit(x), "x")
  if (check_choice(type, "type", c("coefficients", "terms")) == "terms") {
    return(response_tests(try_inference(fit)))
  }
  table <- tidy.funkern_fit(fit, ...)
  along <- vapply(fit$design$model$kernels, is_varying_curve, NA)
  along <- rep(along, kernel_sizes(fit$design$model))
  t <- ifelse(along, table$s, table[["t"]] %||% NA_real_)
  others <- setdiff(names(table), c("term", "s", "t"))
  cbind(table["term"], s = replace(table$s, along, NA), t = t, table[others])
}

#' @exportS3Method generics::glance
glance.funkern_response <- function(x, ...) {
  fit <- check_fit(kernel_fit(x), "x")
  tuning <- fit$tuning
  data.frame(
    method = fit$controls$method, response_scores(fit)[c("r.squared", "sigma")], edf = tuning$edf,
    lambda = NA_real_, ncomp = NA_integer_, gamma = tuning$gamma, ar.order = 0L,
    df.residual = df.residual(x), nobs = nobs(x), logLik = NA_real_, AIC = NA_real_, BIC = NA_real_,
    deviance = deviance(x)
  )
}
# nolint end
