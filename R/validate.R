#' Cross-validate a model
#'
#' Fits the model again without each fold, and predicts the rows left out. Each fold repeats the
#' formula's preprocessing, such as [curve_msc()] or a spline's knots, and the screening and the
#' tuning. Steps taken before the call, as in `flr(curve_msc(x), y)`, are not repeated, and a given
#' `lambda` or [tuning()] is kept.
#'
#' @section Folds:
#' | The fit has | A count of folds holds out |
#' | --- | --- |
#' | `groups` | whole groups, at random |
#' | Rows of [flr()] | rows at random, with their copies, and a binary response's cases evenly |
#' | As many series, curves or fields of [learn_kernel()] as folds | whole ones, at random |
#' | Fewer, or a term for one of them | a stretch of each, which in a field is a band |
#' | [snapshot_pairs()] | runs of snapshots, as they were prepared for the fit |
#'
#' Outputs within a kernel's length of a stretch do not train its fit, up to a quarter of the
#' stretch on each side, or without limit if the response is also an input. Every input still serves
#' as history, and the noise is not forecast. Repeats move the stretches along. Beside a smooth or a
#' long factor, which may stand for time, each fold is several shorter stretches.
#'
#' Copies are rows with one response and nearly one curve, such as repeated scans of a specimen.
#'
#' A random effect does not make its levels `groups`. Give them as such for the error in a new
#' subject, and not in a new row of a known one.
#'
#' Random folds follow [set.seed()] and leave the stream as it was, so fits of the same rows that
#' are validated one after another meet the same folds.
#'
#' @param fit A fit from [flr()] or [learn_kernel()] to data in memory, or a named list of fits, as
#'   a matrix response gives.
#' @param folds A whole number, or a label for each row of the data or of the fit, which may be a
#'   column's name without quotes. For curves or series, labels are as in [learn_kernel()].
#' @param repeats A whole number: how many times to divide the rows.
#' @param data A data frame or list: the data of the fit. With no formula it may be
#'   `list(x = , y = )` or `list(u = , f = , data = )`. `NULL` finds it as [update()] does. Data
#'   that differ from the fit's are refused.
#' @return A list of class `funkern_validation`, with two data frames. With several fits each opens
#'   with the column `response`.
#'
#'   `predictions` has a line for each row and repeat: `row`, `repetition`, `fold`, `observed`,
#'   `predicted` on the response's scale, and the flag `set_aside`. Rows that screening set aside
#'   are scored too. A response of curves has a line for each point, at `t`. A row whose level of a
#'   factor is in no other fold cannot be predicted: it gets `NA`, with a warning.
#'
#'   `metrics` has a line for each response, over all the repeats and under the fit's `weights`:
#'
#'   * `rmse`, `mae` and `bias`, the root mean square, mean size and mean of predicted minus
#'     observed;
#'   * `r2`, the share of the variance that is predicted, and `rpd`, the response's standard
#'     deviation over `rmse`;
#'   * under a `family` the mean `deviance` of a row, and under a binomial one `auc`, the chance
#'     that a success was given a higher probability than a failure.
#' @seealso [compare_fits()] to choose among models, and `vignette("calibration")`.
#' @examples
#' fit <- flr(fat ~ curve_msc(absorb), data = tecator_meat)
#' checked <- cross_validate(fit, folds = 5)
#' checked
#' plot(checked)
#' @export
cross_validate <- function(fit, folds = 10, repeats = 1, data = NULL) {
  check_required(fit)
  env <- parent.frame()
  written <- substitute(folds)
  fits <- fit_list(fit)
  repeats <- check_number(repeats, "repeats", 1, whole = TRUE)
  seed <- peeked_seed()
  results <- warn_once(lapply(fits, function(fit) {
    fit <- check_rows(kernel_fit(fit), in_memory = TRUE, "fit")
    if (counts_cases(fit) && "weights" %in% names(fit$call)) {
      stop_input(
        "weights", "count like cases, so a fold would hold one outcome of a cell whole.",
        "Repeat each row by its count, or give cbind(successes, failures)."
      )
    }
    found <- with_fit_data(fit, data, env, function(data) {
      list(data = data, trial = new_trial(fit, data, env))
    })
    named <- any(free_variables(written) %in% names(found$data))
    given <- if (named) {
      evaluate_variable(written, found$data, env, "folds")
    } else {
      with_input_error(folds, "folds", "cannot be evaluated", "Give a number, or a column's name.")
    }
    run_trial(found$trial, with_own_seed(seed, plan_folds(found$trial, given, repeats)))
  }))
  new_validation(results, !inherits(fit, "funkern_fit"))
}

