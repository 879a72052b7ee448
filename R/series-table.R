# A long table, with a row per time step in any order, as a record on a panel's lattice. Its
# variables have the roles "response LABEL", "input NAME" and "series", beside the usual ones.
#
# The record also has the table's rows in the lattice's `order`, the slots where they are `shown`,
# and its `skips`. Its output has each row's series `code`, and its time as a `position`.

# `operators` are named like the inputs. `known` is the training axis, and `history` that of the fit
# if the series continue.
table_record <- function(variables, operators, data, max_gap = NULL, known = NULL, history = NULL) {
  signals <- table_signals(variables, names(operators))
  size <- signals[[1L]]$size
  series <- table_series(variables[["series"]], size)
  time <- variables[["time"]] %||% attr(data, "times", TRUE) %||% shared_times(variables)
  for (k in seq_along(operators)) check_channels(signals[[k]], operators[[k]], !is.null(known))
  rows <- if (is.null(time)) counted_rows(series, known) else timed_rows(time, series, known)
  stencils <- lapply(operators, discretise, rows$axis$step)
  if (is.null(known)) check_series_lengths(stencils, rows)
  past <- if (!is.null(history)) match(series$labels, known$panel$labels)
  if (!is.null(history)) rows$at <- continued_times(rows, series, known, past, !is.null(time))
  rows$values <- lapply(signals[names(operators)], function(x) take_rows(x$values, rows$order))
  packed <- pack_after(rows, history, past, rows$axis, panel_room(stencils, max_gap))
  axis <- packed$axis
  axis$panel[c("labels", "end")] <- list(series$labels, rows$at[cumsum(tabulate(rows$series))])
  names <- row_names(data, list(seq_len(size)))
  placed <- function(signal, values, slot) {
    list(
      values = values, curves = 1L, size = length(slot), series = TRUE, slot = slot,
      channels = signal$channels, arg = signal$arg, form = list(attributes = list(names = names))
    )
  }
  response <- signals[[length(operators) + 1L]]
  output <- placed(response, take_rows(response$values, rows$order), packed$new)
  list(
    inputs = Map(placed, signals[names(operators)], packed$values, list(packed$slot)),
    output = c(output, list(code = rows$series, position = rows$at)), axis = axis,
    timed = !is.null(time), order = rows$order, shown = replace(packed$new, rows$order, packed$new),
    skips = table_skips(rows, packed), past = past
  )
}

# The signal of each input, and then that of the response, which is NULL in new data.
table_signals <- function(variables, names) {
  for (role in setdiff(names(Filter(is_functional, variables)), input_role(names))) {
    stop_input(
      role_label(role), "is curves, but a formula's table has a row per time step.",
      "Give curves as learn_kernel(u, f, operator), or as.data.frame() of them with `series = id`."
    )
  }
  response <- grep("^response ", names(variables), value = TRUE)
  signals <- lapply(c(input_role(names), response), function(role) {
    column_signal(variables[[role]], role_label(role), role %in% input_role(names))
  })
  for (arg in intersect(c("time", "series"), names(variables))) {
    if (is.character(variables[[arg]]) && length(variables[[arg]]) < signals[[1L]]$size) {
      stop_input(arg, "has too few values.", "Name a column, without quotes.")
    }
  }
  per_row <- variables[names(variables) != "subset"]
  check_row_counts(setNames(per_row, role_label(names(per_row))), signals[[1L]]$size)
  c(setNames(signals, names), if (length(response) == 0L) list(NULL))
}

# The signal of one variable. An `input` may have channels.
column_signal <- function(value, label, input) {
  if (NROW(value) == 0L && !is.null(value)) {
    stop_input(label, "has no rows.", "Give a table that has some.", c("empty", "input"))
  }
  value <- without_times(value)
  if (has_channels(value) && input) {
    return(channel_signal(value, label))
  }
  if (is.logical(value)) storage.mode(value) <- "double"
  list(values = as.double(check_numeric_variable(value, label)), size = NROW(value), arg = label)
}

input_role <- function(name) paste("input", name)

