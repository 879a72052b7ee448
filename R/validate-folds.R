# The folds of cross-validation.

# For a trial, as in `run_trial()`: the `folds` of its rows in each repeat, with any user's `labels`
# for them; the `gap` of rows around a fold that do not train; and the `scheme` in words.
plan_folds <- function(trial, folds, repeats) {
  block <- trial$block
  if (length(folds) != 1L || is_functional(folds)) {
    return(labelled_folds(trial, folds, repeats))
  }
  if (is.character(folds)) {
    stop_input("folds", "cannot be a string.", "Give a number, or name a column without quotes.")
  }
  count <- as.integer(check_number(folds, "folds", 2, max(block$size, 10), whole = TRUE))
  units <- fold_units(trial, count)
  if (!is.null(units$code)) count <- min(count, max(units$code))
  if (count < 2L) {
    stop_input("folds", "needs two groups or more.", "Give labels, or fit without `groups`.")
  }
  gap <- trial$gap %||% 0L
  pieces <- count * (units$turns %||% 1L)
  if (isTRUE(trial$capped)) gap <- min(gap, max(tabulate(row_curves(block))) %/% (4L * pieces))
  list(
    folds = lapply((seq_len(repeats) - 1) / repeats, deal_units, units, count), gap = gap,
    scheme = paste(count, "folds of", units$noun)
  )
}

labelled_folds <- function(trial, folds, repeats) {
  if (repeats > 1) {
    stop_input("repeats", "would only repeat the labels in `folds`.", "Give a number of folds.")
  }
  fold <- code_labels(trial$labels(folds), trial$block$size, "folds")
  if (max(fold) < 2L) stop_input("folds", "has only one label.", "Give two or more.")
  group <- trial$block$group
  if (any(fold != fold[match(group, group)])) {
    warn("`folds` divides some of the fit's `groups`, so the error may be too low.", "folds")
  }
  list(
    folds = list(c(fold)), labels = attr(fold, "labels"), gap = 0L,
    scheme = paste(max(fold), "given folds")
  )
}

# What is held out whole, and its `noun`. Units with a `code` for each row are dealt at random,
# within any `strata`. Those with a `place` between 0 and a number of `turns`, or 1, are cut into
# stretches.
fold_units <- function(trial, count) {
  block <- trial$block
  coded <- function(x) match(x, unique(x))
  if (!is.null(block$group)) {
    return(list(code = coded(block$group), noun = "whole groups"))
  }
  if (is.null(block$segments)) {
    copies <- copy_groups(trial$fit)
    code <- coded(copies %||% trial$rows)
    cases <- if (is_binomial(trial$fit$design$model$family)) block$y[!duplicated(code)] > 0.5
    noun <- if (is.null(copies)) "rows" else "rows, with copies kept together"
    return(list(code = code, strata = cases, noun = noun))
  }
  curve <- row_curves(block)
  if (max(curve) < count || has_term_of_one_curve(block, curve)) {
    place <- (ave(curve, curve, FUN = seq_along) - 0.5) / tabulate(curve)[curve]
    # Without a limit on the gaps, short stretches would leave nothing to train on.
    turns <- if (isTRUE(trial$capped)) fold_turns(trial$fit, count) else 1L
    list(place = place * turns, turns = turns, noun = "stretches")
  } else if (isTRUE(trial$ordered)) {
    list(place = (curve - 0.5) / max(curve), noun = "runs of neighbours")
  } else {
    noun <- if (is.null(block$lattice)) "curves" else "fields"
    list(code = curve, noun = paste("whole", if (has_table(trial$fit)) "series" else noun))
  }
}

# Is a scalar column or a kernel zero outside one curve? No other curve could then estimate it. One
# that marks a few points of a curve, such as a holiday, does not count.
has_term_of_one_curve <- function(block, curve) {
  acting <- cbind(block$columns[[1L]]$values, do.call(cbind, lapply(block$columns, `[[`, "by")))
  counts <- rowsum(+(acting != 0), curve)
  any(colSums(counts > 0) == 1L & colSums(counts == tabulate(curve)) == 1L)
}

# Each row's fold. Stretches are moved along by `shift` of their length.
deal_units <- function(shift, units, count) {
  if (is.null(units$code)) {
    return(as.integer(units$place * count + shift) %% count + 1L)
  }
  size <- max(units$code)
  place <- order(order(units$strata %||% logical(size), sample.int(size)))
  (place[units$code] - 1L) %% count + 1L
}

# Flag the rows that are `held`, or within `gap` steps of one along their curve.
near_rows <- function(block, held, gap) {
  if (gap == 0L) {
    return(held)
  }
  slot <- row_slots(block)
  place <- slot + row_curves(block) * (max(slot) + gap + 1)
  marks <- sort(place[held])
  findInterval(place + gap, marks) > findInterval(place - gap - 1, marks)
}
