#' Smooth terms
#'
#' `s(x, by, k, df, period)` adds a smooth function of a number or a date to the formula of [flr()],
#' or to the formula or covariates of [learn_kernel()]. The formula code reads it, and no function
#' `s` is exported, so it means the same whether or not mgcv is attached. A function `s` of your own
#' keeps its meaning.
#'
#' | Argument | Type | Meaning |
#' | --- | --- | --- |
#' | `x` | numbers, dates, date-times or time differences | The variable |
#' | `by` | a factor, or numbers | A smooth for each level, or one that multiplies the numbers |
#' | `k` | a whole number | The number of knots of a penalised smooth, which bounds its size |
#' | `df` | a whole number | The size of an unpenalised smooth, as in [splines::ns()] |
#' | `period` | a number or `difftime` | A cycle's length; for dates in days, for times in seconds |
#' | `bs` | a string | As in mgcv. `"cc"` and `"cp"` are cyclic, by default over the range of `x` |
#' | `fx` | a flag | As in mgcv: `TRUE` means `df = k - 1` |
#'
#' A smooth is a natural cubic spline, so it goes on in a straight line beyond the data; a cyclic
#' one repeats. Its knots lie at quantiles of `x`. By default there are \eqn{5 n^{1/3}}{5 n^(1/3)}
#' of them, and at most 100, and `summary()` says if they were too few. Its prior is chosen from the
#' data as a kernel's is. The fit's `penalty` and `lambda` do not apply to it, and the tLSE refuses
#' it.
#'
#' A few values that are ten times as far out as all the rest, such as a code of 9999, get knots of
#' their own and do not bend the rest of a penalised smooth. If the response does not follow them,
#' they are [set aside][funkern-controls] with a warning.
#'
#' With an intercept, a smooth has mean zero over the rows, unless `by` is numeric. So give a factor
#' `by` a term of its own too, as in `y ~ g + s(x, by = g)`. With `df`, a level that spans only part
#' of `x` is shown and centred over its own rows, except in chunks.
#'
#' Smooths are numbered after the functional terms, and named like `"s(x)"`. [coef_curve()] and
#' `plot()` show them, and `coef()` has their values at the knots. Data in [chunks()] are read once
#' more, so that the knots cover them all.
#'
#' @seealso [funkern-random], for `bs = "re"`.
#' @examples
#' fit <- flr(fat ~ absorb + s(protein), data = tecator_meat)
#' coef_curve(fit, "s(protein)", at = c(12, 16, 20))
#'
#' river <- learn_kernel(
#'   odet$rain, odet$flow, op_lag(0:30),
#'   covariates = ~ s(date, period = 365.25), data = odet
#' )
#' plot(river)
#' @name funkern-smooths
NULL

# Is a call `s()` this term, and not one of the user's own function?
is_smooth_call <- function(expr, env) {
  if (call_name(expr) != "s") {
    return(FALSE)
  }
  own <- tryCatch(
    if (is.symbol(expr[[1L]])) look_up("s", env, "function") else eval(expr[[1L]]),
    error = function(e) NULL
  )
  is.null(own) || environmentName(environment(own)) %in% c("mgcv", "gam", "VGAM", "brms")
}

# What `s()` stands for. `bs` and `fx` are as in mgcv, whose bases differ here only in being cyclic.
smooth_term <- function(..., by = NULL, k = NULL, df = NULL, period = NULL, bs = "cr", fx = FALSE) {
  x <- as.list(substitute(list(...)))[-1L]
  bs <- check_choice(bs, "bs", c("cr", "cs", "tp", "ts", "ps", "bs", "cc", "cp", "re"))
  for (arg in setdiff(names(x), c("", "x"))) {
    stop_input(arg, "is not an argument of s().", "Use `by`, `k`, `df`, `period` or `bs`.")
  }
  if (bs == "re" && length(x) > 0L) {
    return(random_term(x[[length(x)]], c(unname(x[-length(x)]), substitute(by))))
  }
  if (length(x) != 1L) {
    stop_input("s()", "takes one variable.", "Name its other arguments, as in s(z, df = 4).")
  }
  size <- smooth_size(if (!identical(k, -1)) k, df, check_flag(fx, "fx"))
  new_term(
    "smooth",
    x = x[[1L]], by = substitute(by), knots = size$knots, fixed = size$fixed,
    period = period, cyclic = !is.null(period) || bs %in% c("cc", "cp"), rank = 2L,
    name = paste0("s(", variable_label(x[[1L]]), ")")
  )
}

# A smooth's number of `knots`, or NULL for the default, and whether it is `fixed`.
smooth_size <- function(k, df, fx) {
  if (!is.null(k) && !is.null(df)) {
    stop_input("df", "cannot be given with `k`.", "Use `k` for a penalised smooth, else `df`.")
  }
  if (!is.null(df)) {
    df <- check_number(df, "df", 1, size_limits$solve, whole = TRUE)
    return(list(knots = df + 1, fixed = TRUE))
  }
  if (!is.null(k)) k <- check_number(k, "k", 3, size_limits$solve, whole = TRUE)
  list(knots = k %||% if (fx) 10, fixed = fx)
}

# nolint start: object_name, object_length.
#' @export
term_value.funkern_smooth <- function(term, value, label) {
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (is_categorical(value) && !is.numeric(input_numbers(value, label)) && !all(is.na(value))) {
    stop_input(
      label, paste0("is ", describe(value), ", but s() needs numbers or dates."),
      paste0("Convert it, or for the levels of a factor write ", label, " or (1 | ", label, ").")
    )
  }
  check_numeric_variable(value, label)
}

