#' Learn the kernel of an operator from its inputs and outputs
#'
#' Fits
#' \deqn{f(x) = a + \int \phi(s) \, g[u](x, s) \, ds + \mathrm{noise}}{f(x) = a + integral of
#' phi(s) g[u](x, s) ds + noise}
#' for the kernel \eqn{\phi}, where `operator` defines \eqn{g}. The data are one long series, a
#' set of curves, or images or volumes. By default the smoothness, the robustness to wild outputs
#' and the autocorrelation of the noise are all chosen from the data.
#'
#' For a long table of one series or many, write
#' `learn_kernel(y ~ lagged(x, 0:10) + z, data, time = date, series = site)`: see [lagged()].
#'
#' With \eqn{M} curves of spacing \eqn{h} (1 for [op_lag()]) and residuals \eqn{r}, filtered when
#' `ar` is above 0, the fit minimises
#' \deqn{\frac{1}{M} \sum_m \sum_x h \, H_\gamma(r_{mx}) + \lambda \, |\phi|^2,}{(1/M) sum_m sum_x
#' h H(r_mx) + lambda |phi|^2,}
#' where \eqn{H_\gamma}{H} is the Huber loss and the norm is that of `penalty`.
#'
#' @section Fields:
#' `u` and `f` may be [fields][as_fields()], or arrays whose first index is the observation.
#' [operators] lists what acts on them, and \eqn{h} is then a cell's area or volume. `NA` cells mask
#' a domain of any shape and are never filled: an output is used if its whole window is known.
#' Another variable has a value per field, or is fields or an array like `f`, or is one array for
#' all the fields.
#'
#' Noise that is correlated across a field is whitened by predicting each cell from its earlier
#' neighbours. `ar` is then 0 to 4, and counts their distances: 2, 4, 6 or 10 neighbours in a plane,
#' and 3, 9, 13 or 16 in a volume. Unless it is 0, the tuning also allows for correlation of longer
#' range. With fewer than ten fields, the bands take 16 to 40 tiles as their clusters.
#'
#' @section Gaps:
#' A missing output, or a missing value of a variable that goes with it, drops that point. A gap in
#' an input, be it `NA` or a skipped step, is filled if it has at most `max_gap` steps and a known
#' value on each side. A message of class `funkern_message_filled` says so, as do `print()` and
#' `summary()`. Any other gap drops the outputs whose window reads it.
#'
#' The fill is the value expected from its neighbours, under an autoregression fitted to the input:
#' near the mean for spiky rain, and an interpolation for smooth temperature. If values are missing
#' at random, it adds noise to the outputs that read it, but hardly any bias.
#'
#' With `max_gap = NULL`, gaps of up to a tenth of the operator's window, rounded up, are filled.
#' They are not for [op_custom()], nor if they make up over a fifth of the input. Where the
#' residuals show the noise of the fills, as when the outputs are nearly exact, the kernel is also
#' fitted without them, and that fit is kept if its standard errors are over a tenth smaller.
#'
#' The fit's field `filled` counts the values filled. Its field `points` counts the outputs that
#' were `used`, the `missing_output`s, and those with an `incomplete_window`.
#'
#' @section Trends and short windows:
#' With `ar = NULL` the noise may be a random walk, with a drift if there is an intercept. The
#' kernel is then fitted to the changes from step to step, so two series that merely drift are not
#' declared related. The intercept is the record's mean level, and has no standard error. A
#' covariate that is constant along each curve gets `NA`, though the fitted values keep each curve's
#' level. The noise stays stationary if a covariate is itself a linear trend. A short record of very
#' persistent noise can pass for a walk: a whole number for `ar` rules that out.
#'
#' With `ar = NULL` a response that clearly outlasts the window of [op_lag()] or [op_convolution()]
#' is also allowed for, as a slow decay of the earlier inputs. The lags inside the window are then
#' unbiased, fitted values and predictions include the rest, and `summary()` says that the window is
#' too short. This is not done for the tLSE or under a `family`.
#'
#' The autoregression runs across missing outputs. If most are missing, as when every other one is
#' seen, it has one coefficient, which is that of a single step.
#'
#' @section Time:
#' `time` may hold numbers, dates, date-times or a `difftime`; ISO text such as `"2021-01"`,
#' `"2021-01-31"` or `"2021-01-31 12:00+01:00"`, also as a factor; or digits such as `202101`,
#' `20210131` or `2021013112`. Digits are dates if all are valid and they skip fewer steps that way.
#'
#' | Times | Unit of supports |
#' | --- | --- |
#' | One a month, in the same week of each | months |
#' | Dates, and date-times at one time of day | days |
#' | Other date-times | seconds |
#' | A `difftime` | its own, to which new times are converted |
#'
#' The index of a `zoo` or `xts` series is read in the same way, and `time` overrides it.
#' Steps of three hours or more may follow daylight saving, whatever zone they are labelled with.
#' Daily records meet on the same instants, or else on the dates that they show in their own zones.
#' If skipped steps cost over half of the outputs there is a warning, or an error if over half of
#' the steps are skipped too.
#'
#' @section Names:
#' Inputs meet their operators by name. So do the curves of `u`, of `f` and of the other variables,
#' where they have names in common; a variable with none takes the row names of `data`. Names in
#' different orders are an error if they match only in part, repeat, or are the numbers 1 to n.
#' `unname()` pairs curves by position.
#'
#' @section Other variables:
#' `covariates`, `offset`, `weights`, `subset`, `groups`, `folds`, `time`, `series` and the
#' operators' `by` are looked up first in `data`. For a series they have a value per output point.
#' For curves they have a value per curve, or are a matrix or curves shaped like `f`. `subset`
#' selects outputs only: every input still serves as history. Nor do `groups` cut a series, so give
#' separate series as separate curves, or by a formula with `series`.
#'
#' @param u The input: a vector, `ts`, `zoo` or `xts` for one series; or a matrix with a row per
#'   curve, [curves()] or another package's functional class, on an even grid; or fields. Several
#'   inputs go in a named list.
#'   It may also be [chunks()] whose pieces are `list(u = , f = , data = )`, each with its own
#'   history, or the result of [normal_equations()]; `f` is then left out.
#' @param f The output, on the grid of `u` or part of it, with `NA` where it was not observed.
#' @param operator An [operator][operators], or a list of them named like `u`. A single input or a
#'   single operator is shared by all the terms.
#' @inheritParams funkern-controls
#' @inheritParams funkern-families
#' @param intercept Flag. `NULL` fits one, except for the nonlocal and aggregation operators
#'   without a `family`.
#' @param ar Whole number: order of the noise's autoregression along `x`. `NULL` chooses it, except
#'   for snapshots; 0 is white noise.
#' @param outliers Whether the Huber loss resists single `"points"` or whole `"curves"`.
#' @param covariates One-sided formula of scalar terms as for [lm()], and of
#'   [smooths][funkern-smooths] and [random effects][funkern-random].
#' @param offset Numbers shaped like `f`: a known part of the output.
#' @param data Data frame or list that holds the other variables. With a formula it holds them all,
#'   and may be [chunks()] of such tables.
#' @param time Numbers, dates or date-times of a series; in order, except with a formula. Skipped
#'   steps become gaps. Supports are then in its units: see the section on time.
#' @param smooth Number: width, in the units of the grid, of a test function that averages both
#'   sides of the equation along `x`. It cuts the bias from noise in `u`, and sets `ar = 0`. `NULL`
#'   chooses it from the data for an `f` made by [snapshot_pairs()], and is otherwise 0: `u` is
#'   exact. For snapshots, a width above 0 also brings in the other remedies described there.
#' @param max_gap Whole number: the longest gap in an input that is filled, in steps. 0 fills none,
#'   and `NULL` chooses: see the section on gaps.
#' @param series With a formula, a label for each row that tells the series apart.
#' @param ... Must be empty.
#' @param formula A formula with [lagged()] terms, in place of `u`, `f`, `operator` and
#'   `covariates`. Unnamed it comes first, and `data` second.
#' @return A fit of class `funkern_kernel`. Its fitted values and residuals have the form of `u`, or
#'   with a formula a value for each row of `data`.
#' @seealso [predict.funkern_kernel()] for forecasts, [coef_curve()] for the kernel with its band,
#'   and [snapshot_pairs()] for the equations of evolving fields.
#' @examples
#' # Sales follow their leading indicator from three steps later
#' fit <- learn_kernel(diff(BJsales.lead), diff(BJsales), op_lag(0:15))
#' fit
#'
#' # Curves through a known convolution
#' x <- seq(0, 3, by = 0.02)
#' u <- curves(t(replicate(10, cumsum(rnorm(length(x))))), x)
#' blur <- op_convolution(c(0, 1))
#' f <- as.matrix(apply_operator(blur, u, function(s) sin(2 * pi * s)))
#' plot(learn_kernel(u, f + rnorm(length(f), sd = 0.1), blur))
#'
#' # The radial blur of three images
#' noise <- function() as_fields(array(rnorm(3 * 40 * 40), c(3, 40, 40)), list(1:40, 1:40))
#' sharp <- noise()
#' lens <- op_convolution(radius = 6)
#' blurred <- apply_operator(lens, sharp, function(s) exp(-s^2 / 8)) + noise()
#' plot(learn_kernel(sharp, blurred, lens))
#' @export
learn_kernel <- function(u, f, operator, method = "huber", penalty = "auto", lambda = NULL,
                         ncomp = NULL, gamma = NULL, tune = "auto", spectrum = NULL,
                         measure = NULL, tame = TRUE, groups = NULL, folds = NULL, weights = NULL,
                         subset = NULL, intercept = NULL, ar = NULL,
                         outliers = c("points", "curves"), covariates = NULL, offset = NULL,
                         data = NULL, time = NULL, smooth = NULL, screen = TRUE, max_gap = NULL,
                         series = NULL, family = gaussian, ..., formula) {
  check_no_dots(...)
  call <- match.call()
  table <- formula_arguments(call, environment())
  if (is.null(table)) {
    check_kernel_arguments(names(call), if (!missing(u)) given_signal(u, "u"))
  } else {
    call <- table$call
    data <- table$data
    u <- table$chunks
    f <- NULL
  }
  outliers <- check_choice(outliers, "outliers", c("points", "curves"))
  given <- if (!missing(family)) list(check_family(family, parent.frame()))
  controls <- function(folds, ar, taps = NULL, family = given[[1L]]) {
    fit_controls(
      method = method, penalty = penalty, lambda = lambda, ncomp = ncomp, gamma = gamma,
      tune = tune, spectrum = spectrum, measure = measure, tame = tame, folds = folds, ar = ar,
      outliers = outliers, test_function = taps, screen = screen, family = family
    )
  }
  if (inherits(u, "funkern_normal_equations")) {
    return(fit_normal_equations(u, controls(folds, ar), intercept, call))
  }
  pieces <- if (inherits(u, "funkern_chunks")) u
  # With no `f` to give, an operator passed by position lands there.
  if (all(!is.null(pieces), is.null(table), missing(operator))) operator <- f
  caller <- list(frame = environment(), env = parent.frame())
  set_up <- function(u, f, data, max_gap) {
    setup <- if (is.null(table)) {
      force(data)
      formulas <- row_formulas(call, caller, names(data))
      f <- check_output(f)
      kernel_setup(u, f, operator, intercept, covariates, data, formulas, pieces, max_gap, given)
    } else {
      formula_setup(table, intercept, table_data(data), caller, pieces, max_gap, given)
    }
    errors <- input_errors(smooth, f, setup)
    label <- setup$response %||% output_label(call[["f"]], !is.null(pieces))
    design <- kernel_design(errors$setup, label)
    fields <- kernel_fields(errors$setup, design, errors$width, covariates)
    errors <- without_record(errors)
    c(errors$setup, list(design = design, errors = errors, fields = fields))
  }
  prepare <- function(max_gap) {
    if (is.null(pieces)) {
      return(set_up(u, f, data, max_gap))
    }
    setup <- with_first_piece(pieces, function(piece) {
      parts <- piece_parts(piece, !is.null(table))
      set_up(parts$u, parts$f, parts$data, max_gap)
    })
    setup$design <- chunked_design(setup$design$model, u, "prepare_kernel_piece", setup$blueprint)
    setup
  }
  estimate <- function(setup) {
    errors <- setup$errors
    # The residuals of clean snapshots are smooth, and whitening them would amplify their error.
    if (!is.null(errors$tuning)) ar <- ar %||% 0
    chosen <- c(controls(setup$folds, ar, errors$taps, setup$blueprint$family), errors$tuning)
    problem <- remove_truncation(setup$design, chosen, setup, errors$track)
    fit <- fit_design(problem$design, problem$controls, "funkern_kernel", call)
    fit <- `[<-`(detach_loader(fit), names(setup$fields), setup$fields)
    # A response that outlasts its window reads all the earlier inputs.
    if (length(fit$state$overhang) && length(fit$history)) {
      fit$history <- training_history(setup$rows, Inf)
    }
    with_filled(fit, setup$rows)
  }
  fit <- fit_with_gaps(prepare, estimate, max_gap)
  warn_set_aside(list(fit))
  warn_if_short_dynamics(fit)
  fit
}