new_trial <- function(fit, data, env) {
  without_notices((if (fit$design$model$operator) kernel_trial else flr_trial)(fit, data, env))
}

# What `use` makes of a fit's `data`. If that is NULL it is looked up by the fit's call from `env`,
# where a name may now mean something else, as `.` or `df` does outside the function that fitted.
with_fit_data <- function(fit, data, env, use) {
  if (!is.null(data)) {
    return(use(data))
  }
  data <- call_argument(fit, "data", env)
  if (is.function(data) || inherits(data, c("funkern_fit", "funkern_fits"))) {
    stop_input("data", "of the fit could not be found.", "Give it, as `data`.")
  }
  withCallingHandlers(use(data), funkern_error = function(error) {
    if (!inherits(error, "funkern_error_changed")) {
      error$message <- paste0(error$message, "\nIf the fit's data is elsewhere, give `data`.")
      stop(error)
    }
  })
}

# A seed from the user's stream, which stays where it was.
peeked_seed <- function() {
  state <- globalenv()[[".Random.seed"]]
  if (is.null(state)) 1L else sum(as.double(state), na.rm = TRUE) %% .Machine$integer.max
}

# Run code without the package's warnings and messages, which the fit itself has given.
without_notices <- function(code) {
  suppressMessages(suppressWarnings(code, classes = "funkern_warning"))
}

# The value of an argument of a fit's call, or NULL.
call_argument <- function(fit, arg, env) {
  with_input_error(
    eval(fit$call[[arg]], env), arg, "of the fit could not be found",
    "Give the fit's `data`, or make this call where its variables are visible."
  )
}

# The controls that a fit's call gave, as they were then.
given_controls <- function(fit) {
  controls <- fit$controls
  names <- c(
    "method", "penalty", "lambda", "ncomp", "gamma", "tune", "spectrum", "measure", "tame",
    "screen", "ar", "outliers"
  )
  given <- controls[intersect(names, intersect(names(fit$call), names(controls)))]
  if (isTRUE(controls$repeated)) given$tune <- fit$tuning
  family <- controls$family
  if (!is.null(family)) {
    given$family <- glm_family(family)
    if (is.null(family$excess)) given$family$family <- family$name
  }
  given
}

# Refuse a `design` that was made from the data found, unless it has the rows of the `fitted` one.
# Its columns are compared through their product with an arbitrary vector.
check_same_design <- function(design, fitted) {
  summary <- function(design) {
    block <- design$block
    probe <- if (length(fitted$screen$values) == 0L) cos(seq_len(block_width(block))^2)
    settings <- lapply(design$model$kernels, function(kernel) list(kernel$lambda, kernel$penalty))
    c(
      lapply(list(response = block$y, weights = (design$screen %||% block)$weight), as.double),
      list(variables = if (length(probe)) block_forward(block, probe), settings = settings)
    )
  }
  same <- Map(all.equal, summary(design), summary(fitted), check.environment = FALSE)
  for (part in names(same)[!vapply(same, isTRUE, NA)]) stop_changed(part)
}

stop_changed <- function(part) {
  stop_input(
    "data", paste0("does not give the ", part, " that the model was fitted to."),
    "Give the fit's own `data`, restore what its call names, or fit the model again.",
    class = c(if (part == "settings") "settings", "changed", "input")
  )
}

