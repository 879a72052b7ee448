# Random models that cross families, terms, methods, weights, groups, gaps and chunks. Every method
# must give a finite result or a classed error. From the repository's root:
#
#   Rscript bench/combinations.R [first seed] [last seed]

library(funkern)
seeds <- c(as.integer(commandArgs(trailingOnly = TRUE)), 1L, 1000L)
seeds <- if (length(seeds) == 4) seeds[1]:seeds[2] else 1:1000
pick <- function(...) list(...)[[sample.int(...length(), 1)]]
chance <- function(share) runif(1) < share

draws <- list(
  gaussian = function(e) e + 0.5 * rt(length(e), 3),
  binomial = function(e) rbinom(length(e), 1, plogis(e)),
  poisson = function(e) rpois(length(e), exp(1 + e / 2)),
  quasipoisson = function(e) rnbinom(length(e), 3, mu = exp(1 + e / 2)),
  negbin = function(e) rnbinom(length(e), 3, mu = exp(1 + e / 2)),
  Gamma = function(e) rgamma(length(e), 5, 5 * (2 + plogis(e)))
)

random_table <- function(n, family) {
  table <- data.frame(
    z = rnorm(n), t = runif(n), u = rnorm(n), w = runif(n, 0.5, 2), day = rep(1:(n / 4), 4),
    site = gl(4, n / 4), g = factor(sample(letters[1:3], n, TRUE)), id = gl(n / 4, 4)
  )
  x <- t(apply(matrix(rnorm(n * 20), n), 1, cumsum)) / 4
  table$image <- array(rnorm(n * 30), c(n, 6, 5))
  signal <- rowMeans(x) + filter(table$u, c(0.4, 0.3, 0.1), sides = 1, circular = TRUE) +
    0.3 * table$z + 0.5 * sin(6 * table$t) + 0.4 * rnorm(n)[table$id]
  table$y <- draws[[family]](as.double(signal))
  if (chance(0.3)) x[sample(length(x), 15)] <- NA
  if (chance(0.3)) table$u[sample(n, 3)] <- NA
  if (chance(0.3)) table$y[sample(n, 3)] <- NA
  if (family != "binomial" && chance(0.2)) table$y[sample(n, 3)] <- 999
  points <- if (chance(0.05)) 12 else 5
  along <- outer(table$y, seq(1, 2, length.out = points)) + rt(points * n, 3) / 3
  table$curve <- curves(replace(along, runif(points * n) < pick(0, 0.3), NA))
  table$x <- curves(x)
  table$image <- as_fields(table$image)
  table
}

random_call <- function(family) {
  series <- chance(0.5)
  main <- if (series) series_terms else curve_terms
  others <- c("z", "g", "s(t)", "s(t, by = g)", "s(t, df = 4)", "(1 | id)", "(z | id)", "offset(t)")
  terms <- c(sample(main, 1), sample(others, pick(0, 1, 1, 2)))
  of_curves <- !series && family == "gaussian" && chance(0.4)
  if (of_curves) terms[1] <- sample(response_terms, 1)
  formula <- reformulate(terms, if (of_curves) "curve" else "y", env = globalenv())
  call <- call(if (series) "learn_kernel" else "flr", formula, data = quote(table), family = family)
  if (series) call[c("time", "series")] <- expression(day, site)
  if (chance(0.25)) call$weights <- quote(w)
  if (chance(0.2)) call$groups <- quote(id)
  if (chance(0.2)) call$data <- quote(chunks(unname(split(table, table$site %in% 3:4))))
  if (chance(0.3)) call$method <- pick("tikhonov", "tikhonov", "tlse")
  if (chance(0.15)) call$tune <- pick("gcv", "cv", "reml")
  if (chance(0.1)) call$lambda <- 0.01
  call
}

