bump <- function(s) exp(-s^2 / 4)

# Fields through a radial blur, with noise whose correlation has some `range`.
blurred_fields <- function(count = 4, range = 0, shape = c(24, 20)) {
  u <- random_fields(count, shape) + 2
  operator <- op_convolution(radius = 4, boundary = "periodic")
  mean <- apply_operator(operator, u, bump)
  list(u = u, f = mean + 0.5 * random_fields(count, shape, range), mean = mean, operator = operator)
}

test_that("a fixed penalty and the normal equations equal dense ones", {
  withr::local_seed(1)
  for (kind in c("convolution", "nonlocal", "aggregation")) {
    steps <- if (kind == "nonlocal") c(0.5, 0.6, 0.7) else c(0.5, 0.6)
    shape <- c(12, 10, 8)[seq_along(steps)]
    draw <- function() random_fields(2, shape, steps = steps)
    u <- draw() + 1
    u[[1]] <- replace(u[[1]], 1, NA)
    f <- draw()
    z <- draw()
    x <- sapply(1:4, function(k) {
      unlist(lapply(as.list(u), slow_radial, steps, kind, 1.3, diag(4)[k, ], "interior"))
    })
    used <- !is.na(x[, 1])
    design <- cbind(1, unlist(z), x)[used, ]
    scale <- prod(steps) / 2
    weights <- c(0.25, 0.5, 0.5, 0.25)
    normal <- scale * crossprod(design)
    b <- drop(scale * crossprod(design, unlist(f)[used]))
    operator <- radial_operator(kind, 1.3)
    fit <- learn_kernel(
      u, f, operator, "tikhonov", pen_l2(), 0.1,
      intercept = TRUE, ar = 0, covariates = ~z
    )
    theta <- solve(normal + diag(c(0, 0, 0.2 * weights)), b)
    expect_equal(unname(coef(fit)), theta, tolerance = 1e-10)
    expect_equal(unlist(fitted(fit)), drop(cbind(1, unlist(z), x) %*% theta))
    expect_equal(residuals(fit), f - fitted(fit))
    expect_equal(predict(fit, as.array(u), data = list(z = as.array(z))), fitted(fit))

    equations <- normal_equations(u[1], f[1], operator) + normal_equations(u[2], f[2], operator)
    expect_equal(equations$A, normal[-(1:2), -(1:2)])
    expect_equal(unname(equations$b), b[-(1:2)])
    spectrum <- normal_spectrum(u, operator)
    energy <- diag(equations$A) / weights^2
    expect_equal(spectrum$density, energy / sum(weights * energy))
    expect_equal(sum(spectrum$values), sum(weights * energy) * sum(weights[energy > 0]))
  }
})

test_that("a box has the dense solution, its total and its spectrum", {
  withr::local_seed(2)
  u <- random_fields(2, c(30, 12), steps = c(1, 2))
  f <- random_fields(2, c(30, 12), steps = c(1, 2))
  box <- op_convolution(list(c(-1, 1), c(0, 4)), "zero")
  x <- 2 * apply(expand.grid(-1:1, 0:2), 1, function(y) {
    unlist(lapply(as.list(u), slow_shift, -y, "zero"))
  })
  slow <- lm(unlist(f) ~ x)
  fit <- learn_kernel(u, f, box, "tlse", ncomp = 9, ar = 0)
  expect_equal(unname(coef(fit)), unname(coef(slow)))
  expect_equal(coef_curve(fit)[2, c("s", "t")], data.frame(s = 0, t = 0), ignore_attr = TRUE)
  expect_equal(kernel_effect(fit)$estimate, 2 * sum(coef(slow)[-1]))
  spectrum <- normal_spectrum(fit, measure = "lebesgue")
  expect_equal(sobolev_norm(function(s, t) s * t, spectrum, 0), sqrt(2 * 2 * 20))
  expect_equal(sobolev_project(diag(3), spectrum), diag(3))
  expect_output(print(spectrum), "3 x 3 cells")
  expect_error(plot(spectrum, "density"), class = "funkern_error_surface")
  expect_error(predict(fit, random_fields(1, c(9, 9))), "spacing", class = "funkern_error_input")
})

test_that("the default finds a kernel, and tells white noise from correlated", {
  withr::local_seed(3)
  white <- with(blurred_fields(), learn_kernel(u, f, operator))
  expect_length(white$tuning$ar, 0)
  expect_equal(coef_curve(white)$estimate, bump(0:4), tolerance = 0.05)
  ones <- random_fields(1, c(9, 9)) * 0 + 1
  gain <- apply_operator(op_convolution(radius = 4), ones, coef(white)[-1])
  expect_equal(kernel_effect(white)$estimate, gain[[1]][5, 5])

  data <- blurred_fields(range = 2)
  fit <- with(data, learn_kernel(u, f, operator))
  expect_gt(length(fit$tuning$ar), 2)
  expect_output(print(summary(fit)), "correlated across each field")
  innovations <- as.array(residuals(fit, "filtered"))
  expect_lt(abs(cor(c(innovations[, , -1]), c(innovations[, , -20]))), 0.1)
  band <- coef_curve(fit)
  expect_lt(max(abs(band$estimate - bump(0:4)) / band$se), 3)
  again <- with(data, learn_kernel(u, f, operator, tune = tuning(fit)))
  expect_equal(coef(again), coef(fit), tolerance = 1e-4)
  expect_length(with(data, learn_kernel(u, f, operator, ar = 2))$tuning$ar, 4)
  ends <- predict(fit, data$u, interval = "prediction")
  expect_equal(mean(unlist(data$f > ends$lwr & data$f < ends$upr)), 0.95, tolerance = 0.03)
  expect_equal(abs(simulate(fit)$sim_1 - fitted(fit)), abs(residuals(fit)))
  expect_error(with(data, learn_kernel(u, f, operator, ar = 5)), class = "funkern_error_input")
})

