#' A fit as tidy tables
#'
#' Methods for the generics that broom and the generics package export.
#'
#' @param x A fit from [flr()] or [learn_kernel()].
#' @param type `"coefficients"` for a row per element of `coef()`, or `"terms"` for the test of each
#'   kernel.
#' @param conf.int,conf.level Flag and number: add pointwise confidence limits, and at what level?
#' @param ... Not used.
#' @return A data frame.
#'
#'   `tidy()` has the columns `term`, `s` (the grid point; `NA` for a scalar term), `estimate`,
#'   `std.error`, `statistic` and `p.value` (scalar terms only), and if asked `conf.low` and
#'   `conf.high`. Random effects add the column `level`. For `type = "terms"` it is
#'   `summary(x)$terms`. With too few `groups` for standard errors, all that needs them is `NA`.
#'
#'   `glance()` has one row, with the same columns for every fit: `method`, `r.squared`, `sigma`,
#'   `edf`, `lambda` (`NA` for several kernels), `ncomp`, `gamma`, `ar.order`, `df.residual`,
#'   `nobs`, and the `logLik`, `AIC`, `BIC` and `deviance` of [logLik.funkern_fit()]. Those four are
#'   `NA` for chunks, which would be read again.
#' @seealso [augment.funkern_fit()], [summary.funkern_fit()]
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- flr(fat ~ absorb + protein, data = tecator_meat)
#' head(generics::tidy(fit, conf.int = TRUE))
#' generics::tidy(fit, "terms")
#' generics::glance(fit)
#' @exportS3Method generics::tidy
tidy.funkern_fit <- function(x, type = c("coefficients", "terms"), # nolint start: object_name.
                             conf.int = FALSE, conf.level = 0.95, ...) { # nolint end
  type <- check_choice(type, "type", c("coefficients", "terms"))
  level <- check_number(conf.level, "conf.level", 0, 1, open = TRUE)
  fit <- try_inference(check_fit(x, "x"))
  if (type == "terms") {
    return(term_tests(fit))
  }
  model <- fit$design$model
  scalars <- unname(scalar_table(fit))
  kernels <- lapply(seq_along(model$kernels), function(k) {
    domain <- model$kernels[[k]]$domain
    # These are the coefficients themselves, with any level that a nonlinear term holds.
    if (is_nonlinear(model$kernels[[k]])) {
      fit$design$model$kernels[[k]]$domain$sides$t$reference <- NULL
    }
    nodes <- if (is.null(domain$sides)) list(s = domain$grid, t = NA_real_) else node_points(domain)
    at <- if (!is.null(domain$sides)) list2DF(nodes) else if (!is.null(domain$shown)) domain$grid
    data.frame(nodes, kernel_table(fit, k, level, "pointwise", at)[c("estimate", "se")])
  })
  curves <- do.call(rbind, kernels)
  blank <- rep(NA_real_, NROW(curves))
  table <- data.frame(
    term = c(model$scalar_names, rep(kernel_names(model), kernel_sizes(model))),
    s = c(rep(NA_real_, nrow(scalars)), curves$s), estimate = c(scalars[, 1L], curves$estimate),
    std.error = c(scalars[, 2L], curves$se), statistic = c(scalars[, 3L], blank),
    p.value = c(scalars[, 4L], blank)
  )
  if (!is.null(fit$state$random)) {
    table$level <- NA_character_
    levels <- lapply(model$kernels, function(kernel) kernel$domain$levels)
    table$level[unlist(fit$state$random$columns)] <- unlist(levels)
  }
  if (!all(is.na(curves$t))) {
    table <- cbind(table[1:2], t = c(rep(NA_real_, nrow(scalars)), curves$t), table[-(1:2)])
  }
  if (check_flag(conf.int, "conf.int")) {
    limits <- if (is.null(fit$no_inference)) confint(fit, level = level) else NA_real_
    table[c("conf.low", "conf.high")] <- limits
  }
  table
}

#' @rdname tidy.funkern_fit
#' @exportS3Method generics::glance
glance.funkern_fit <- function(x, ...) { # nolint: object_name.
  x <- check_fit(x, "x")
  tuning <- x$tuning
  at_hand <- is.null(x$design$chunks)
  likelihood <- if (at_hand && has_likelihood(x)) logLik(x)
  read <- function(fn) if (is.null(likelihood)) NA_real_ else fn(likelihood)
  data.frame(
    method = x$controls$method, r.squared = explained_share(x), sigma = sigma(x), edf = tuning$edf,
    lambda = if (length(tuning$lambda) == 1L) tuning$lambda else NA_real_,
    ncomp = tuning$ncomp %||% NA_integer_, gamma = tuning$gamma, ar.order = length(tuning$ar),
    df.residual = df.residual(x), nobs = nobs(x), logLik = read(as.double), AIC = read(AIC),
    BIC = read(BIC), deviance = if (at_hand) deviance(x) else NA_real_
  )
}