curve_terms <- c("x", "x", "fterm(x, by = g)", "x:z", "1", "image", "fterm(x, nonlinear = TRUE)")
response_terms <- c(curve_terms[2:5], "fterm(x, limits = 'past')", "fterm(x, limits = 'now')")
series_terms <- c(
  "lagged(u, 0:6)", "lagged(u, 0:6, by = site)", "lagged(u, 0:4) + lagged(w, 0:3)",
  "lagged(u, 0:5, nonlinear = TRUE)", "lagged(cbind(u, z, w, t), 0:4)"
)

# They run in order, and `larger` serves both comparisons.
methods <- alist(
  print = capture.output(print(fit), print(summary(fit)), print(tuning(fit))), coef = coef(fit),
  vcov = vcov(fit), confint = confint(fit), anova = anova(fit), curve = coef_curve(fit),
  effect = kernel_effect(fit), fitted = fitted(fit), residuals = residuals(fit, "pearson"),
  hat = hatvalues(fit), rstandard = rstandard(fit), influence = cooks.distance(fit),
  sizes = c(nobs(fit), sigma(fit), weights(fit)),
  confidence = predict(fit, table[1:20, ], interval = "confidence"),
  prediction = predict(fit, table[1:20, ], interval = "prediction"),
  terms = predict(fit, table[1:20, ], type = "terms"), simulate = simulate(fit), plot = plot(fit),
  diagnostics = plot(fit, which = c("residuals", "tuning")), tidy = generics::tidy(fit),
  glance = subset(generics::glance(fit), select = -gamma),
  augment = generics::augment(fit, newdata = table[1:20, ]),
  validate = cross_validate(fit, 2)$predictions, channel = coef(fit, type = "channel"),
  screen = screen_curves(fit, table[1:20, ]), spectrum = normal_spectrum(fit)$values,
  likelihood = c(logLik(fit), AIC(fit), BIC(fit), deviance(fit), df.residual(fit)),
  frame = c(nrow(model.frame(fit)), length(terms(fit)), length(formula(fit))),
  nested = anova(fit, larger <- update(fit, . ~ . + I(w^2))),
  compare = compare_fits(fit, larger, folds = 2),
  again = coef(update(fit, tune = tuning(fit), lambda = NULL))
)

# A row for each field, with masks, gross errors and noise that may be correlated.
random_fields <- function(family) {
  n <- pick(1, 3, 12)
  shape <- pick(c(20, 15), c(9, 70), c(10, 9, 8))
  draw <- function() array(rnorm(n * prod(shape)), c(n, shape))
  axes <- lapply(shape, function(size) seq_len(size) * pick(1, 1, 1.3, -1))
  u <- draw()
  lens <- op_convolution(radius = 2, boundary = "zero")
  blur <- function(x) as.array(apply_operator(lens, x, 3:1))
  unit <- function(x) as_fields(x, lapply(shape, seq_len))
  y <- array(draws[[family]](c(blur(unit(u)) + chance(0.5) * blur(unit(draw()))) / 15), dim(u))
  if (chance(0.3)) u[sample(length(u), 3)] <- pick(NA, 999)
  if (chance(0.3)) y[sample(length(y), length(y) * pick(0.01, 0.6))] <- NA
  if (family != "binomial" && chance(0.2)) y[sample(length(y), 3)] <- 999
  fields <- lapply(list(u = u, y = y, z = draw()), as_fields, axes)
  data.frame(fields, w = runif(n, 0.5, 2), g = gl(2, 1, n), id = seq_len(n))
}

