#' Check numbers against a range, and return them as doubles
#'
#' @param x The value to check.
#' @param arg String: its name.
#' @param lower,upper Numbers: the range.
#' @param open Flag: are the ends excluded?
#' @param whole Flag: must the values be whole numbers?
#' @param several Flag: may there be more than one?
#' @param infinite Flag: is an infinite value allowed?
#' @noRd
check_number <- function(x, arg, lower = -Inf, upper = Inf, open = FALSE, whole = FALSE,
                         several = FALSE, infinite = FALSE) {
  x <- plain_numbers(x, arg)
  if (is.numeric(x) && !anyNA(x) && (length(x) == 1L || several && length(x) > 1L)) {
    inside <- x >= lower & x <= upper & !(open & is.finite(x) & (x == lower | x == upper))
    if (all(inside, infinite | is.finite(x), !whole | x == round(x))) {
      return(as.double(x))
    }
  }
  stop_input(
    arg, paste0("cannot be ", describe(x), "."),
    paste0("Give ", describe_range(lower, upper, open, whole, several), ".")
  )
}

#' Word the range that `check_number()` wants
#'
#' @inheritParams check_number
#' @noRd
describe_range <- function(lower, upper, open, whole, several) {
  noun <- paste0(if (!several) "one ", if (whole) "whole ", "number", if (several) "s")
  bounds <- c(
    if (is.finite(lower)) paste(if (open) "above" else "of at least", lower),
    if (is.finite(upper)) paste(if (open) "below" else "of at most", upper)
  )
  trimws(paste(noun, paste(bounds, collapse = " and ")))
}

#' Check for TRUE or FALSE
#'
#' @inheritParams check_number
#' @noRd
check_flag <- function(x, arg) {
  if (!is.logical(x) || length(x) != 1L || is.na(x)) {
    stop_input(arg, paste0("cannot be ", describe(x), "."), "Give TRUE or FALSE.")
  }
  x[[1L]]
}

#' Check one choice, as `match.arg()` does
#'
#' @inheritParams check_number
#' @param choices Character vector. All of it, as in a default, means its first element.
#' @noRd
check_choice <- function(x, arg, choices) {
  if (identical(x, choices[1L]) || identical(x, choices)) {
    return(choices[1L])
  }
  found <- if (is.character(x) && length(x) == 1L) pmatch(x, choices) else NA
  if (is.na(found)) {
    stop_input(
      arg, paste0("cannot be ", describe(x), "."),
      paste0("Use one of ", paste0("\"", choices, "\"", collapse = ", "), ".")
    )
  }
  choices[found]
}

#' Refuse arguments that fell into `...`
#'
#' @param ... The caller's dots, left unevaluated.
#' @noRd
check_no_dots <- function(...) {
  if (...length() > 0L) {
    name <- c(names(substitute(list(...)))[-1L], "")[1L]
    stop_input(
      if (nzchar(name)) name else "...", "is not an argument of this function.",
      "Check its spelling against the help page, or remove it."
    )
  }
}

#' Refuse a call that leaves out an argument with no default
#'
#' @param ... The caller's arguments, as bare names, left unevaluated.
#' @noRd
check_required <- function(...) {
  caller <- parent.frame()
  for (arg in as.vector(substitute(c(...)), "list")[-1L]) {
    if (eval(call("missing", arg), caller)) {
      stop_input(as.character(arg), "is missing.", "Give it: it has no default.")
    }
  }
}

#' Refuse to go on without a suggested package
#'
#' @param package String.
#' @param arg String: the argument that needs it.
#' @noRd
check_installed <- function(package, arg) {
  if (!requireNamespace(package, quietly = TRUE)) {
    stop_input(arg, paste0("needs the package ", package, "."), "Install it.")
  }
}

#' The first value unless it is NULL
#'
#' @param x,y Any objects.
#' @noRd
`%||%` <- function(x, y) if (is.null(x)) y else x