# The record may be a copy of all the data, which only snapshots read once the design is made.
without_record <- function(errors) {
  if (is.null(errors$track)) errors$setup$record <- NULL
  errors
}

#' Check that the arguments given suit the kind of data
#'
#' @param given Character vector: the names in the call.
#' @param u The input, or NULL.
#' @noRd
check_kernel_arguments <- function(given, u) {
  needed <- c("u", "f", "operator")
  idle <- NULL
  if ("series" %in% given) {
    stop_input(
      "series", "needs a formula.", "Put one first: learn_kernel(y ~ lagged(x, 0:9), data)."
    )
  }
  if (inherits(u, "funkern_normal_equations")) {
    needed <- NULL
    idle <- c(
      "f", "operator", "covariates", "offset", "weights", "subset", "groups", "data", "time",
      "smooth", "max_gap", "family"
    )
  } else if (inherits(u, "funkern_chunks")) {
    needed <- if (!"f" %in% given) "operator"
    idle <- c("data", if ("operator" %in% given) "f")
  }
  for (arg in needed[!needed %in% given]) {
    stop_input(
      arg, "is missing.",
      "Call it as learn_kernel(u, f, op_lag(0:10)), or learn_kernel(y ~ lagged(x, 0:10), data)."
    )
  }
  for (arg in idle[idle %in% given]) {
    stop_input(
      arg, paste0("cannot be used when `u` is ", describe(u), "."),
      "Remove it. Chunks carry their own `f` and `data`, and normal equations hold no rows."
    )
  }
}

