#' Weights per channel
#'
#' `coef(fit, type = "channel")` gives a fit of [flr()] as an instrument or a spreadsheet would use
#' it: the scalar coefficients, and then for each slope the weights `w` under which its curves
#' contribute `X %*% w` to the linear predictor.
#'
#' `X` is the matrix of the curves after the formula's last nonlinear step, or of the raw curves if
#' it has none. The integral and all later linear steps are folded into `w`: [curve_smooth()],
#' [curve_deriv()], [curve_window()], multiplication by a number, and [curve_resample()] if it is
#' `"linear"` or only picks points. Any other call counts as nonlinear, and so does the placing of
#' curves that have their own grids.
#'
#' The weights of a matrix are in the order of its columns, even if its grid falls. Those of curves
#' are in the order of [as.matrix()]. Each is named after `X` and its grid point, and `X` must have
#' no gaps. Smooths and random effects follow, as in `coef(fit)`. Surfaces and nonlinear terms have
#' no such weights, and are refused.
#'
#' Three attributes describe `X`. With several functional variables each is a list, by variable.
#'
#' | Attribute | Holds |
#' | --- | --- |
#' | `step` | The name of the last nonlinear step, such as `"curve_msc"`, if there is one |
#' | `reference` | The reference spectrum of that step, if it has one |
#' | `grid` | The grid point of each weight |
#'
#' @name funkern-channels
#' @seealso `vignette("calibration")`.
#' @examples
#' fit <- flr(fat ~ curve_deriv(curve_msc(absorb)), data = tecator_meat[1:200, ])
#' w <- coef(fit, type = "channel")
#' X <- as.matrix(curve_msc(tecator_meat$absorb[201:203], attr(w, "reference")))
#' drop(w[1] + X %*% w[-1])
#' predict(fit, tecator_meat[201:203, ])
NULL

channel_coefficients <- function(fit) {
  model <- fit$design$model
  for (kernel in model$kernels) {
    refuse_surface(kernel, "type", "weights per channel", "Use predict(), or coef_curve().")
  }
  if (model$operator) {
    stop_input("type", "is \"channel\", which is for flr().", "Use coef(fit) or coef_curve(fit).")
  }
  plain <- coef(fit)
  parts <- lapply(kernel_columns(model), function(columns) plain[columns])
  variables <- vapply(model$kernels, `[[`, 0L, "variable")
  inputs <- list()
  for (i in unique(variables[vapply(model$kernels, inherits, NA, "funkern_fterm")])) {
    label <- names(fit$blueprint$recipe$calls)[i]
    own <- which(variables == i)
    chain <- linear_chain(fit$blueprint, i)
    slopes <- do.call(cbind, parts[own]) * model$kernels[[own[1L]]]$domain$weights
    weights <- fold_steps(chain, slopes)
    shown <- order(chain$grid, decreasing = chain$falling)
    names <- paste0(chain$label, substring(kernel_names(model)[own], nchar(label) + 1L))
    parts[own] <- lapply(seq_along(own), function(k) {
      setNames(weights[, k], paste0(names[k], "(", format_grid(chain$grid), ")"))[shown]
    })
    inputs[[label]] <- replace(chain, "grid", list(chain$grid[shown]))
  }
  result <- c(plain[seq_along(model$scalar_names)], unlist(parts))
  for (name in c("step", "reference", "grid")[length(inputs) > 0L]) {
    values <- lapply(inputs, `[[`, name)
    attr(result, name) <- if (length(values) == 1L) values[[1L]] else values
  }
  setNames(result, make.unique(as.character(names(result))))
}

# The linear end of variable `i`: its `linear` calls, outermost first, which read `.x` in `env`.
# They start from `expr`, which has a `label` and a `grid`, may be a matrix in which that is
# `falling`, and comes from a nonlinear `step` with its `reference`.
linear_chain <- function(blueprint, i) {
  recipe <- blueprint$recipe
  term <- blueprint$specials[[i]]
  chain <- list(
    expr = recipe$calls[[i]], grid = term$curves$grid, origin = term$curves$about$origin,
    env = with_formula_functions(thaw_scope(recipe$scope)), linear = list()
  )
  unknown <- is.null(curve_source(chain$expr, recipe$shapes)$grid)
  moved <- anyNA(term$curves$shape$size) || unknown && term$resample && !is.null(term$grid)
  chain$step <- if (moved) "curve_resample"
  if (!moved) chain <- peel_steps(chain, recipe, recipe$inputs[[i]])
  if (identical(chain[["step"]], "curve_msc")) {
    chain$reference <- setNames(c(curve_values(chain$expr$reference)), chain$grid)
  }
  bare <- if (blueprint$xy) isTRUE(term[["bare"]]) else !gives_curves(chain$expr, recipe$shapes)
  falling <- bare && identical(chain$origin, "falling")
  c(chain, list(label = written_label(chain$expr), falling = falling))
}

