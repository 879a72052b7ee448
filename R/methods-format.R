# Numbers and text, as printed output and messages show them.

#' Counts with commas between thousands, bare or before a noun
#'
#' @param count Numeric vector.
#' @param noun String, in the singular.
#' @noRd
format_count <- function(count) gsub("\\B(?=(\\d{3})+$)", ",", sprintf("%.0f", count), perl = TRUE)

counted <- function(count, noun) {
  paste0(format_count(count), " ", noun, ifelse(round(count) == 1, "", "s"))
}

#' Numbers formatted each on its own, bare or as percentages
#'
#' @param x Numeric vector.
#' @param digits Integer: the significant digits.
#' @noRd
format_each <- function(x, digits = 3L) sprintf("%.*g", as.integer(digits), as.double(x))

format_percent <- function(x) paste0(format_each(signif(100 * x, 2L)), "%")

#' Check a number of significant digits
#'
#' @param digits The value to check.
#' @noRd
check_digits <- function(digits) check_number(digits, "digits", 1, 22, whole = TRUE)

#' Wrap paragraphs to the console's width
#'
#' @param text Character vector.
#' @param indent Integer: the spaces before each paragraph; its other lines get two more.
#' @noRd
wrap_lines <- function(text, indent = 0L) {
  strwrap(text, getOption("width"), indent = indent, exdent = indent + 2L)
}

#' Write grid points with just enough decimals to show the smallest step
#'
#' @param grid Increasing double vector.
#' @noRd
format_grid <- function(grid) {
  decimals <- 2 - floor(log10(min(diff(grid), max(abs(grid), 1))))
  sprintf("%.15g", round(grid, max(decimals, 0)) + 0)
}
