# A whole curve in one cell of text, as point=value pairs joined by |. write.csv() leaves this text
# unquoted, so it holds no separator, blank or comment character.

#' @export
as.character.curves <- function(x, ...) {
  # One curve at a time, so that R's table of strings never holds every point.
  if (is_ragged(x)) {
    points <- curve_points(x)
    places <- split_sizes(seq_along(points$s), points$sizes)
    cells <- function(i) sprintf("%.15g=%.15g", points$s[places[[i]]], points$value[places[[i]]])
  } else {
    labels <- sprintf("%.15g", curve_grid(x))
    values <- curve_values(x)
    cells <- function(i) sprintf("%s=%.15g", labels, values[i, ])
  }
  replace(vapply(seq_along(x), function(i) paste(cells(i), collapse = "|"), ""), is.na(x), NA)
}

#' Is this a vector of curves as `as.character()` writes them?
#'
#' @param x Any object.
#' @noRd
is_curve_text <- function(x) {
  text <- if ((is.character(x) || is.factor(x)) && is.null(dim(x))) as.character(x)
  first <- text[!text %in% c(NA, "")][1L]
  isTRUE(grepl("^-?[0-9][-+.e0-9]*=[-N0-9]", first, useBytes = TRUE))
}

#' Read back the text of `as.character()`
#'
#' @param x Character vector or factor.
#' @param arg String: its name in messages.
#' @noRd
text_curves <- function(x, arg) {
  text <- trim_text(x)
  present <- which(!text %in% c(NA, ""))
  numbers <- lapply(strsplit(text[present], "[=|]"), function(fields) {
    found <- suppressWarnings(as.double(fields))
    if (length(found) %% 2L == 0L && !anyNA(found[!fields %in% c("NA", "NaN")])) matrix(found, 2L)
  })
  bad <- present[lengths(numbers) == 0L]
  if (length(bad) > 0L) {
    stop_input(
      arg, paste0("has text that is not a curve in row ", enumerate(bad), "."),
      "Write each curve as point=value pairs, joined by |."
    )
  }
  field <- function(i) lapply(numbers, function(pairs) pairs[i, ])
  setNames(as_curves(field(2L), grid = field(1L))[match(seq_along(x), present)], names(x))
}