#' Evaluate `u` or `f`, which unlike the other variables are not looked up in `data`
#'
#' @param x The argument, not yet evaluated.
#' @param arg String: its name.
#' @noRd
given_signal <- function(x, arg) {
  with_input_error(x, arg, "could not be evaluated", "Give a column of a table as table$column.")
}

#' Check that there are outputs
#'
#' @param f The argument, not yet evaluated.
#' @noRd
check_output <- function(f) {
  given_signal(f, "f") %||% stop_input("f", "cannot be NULL.", "Check the name of its column.")
}

#' Turn the arguments that have a value per output into formulas
#'
#' One that a wrapper forwarded is `..1` in the call, which cannot see the columns of `data`.
#'
#' @param call The matched call.
#' @param caller List: the `frame` of `learn_kernel()` and the `env` of its caller.
#' @param columns Character vector: the names in `data`.
#' @noRd
row_formulas <- function(call, caller, columns) {
  roles <- c("offset", "weights", "subset", "groups", "folds", "time", "series")
  formulas <- list()
  for (role in roles[roles %in% names(call)]) {
    written <- do.call(substitute, list(as.name(role), caller$frame))
    seen <- any(free_variables(written) %in% columns)
    formulas[[role]] <- one_sided(if (seen) written else call[[role]], caller$env)
  }
  formulas
}

