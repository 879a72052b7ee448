# What `coef_curve()` and `kernel_effect()` give for a response of curves.

is_varying_curve <- function(kernel) inherits(kernel$domain, "funkern_varying_spline")

# The arguments are those of `coef_curve()`.
response_curve <- function(fit, term, at, level, band, reference) {
  own <- response_term(term, fit)
  kernel <- fit$design$model$kernels[[own[1L]]]
  if (!is.null(kernel$component)) {
    band <- check_choice(band, "band", c("pointwise", "simultaneous"))
    return(level_table(with_reference(fit, own[1L], reference), own, at, level, band))
  }
  if (is_surface(kernel)) {
    return(coef_curve(fit, own, at, level, band, reference))
  }
  if (is.list(at) && identical(names(at), "t")) at <- at$t
  table <- coef_curve(fit, own, at, level, band, reference)
  setNames(table, c("t", names(table)[-1L]))
}

# The table of the random effect whose kernels are `own`: its level `s`, by `t`.
level_table <- function(fit, own, at, level, band) {
  kernel <- fit$design$model$kernels[[own[1L]]]
  if (!is.null(at) && (!is.list(at) || sum(c("s", "t") %in% names(at)) != length(at))) {
    stop_input(
      "at", paste0("must name the levels `s` or the points `t` of `", kernel$effect, "`."),
      "Write at = list(s = , t = ), with either or both."
    )
  }
  codes <- as.integer(if (is.null(at$s)) kernel$domain$grid else check_levels(at$s, "at$s", kernel))
  t <- response_places(fit, at$t)
  points <- grid_pairs(t, seq_along(codes))
  points <- if (is.data.frame(at) && length(at) == 2L) list(s = t, t = seq_along(t)) else points
  if (!is.null(level)) fit <- with_inference(fit)
  found <- response_values(fit, level_rows(fit, kernel, codes), points$t, points$s, !is.null(level))
  where <- list(
    s = kernel_positions(fit, kernel, codes[points$t]),
    t = axis_values(points$s, fit$response$axis$about)
  )
  if (is.null(level)) {
    return(list2DF(c(where, list(estimate = found$mean))))
  }
  # Bonferroni's bound, over each level's knots.
  count <- length(kernel$domain$grid) * length(fit$response$axis$knots)
  reach <- half_width(found, 1 - (1 - check_level(level)) / count^(band == "simultaneous"))
  interval_table(where, c(found, list(estimate = found$mean)), reach)
}

# Rows for the levels with these `codes`, in which all is zero but the effect of a `kernel`.
level_rows <- function(fit, kernel, codes) {
  design <- fit$units$design
  list(columns = Map(function(set, k) {
    if (set$kind != "indicator") {
      return(columns_dense(matrix(0, length(codes), length(set$scale))))
    }
    alike <- design$model$kernels[[k - 1L]]$domain$label == kernel$domain$label
    by <- rep.int(as.double(k == kernel$source), length(codes))
    new_columns("indicator", set$scale, values = codes * alike, by = by)
  }, design$block$columns, seq_along(design$block$columns)))
}

# The table of `kernel_effect()`, whose arguments these are. A surface is integrated along s for
# each t, and a curve along t.
response_effect <- function(fit, term, from, to, change, cumulative, level, at, reference) {
  own <- response_term(term, fit)
  fit <- with_reference(fit, own[1L], reference)
  kernel <- fit$design$model$kernels[[own[1L]]]
  if (!is.null(kernel$component) || isTRUE(kernel[["input"]]$pointwise)) {
    stop_input("term", "is a smooth or a random effect, which is no integral.", "Use coef_curve().")
  }
  surface <- is_surface(kernel)
  if (!surface && !is.null(at)) {
    stop_input("at", "picks the points `t` of a surface.", "Give a curve `from` and `to`.")
  }
  line <- kernel$domain$sides$s %||% c(kernel$domain, thinned = TRUE)
  about <- kernel[[if (surface) "about_s" else "about_t"]]
  range <- check_range(from, to, line, about)
  inner <- line$shown[line$shown >= range[1L] & line$shown < range[2L]]
  ends <- c(if (check_flag(cumulative, "cumulative")) inner, range[2L])
  ends <- grid_pairs(ends, if (surface) response_places(fit, at) else 0)
  block <- integral_block(kernel, line, range[1L], ends, change %||% 1)
  columns <- kernel_columns(fit$design$model)[[own]]
  result <- combine_coefficients(with_inference(fit), columns, function(x) project_rows(block, x))
  where <- lapply(list(from = rep(range[1L], block$size), to = ends$s), axis_values, about)
  if (surface) where$t <- axis_values(ends$t, kernel$about_t)
  interval_table(where, result, half_width(result, check_level(level)))
}

# A block whose rows integrate a kernel times a `change` along a `line`, `from` one place to the `s`
# of each of some `ends`, at its `t`.
integral_block <- function(kernel, line, from, ends, change) {
  last <- if (identical(kernel$limits, "past")) pmin.int(ends$s, ends$t) else ends$s
  # A sum includes its first point.
  first <- pmin.int(from - line$summed * 1e-6 * diff(range(line$shown)), last)
  change <- rbind(one_function(change, line$shown, "change"))
  upto <- function(end) t(past_integrals(line, change, 1L, end)) * line$weights
  along <- matrix(1, 1L, length(last))
  if (is_surface(kernel)) along <- t(side_weights(kernel$domain$sides$t, ends$t))
  rows <- seq_along(last)
  set <- columns_product(upto(last) - upto(first), rows, along, rows)
  list(size = length(rows), columns = list(set))
}

# The range that `from` and `to` give on a `line`, whose axis has this `about`.
check_range <- function(from, to, line, about) {
  ends <- list(from = from %||% line$shown[1L], to = to %||% max(line$shown))
  ends <- unlist(Map(function(x, arg) {
    if (inherits(x, c("Date", "POSIXt"))) {
      check_same_time(time_prototype(x), time_prototype(axis_values(line$shown[1L], about)), arg)
      x <- as.double(x)
    }
    within_grid(check_number(x, arg), line$shown, arg)
  }, ends, names(ends)), use.names = FALSE)
  if (ends[2L] < ends[1L]) {
    stop_input("to", "leaves no part of the kernel after `from`.", "Give a range that holds some.")
  }
  ends
}
