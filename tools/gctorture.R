# tools/sanitize.sh adds this file, last, to a copy of the package, where it masks .Call(). R then
# collects garbage at every allocation inside the C routines, and runs at full speed outside them.

call_counts <- new.env()

#' What a routine's branches depend on: the types of its arguments and of their fields
#'
#' @param x Any object.
#' @param depth Integer: how far to look into lists.
argument_shape <- function(x, depth = 2L) {
  if (typeof(x) != "list" || depth == 0L) {
    return(typeof(x))
  }
  toString(vapply(utils::head(unclass(x), 20L), argument_shape, "", depth - 1L))
}

#' Call a C routine, under torture in the 1st, 4th, 16th, ... call with each shape of arguments
#'
#' @param routine A registered native symbol.
#' @param ... Its arguments.
.Call <- function(routine, ...) { # nolint: object_name_linter.
  key <- paste(routine$name, argument_shape(list(...)))
  count <- call_counts[[key]] <- get0(key, call_counts, inherits = FALSE, ifnotfound = 0) + 1
  if (log2(count) %% 2 == 0) {
    before <- gctorture(TRUE)
    on.exit(gctorture(before))
  }
  base::.Call(routine, ...)
}

#' The R functions that C calls back have had their collections on the way in
#'
#' @param fn Function.
spare_callback <- function(fn) {
  force(fn)
  function(...) {
    before <- gctorture(FALSE)
    on.exit(gctorture(before))
    fn(...)
  }
}

for (callback in c(
  "stop_damaged", "stop_collinear", "custom_rows", "call_rkhs_kernel", "requested_sums",
  "huber_curvature", "grouped_size", "left_out_step", "choose_ridges", "refine_dictionary",
  "refiltered_problem", "shared_paths", "note_pass"
)) {
  assign(callback, spare_callback(get(callback)))
}
rm(callback)