# Move the outer calls of a chain's `expr` to its `linear` ones. `inputs` name what varies by row.
peel_steps <- function(chain, recipe, inputs) {
  expr <- chain$expr
  source <- curve_source(expr, recipe$shapes)
  own <- source$grid %||% chain$grid
  # Each curve chooses how it is interpolated, so only the picking of points is linear.
  if (isTRUE(source$ragged) || !all(chain$grid %in% own)) {
    return(c(chain, step = "curve_resample"))
  }
  if (length(own) > length(chain$grid)) {
    chain$linear <- c(chain$linear, call("curve_resample", quote(.x), chain$grid))
    chain$grid <- own
  }
  at <- linear_argument(expr, inputs, recipe$shapes, chain$env)
  if (is.null(at)) {
    return(c(chain, step = if (!is_selection(expr)) call_name(expr)))
  }
  if (!call_name(expr) %in% c("(", "I", "curves", "as_curves")) {
    chain$linear <- c(chain$linear, `[[<-`(expr, at, quote(.x)))
  }
  before <- input_grid(expr, at, recipe$shapes) %||% chain$grid
  origin <- if (is.unsorted(before)) "falling" else attr(before, "origin") %||% chain$origin
  chain[c("expr", "grid", "origin")] <- list(expr[[at]], sort(as.double(before)), origin)
  peel_steps(chain, recipe, inputs)
}

# Does an expression only name an object, or a part of one?
is_selection <- function(expr) !is.call(expr) || call_name(expr) %in% c("$", "[[", "[", "as.matrix")

# Is an expression's value curves, and not a matrix or table?
gives_curves <- function(expr, shapes) {
  held <- lapply(shapes[free_variables(expr)], function(shape) {
    c(shape[["placed"]], if (call_name(expr) == "$") shape$parts[[format(expr[[3L]])]][["placed"]])
  })
  length(unlist(held)) > 0L || any(grepl("^(as_)?curve(s$|_)", all.names(expr)))
}

# What is known of the curves that an expression gives: their rising `grid`, or that they are
# `ragged`.
curve_source <- function(expr, shapes) {
  if (is.symbol(expr)) {
    shape <- shapes[[as.character(expr)]]
    grid <- if (isTRUE(shape[["placed"]])) shape[["grid"]]
    return(list(grid = sort(grid), ragged = isTRUE(shape[["placed"]]) && is.null(grid)))
  }
  grid <- switch(call_name(expr),
    curve_msc = if (inherits(expr$reference, "curves")) curve_grid(expr$reference),
    curve_snv = , curve_smooth = , curve_deriv = , curve_resample = frozen_points(expr)
  )
  list(grid = if (length(grid) > 1L) sort(as.double(grid)))
}

# The grid that was frozen into a transformation's call, or NULL.
frozen_points <- function(expr) if (is.atomic(expr[["grid"]])) expr[["grid"]]

# The grid on which a linear call reads its argument `at`; NULL if it is that of its result.
input_grid <- function(expr, at, shapes) {
  switch(call_name(expr),
    curve_resample = curve_source(expr[[at]], shapes)$grid,
    curve_window = , curve_smooth = , curve_deriv = frozen_points(expr)
  )
}

# The position of the argument in which a call is linear, or NULL. `inputs` name what varies by row.
linear_argument <- function(expr, inputs, shapes, env) {
  at <- if (is.call(expr)) which(vapply(expr, reads_values, NA, inputs))
  if (length(at) != 1L) {
    return(NULL)
  }
  number <- function() length(expr) == 2L || length(eval(expr[[5L - at]], env)) == 1L
  from <- input_grid(expr, at, shapes)
  linear <- switch(call_name(expr),
    "(" = , I = TRUE,
    curves = , as_curves = all(names(expr) %in% c("", "x", "values", "grid")) &&
      is.null(curve_source(expr[[at]], shapes)$grid),
    "*" = number(),
    "/" = at == 2L && number(),
    "-" = length(expr) == 2L,
    curve_window = , curve_smooth = , curve_deriv = !is.null(from),
    curve_resample = !is.null(from) &&
      (identical(expr$method, "linear") || all(frozen_points(expr) %in% from))
  )
  if (isTRUE(linear)) at
}

# A label for a frozen call, without its settings.
written_label <- function(expr) {
  plain <- function(expr) {
    replace_calls(expr, function(step) {
      learnt <- vapply(as.list(step)[-(1:2)], function(x) is.atomic(x) && length(x) > 1L, NA)
      frozen <- any(learnt) || is.call(step[[1L]]) && startsWith(call_name(step), "curve_")
      if (frozen) call(call_name(step), plain(step[[2L]]))
    })
  }
  variable_label(plain(expr))
}

# The weights of a chain's input, from the matrix of `weights` of its result. Each channel is put
# through the steps by itself, a few hundred at a time.
fold_steps <- function(chain, weights) {
  if (length(chain$linear) == 0L) {
    return(weights)
  }
  channels <- seq_along(chain$grid)
  do.call(rbind, lapply(split(channels, channels %/% 256L), function(some) {
    x <- curves(+outer(some, channels, `==`), chain$grid)
    for (step in rev(chain$linear)) x <- eval(step, list(.x = x), chain$env)
    curve_values(x) %*% weights
  }))
}