test_that("correlation that neighbours cannot predict lowers the count of rows", {
  withr::local_seed(4)
  u <- random_fields(4, c(48, 48), 8)
  operator <- op_convolution(radius = 2, boundary = "periodic")
  noise <- random_fields(4, c(48, 48), 0) + 0.3 * random_fields(4, c(48, 48), 8)
  fit <- learn_kernel(u, apply_operator(operator, u, bump) + 5 * noise, operator)
  expect_lt(fit$state$size, nobs(fit) / 2)
  expect_output(print(summary(fit)), "effective number")
})

test_that("chunks, slices and columns that are not kept give the fit of the whole", {
  withr::local_seed(5)
  data <- blurred_fields(12, 1, c(12, 10))
  data$f[[7]] <- replace(data$f[[7]], c(5, 30, 70), -999)
  z <- random_fields(12, c(12, 10))
  fit_whole <- function() {
    expect_warning(
      fit <- learn_kernel(data$u, data$f, data$operator, covariates = ~z), "7[6,3]",
      fixed = TRUE, class = "funkern_warning_screen"
    )
    fit
  }
  whole <- fit_whole()
  pieces <- lapply(list(1:5, 6:12), function(i) list(u = data$u[i], f = data$f[i], z = z[i]))
  chunked <- suppressWarnings(learn_kernel(chunks(pieces), data$operator, covariates = ~z))
  expect_equal(coef_curve(chunked), coef_curve(whole), tolerance = 1e-4)
  telling <- telling_curves(whole)
  limits <- mget(c("slice_rows", "most_swept"), asNamespace("funkern"))
  withr::defer(rebind(limits, asNamespace("funkern")))
  rebind(list(slice_rows = 80, most_swept = 0), asNamespace("funkern"))
  expect_true(wants_slices(whole$design))
  expect_equal(telling_curves(whole), telling)
  sliced <- fit_whole()
  expect_equal(coef_curve(sliced), coef_curve(whole), tolerance = 1e-4)
  expect_equal(weights(sliced), weights(whole), tolerance = 1e-4)
})

test_that("a hot pixel, and a field in other units, are set aside", {
  withr::local_seed(6)
  data <- blurred_fields(6)
  for (fault in list(replace(data$u[[2]], 250, 9999), 1000 * data$u[[2]])) {
    u <- replace(data$u, 2, list(fault))
    expect_warning(fit <- learn_kernel(u, data$f, data$operator), "input is wild")
    expect_equal(coef_curve(fit)$estimate, bump(0:4), tolerance = 0.05)
    expect_equal(nobs(fit), 6 * 480 - if (fault[1] == data$u[[2]][1]) 49 else 480)
  }
})

test_that("variables, names and several inputs meet the right cells", {
  withr::local_seed(7)
  data <- blurred_fields()
  side <- array(rep(c("left", "right"), each = 240), c(24, 20))
  v <- random_fields(4, c(24, 20))
  dose <- c(a = 1, b = 3, c = 2, d = 5)
  force <- op_aggregation(2)
  f <- data$mean + apply_operator(force, v, 0:2) + dose + 2 * (side == "right")
  inputs <- lapply(list(blur = data$u, force = v), setNames, names(dose))
  fit <- learn_kernel(
    inputs, setNames(f, names(dose))[4:1], list(blur = data$operator, force = force), "tikhonov",
    pen_l2(), 1e-12,
    covariates = ~ dose + side, subset = row(side) < 15, ar = 0
  )
  expect_equal(unname(coef(fit)), c(0, 1, 2, bump(0:4), 0:2), tolerance = 1e-6)
  expect_equal(nobs(fit), 4 * 11 * 14)
  expect_named(fitted(fit), names(dose))
  refused <- function(words, ...) {
    expect_error(learn_kernel(data$u, ..., data$operator), words, class = "funkern_error_input")
  }
  refused("has 2 fields", f[1:2])
  refused("where fields are needed", 1:4)
  refused("one value per field", f, weights = 1:3)
  refused("never filled", f, max_gap = 2)
  refused("snapshot_pairs", f, time = 1:4)
})

test_that("a radial kernel predicts on a finer grid, and augment() lists the cells", {
  withr::local_seed(8)
  data <- blurred_fields()
  fit <- learn_kernel(data$u, data$f, data$operator)
  finer <- random_fields(1, c(20, 18), steps = c(0.5, 0.5))
  kernel <- function(s) approx(0:4, coef(fit)[-1], s)$y
  expect_equal(predict(fit, finer), apply_operator(data$operator, finer, kernel) + coef(fit)[[1]])
  expect_error(predict(fit, as.array(finer)), "no axes", class = "funkern_error_input")
  expect_error(predict(fit, data$u, continue = TRUE), class = "funkern_error_fields")
  skip_if_not_installed("generics")
  table <- generics::augment(fit, data.frame(id = 4:1, u = data$u))
  cell <- table[table$.field == 2 & table$.s == 3 & table$.t == 5, ]
  expect_equal(c(cell$id, cell$u, cell$.fitted), c(3, data$u[[2]][4, 6], fitted(fit)[[2]][4, 6]))
})
