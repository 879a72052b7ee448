#' Data in pieces
#'
#' `chunks()` lets [flr()] and [learn_kernel()] fit data that does not fit in memory. Each pass
#' over the data loads one piece at a time and keeps only sums, so the result is that of the whole
#' data. A least-squares regression makes one or two passes, and a default fit some twenty to
#' thirty-five.
#'
#' Under a `future::plan()` with several workers, each worker loads its own pieces and sends back
#' only their sums. A piece that fails, or a worker that dies, stops the fit with an error that
#' names the piece.
#'
#' The first piece with a usable row sets the grid and the levels of factors, `folds` included. Rows
#' of one group must be in the same piece, and a piece must be the same each time that it is loaded:
#' checksums of its responses and of a sample of its curves are compared.
#'
#' The fit keeps `x`, and reads the pieces again for standard errors. A function is kept with the
#' variables and functions that it names, as they were at the fit, so a saved fit needs only the
#' files or the database. Predictions without standard errors need neither.
#'
#' @param x A list of pieces, or a function of `i` that returns piece `i`. For `flr()` a piece is a
#'   data frame. For `learn_kernel()` it is a list of `u`, `f` and perhaps `data`, or with a formula
#'   a data frame.
#' @param n Whole number: how many pieces the function loads. Not used with a list.
#' @param ... Not used.
#' @return An object of class `funkern_chunks`, to give as `data` to `flr()` or as `u` to
#'   `learn_kernel()`.
#' @seealso `vignette("large-data")`
#' @examples
#' thirds <- chunks(function(i) tecator_meat[seq(i, 215, by = 3), ], n = 3)
#' flr(fat ~ absorb, data = thirds)
#' @export
chunks <- function(x, n = NULL) {
  check_required(x)
  if (is.function(x)) {
    n <- check_number(n, "n", 1, .Machine$integer.max, whole = TRUE)
  } else if (!is.list(x) || is.data.frame(x) || length(x) == 0L) {
    stop_input(
      "x", paste0("cannot be ", describe(x), "."),
      "Give a list of pieces, such as split() returns, or a function that loads piece `i`."
    )
  } else if (!is.null(n) && check_number(n, "n") != length(x)) {
    stop_input("n", paste0("is ", n, ", but `x` has ", length(x), " pieces."), "Leave `n` out.")
  }
  structure(list(pieces = x, n = as.integer(n %||% length(x))), class = "funkern_chunks")
}

#' @rdname chunks
#' @export
print.funkern_chunks <- function(x, ...) {
  cat("Data in", x$n, if (is.function(x$pieces)) "chunks, loaded on demand\n" else "chunks\n")
  invisible(x)
}

#' Evaluate an expression, naming the chunk in any error
#'
#' @param index Integer vector: the chunk or chunks.
#' @param expr An expression.
#' @noRd
in_chunk <- function(index, expr) {
  tryCatch(expr, error = function(error) {
    if (inherits(error, "funkern_error_chunk")) stop(error)
    own <- grep("^funkern_error_", class(error), value = TRUE)
    stop_input(
      "chunks", paste0("failed at chunk ", enumerate(index), ": ", conditionMessage(error)),
      paste(
        "Mend the chunk, or the function that loads it. A fit reads its chunks again for standard",
        "errors, so their files and connections must still be there."
      ),
      class = c("chunk", sub("funkern_error_", "", own))
    )
  })
}

#' One piece of the data
#'
#' @param chunks A `funkern_chunks`.
#' @param i Integer.
#' @noRd
load_chunk <- function(chunks, i) {
  if (is.function(chunks$pieces)) in_chunk(i, chunks$pieces(i)) else chunks$pieces[[i]]
}

# A fit whose loader holds what it names, and no other part of the workspace. A loader that finds
# its data in another way, as by get() or `...`, fails the trial and stays as it is.
detach_loader <- function(fit) {
  loader <- fit$design$chunks$pieces
  if (is.function(loader)) {
    try(silent = TRUE, suppressMessages(suppressWarnings({
      with_own_seed(1L, self_contained(loader)(1L))
      fit$design$chunks$pieces <- self_contained(loader)
    })))
  }
  fit
}

#' Apply a function to the first piece that has a usable row
#'
#' @inheritParams load_chunk
#' @param fn Function of a piece. It signals a `funkern_error_empty` if the piece has no such row.
#' @noRd
with_first_piece <- function(chunks, fn) {
  for (i in seq_len(chunks$n - 1L)) {
    result <- tryCatch(fn(load_chunk(chunks, i)), funkern_error_empty = function(error) NULL)
    if (!is.null(result)) {
      return(result)
    }
  }
  fn(load_chunk(chunks, chunks$n))
}

#' The first block of a chunked design that has rows in use
#'
#' @inheritParams chunk_block
#' @noRd
first_block <- function(design) {
  for (i in seq_len(design$chunks$n)) {
    block <- chunk_block(design, i, load_chunk(design$chunks, i))
    if (!is.null(block) && length(used_rows(block))) break
  }
  block
}

#' Fix the fold labels of chunked data from those of its first piece
#'
#' @param folds Labels, or NULL.
#' @noRd
fold_coding <- function(folds) {
  if (!is.null(folds)) scalar_coding(as.factor(folds), "folds", drop = FALSE)
}

#' Code fold labels. A chunk may hold only some of them, so its codes carry all the levels
#'
#' @inheritParams fold_coding
#' @param n Integer: the number of rows.
#' @param coding Result of `fold_coding()`, or NULL for data in memory.
#' @noRd
fold_codes <- function(folds, n, coding) {
  if (is.null(folds) || is.null(coding)) {
    return(code_labels(folds, n, "folds"))
  }
  structure(as.integer(apply_coding(as.factor(folds), coding, "folds")), levels = coding$levels)
}

#' The block of one piece, or NULL if it is empty
#'
#' @param design List made by `chunked_design()`.
#' @param i Integer.
#' @param piece The piece itself.
#' @noRd
chunk_block <- function(design, i, piece) {
  prepare <- get(design$prepare, envir = topenv(), mode = "function", inherits = FALSE)
  design$blueprint$chunk <- i
  block <- in_chunk(i, prepare(piece, design$blueprint))
  if (!is.null(design$linearised)) block <- linearise_block(block, design$linearised)
  if (!is.null(block)) c(screen_block(block, design$screen, i), list(chunk = i))
}
