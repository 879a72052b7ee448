# What all the plots share: frames, colours, legends and the division of a page.

#' Open an empty panel, letting the user's parameters override the defaults
#'
#' @param defaults List of arguments for `plot.default()`.
#' @param ... The user's.
#' @noRd
open_panel <- function(defaults, ...) {
  arguments <- utils::modifyList(c(defaults, type = "n"), list(...))
  do.call(graphics::plot.default, arguments, quote = TRUE)
}

#' Okabe-Ito colours, in an order that reads well on white
#'
#' @param n Integer: how many. They repeat after seven.
#' @noRd
line_colours <- function(n) rep_len(unname(grDevices::palette.colors())[c(6, 7, 4, 8, 2, 3, 1)], n)

#' Put a legend in the corner where it hides the fewest points
#'
#' @param x,y Double vectors: the points to avoid.
#' @param ... Passed to `legend()`.
#' @noRd
add_key <- function(x, y, ...) {
  if (graphics::par("xlog")) x <- log10(x)
  if (graphics::par("ylog")) y <- log10(y)
  key <- function(corner, draw) {
    graphics::legend(
      corner, ...,
      box.col = "grey80", bg = NA, inset = 0.015, cex = 0.85, seg.len = 1.5, plot = draw
    )$rect
  }
  corners <- c("topright", "topleft", "bottomright", "bottomleft", "top")
  hidden <- vapply(corners, function(corner) {
    box <- key(corner, FALSE)
    # In half-sizes of the box. Points that are merely near it settle a tie.
    distance <- pmax(abs(2 * (x - box$left) / box$w - 1), abs(2 * (box$top - y) / box$h - 1))
    sum(distance <= 1, 0.01 * (distance <= 3), na.rm = TRUE)
  }, 1)
  key(corners[which.min(hidden)], TRUE)
}

#' Widen a range upwards, to leave room for a legend
#'
#' @param values Double vector.
#' @param share Number: the room, as a share of the range.
#' @noRd
with_headroom <- function(values, share) {
  ends <- range(values, finite = TRUE)
  ends + c(0, share * diff(ends))
}

#' Check names of panels
#'
#' @param which The value to check.
#' @param panels Character vector: the choices.
#' @noRd
check_panels <- function(which, panels) {
  if (!is.vector(which) || length(which) == 0L) which <- list(which)
  vapply(which, check_choice, "", "which", panels)
}

#' Divide the page among several panels
#'
#' @param count Integer.
#' @return The graphical parameters to restore. Setting `mfrow` resets the two that follow it.
#' @noRd
share_page <- function(count) {
  old <- graphics::par("mfrow", "cex", "mex", "mar", "mgp", "ask")
  across <- if (count <= 4L) 2L else 3L
  graphics::par(
    mfrow = c(min(ceiling(count / across), 3L), across), mar = c(3.6, 3.6, 2.4, 0.9),
    mgp = c(2.2, 0.7, 0), ask = count > 9L && grDevices::dev.interactive()
  )
  old
}
