# A summary on one screen.

# The most coefficients that are printed of one term, and the most rows of one table.
most_printed <- c(term = 5L, table = 12L)

#' @rdname summary.funkern_fit
#' @export
print.summary_funkern <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  digits <- check_digits(digits)
  cat(x$heading, "", sep = "\n")
  print_quality(x, digits)
  print_tests(x, digits, ...)
  if (!is.null(x[["lags"]])) print_lags(x$lags, digits)
  print_scalars(x, digits, ...)
  cat("", "Choices:", wrap_lines(x$choices, 2L), sep = "\n")
  if (length(x$notes)) cat("", "Notes:", wrap_lines(x$notes, 2L), sep = "\n")
  invisible(x)
}

print_quality <- function(x, digits) {
  values <- c(x[["loo.rmse"]] %||% NA, x$r.squared, x$sigma, x$edf)
  names <- c(
    if (isTRUE(x$ahead)) "RMSE one step ahead" else "leave-one-out RMSE",
    x$explained %||% "R-squared", "residual scale", "edf"
  )
  parts <- paste(names, format_each(values, digits))[!is.na(values)]
  substr(parts[1L], 1L, 1L) <- toupper(substr(parts[1L], 1L, 1L))
  cat(paste0(parts, ifelse(seq_along(parts) < length(parts), ";", "")), fill = TRUE)
}

print_tests <- function(x, digits, ...) {
  columns <- c("edf", "statistic", "p.value")
  linearity <- x$linearity
  if (!is.null(linearity)) rownames(linearity) <- paste("nonlinearity of", rownames(linearity))
  named <- function(table) {
    if (NROW(table)) `rownames<-`(as.matrix(table[columns]), table$term)
  }
  tests <- rbind(named(x$terms), linearity, named(x[["factors"]]))
  if (is.null(tests)) {
    return(invisible())
  }
  colnames(tests) <- c("edf", "Statistic", "p-value")
  deviations <- x$terms[["sd"]]
  if (!is.null(deviations)) tests <- cbind("Std. Dev." = deviations[seq_len(nrow(tests))], tests)
  # Of many kernels, random effects and the first few are shown.
  plain <- which(is.na(deviations %||% (NA * x$terms$edf)))
  hidden <- plain[-seq_len(most_printed[["table"]])]
  cat("\nTerms, with the test that each is zero:\n")
  settings <- utils::modifyList(list(signif.legend = FALSE, na.print = ""), list(...))
  do.call(printCoefmat, c(list(
    tests[!seq_len(nrow(tests)) %in% hidden, , drop = FALSE], digits,
    has.Pvalue = TRUE, cs.ind = NULL, tst.ind = ncol(tests) - 1L
  ), settings))
  print_omitted(length(hidden), "kernel", "$terms")
}

print_lags <- function(lags, digits) {
  shown <- utils::head(lags, most_printed[["table"]])
  table <- lapply(shown[-1L], format, digits = digits)
  names(table) <- c("Total", "2.5 %", "97.5 %", "Peak", "at lag")
  cat("\nLag kernels:\n")
  print(`rownames<-`(do.call(cbind, table), shown$term), quote = FALSE, right = TRUE)
  print_omitted(nrow(lags) - nrow(shown), "kernel", "$lags")
}

# A term of several columns has its test above. It is left out here if it or the table is long.
print_scalars <- function(x, digits, ...) {
  table <- x$coefficients
  factors <- x[["factors"]]$assign
  long <- factors[tabulate(x[["assign"]] %||% 0L)[factors] > most_printed[["term"]]]
  if (nrow(table) - sum(x[["assign"]] %in% long) > most_printed[["table"]]) long <- factors
  hidden <- which(x[["assign"]] %in% long)
  if (nrow(table) > 0L) cat("\nScalar terms:\n")
  if (nrow(table) > length(hidden)) {
    settings <- utils::modifyList(list(signif.legend = FALSE), list(...))
    shown <- table[!seq_len(nrow(table)) %in% hidden, , drop = FALSE]
    do.call(printCoefmat, c(list(shown, digits), settings))
  }
  whose <- paste(" of", enumerate(x[["factors"]]$term[factors %in% long]))
  print_omitted(length(hidden), "coefficient", "$coefficients", whose)
}

print_omitted <- function(count, noun, place, whose = "") {
  if (count > 0L) {
    line <- paste0("(", counted(count, paste("more", noun)), whose, ": see ", place, ")")
    cat(wrap_lines(line), sep = "\n")
  }
}
