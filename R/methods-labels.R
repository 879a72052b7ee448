# The user's names and units for a fit's variables and axes.

# Points of a kernel's grid in the class of the user's grid, which may be dates or levels.
kernel_positions <- function(fit, kernel, s = kernel$domain$grid) {
  levels <- kernel$domain$levels
  if (is.null(levels)) axis_values(s, term_labels(kernel, fit)$about) else factor(levels, levels)[s]
}

# The name of a kernel's input. A lone input of `learn_kernel()`, or the curves of `flr(x, y)`, are
# named as in the call.
input_label <- function(fit, kernel) {
  own <- term_labels(kernel, fit)$input
  given <- if (identical(kernel$name, own) && keeps_rows(fit)) fit$call[[own]]
  short_label(if (is.language(given)) deparse(given, nlines = 1L) else kernel$name)
}

#' The name of the response
#'
#' @param fit A `funkern_fit`.
#' @noRd
response_label <- function(fit) {
  label <- fit$design$model$response
  given <- if (identical(label, "y") && isTRUE(fit$blueprint$xy)) fit$call[["y"]]
  short_label(if (is.language(given)) deparse(given, nlines = 1L) else label)
}

#' Cut a label to fit an axis
#'
#' @param label String.
#' @noRd
short_label <- function(label) {
  if (nchar(label) > 32L) paste0(substr(label, 1L, 29L), "...") else label
}

#' The number of a kernel
#'
#' @param model List, as for `new_design()`.
#' @param term A number or a name.
#' @noRd
kernel_number <- function(model, term) {
  names <- kernel_names(model)
  if (length(names) == 0L) {
    stop_input("term", "names no kernel, since the fit has only scalar terms.", "Use coef().")
  }
  choices <- if (is.numeric(term)) seq_along(names) else names
  found <- if (is.atomic(term) && length(term) == 1L) match(term, choices)
  if (length(found) == 0L || is.na(found)) {
    stop_input(
      "term", paste0("cannot be ", describe(term), "."),
      paste0("Give the number or the name of a kernel: ", enumerate(names), ".")
    )
  }
  found
}

# What each kernel is listed under.
kernel_headings <- function(fit) {
  vapply(fit$design$model$kernels, function(kernel) {
    term_labels(kernel, fit)$heading %||% "Functional terms"
  }, "")
}

# Name the rows `index` of a fit's block: by row name, by place in a series, or as "curve:place".
row_labels <- function(fit, index) {
  if (is.null(fit$layout)) {
    return(as.character(fit$row_names[index]))
  }
  layout <- fit$layout
  runs <- layout$runs
  starts <- cumsum(runs$length) - runs$length + 1L
  run <- findInterval(index, starts)
  if (on_fields(layout)) {
    return(cell_labels(runs$curve[run], runs$slot[run] + index - starts[run], layout))
  }
  place <- match(runs$slot[run] + index - starts[run], layout$slot)
  if (!is.null(runs$series)) {
    return(as.character(layout$form$attributes$names[place]))
  }
  if (isTRUE(layout$form$falling)) place <- length(layout$slot) + 1L - place
  paste0(if (layout$curves > 1L) paste0(runs$curve[run], ":"), place)
}
