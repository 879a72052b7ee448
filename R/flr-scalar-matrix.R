# A matrix in a formula is taken for curves, whereas lm() takes it for so many covariates.

# Warn of curves, made from a bare matrix or table, whose columns look like separate variables.
warn_if_scalars <- function(x, label) {
  if (!is_ragged(x) && length(curve_grid(x)) > 1L && looks_like_scalars(x)) {
    names <- column_names(x)
    warn(paste0(
      "`", label, "` was taken for curves, but its columns",
      if (!is.null(names)) paste0(" (", enumerate(names, 3L), ")"),
      " look like separate variables.\nGive each as a term of its own, as in ", label, "[, 1] + ",
      label, "[, 2]. If they are the points of a curve, write fterm(", label, ") in a formula."
    ), "scalars")
  }
}

# Columns named by words, which are no sequence, must show that they are curves: neighbours are
# alike, and typically share half of their variance. Numbered or unnamed ones are curves unless half
# of the neighbours are unalike and share less; more than the 24 that are compared always are.
looks_like_scalars <- function(x) {
  names <- if (curve_about(x)$origin == "assumed") column_names(x)
  if (!is.null(names) && names_a_sequence(names)) {
    return(FALSE)
  }
  worded <- !is.null(names) && mean(is_commonest(name_letters(names))) <= 0.5
  if (!worded && length(curve_grid(x)) > 24L) {
    return(FALSE)
  }
  pairs <- compare_neighbours(x)
  related <- isTRUE(median(pairs$correlation, na.rm = TRUE) > sqrt(0.5))
  if (worded) any(!related, pairs$unalike) else all(!related, mean(pairs$unalike) >= 0.5)
}

# Are most names months, weekdays or seasons, or do they run through the alphabet past a, b, c, d?
names_a_sequence <- function(names) {
  if (length(names) > 4L && identical(tolower(trim_text(names)), letters[seq_along(names)])) {
    return(TRUE)
  }
  seasons <- grepl("spring|summer|autumn|fall|winter", trim_text(names), ignore.case = TRUE)
  max(sum(seasons), sum(!is.na(cycle_family(trim_text(names))$place))) > length(names) / 2
}

# For a sample of the rows and of the pairs of adjacent columns: their `correlation`, and whether
# they are `unalike`. They are if their interquartile ranges differ threefold, or if one has two
# values and the other mostly distinct ones. With under 20 rows chance alone would do that too
# often.
compare_neighbours <- function(x) {
  store <- curve_store(x)
  rows <- spread_out(curve_rows(x, store), 200L)
  first <- spread_out(seq_len(length(store$grid) - 1L), 12L)
  values <- store$values[rows, c(first, first + 1L), drop = FALSE]
  left <- seq_along(first)
  right <- left + length(first)
  correlation <- suppressWarnings(cor(values[, left], values[, right], use = "pairwise"))
  counts <- colSums(!is.na(values))
  sorted <- matrix(values[order(col(values), values)], nrow(values))
  quartile <- function(p) sorted[cbind(pmax(ceiling(p * counts), 1), seq_along(counts))]
  spread <- quartile(0.75) - quartile(0.25)
  distinct <- 1 + colSums(diff(rbind(sorted, NA)) > 0, na.rm = TRUE)
  beside <- function(a, b) {
    counts[a] >= 20 & counts[b] >= 20 &
      (spread[a] > 3 * spread[b] & spread[b] > 0 | distinct[a] > counts[a] / 2 & distinct[b] == 2)
  }
  list(
    correlation = diag(as.matrix(correlation)), unalike = beside(left, right) | beside(right, left)
  )
}

# Refuse the `values` of a formula with a dot if two dozen are numbered columns of which neighbours
# share half of their variance. Each would be an unpenalised term.
check_dot <- function(values) {
  values <- Filter(function(x) is.vector(x, "numeric") && length(x) >= 5L, values)
  if (length(values) >= 24L) values <- values[is_commonest(name_letters(names(values)))]
  if (length(values) >= 24L && length(unique(lengths(values))) == 1L) {
    sample <- do.call(cbind, unname(values[seq_len(24L)]))
    related <- diag(suppressWarnings(cor(sample[, -24L], sample[, -1L], use = "pairwise")))
    if (isTRUE(median(related, na.rm = TRUE) > sqrt(0.5))) {
      stop_input(
        "formula", paste0(
          "has a dot that takes ", length(values), " columns (", enumerate(names(values), 3L),
          ") as separate terms, but they look like the points of a curve."
        ),
        "Make them one variable with as_curves(), or name each in the formula."
      )
    }
  }
}
