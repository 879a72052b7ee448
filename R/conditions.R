#' Signal a classed error about an argument
#'
#' @param arg String: the argument at fault. It opens the message, in backticks.
#' @param problem String: the rest of the first sentence.
#' @param remedy String: a sentence that says what to do.
#' @param class String: the subclass, without its `funkern_error_` prefix.
#' @noRd
stop_input <- function(arg, problem, remedy, class = "input") {
  stop(errorCondition(
    paste0("`", arg, "` ", problem, "\n", remedy),
    arg = arg, class = c(paste0("funkern_error_", class), "funkern_error")
  ))
}

#' Run code, turning an error from outside the package into a classed one
#'
#' @param code The code to run.
#' @inheritParams stop_input
#' @noRd
with_input_error <- function(code, arg, problem, remedy) {
  withCallingHandlers(code, error = function(e) {
    if (!inherits(e, "funkern_error")) {
      stop_input(arg, paste0(problem, ": ", conditionMessage(e)), remedy)
    }
  })
}

#' Signal a classed warning
#'
#' @param message String.
#' @param class String: the subclass, without its `funkern_warning_` prefix.
#' @noRd
warn <- function(message, class) {
  warning(warningCondition(
    message, class = c(paste0("funkern_warning_", class), "funkern_warning")
  ))
}

#' Name a value in a message, briefly
#'
#' @param x Any object.
#' @noRd
describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.factor(x)) {
    paste("a factor of length", length(x))
  } else if (is.object(x) || !is.atomic(x)) {
    paste("an object of class", class(x)[1L])
  } else if (length(x) != 1L) {
    paste("a", mode(x), if (is.matrix(x)) "matrix" else paste("vector of length", length(x)))
  } else if (is.character(x)) {
    encodeString(x, quote = "\"")
  } else {
    format(x)
  }
}

#' List the first few values in a message
#'
#' @param x Atomic vector.
#' @param most Integer: how many to show.
#' @noRd
enumerate <- function(x, most = 5L) {
  shown <- paste(utils::head(x, most), collapse = ", ")
  if (length(x) > most) paste(shown, "and", length(x) - most, "more") else shown
}

#' Refuse an object whose parts do not fit together
#'
#' The C layer calls this when a value has the wrong type or size.
#'
#' @param what String: the part at fault.
#' @noRd
stop_damaged <- function(what) {
  stop_input(
    what, "has the wrong type or size, so the object that holds it is damaged.",
    "Create the object again, and leave its inner fields as they are.",
    class = "damaged"
  )
}

# Run code that may read the same data several times, and let each warning through once.
warn_once <- function(code) {
  seen <- character()
  withCallingHandlers(code, warning = function(w) {
    if (conditionMessage(w) %in% seen) tryInvokeRestart("muffleWarning")
    seen <<- c(seen, conditionMessage(w))
  })
}

# A `fit` with its `warnings` held back, since it may be discarded.
hold_warnings <- function(fit) {
  warnings <- list()
  withCallingHandlers(fit, warning = function(condition) {
    warnings <<- c(warnings, list(condition))
    tryInvokeRestart("muffleWarning")
  })
  list(fit = fit, warnings = warnings)
}

# The fit of `hold_warnings()`, once its warnings have been given.
release_warnings <- function(held) {
  for (condition in held$warnings) warning(condition)
  held$fit
}