# A fold's fit, which must also predict what `predict()` would refuse. A new level of a scalar term
# gives NA, one of a `by` gets the mean kernel, and a curve may be shorter than all the others.
opened_fit <- function(fit) {
  open <- function(codings) lapply(codings, function(one) if (length(one)) c(one, open = TRUE))
  blueprint <- fit$blueprint
  blueprint$scalars$codings <- open(blueprint$scalars$codings)
  blueprint[["by"]] <- open(blueprint[["by"]])
  for (k in seq_along(blueprint$kernel_terms)) {
    blueprint$kernel_terms[[k]]$codings <- open(blueprint$kernel_terms[[k]]$codings)
  }
  for (i in which(vapply(blueprint$specials, inherits, NA, "funkern_fterm"))) {
    blueprint$specials[[i]]$curves$shortest <- 0
  }
  replace(fit, "blueprint", list(blueprint))
}

# Fit and predict every fold of a `plan` from `plan_folds()`.
#
# A trial is a fit made ready for that. Its `block` has the fit's rows, and `labels` puts the user's
# labels on them. Its `lines` are what is scored, as a data frame, with the row that is the `owner`
# of each. `predict` takes flags of the rows that train and of those held out, and gives the
# latter's lines. A trial of series has the `gap` around a stretch, which may be `capped`; one of
# curves that follow each other is `ordered`.
run_trial <- function(trial, plan) {
  block <- trial$block
  tables <- lapply(seq_along(plan$folds), function(repetition) {
    fold <- plan$folds[[repetition]]
    predicted <- rep(NA_real_, length(trial$owner))
    for (k in sort(unique(fold))) {
      held <- fold == k
      train <- !near_rows(block, held, plan$gap)
      predicted[held[trial$owner]] <- in_fold(
        plan$labels[k] %||% k, without_notices(trial$predict(train, held))
      )
    }
    fold <- fold[trial$owner]
    data.frame(
      trial$lines, repetition, fold = plan$labels[fold] %||% fold, predicted,
      weight = block$weight[trial$owner] %||% 1
    )[trial$order %||% TRUE, ]
  })
  table <- do.call(rbind, tables)
  lost <- unique(table$row[is.na(table$predicted)])
  if (length(lost)) {
    pole <- any(trial$fit$design$model$family$link %in% c("inverse", "1/mu^2"))
    warn(paste0(
      "Row ", enumerate(lost), " has ", if (pole) "no valid mean under the link, or ",
      "a level of a factor that no other fold has, so it is not scored.\n",
      if (pole) "Use the log link. ", "Merge rare levels, or make the factor a random effect."
    ), "levels")
  }
  shown <- c("row", "t", "repetition", "fold", "observed", "predicted", "set_aside")
  kept <- table[!table$set_aside, ]
  list(
    predictions = table[intersect(shown, names(table))],
    metrics = prediction_metrics(table, trial$fit), scheme = plan$scheme,
    response = response_label(trial$fit),
    note = lone_error_note(kept$observed - kept$predicted, kept$weight, "held-out", kept$row),
    clean_rmse = if (any(table$set_aside)) prediction_metrics(kept, trial$fit)$rmse
  )
}

# Say in which fold an error arose.
in_fold <- function(label, code) {
  withCallingHandlers(code, funkern_error = function(error) {
    stop_input(
      "folds", paste0("leaves a model that fails without fold ", label, ":"),
      conditionMessage(error), class = c("fold", "input")
    )
  })
}

# The lines of a trial whose fit has a response for each row.
row_lines <- function(fit) {
  rows <- seq_len(fit$design$block$size)
  list(owner = rows, lines = data.frame(
    row = row_labels(fit, rows), observed = unname(row_values(fit)$observed),
    set_aside = rows %in% aside_rows(fit)
  ))
}