# The `code` of each row's series, among their sorted `labels`. NULL is one series.
table_series <- function(series, size) {
  if (is.null(series)) {
    return(list(code = rep.int(1L, size), labels = ""))
  }
  series <- without_times(series)
  if (!is.atomic(series) || NCOL(series) != 1L) {
    stop_input(
      "series", paste0("cannot be ", describe(series), "."),
      "Name one column, or join several with interaction()."
    )
  }
  labels <- sort(unique(series), method = if (is.character(series)) "radix" else "auto")
  code <- match(unclass(series), unclass(labels))
  if (is.object(labels)) labels <- as.character(labels)
  blank <- is.na(labels) | if (is.character(labels)) !nzchar(labels) else FALSE
  check_placed(is.na(code) | blank[code], "series")
  list(code = code, labels = labels)
}

# Refuse rows that have no place in any series.
check_placed <- function(missing, arg) {
  if (any(missing)) {
    stop_input(
      arg, paste0("is missing in row ", enumerate(which(missing)), "."),
      "Fill it in, or remove those rows from the table."
    )
  }
}

# The times of the variables that have their own, which must agree; or NULL.
shared_times <- function(variables) {
  timed <- Filter(has_own_times, variables)
  labels <- role_label(names(timed))
  times <- Map(own_times, timed, labels)
  for (k in seq_along(times)[-1L]) {
    if (!isTRUE(all.equal(as.double(times[[k]] - times[[1L]]), double(length(times[[1L]]))))) {
      stop_input(
        labels[k], paste0("has other times than `", labels[1L], "`."),
        "Join the series in one table first, with merge() or ts.union()."
      )
    }
  }
  if (length(times) > 0L) times[[1L]]
}

# The rows in `order`, with their `series`, their times `at` and the `axis` of those, when the rows
# of each series are consecutive steps.
counted_rows <- function(series, known) {
  axis <- known %||% assumed_axis(0L, NULL, TRUE)
  order <- order(series$code)
  at <- axis$start + (sequence(tabulate(series$code)) - 1) * axis$step
  list(order = order, series = series$code[order], at = at, axis = axis)
}

# A table whose rows are taken as consecutive steps may have a column of times that says otherwise.
check_unread_times <- function(data, record) {
  dated <- vapply(data, inherits, NA, c("Date", "POSIXct"))
  named <- tolower(names(data)) %in% c("time", "date")
  # Numbers may be the hours, months or weeks of a cycle.
  named[named] <- vapply(data[named], function(x) is.numeric(x) && count_distinct(x) > 60L, NA)
  columns <- Filter(function(x) length(x) == length(record$order), data[dated | named])
  inside <- diff(record$output$code) == 0L
  steps <- lapply(columns, function(x) na.omit(diff(as.double(x)[record$order])[inside]))
  rising <- vapply(steps, function(x) all(x >= 0), NA)
  name <- names(steps)[which.max(rising)]
  remedy <- paste0("Give `time = ", name, "`, and `series` if the table holds several.")
  if (length(steps) && !any(rising)) {
    stop_input("time", paste0("is not given, and the column `", name, "` is out of order."), remedy)
  }
  forward <- if (length(steps)) steps[[name]][steps[[name]] > 0]
  # Dates as digits leap at the end of each month.
  digits <- length(steps) && is.numeric(columns[[name]]) && min(columns[[name]], na.rm = TRUE) > 1e5
  if (!digits && any(forward > 1.5 * min(forward, Inf))) {
    problem <- paste0("The rows are taken as consecutive steps, but `", name, "` skips some.\n")
    warn(paste0(problem, remedy), "time")
  }
}

# As `counted_rows()`, for rows with times. The longest series sets the step, and each has its own
# origin.
timed_rows <- function(time, series, known) {
  time <- table_times(without_times(time), known)
  numbers <- grid_numbers(time, "time")
  order <- order(series$code, numbers)
  rows <- list(order = order, series = series$code[order])
  inside <- diff(rows$series) == 0L
  for (k in utils::head(which(inside & diff(numbers[order]) == 0), 1L)) {
    stop_table_time(time, order[k + 0:1], series, "repeats", paste(
      "Name the column that tells series apart in `series`, or average or drop the repeats.",
      "If daylight saving time ended there, give the times in UTC."
    ))
  }
  sorted <- order(numbers)
  fresh <- c(TRUE, diff(numbers[sorted]) > 0)
  index <- replace(sorted, sorted, cumsum(fresh))[order]
  distinct <- calendar_digits(time[sorted[fresh]], known)
  longest <- rows$series == which.max(tabulate(rows$series))
  axis <- known %||% even_axis(distinct[index[longest]], "time")$axis
  if (!is.null(known) && axis_scale(distinct, known)$unit != known$unit) {
    stop_input(
      "time", paste0("is ", describe(time), ", unlike the times of the fit."),
      "Give the times in the class that they had in the training data."
    )
  }
  at <- series_numbers(distinct, index, rows$series, axis)
  steps <- (at - at[c(TRUE, !inside)][rows$series]) / axis$step
  stray <- inside & (!is_on_lattice(steps[-1L]) | diff(steps) < 0.5)
  for (k in utils::head(which(stray), 1L)) {
    stop_table_time(
      time, order[k + 0:1], series, paste0("does not keep to steps of ", step_words(axis), ":"),
      "Correct or round the times, and give every series the same spacing."
    )
  }
  c(rows, list(at = at, axis = axis))
}

