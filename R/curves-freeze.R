# Each transformation notes on its result the call that made it, beside that call with its settings
# as values. model.frame() then asks makepredictcall() for the call to use on new data.

#' The `grid` argument that repeats a transformation on new curves
#'
#' @param input Curves from `on_working_grid()`.
#' @param grid The argument as it was given.
#' @noRd
frozen_grid <- function(input, grid) {
  grid %||% if (!is_ragged(input)) structure(curve_grid(input), origin = curve_about(input)$origin)
}

#' Note a transformation on its result
#'
#' @param result Curves.
#' @param x The transformation's first argument, which may carry earlier steps.
#' @param name String: the transformation.
#' @param call Its call. One that holds its data, as from do.call(), is not kept.
#' @param settings Named list: the values of all other arguments.
#' @noRd
record_step <- function(result, x, name, call, settings) {
  attributes(call) <- NULL
  written <- all(vapply(call, function(part) is.language(part) || is_constant(part), NA))
  step <- if (written) list(list(call = call, name = name, settings = settings))
  attr(result, "steps") <- c(attr(x, "steps", exact = TRUE), step)
  result
}

#' Could the parser have made this value?
#'
#' @param x Any object.
#' @noRd
is_constant <- function(x) is.null(x) || is.atomic(x) && length(x) == 1L && !is.object(x)

#' @export
makepredictcall.curves <- function(var, call) freeze_steps(call, attr(var, "steps"))

#' Replace every recorded transformation within a call by its frozen form
#'
#' @param call Any expression.
#' @param steps List from `record_step()`, in the order of evaluation.
#' @noRd
freeze_steps <- function(call, steps) {
  if (!is.call(call) || length(steps) == 0L) {
    return(call)
  }
  step <- Find(function(step) identical(step$call, call), steps, right = TRUE)
  if (!is.null(step)) {
    input <- match.call(get(step$name, mode = "function"), call)$x
    transformation <- base::call("::", quote(funkern), as.name(step$name))
    return(as.call(c(transformation, freeze_steps(input, steps), step$settings)))
  }
  for (i in which(vapply(call, is.call, NA))) {
    call[[i]] <- freeze_steps(call[[i]], steps)
  }
  call
}
