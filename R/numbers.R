# Numbers as users hold them: in other packages' classes, or as text.

# Classes whose stored doubles are not the values that they stand for.
coded_classes <- c("integer64", "haven_labelled")

# A vector or matrix of a coded class as plain values of the same shape; anything else as it is.
plain_numbers <- function(x, arg = "x") {
  if (!inherits(x, coded_classes)) {
    return(x)
  }
  shape <- attributes(x)
  if (inherits(x, "integer64")) {
    # A worker, or a session that read the data from a file, has not loaded bit64's methods.
    check_installed("bit64", arg)
    values <- suppressWarnings(as.double(x))
  } else {
    values <- as.vector(unclass(x))
    limits <- shape[["na_range"]]
    values[values %in% shape[["na_values"]]] <- NA
    values[which(values >= limits[1L] & values <= limits[2L])] <- NA
  }
  attributes(values) <- shape[names(shape) %in% c("names", "dim", "dimnames")]
  values
}

# The same for a table, as a matrix.
plain_matrix <- function(x, arg) {
  x <- as.data.frame(x)
  x[] <- lapply(x, plain_numbers, arg)
  as.matrix(x)
}

# `plain_numbers()` for what may be labels: integers that doubles would merge keep their class.
exact_numbers <- function(x, arg = "x") {
  values <- plain_numbers(x, arg)
  if (inherits(x, "integer64") && any(abs(values) >= 2^53, na.rm = TRUE)) x else values
}

# `eval()`, with any variables of coded classes first made safe to compute with.
evaluate_decoded <- function(expr, data, env) {
  if (is.environment(data)) {
    return(evaluate_decoded(expr, NULL, data))
  }
  symbols <- if (is.call(expr)) free_variables(expr) else character()
  objects <- lapply(setNames(nm = symbols), function(name) {
    if (name %in% names(data)) data[[name]] else look_up(name, env)
  })
  coded <- vapply(objects, holds_codes, NA)
  if (any(coded)) {
    data <- as.list(data)
    data[symbols[coded]] <- Map(decoded, objects[coded], symbols[coded])
  }
  eval(expr, data, env)
}

# Is this of a coded class, or a table with such a column?
holds_codes <- function(x) {
  inherits(x, coded_classes) || is.data.frame(x) && any(vapply(x, inherits, NA, coded_classes))
}

# Arithmetic would forget which values are missing. Value labels stay, for haven::as_factor().
decoded <- function(x, arg) {
  if (is.data.frame(x)) {
    return(`attributes<-`(lapply(x, decoded, arg), attributes(x)))
  }
  values <- exact_numbers(x, arg)
  if (inherits(x, "haven_labelled")) `attributes<-`(values, attributes(x)) else values
}

# A response, weights or a series as plain numbers. What is not meant as numbers comes back as it
# is, for the caller to judge; so does a factor of numbers, whose levels may be categories.
input_numbers <- function(x, arg) {
  x <- plain_numbers(x, arg)
  if (!is.character(x) && !is.factor(x) || !is_mostly_numbers(x)) {
    return(x)
  }
  numbers <- read_numbers(x, arg, colnames(x))
  if (is.factor(x)) x else `attributes<-`(numbers, attributes(unclass(x)))
}

# Do most of the distinct cells of some text start as numbers do?
is_mostly_numbers <- function(x) {
  text <- setdiff(trim_text(unique(as.vector(x))), c(NA, "", "NA"))
  length(text) > 0L && mean(grepl("^[-+\u2212]?[.,]?[0-9]", text)) >= 0.5
}

# Refuse a covariate that one text cell would turn into a factor with a level for each number.
# Scales and counts with a last class such as "10+" have at most eleven numbers, from 0 to 10.
check_categories <- function(x, arg) {
  if (!is.character(x)) {
    return(invisible())
  }
  numbers <- suppressWarnings(as.double(unique(x)))
  if (sum(!is.na(numbers)) > max(11L, sum(is.na(numbers)))) {
    read_numbers(x, arg, also = " If the values are categories, make them a factor.")
  }
}

# Values as doubles, or an error that locates the first cell that is not a number. `columns` holds
# the names of the columns, and `also` is a further remedy.
read_numbers <- function(x, arg, columns = NULL, also = NULL) {
  x <- plain_numbers(x, arg)
  if (is.numeric(x) || is.logical(x)) {
    return(as.double(x))
  }
  if (!is.character(x) && !is.factor(x)) {
    where <- if (length(columns) == 1L) paste0(" in column `", columns, "`")
    stop_input(arg, paste0("holds ", class(x[0L])[1L], " values", where, "."), "Give numbers.")
  }
  text <- trim_text(x)
  numbers <- suppressWarnings(as.double(sub("\u2212", "-", text, fixed = TRUE)))
  bad <- which(is.na(numbers) & !text %in% c(NA, "", "NA", "NaN"))
  if (length(bad) > 0L) {
    cell <- arrayInd(bad[1L], c(NROW(x), NCOL(x)))
    column <- if (!is.null(columns)) {
      paste0(", column `", shorten(columns[cell[2L]]), "`")
    } else if (is.matrix(x)) {
      paste0(", column ", cell[2L])
    }
    text <- shorten(text[bad[1L]])
    stop_input(
      arg, paste0("has the text ", describe(text), " in row ", cell[1L], column, "."),
      text_remedy(text, cell[1L], also)
    )
  }
  numbers
}

# How to read a file so that the text in some row becomes a number.
text_remedy <- function(text, row, also) {
  if (grepl("[;\t|]", text)) {
    "Read the file with its own separator, as with read.csv2() or `sep =`."
  } else if (grepl("^[0-9]{4}-[0-9]{2}-[0-9]{2}", text)) {
    "If the values are dates, convert them with as.Date() or as.POSIXct()."
  } else if (grepl("^[-+]?[0-9][0-9.]*,[0-9]", text)) {
    "For decimal commas read the file with `dec = \",\"`; remove marks between thousands."
  } else {
    paste0(
      "If it means missing, read the file with `na.strings = ", describe(text), "`. ",
      if (row <= 3L) "Pass over a title with `skip =`, and drop a second header row or units row. ",
      "Otherwise correct it.", also
    )
  }
}