# The times `distinct[index]` as numbers on an axis. Daily series that are stamped at different
# hours are each read by their own clock.
series_numbers <- function(distinct, index, series, axis) {
  if (!axis$unit %in% c("days", "months") || read_days(distinct)$daily) {
    return(numbers_beside(distinct, axis, "time")[index])
  }
  unlist(lapply(split(distinct[index], series), numbers_beside, axis, "time"), use.names = FALSE)
}

# Read a table's times. Text is read once for each distinct value.
table_times <- function(time, known) {
  first <- if (is.character(time) || is.factor(time)) match(unclass(time), unclass(time))
  if (is.null(first)) {
    time <- read_time(time, "time", axis_zone(known))
  } else {
    once <- replace(as.character(time), first != seq_along(first), NA)
    time <- read_time(once, "time", axis_zone(known))[first]
  }
  if (is.atomic(time)) check_placed(is.na(time), "time")
  time
}

# Refuse the times in two neighbouring rows of a series.
stop_table_time <- function(time, rows, series, problem, remedy) {
  shown <- paste(unique(format(time[rows], digits = 15L, trim = TRUE)), collapse = " and ")
  where <- sprintf("in rows %d and %d", rows[1L], rows[2L])
  label <- of_series(series$labels[series$code[rows[1L]]])
  stop_input("time", paste0(problem, " ", shown, " ", where, label, "."), remedy)
}

of_series <- function(label) if (nzchar(label)) paste(" of the series", label) else ""

# Refuse operators that even the longest series is too short for.
check_series_lengths <- function(stencils, rows) {
  count <- tabulate(rows$series)
  spans <- rows$at[cumsum(count)] - rows$at[cumsum(count) - count + 1L]
  size <- round(max(spans) / rows$axis$step) + 1
  for (name in names(stencils)) {
    check_stencil_fits(stencils[[name]], size, name, "the longest series")
  }
}

# The times of rows that follow the training series numbered `past`. Rows without times of their
# own come next.
continued_times <- function(rows, series, known, past, timed) {
  first <- rows$at[!duplicated(rows$series)]
  steps <- (first - known$panel$end[past]) / known$step
  if (!timed) {
    return(rows$at + replace(1 - steps, is.na(past), 0)[rows$series] * known$step)
  }
  for (label in utils::head(series$labels[which(steps < 0.5 | !is_on_lattice(steps))], 1L)) {
    stop_discontinuous(paste0("the training rows", of_series(label)))
  }
  rows$at
}

# The `steps` that the series span in all, and the row `after` which one is first skipped. Times
# that skip nearly all of them would fill the memory with gaps.
table_skips <- function(rows, packed) {
  axis <- packed$axis
  if (!is_dense_enough(sum(axis$panel$last - axis$panel$first), length(packed$slot))) {
    stop_input(
      "time", paste0("skips nearly all of its steps of ", step_words(axis), "."),
      "Round the times to the spacing of the series, or lower `max_gap`."
    )
  }
  steps <- round(diff(rows$at) / axis$step) * (diff(rows$series) == 0L)
  list(steps = sum(steps) + max(rows$series), after = rows$order[which.max(steps > 1)])
}

# A table's other variables, with their rows in the order of its record.
sorted_variables <- function(variables, record) {
  size <- length(record$order)
  if (!is.null(variables[["subset"]])) {
    names <- record$output$form$attributes$names
    variables[["subset"]] <- chosen_flags(without_times(variables[["subset"]]), size, names)
  }
  variables <- variables[!grepl("^(response |input |series$|time$)", names(variables))]
  Map(variables, names(variables), f = function(value, role) {
    value <- check_not_infinite(without_times(value), role_label(role))
    known <- if (role == "weights") which(!is.na(value))
    if (!is.null(known)) check_weights(value[known], length(known), known)
    take_rows(value, record$order)
  })
}
