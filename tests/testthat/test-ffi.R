# Every native routine gets arguments from real use, each spoiled in turn. A call may raise an error
# or return a value; a crash ends the test run.

# Calls that between them reach every routine, with every kind of column and of store.
use_every_routine <- function() {
  grid <- seq(0, 1, length.out = 12)
  u <- matrix(rnorm(96), 8)
  f <- u + rt(96, 2)
  operators <- list(
    lag = op_lag(c(0, 1, 3), by = runif(8)), nonlocal = op_nonlocal(0.2, "zero"),
    aggregation = op_aggregation(0.2, "periodic"),
    custom = op_custom(function(u, x, s) u(x - s)^2, c(0, 0.1, 0.2))
  )
  learn_kernel(u, f, operators, weights = 1:8, gamma = 0.5, ar = 1)
  fit <- learn_kernel(u, f, op_lag(0:3), tune = "cv", penalty = pen_rkhs("gaussian"), ar = 2)
  flr(matrix(rnorm(4800), 8), rnorm(8), penalty = pen_rkhs("matern32"))
  flr(matrix(sin(1:4800), 8), 1:8)
  predict(fit, u, f = f)
  long <- matrix(rnorm(900), 6)
  vcov(learn_kernel(long, long + rnorm(900), op_lag(0:40), penalty = pen_sobolev(), groups = 1:6))
  spectrum <- normal_spectrum(u, op_lag(0:3))
  sobolev_norm(1:4, spectrum)
  learn_kernel(u, f, op_lag(0:3), method = "tlse", spectrum = spectrum, ncomp = 2, tame = TRUE)

  learn_kernel(u, f, op_lag(0:3), method = "tlse")
  learn_kernel(long, long + 3 * long[, c(1, 1, 1:148)] + rnorm(900), op_lag(0:2))
  learn_kernel(u, f, op_lag(0:3), outliers = "curves")
  skewed <- flr(u[rep(1:8, 8), ] + rnorm(768), exp(2 * rnorm(64)), groups = rep(1:16, 4))
  flr(u, rpois(8, 5), family = poisson)
  flr(u, cbind(rpois(8, 5), 1:8), family = binomial, gamma = 1)
  flr(u, rexp(8), family = Gamma("log"))
  flr(u, f[, 1], tune = tuning(skewed))
  flr(rt(24, 2) ~ s(rnorm(24)) + (1 | gl(4, 6)), gamma = 0.5)
  flr(u, f[, 1:2], penalty = pen_sobolev(1), lambda = c(0.1, 1))

  images <- array(rnorm(84), c(2, 7, 6))
  on_fields <- list(force = op_aggregation(0.17), box = op_convolution(list(c(0, 0.2), c(0, 0.2))))
  vcov(learn_kernel(images, images + rnorm(84), on_fields, ar = 1))
  apply_operator(op_aggregation(0.17), images, 1:3)
  apply_operator(op_nonlocal(0.4), array(rnorm(64), c(1, 4, 4, 4)), 1:3)
  apply_operator(on_fields$box, images, 1:4)

  flr(curves(outer(rnorm(40), sin(9 * grid)) + rnorm(480, sd = 0.1), grid) ~ rnorm(40))

  sparse <- data.frame(id = rep(1:30, 4), s = runif(120), value = rnorm(120))
  ragged <- as_curves(sparse, id = "id", grid = "s", value = "value")
  flr(ragged, rnorm(30))
  as.matrix(ragged, grid = grid)
  as_curves(as.data.frame(curves(u, grid), long = TRUE), id = "id", grid = "s", value = "value")
  summary(curve_smooth(curves(u, grid)))
}

# The routines of a loss change their memory, so each call gets a copy.
afresh <- function(args) lapply(args, function(x) if (is.double(x) && !is.object(x)) x + 0 else x)

# The routine and the arguments of the first call from each place in the package, under each loss.
capture_native_calls <- function(code) {
  captured <- list()
  package <- asNamespace("funkern")
  spy <- new.env(parent = package)
  spy$.Call <- function(routine, ...) {
    arguments <- list(...)
    loss <- if (startsWith(routine$name, "ffi_loss")) c(..4$kind, ..4$law$kind)
    place <- paste(deparse1(sys.call()), toString(loss))
    captured[[place]] <<- captured[[place]] %||% list(routine = routine, args = afresh(arguments))
    do.call(.Call, c(list(routine), arguments))
  }
  callers <- Filter(function(x) is.function(x) && ".Call" %in% all.names(body(x)), as.list(package))
  on.exit(rebind(callers, package))
  # Byte code calls the routines directly, so each caller is rebuilt from its source.
  rebind(lapply(callers, function(fn) as.function(as.list(fn), spy)), package)
  force(code)
  captured
}

# Values of another type, size or content than `x`.
spoil <- function(x) {
  other_types <- list(NULL, "a", NA, 1L, 1.5, 1i, list(), list(1), identity, globalenv())
  if (!is.atomic(x) && !is.list(x) || length(x) == 0L) {
    return(other_types)
  }
  x <- unclass(x)
  other_sizes <- list(x[0L], x[-1L], rep(x, 2L), rev(x))
  if (is.matrix(x)) {
    other_sizes <- c(other_sizes, list(t(x), x[-1L, , drop = FALSE], x[, 0L], x[0L, 0L]))
  }
  values <- switch(typeof(x),
    integer = c(NA, -1L, 0L, 1L, 999L, c(-1L, 1L) * .Machine$integer.max),
    double = c(NaN, Inf, -Inf, -1, 0, 999, 2^31 - 1, 1e300),
    complex = c(NA, -1, 1e300),
    logical = NA
  )
  places <- list(1L, length(x), TRUE)
  spoiled <- lapply(places, function(at) lapply(values, replace, x = x, list = at))
  c(other_types, other_sizes, unique(unlist(spoiled, recursive = FALSE)))
}

# Call `use` with each spoiled version of each element of a list, at any depth.
each_spoiled <- function(x, use) {
  for (i in seq_along(x)) {
    put <- function(value) use(replace(x, i, list(value)))
    for (value in spoil(x[[i]])) put(value)
    # These fields are only handed back to R.
    opaque <- isTRUE(names(x)[i] %in% c("view", "data"))
    if (is.list(x[[i]]) && !opaque) each_spoiled(x[[i]], put)
  }
}

test_that("no native routine crashes on a wrong type, size or value", {
  withr::local_seed(1)
  withr::local_options(funkern.threads = 1)
  calls <- capture_native_calls(use_every_routine())
  reached <- vapply(calls, function(call) call$routine$name, "")
  expect_setequal(reached, names(getDLLRegisteredRoutines("funkern")$.Call))

  # Some spoiled counts are valid requests for gigabytes, which should fail at once.
  limit <- mem.maxVSize()
  withr::defer(mem.maxVSize(limit))
  mem.maxVSize(min(limit, gc()["Vcells", 4L] + 200))
  for (call in calls) {
    run <- function(args) do.call(base::.Call, c(list(call$routine), afresh(args)))
    before <- run(call$args)
    refused <- 0
    each_spoiled(call$args, function(args) {
      tryCatch(suppressWarnings(run(args)), error = function(error) refused <<- refused + 1)
    })
    expect_gt(refused, 0, label = paste("refusals of", call$routine$name))
    expect_identical(run(call$args), before, label = paste("a later", call$routine$name))
  }
})
