#' @export
formula.funkern_kernel <- function(x, ...) {
  if (has_table(x)) {
    return(as.formula(x$blueprint$formula, thaw_scope(formula_scope(x))))
  }
  x$covariates %||% one_sided(1, globalenv())
}

# The constants and functions that a fit's formula names.
formula_scope <- function(fit) {
  scopes <- unname(lapply(fit$blueprint$recipes, `[[`, "scope"))
  c(do.call(c, scopes), fit$blueprint[["settings"]])
}

#' Fit a kernel again with changed arguments
#'
#' @param object A fit from [learn_kernel()].
#' @param formula. Changes to the fit's formula, or else to its `covariates`, such as `~ . + z`.
#' @param ...,f Arguments of [learn_kernel()] to add or replace. `NULL` removes one.
#' @param evaluate Flag: fit, or only return the call?
#' @return The new fit, or its call. As with [lm()], the data must be visible from the caller.
#' @examples
#' fit <- learn_kernel(diff(BJsales.lead), diff(BJsales), op_lag(0:15))
#' update(fit, operator = op_lag(0:8), method = "tikhonov")
#' @export
update.funkern_kernel <- function(object, formula., ..., # nolint: object_name.
                                  f, evaluate = TRUE) {
  call <- as.list(object$call)
  if (has_table(object)) {
    change <- if (missing(formula.)) . ~ . else formula.
    call$formula <- updated_formula(object, change, parent.frame(), formula_scope(object))
  } else if (!missing(formula.)) {
    changed <- update(formula(object), formula.)
    call$covariates <- call("~", changed[[length(changed)]])
  }
  # Were `f` in the dots, R would take it as short for `formula.`.
  changes <- c(match.call(expand.dots = FALSE)$..., if (!missing(f)) list(f = substitute(f)))
  if (length(changes) > sum(nzchar(names(changes)))) {
    stop_input("...", "holds an argument with no name.", "Name each argument to change.")
  }
  for (name in names(changes)) call[[name]] <- changes[[name]]
  if (evaluate) eval(as.call(call), parent.frame()) else as.call(call)
}
