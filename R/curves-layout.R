# The parts of a table that are not values: row numbers, ids, a grid in a column or in a row, and
# totals. Where such a part may be either, the table is refused.

# The chance that this many unordered values rise or fall throughout is 2 / 8!, or 1 in 20,000.
telling_run <- 8L

# The leading columns that hold row numbers, as write.csv() or pandas saves them and as base R,
# readr or data.table then names them. Each round trip adds one.
row_number_columns <- function(x) {
  blank <- "X|X[.][0-9]*|[.]{3}[0-9]+|Unnamed[.: ]+0([.][0-9]+)?|#|index|rows?|rowid|row.names"
  named <- grepl(paste0("^(", blank, ")?$"), names(x)) | names(x) == "V1" & !"V2" %in% names(x)
  leading <- seq_len(min(sum(cumprod(named)), length(x) - 1L))
  # X.1 may also be the point -1. As row numbers it comes before X, or holds the same numbers.
  plain <- match("X", names(x)[leading], 0L)
  leading <- Filter(function(j) {
    !grepl("^X[.][0-9]", names(x)[j]) || j < plain || plain > 0L && setequal(x[[j]], x[[plain]])
  }, leading)
  numbered <- vapply(as.list(x)[leading], function(column) {
    is.numeric(column) && NCOL(column) == 1L && !anyDuplicated(column, incomparables = NA) &&
      all(column >= 0 & column == round(column), na.rm = TRUE)
  }, NA)
  leading[cumprod(numbered) == 1L]
}

# Is this what people call a column of ids?
is_id_name <- function(name) {
  grepl("^((.*[._ ])?id|sample|subject)$", name, ignore.case = TRUE) | grepl("[a-z]I[Dd]$", name)
}

# Is this what people call the axis of their curves, with or without units?
is_axis_name <- function(name) {
  words <- c(
    "wave[._ ]?(length|number)s?", "wl", "lambda", "nm", "cm.1", "(raman.)?shift", "ppm", "m.?z",
    "freq(uency)?", "hz", "energy", "angle", "t", "time", "hours?", "min(utes?)?", "sec(onds?)?",
    "depth", "distance", "position", "grid", "argvals"
  )
  pattern <- paste0("^(", paste(words, collapse = "|"), ")([^a-z0-9][^0-9]*(.1.?)?)?$")
  grepl(pattern, trim_text(name), ignore.case = TRUE)
}

# How much some values are like a grid: 1 if they strictly rise or fall, 2 if they do so evenly.
regularity <- function(values) {
  if (is.character(values) || is.factor(values)) {
    first <- trim_text(values[1L])
    values <- if (!is.na(read_times(first))) read_times(trim_text(values))
  }
  values <- if (is.atomic(values) && !is.logical(values)) as.double(plain_numbers(values))
  if (anyNA(values)) values <- values[!is.na(values)]
  if (length(values) < 3L || !is_monotone(values)) 0L else 1L + isTRUE(is_even(values))
}

# Is the column `first` of a table more like a grid than some of the columns `value` are?
stands_out <- function(x, first, value) {
  own <- regularity(x[[first]])
  # Even steps are no accident, so half as many will do.
  own > 0L && own * nrow(x) >= telling_run &&
    !is.null(Find(function(j) regularity(x[[j]]) < own, setdiff(value, first)))
}

# Refuse a table whose column `first` may be the grid of curves that run down the columns `value`.
# Where their names are `numbered`, that is evidence for the other reading, and more is needed.
check_grid_column <- function(x, first, value, numbered) {
  name <- names(x)[first]
  if (is_id_name(name) || length(setdiff(value, first)) == 0L || regularity(x[[first]]) == 0L) {
    return(invisible())
  }
  doubtful <- if (numbered) {
    outweighs_names(x, first, value)
  } else {
    is_axis_name(name) || stands_out(x, first, value)
  }
  if (doubtful) {
    stop_input(
      "x", paste0("may have its grid down the rows, in the column `", name, "`."),
      paste0(
        "For a curve per column give as_curves(x, grid = ", describe(name), "). For a curve per ",
        "row, name that column as `id`, or select the curves' columns with `value`."
      )
    )
  }
}

# Is a rising or falling column a likelier grid than the numbered names of the columns `value`?
# Names that only count may be those of samples, the more so in a table that is taller than wide.
outweighs_names <- function(x, first, value) {
  points <- read_labels(names(x)[value])$grid
  signs <- c(is.numeric(points) && isTRUE(all(diff(points) == 1)), nrow(x) > length(value))
  if (is_axis_name(names(x)[first])) {
    return(any(signs))
  }
  all(signs, nrow(x) >= telling_run, is_measured_grid(x[[first]]))
}

