#' Random effects
#'
#' A term with a bar adds an effect for each level of a grouping variable to the formula of [flr()],
#' or to the formula or covariates of [learn_kernel()]. The effects are normal, with mean zero and a
#' standard deviation that is estimated by restricted likelihood. The formula code reads the bar, so
#' it means the same whether or not lme4 is attached. Between logical values it stays an "or".
#'
#' * `(1 | id)` adds an intercept for each level of `id`: a factor, text, numbers or dates.
#' * `(0 + t | id)` adds a slope in `t`, or if `t` is a factor an effect for each of its levels.
#' * `(t | id)` and `(t || id)` add both, uncorrelated where `t` is zero. If zero lies over three
#'   times the range of `t` away, as for dates, that place is the middle of the range instead.
#' * `(1 | a) + (1 | b)` are crossed, and `(1 | a / b)` is nested: `(1 | a) + (1 | a:b)`.
#' * `s(id, bs = "re")` and `s(t, id, bs = "re")` are mgcv's names for the first two.
#'
#' The fit's `penalty`, `lambda` and `tune` do not apply to these terms, and the tLSE refuses them.
#' The Huber loss guards against wild rows, and not against a level that is wild as a whole.
#' Outside the Gaussian family the fit is by penalised quasi-likelihood. Under a logit or another
#' sigmoid link the score is also averaged over each effect's posterior, so that levels of two or
#' three cases give nearly the estimates of `lme4::glmer()` with quadrature. Standard errors take
#' the standard deviation as known, and with such levels are up to a fifth too small. Under a log
#' link, levels with about one count give a standard deviation that is up to a fifth too small, and
#' an intercept nearer to the population's mean. A level for each row takes the place of the
#' dispersion of the binomial and Poisson families.
#'
#' @section Reading the fit:
#' Random effects are numbered after the other kernels, by their number of levels, and named like
#' `"id"` and `"id:t"`. `summary()` gives each a line with its standard deviation `sd`. There and in
#' `anova()` its statistic is the restricted likelihood ratio, which is referred to an equal mixture
#' of zero and a chi-squared with one degree of freedom. [coef_curve()] has a row for each level,
#' and `plot()` shows the levels in order of size.
#'
#' Fitted values, residuals and `simulate()` hold each level at its estimated effect. A new level is
#' predicted at the population's value, zero. Its prediction interval allows for the effect's
#' standard deviation; its confidence interval is that of the population's mean.
#'
#' @section Cost:
#' The effects of the variable with most levels cost time and memory in proportion to their number,
#' up to a million. The levels of any other variable count as grid points do: their cost is cubic,
#' and the limit is 5,000. So do all levels under `tune = "cv"`, and in [learn_kernel()] if they
#' change along a series or the data are in [chunks()]. A level may lie in several chunks.
#'
#' @examples
#' fit <- flr(weight ~ Time + (Time | Chick), data = ChickWeight)
#' summary(fit)$terms
#' head(coef_curve(fit, "Chick:Time"))
#' predict(fit, data.frame(Time = 10, Chick = c("7", "new")), interval = "prediction")
#' @name funkern-random
NULL

# The term of one effect for each level of the expression `x`, times the expressions `by`.
random_term <- function(x, by) {
  parts <- operands(x, ":")
  name <- variable_label(x)
  if (length(parts) > 1L) x <- as.call(c(call(":::", quote(funkern), quote(join_levels)), parts))
  new_term("random", x = x, by = if (length(by)) by, rank = 3L, name = name)
}

# A random slope is independent of its level's intercept at the slope's `origin`. One as far off as
# the year 0 would leave the two as one effect, so it moves to the middle. `term` is among the
# kernel terms `every` of `learn_terms()`, whose other arguments these are.
with_slope_origin <- function(term, every, specials, values, samples) {
  name <- function(term) {
    special <- specials[[term$variable]]
    if (inherits(special, "funkern_random")) special$name
  }
  by <- term$by
  if (is.null(name(term)) || length(by) != 1L || NCOL(values[[by]]) > 1L) {
    return(term)
  }
  ends <- c(if (by <= length(samples)) samples[[by]], unlist(number_range(values[[by]])))
  beside <- vapply(every, function(one) all(!length(one$by), identical(name(one), name(term))), NA)
  if (length(ends) && all(any(beside), min(abs(ends)) > 3 * diff(range(ends)))) {
    term$origin <- mean(range(ends))
  }
  term
}

# The label of each combination of some grouping variables; NA if any is missing.
join_levels <- function(...) {
  parts <- list(...)
  labels <- do.call(paste, c(lapply(parts, level_text), sep = ":"))
  replace(labels, Reduce(`|`, lapply(parts, is.na)), NA)
}

# nolint start: object_name, object_length.
#' @export
term_value.funkern_random <- function(term, value, label) {
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (!is.atomic(value) || is_functional(value) || NCOL(value) != 1L) {
    stop_input(
      label, paste0("is ", describe(value), ", but a random effect needs a label for each row."),
      "Give a factor, text or numbers."
    )
  }
  if (is.matrix(value)) value[, 1L] else value
}

#' @export
term_size.funkern_random <- function(term, value) 1L

#' @export
term_sample.funkern_random <- function(term, value) sort(unique(value))

#' @export
train_term.funkern_random <- function(term, value, label) {
  levels <- unique(level_text(term_sample(term, value)))
  if (length(levels) < 2L) {
    stop_input(term$name, "has only one level in the rows used.", "Remove its random effect.")
  }
  term$domain <- level_domain(levels, term$name)
  term
}

#' @export
term_columns.funkern_random <- function(term, value, ...) {
  new_columns("indicator", term$domain$weights, values = level_codes(value, term$domain$levels))
}

#' @export
term_labels.funkern_random <- function(term, fit) {
  list(
    xlab = paste0(term$domain$label, ", in order of effect"), ylab = "Effect", noun = "level",
    heading = "Random effects"
  )
}
# nolint end

# Cases that never change within a level have no finite variance between levels.
warn_if_constant_levels <- function(fit) {
  block <- fit$design$block
  for (k in if (isTRUE(fit$state$anchor$binary) && keeps_rows(fit)) fit$state$random$kernels) {
    counts <- rowsum(cbind(block$y, 1 - block$y), block$columns[[k + 1L]]$values)
    if (all(counts[, 1L] * counts[, 2L] == 0) && sum(counts[, 1L] > 1) >= 3L) {
      name <- fit$design$model$kernels[[k]]$domain$label
      warn(paste0(
        "The response never changes within a level of `", name, "`, so its variance has no ",
        "estimate, and tests are too bold.\nGive `groups = ", name, "` in place of the effect."
      ), "levels")
    }
  }
}