#' Name the output, briefly
#'
#' @param expr What the call gave for it.
#' @param chunked Flag.
#' @noRd
output_label <- function(expr, chunked) {
  if (chunked || !is.language(expr)) {
    return("f")
  }
  if (is.symbol(expr)) as.character(expr) else deparse(expr, nlines = 1L)
}

#' The front end's part of a fit. A chunked fit keeps nothing per row
#'
#' @param setup Result of `kernel_setup()`.
#' @param design The design of the data in memory, or of the first chunk.
#' @param smooth Number: the test function's width.
#' @param covariates Formula or NULL.
#' @noRd
kernel_fields <- function(setup, design, smooth, covariates) {
  blueprint <- setup$blueprint
  formula <- one_sided(if (is.null(covariates)) 1 else covariates[[2L]], globalenv())
  fields <- list(
    blueprint = blueprint, smooth = smooth, covariates = formula,
    assign = attr(design$block$columns[[1L]]$values, "assign"), term_labels = blueprint$term_labels
  )
  if (blueprint$chunked) {
    return(fields)
  }
  rows <- setup$rows
  c(fields, list(
    layout = rows$layout, points = rows$points, offset = row_offset(rows),
    history = if (!on_fields(rows$axis)) training_history(rows)
  ))
}

#' @export
shape_rows.funkern_kernel <- function(fit, values) { # nolint: object_name.
  force(values)
  restore_form(fit$layout, values)
}