#' @export
term_size.funkern_smooth <- function(term, value) 2L

#' @export
term_sample.funkern_smooth <- function(term, value) spread_sample(sort(value), 100000L)

#' @export
train_term.funkern_smooth <- function(term, value, label) {
  term$label <- label
  term$time <- time_kind(value)
  x <- as.double(value)
  far <- if (is.null(term$period)) far_bars(x)
  beyond <- if (is.null(far)) FALSE else bar_excess(x - far$center, far$bars) > 0
  term$domain <- smooth_domain(term, value, x, beyond)
  means <- if (term$centred || !is.null(far)) {
    colMeans(spline_columns(term$domain, x[!beyond | term$fixed]))
  }
  if (term$centred) term$domain$mass <- means
  if (!is.null(far)) term[["far"]] <- c(far, list(means = means))
  term
}

#' @export
term_columns.funkern_smooth <- function(term, value, ...) {
  x <- recorded_numbers(value, list(time = term$time), term$label)
  # A basis is not an input: screening has only the `excess` of far values, and a `usual` row.
  set <- c(columns_dense(spline_columns(term$domain, as.double(x))), derived = TRUE)
  far <- term[["far"]]
  if (!is.null(far)) {
    set[c("excess", "usual")] <- list(bar_excess(as.double(x) - far$center, far$bars), far$means)
  }
  set
}

#' @export
term_labels.funkern_smooth <- function(term, fit) {
  list(
    about = term$domain$about, xlab = term$domain$label, ylab = "Effect", noun = "knot",
    heading = "Smooths"
  )
}
# nolint end

# A smooth's domain, for a `value` whose numbers are `x`. Those `beyond` the far bars place none of
# the usual knots, unless those must be the ones of splines::ns().
smooth_domain <- function(term, value, x, beyond) {
  usual <- range(x[!beyond])
  apart <- if (!term$fixed && !term$cyclic) x[beyond]
  if (!term$fixed || term$cyclic) x <- x[!beyond]
  period <- if (term$cyclic) smooth_period(term$period, value) %||% diff(usual)
  if (isTRUE(period > 0)) x <- min(x) + (x - min(x)) %% period
  knots <- smooth_knots(term, x, period)
  about <- new_about(term$label, time_prototype(value))
  domain <- spline_domain(with_far_knots(knots, apart), period, term$fixed, term$label, about)
  domain$bounded <- !term$fixed & length(knots) < length(unique(x)) - term$cyclic
  if (any(beyond) && !term$cyclic) domain$usual <- usual
  domain
}

# A `period` in the units of the variable, or NULL.
smooth_period <- function(period, value) {
  if (inherits(period, "difftime") && !is.null(time_kind(value))) {
    unit <- switch(time_kind(value), Date = "days", POSIXct = "secs", units(value))
    period <- as.double(period, units = unit)
  }
  if (!is.null(period)) check_number(period, "period", 0, open = TRUE)
}

# The median `center` of x and the `bars` above and below it, if a few values lie far off: ten times
# as far as the next on their side and as the upper quartile. They may be codes. More distinct
# values than one knot would serve, or over a quarter of the rows, are a part of the domain.
far_bars <- function(x) {
  center <- median(x)
  quartile <- quantile(abs(x - center), 0.75, names = FALSE)
  bars <- vapply(c(1, -1), function(sign) {
    sizes <- sign * (x - center)
    sizes <- sort(unique(c(quartile, sizes[sizes > quartile])), decreasing = TRUE)
    top <- seq_len(min(max(length(x)^(2 / 3) / 5, 3), length(sizes) - 1L))
    gap <- max(which(sizes[top] > 10 * sizes[top + 1L] & sizes[top + 1L] > 0), 0L)
    if (gap > 0L) sqrt(sizes[gap]) * sqrt(sizes[gap + 1L]) else Inf
  }, 1)
  if (any(bars < Inf)) list(center = center, bars = cbind(bars, deparse.level = 0L))
}

# On each side, the nearest and the farthest of the values `apart` get a knot.
with_far_knots <- function(knots, apart) {
  ends <- function(x) if (length(x)) unique(range(x))
  c(ends(apart[apart < knots[1L]]), knots, ends(apart[apart > max(knots)]))
}

# Knots at quantiles of x, as splines::ns() has them, or of its distinct values if ties would make
# two meet. A spline's error asks for about the fifth root of the rows; the default is generous,
# since the penalty sets the size.
smooth_knots <- function(term, x, period) {
  span <- max(period %||% diff(range(x)), 1e-300)
  # Values that differ by rounding are one, and so are the two ends of a period.
  place <- round((x - min(x)) / span, 9L)
  if (!is.null(period)) x[place == 1] <- min(x)
  distinct <- sort(x[!duplicated(if (is.null(period)) place else place %% 1)])
  fewest <- if (term$fixed) term$knots else 2L
  if (length(distinct) < fewest) {
    stop_input(
      term$label, sprintf("has %s, but %s needs %d.", counted(length(distinct), "distinct value"),
        term$name, fewest
      ),
      if (length(distinct) > 1L) "Lower `df`." else "Drop the term, or check `period`."
    )
  }
  count <- min(term$knots %||% min(ceiling(5 * length(x)^(1 / 3)), 100), length(distinct))
  shares <- if (is.null(period) || count == length(distinct)) count - 1 else count
  knots <- quantile(x, (seq_len(count) - 1) / shares, names = FALSE)
  if (term$fixed && min(diff(knots)) > 1e-9 * span) {
    return(knots)
  }
  quantile(distinct, (seq_len(count) - 1) / shares, names = FALSE)
}