random_field_call <- function(family) {
  operator <- pick(
    quote(op_convolution(radius = 3)), quote(op_nonlocal(2.5)), quote(op_aggregation(2)),
    quote(op_convolution(list(c(-2, 2), c(0, 3))))
  )
  operator$boundary <- pick("interior", "zero", "periodic")
  if (chance(0.2)) operator$by <- pick(quote(g), quote(z))
  call <- call("learn_kernel", quote(table$u), quote(table$y), operator, data = quote(table))
  if (chance(0.2)) {
    pieces <- quote(lapply(split(table, table$id %/% 2), function(x) c(x, list(f = x$y))))
    call <- call("learn_kernel", call("chunks", call("unname", pieces)), operator = operator)
  }
  call$family <- family
  if (chance(0.5)) call$covariates <- pick(~z, ~ z * w, ~ s(z), ~ (1 | id))
  if (chance(0.25)) call$weights <- pick(quote(w), quote(z^2))
  if (chance(0.2)) call$groups <- quote(id)
  if (chance(0.3)) call$method <- pick("tikhonov", "tlse")
  if (chance(0.15)) call$tune <- pick("gcv", "cv", "reml")
  if (chance(0.2)) call$ar <- pick(0, 1, 4)
  if (chance(0.1)) call$smooth <- 4
  call
}

field_methods <- modifyList(methods, alist(
  confidence = predict(fit, table$u, data = table, interval = "confidence"),
  prediction = predict(fit, table$u, data = table, interval = "prediction"),
  terms = predict(fit, table$u, data = table, type = "terms"),
  augment = generics::augment(fit, table),
  nested = anova(fit, larger <- update(fit, covariates = ~ z * w + I(z^2)))
))

# Does a result hold NaN or an infinity? NA is for rows that have no value.
has_trouble <- function(x) {
  if (is.list(x)) {
    return(any(vapply(unclass(x), has_trouble, NA)))
  }
  is.double(x) && any(is.nan(unclass(x)) | is.infinite(unclass(x)))
}

# What an expression gave: "ok", a refusal with the start of its message, or the trouble.
outcome <- function(expr) {
  tryCatch(
    {
      value <- withCallingHandlers(
        eval(expr, globalenv()),
        # An interval may have no end, if it says so.
        funkern_warning_unbounded = function(w) stop(`class<-`(w, c("funkern_error", "condition"))),
        funkern_warning = function(w) invokeRestart("muffleWarning"),
        message = function(m) invokeRestart("muffleMessage")
      )
      if (!inherits(value, "funkern_fit") && has_trouble(value)) "not finite" else "ok"
    },
    funkern_error = function(e) paste("refused:", substr(sub("\n.*", "", e$message), 1, 110)),
    error = conditionMessage, warning = conditionMessage
  )
}

timed <- function(expr) {
  started <- Sys.time()
  list(message = outcome(expr), seconds = as.double(Sys.time() - started, units = "secs"))
}

pdf(NULL)
results <- lapply(seeds, function(seed) {
  set.seed(seed)
  family <- sample(names(draws), 1, prob = c(4, 2, 1, 1, 1, 1))
  fields <- seed %% 8 == 0
  rows <- if (fields) random_fields(family) else random_table(pick(80, 200, 400), family)
  list2env(list(table = rows, larger = NULL), globalenv())
  model <- if (fields) random_field_call(family) else random_call(family)
  runs <- list(fit = timed(call("<-", quote(fit), model)))
  wanted <- if (fields) field_methods else methods
  if (runs$fit$message == "ok") runs <- c(runs, lapply(wanted, timed))
  seen <- vapply(runs, `[[`, "", "message")
  seconds <- vapply(runs, `[[`, 0, "seconds")
  kind <- ifelse(seen == "ok", "ok", ifelse(startsWith(seen, "refused"), "refused", "trouble"))
  notes <- paste0("\n  ", names(seen), ": ", seen)[kind == "trouble"]
  if (length(notes)) cat(seed, deparse1(model), notes, "\n")
  data.frame(seed, method = names(seen), kind, message = seen, seconds)
})
results <- do.call(rbind, results)
print(cbind(xtabs(~ method + kind, results), seconds = round(xtabs(seconds ~ method, results))))

# Each cause of a refusal, with its count and its first case, to be read for sense.
refused <- results[results$kind == "refused", ]
cause <- gsub("[0-9]+", "#", refused$message)
first <- !duplicated(cause)
cat(sprintf("%5d  %d %s %s\n", tabulate(match(cause, cause[first])), refused$seed[first],
  refused$method[first], cause[first]), sep = "")
