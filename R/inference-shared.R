# Whether fits can be compared, and the rows that they share.

stop_comparison <- function(label, problem, remedy) {
  stop_input(label, problem, remedy, class = c("comparison", "input"))
}

stop_other_rows <- function(labels) {
  stop_comparison(
    labels[2L], paste0("does not share its response and rows with `", labels[1L], "`."),
    "Fit every model to the same response and rows. Drop first the rows that lack any variable."
  )
}

stop_other_measure <- function(label) {
  stop_comparison(
    label, "cannot be compared with the others: counts have probabilities, not a density.",
    "Use compare_fits()."
  )
}

# Refuse the `other` package's fit to a response that is not that of ours, as far as it can tell.
check_other_fit <- function(fit, other, labels) {
  asked <- function(code) tryCatch(suppressWarnings(code), error = function(e) NULL)
  y <- asked(as.double(na.omit(fitted(other) + residuals(other, type = "response"))))
  marks <- response_marks(fit)
  apart <- c(mean(y + 0) - marks[2L], sqrt(mean(y^2)) - sqrt(marks[3L]))
  if (length(y) == marks[1L] && any(abs(apart) > 1e-6 * sqrt(marks[3L]))) stop_other_rows(labels)
  counts <- grepl("^(poisson|binomial|negative binomial)", asked(family(other)$family), TRUE)
  if (law_name(fit) != "quasi" && isTRUE(counts != is_discrete(law_name(fit)))) {
    stop_other_measure(labels[2L])
  }
}

# For each of some fits in memory, the places in its block of the rows that all of them use, or
# with `aside` that all were given.
common_rows <- function(fits, labels, aside = FALSE) {
  observed <- lapply(fits, function(fit) row_values(fit)$observed)
  # Rows in the same order need no names, which a tibble may have changed.
  aligned <- length(unlike_first(observed)) == 0L
  keys <- lapply(fits, function(fit) {
    key <- if (aligned) seq_len(fit$design$block$size) else row_identities(fit)
    replace(key, which((if (aside) given_weights(fit) else fit$design$block$weight) == 0), NA)
  })
  common <- Reduce(intersect, keys)
  rows <- lapply(keys, function(key) match(common[!is.na(common)], key))
  for (k in seq_along(fits)[-1L]) {
    same <- same_numbers(observed[[1L]][rows[[1L]]], observed[[k]][rows[[k]]])
    if (length(rows[[k]]) == 0L || !same) stop_other_rows(labels[c(1L, k)])
  }
  rows
}

row_identities <- function(fit) {
  runs <- fit$layout$runs
  if (by_rows(fit)) used_row_names(fit) else run_cells(runs, runs$slot, fit$layout$curves)
}

# Are two vectors equal but for rounding? A wild value does not hide a difference in the others.
same_numbers <- function(a, b) {
  typical <- median(abs(spread_sample(a)))
  length(a) == length(b) && all(abs(a - b) <= 1e-10 * (abs(a) + typical), na.rm = TRUE)
}

unlike_first <- function(vectors) which(!vapply(vectors, same_numbers, NA, vectors[[1L]]))

# The number of rows that a fit was given.
given_count <- function(fit) fit$state$count + sum(lengths(fit$design$screen$rows))

# The `common_rows()` that some fits were given, or NULL if any keeps no rows. Only the windows of
# operators may leave them other rows.
shared_rows <- function(fits, labels) {
  if (!all(vapply(fits, keeps_rows, NA))) {
    marks <- lapply(fits, response_marks)
    for (k in unlike_first(marks)) stop_other_rows(labels[c(1L, k)])
    return(NULL)
  }
  rows <- common_rows(fits, labels, aside = TRUE)
  counts <- vapply(fits, given_count, 1)
  windowed <- vapply(fits, function(fit) fit$design$model$operator, NA)
  if (!all(windowed) && any(counts > length(rows[[1L]]))) {
    stop_other_rows(labels[c(1L, max(which(counts != counts[1L]), 2L))])
  }
  rows
}

# The number of a fit's responses, their mean and their mean square.
response_marks <- function(fit) {
  if (has_rows(fit)) {
    sums <- over_blocks(plain_view(given_design(fit)), block_response_marks)
  } else {
    held <- held_moments(fit$equations, "object")
    sums <- move_center(held, held$centers, 0)$sums
    sums <- c(sums$count, sums$b[1L], sums$yy)
  }
  c(sums[1L], sums[-1L] / sums[1L])
}

block_response_marks <- function(block) {
  y <- block$y[used_rows(block)]
  c(length(y), sum(y), sum(y^2))
}

# Refuse fits whose weights on their shared `rows` are not the same.
check_same_weights <- function(fits, labels, rows) {
  weights <- lapply(seq_along(fits), function(k) {
    fit <- fits[[k]]
    if (!is.null(rows)) {
      return(given_weights(fit)[rows[[k]]] %||% rep.int(1, length(rows[[k]])))
    }
    if (has_rows(fit)) over_blocks(plain_view(given_design(fit)), block_weight) else nobs(fit)
  })
  for (k in unlike_first(weights)) {
    stop_comparison(
      labels[k], paste0("has other weights than `", labels[1L], "`."), "Give every fit the same."
    )
  }
}

block_weight <- function(block) sum(block$weight %||% block$size)

# Some fits, made again if need be so that their likelihoods are of the same data.
on_same_rows <- function(fits, labels) {
  if (length(fits) == 1L) {
    return(fits)
  }
  rows <- shared_rows(fits, labels)
  laws <- vapply(fits, law_name, "")
  discrete <- is_discrete(laws)
  for (k in which(discrete != discrete[laws != "quasi"][1L] & laws != "quasi")) {
    stop_other_measure(labels[k])
  }
  # Normal weights are precisions, and so part of the model. The others count rows or trials.
  if (any(laws != "gaussian")) check_same_weights(fits, labels, rows)
  longer <- which(vapply(fits, given_count, 1) > length(rows[[1L]]) & !is.null(rows))
  if (length(longer)) {
    warn(paste0(
      "The fits use different points, so they are compared on the ",
      format_count(length(rows[[1L]])), " that they share. Fitted again to those: ",
      enumerate(labels[longer]), "."
    ), "rows")
  }
  replace(fits, longer, Map(refit_rows, fits[longer], rows[longer]))
}

# A fit made afresh from some `rows` of its block.
refit_rows <- function(fit, rows) {
  design <- fit$design
  design$screen <- NULL
  design$block$weight <- (given_weights(fit) %||% 1) * (seq_len(design$block$size) %in% rows)
  again <- fit_again(fit, design)
  `[<-`(fit, names(again), again)
}

# A fit's estimator on another design, tuned afresh unless the fit itself reused its tuning.
fit_again <- function(fit, design) {
  controls <- fit$controls
  if (isTRUE(controls$repeated)) controls$reused <- fit$tuning
  fit_design(design, controls, character(), NULL)
}
