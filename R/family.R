#' Counts, cases and other families
#'
#' With `family`, [flr()] and [learn_kernel()] fit a generalised linear model: the terms add up to a
#' link function of the response's mean.
#'
#' @section The fit:
#' With `method = "tikhonov"`, one penalty and a numeric `lambda`, the fit is the exact minimiser of
#' \deqn{h D / (2 M) + \lambda \|\phi\|^2,}{h D / (2 M) + lambda |phi|^2,}
#' where \eqn{D} is the deviance at a dispersion of 1, and the rest is as in [funkern-controls].
#' Weights are not rescaled. Otherwise the priors are tuned to the working response, as for a
#' Gaussian fit. When the cases separate, the prior keeps a kernel finite, and half a case that
#' the default spreads over all the rows does the same for the scalar terms.
#'
#' @section Clipping:
#' The default clips each residual at about \eqn{\sqrt{\log n}}{sqrt(log(n))} standard deviations
#' for \eqn{n} rows, fewer if many rows are wild, and more on the side of a long tail. It subtracts
#' the mean that clipping gives under the noise's law, so the fit stays consistent. The law is
#' estimated with the fit, whatever the family's own dispersion. Counts are negative binomial with
#' variance \eqn{\phi \mu + \kappa \mu^2}{phi mu + kappa mu^2}, and other responses have the
#' family's variance and skewness. Shares of trials are bounded, and the default does not clip them.
#' It trusts the numbers of trials, so one that is far too large can decide the fit.
#'
#' A numeric `gamma` clips the Pearson residuals at that size, and takes the Poisson and binomial
#' families at their word. The tLSE, `outliers = "curves"` and `smooth` are for the Gaussian family.
#'
#' @section Standard errors:
#' They come from the scores, as in [funkern-inference], so they allow for overdispersion under
#' every family, and for serial correlation in a series. No filter is applied: `ar` only decides
#' whether the tuning allows for that correlation too. So a series that drifts needs a smooth of
#' time, or its tests are too bold. Whole `weights` on a yes-or-no response count like cases under
#' `binomial`; give sampling weights to `quasibinomial`.
#'
#' @param family A family as in [glm()]: an object, a function or its name. It may be `gaussian`,
#'   `binomial`, `poisson`, `Gamma`, `inverse.gaussian` or a quasi family, with any link that
#'   [make.link()] knows, or `"negbin"`, whose dispersion is estimated. A factor of two levels
#'   implies `binomial`, whose response may also be `cbind(successes, failures)`, or shares with
#'   `weights`.
#' @return This is an argument of [flr()] and [learn_kernel()], which return the fit.
#' @examples
#' lean <- flr(I(fat < 10) ~ absorb, data = tecator_meat, family = binomial)
#' predict(lean, tecator_meat[1:3, ], interval = "confidence")
#'
#' exposure <- rnorm(500)
#' cases <- rpois(500, exp(1 + 0.2 * exposure + 0.1 * c(0, exposure[-500])))
#' fit <- learn_kernel(exposure, cases, op_lag(0:5), family = poisson)
#' kernel_effect(fit, exponentiate = TRUE)
#' @name funkern-families
NULL

# In the order of src/family.h.
link_names <- c(
  "identity", "log", "sqrt", "inverse", "1/mu^2", "logit", "probit", "cloglog", "cauchit"
)
variance_names <- c("constant", "mu", "mu^2", "mu^3", "mu(1-mu)")
law_names <- c("counts", "trials", "continuous")

family_variances <- c(
  gaussian = "constant", poisson = "mu", quasipoisson = "mu", negbin = "mu", Gamma = "mu^2",
  inverse.gaussian = "mu^3", binomial = "mu(1-mu)", quasibinomial = "mu(1-mu)"
)

family_remedy <- "Give one as for glm(), such as poisson or binomial(\"probit\"), or \"negbin\"."

# The object that a family's name or function stands for.
family_object <- function(family, env) {
  if (identical(family, "negbin")) family <- list(family = "negbin", link = "log")
  if (is.character(family) && length(family) == 1L) {
    family <- look_up(family, env, "function") %||% look_up(family, topenv(), "function")
  }
  if (is.function(family)) with_input_error(family(), "family", "failed", family_remedy) else family
}

# A family as plain data: its `name`, `link` and `variance`, and for a negative binomial of known
# size the `excess` 1 / size. The linear Gaussian model is NULL.
check_family <- function(family, env) {
  given <- family
  family <- family_object(family, env)
  name <- if (is.list(family) && is.character(family$family)) family$family[1L] else ""
  known <- startsWith(name, "Negative Binomial(")
  if (startsWith(tolower(name), "negative binomial")) name <- "negbin"
  variance <- if (name == "quasi") family$varfun else unname(family_variances[name])
  if (!isTRUE(variance %in% variance_names) || !isTRUE(family$link %in% link_names)) {
    what <- if (nzchar(name)) paste(name, "with the link", family$link) else describe(given)
    stop_input("family", paste0("cannot be ", what, "."), family_remedy)
  }
  if (name != "gaussian" || family$link != "identity") {
    excess <- if (known) family$variance(1) - 1
    list(name = name, link = family$link, variance = variance, excess = excess)
  }
}

# The family that a response implies when none is given, or NULL.
implied_family <- function(y) {
  if (is.factor(y) && nlevels(y) == 2L) check_family(binomial, topenv())
}

is_binomial <- function(family) identical(family$variance, "mu(1-mu)")

# Is a family's dispersion 1 by definition?
has_unit_dispersion <- function(family) family$name %in% c("binomial", "poisson", "negbin")

# The family object of stats, for its link, variance and deviance. `excess` is 1 / size.
glm_family <- function(family, excess = family$excess) {
  if (family$name == "quasi") {
    return(do.call(quasi, family[c("link", "variance")]))
  }
  make <- getExportedValue("stats", if (family$name == "negbin") "poisson" else family$name)
  object <- make(link = make.link(family$link))
  if (isTRUE(excess > 0)) {
    size <- 1 / excess
    object$family <- paste0("Negative Binomial(", signif(size, 4L), ")")
    object$variance <- function(mu) mu + mu^2 / size
    object$dev.resids <- function(y, mu, wt) {
      # The logarithm of (y + size) / (mu + size), with its digits kept at any size and any mean.
      ratio <- sign(y - mu) * log1p(abs(y - mu) / (pmin.int(y, mu) + size))
      2 * wt * (y * log((y + (y == 0)) / mu) - (y + size) * ratio)
    }
    object$aic <- function(y, n, mu, wt, dev) -2 * sum(wt * dnbinom(y, size, mu = mu, log = TRUE))
  }
  object
}

needs_positive_predictor <- function(family) {
  !is.null(family) && family$variance != "constant" && !is_binomial(family) && family$link != "log"
}

# Do a fit's weights count like cases, as the frequencies of a table do?
counts_cases <- function(fit) isTRUE(fit$state$anchor$binary) && any(fit$design$block$weight > 1)