# Are these even steps of another size than those of row numbers and years?
is_measured_grid <- function(values) {
  is.numeric(values) && regularity(values) == 2L && isTRUE(abs(values[2L] - values[1L]) != 1)
}

# Refuse a first row of `values` that holds grid points, as a second header row does.
check_grid_row <- function(values, labels) {
  own <- if (nrow(values) > 1L) regularity(values[1L, ]) else 0L
  if (own == 0L) {
    return(invisible())
  }
  unlabelled <- labels[1:2] %in% c(NA, "")
  labelled <- !is.null(labels) && (is_axis_name(labels[1L]) || unlabelled[1L] && !unlabelled[2L])
  if (labelled || own * ncol(values) >= telling_run && is_apart(values, own)) {
    stop_input(
      "x",
      paste0(
        "has a first row (", enumerate(values[1L, ], 3L), ") that may be a second header row, ",
        "with the grid."
      ),
      "If so, drop that row and give it as `grid`. If it is a curve, give the curves' `grid`."
    )
  }
}

# Is the first row, of regularity `own`, more regular than the next few, and far from all others?
is_apart <- function(values, own) {
  following <- values[seq(2L, min(nrow(values), telling_run)), , drop = FALSE]
  following <- following[rowSums(!is.na(following)) > 2L, , drop = FALSE]
  if (nrow(following) < 2L || sum(apply(following, 1L, regularity) < own) < 2L) {
    return(FALSE)
  }
  is_far(values[1L, ], values[-1L, ])
}

# Are most of some values outside the range of others, by more than that range again?
is_far <- function(values, others) {
  limits <- suppressWarnings(range(others, na.rm = TRUE))
  isTRUE(mean(abs(values - mean(limits)) > 1.5 * diff(limits), na.rm = TRUE) > 0.5)
}

# Where names say nothing, refuse a first or last column on another scale than the rest.
check_end_columns <- function(x, value) {
  if (length(value) < 4L || nrow(x) < telling_run) {
    return(invisible())
  }
  values <- table_matrix(x, value)
  for (end in c(1L, length(value))) {
    if (is_far(values[, end], values[, -end])) {
      stop_input(
        "x", paste0("has a column `", names(x)[value[end]], "` on another scale than the rest."),
        "Select the curves' columns with `value`, or give the `grid` if it is one of them."
      )
    }
  }
}

# Refuse a header that comes again among the rows, as where files were joined.
check_repeated_header <- function(labels, name) {
  row <- if (any(nchar(name) > 1L)) match(name, labels) else NA
  if (!is.na(row)) {
    stop_input("x", paste0("repeats its header in row ", row, "."), "Drop that row.")
  }
}

# Refuse a header of mostly blank cells, as a title or merged cells leave it: the true header is
# then among the curves. read.csv() calls blank cells X, X.1, X.2 and so on.
check_has_header <- function(x, candidates) {
  names <- names(x)[candidates]
  fillers <- if ("X" %in% names(x)) make.unique(rep("X", length(x)))
  blank <- names %in% fillers | grepl("^[.]{3}[0-9]+$", names)
  if (sum(blank) >= max(2, length(names) / 2) && !"X0" %in% names) {
    stop_input(
      "x", "has a blank header, as when a file starts with a title row or has two header rows.",
      "Pass over the title with `skip =` when reading, or select the columns with `value`."
    )
  }
}

# Is this what a spreadsheet's sum of the other rows or columns is called?
is_summary_name <- function(label) {
  grepl("^((grand.)?totals?|sum|mean|average|avg):?$", label, ignore.case = TRUE)
}

# The rows of `values` less a last one that a spreadsheet added to sum up the others. It is the last
# row or column, `what`, of the table, and has this `label`. Cells may have been rounded.
without_total <- function(values, label, what) {
  last <- nrow(values)
  if (!any(is_summary_name(label)) || last < 2L) {
    return(values)
  }
  rest <- values[-last, , drop = FALSE]
  matches <- function(x) isTRUE(all.equal(unname(values[last, ]), unname(x), tolerance = 0.01))
  if (matches(colSums(rest, TRUE)) || matches(colMeans(rest, TRUE))) {
    message("The last ", what, " of `x`, ", describe(label), ", sums up the rest and is left out.")
    return(rest)
  }
  warn(paste0(
    "The last ", what, " of `x`, ", describe(label), ", counts as a curve, since it is not the ",
    "sum or the mean of the others.\nDrop it if it is no curve."
  ), "ids")
  values
}
