# Saves objects of the installed package, with their answers, for the tests of stored objects. Run
# it once for each new format version, from the repository's root, and never rewrite an older file:
#
#   Rscript tools/store-examples.R

library(funkern)
source("tests/testthat/helper-stored.R")

meat <- tecator_meat[seq(1, 215, by = 4), ]
meat$absorb <- curve_resample(meat$absorb, seq(850, 1050, by = 10))
meat$kind <- factor(meat$protein > 18, labels = c("low", "high"))
holed <- as.matrix(meat$absorb)
holed[cbind(1:12, 3:14)] <- NA
meat$holed <- curves(holed, curve_grid(meat$absorb))
river <- transform(odet[1:400, ], angle = 2 * pi * as.numeric(date) / 365.25)

examples <- list(
  curves = list(object = meat$holed),
  ragged = list(object = as_curves(list(1:3, c(2, 5)), grid = list(c(0, 0.4, 1), c(0.1, 0.9)))),
  huber = list(
    object = flr(fat ~ curve_deriv(absorb) + kind + poly(protein, 2), meat), new = list(meat[1:3, ])
  ),
  gaps = list(object = flr(fat ~ holed, meat, penalty = pen_sobolev(2)), new = list(meat[1:3, ])),
  tlse = list(object = flr(fat ~ absorb, meat, method = "tlse"), new = list(meat[1:3, ])),
  lags = list(
    object = learn_kernel(
      river$rain, river$flow, op_lag(0:10),
      covariates = ~ cos(angle), data = river
    ),
    new = list(river$rain[1:20], data = river[1:20, ])
  )
)
# Every other kind of column, source and adjustment.
set.seed(1)
u <- curves(t(replicate(6, cumsum(rnorm(40)))), 0:39 / 10)
f <- as.matrix(apply_operator(op_nonlocal(0.5), u, function(s) 1 - s)) + rt(240, 3) / 10
f <- curves(f, curve_grid(u))
squares <- op_custom(function(u, x, s) u(x - s)^2, c(0, 0.1, 0.2))
skewed <- data.frame(id = rep(1:50, 3), kind = gl(2, 75), y = exp(1.5 * rnorm(150)))
skewed$x <- matrix(rnorm(900), 150, dimnames = list(NULL, sprintf("2021-%02d", 1:6)))
skewed$y <- skewed$y + rowSums(skewed$x)
pieces <- list(list(u = u[1:3], f = f[1:3]), list(u = u[4:6], f = f[4:6]))
examples <- c(examples, list(
  skewed = list(
    object = flr(y ~ kind + fterm(x, by = kind), skewed, groups = id), new = list(skewed[1:3, ])
  ),
  nonlocal = list(object = learn_kernel(u, f, op_nonlocal(0.5), ar = 1), new = list(u[1])),
  several = list(
    object = learn_kernel(u, f, list(a = op_aggregation(0.3), b = squares), outliers = "curves"),
    new = list(u[1])
  ),
  chunked = list(
    object = flr(y ~ x, chunks(split(skewed, skewed$kind))), new = list(skewed[1:3, ]), rows = FALSE
  ),
  pieces = list(
    object = learn_kernel(chunks(pieces), op_convolution(c(0, 0.4))), new = list(u[1]), rows = FALSE
  ),
  equations = list(
    object = learn_kernel(normal_equations(u, f, op_lag(0:4)), method = "tikhonov"),
    new = list(u[1]), rows = FALSE
  )
))
# Families, effects, panels, surfaces and fields.
d <- data.frame(id = gl(10, 6), t = 1:6, year = 2001:2006, z = rnorm(60), w = runif(60))
d$x <- matrix(rnorm(240), 60)
d$y <- rpois(60, exp(1 + d$z / 2 + d$x[, 2] / 3 + rnorm(10)[d$id] / 2))
d$image <- as_fields(array(rnorm(540), c(60, 3, 3)))
d$curve <- curves(outer(d$z + d$x[, 1], 1:4) + rnorm(240))
sharp <- array(rnorm(200), c(2, 10, 10))
lens <- op_convolution(radius = 0.25)
blurred <- as.array(apply_operator(lens, sharp, function(s) 100 * (1 - s))) + rnorm(200)
of_rows <- function(fit) list(object = fit, new = list(d[1:6, ]))
examples <- c(examples, list(
  counts = of_rows(flr(y ~ x + s(w, k = 5) + (year | id), d, family = "negbin")),
  panel = of_rows(learn_kernel(y ~ lagged(z, 0:1) + (1 | id), d, time = t, series = id)),
  nonlinear = of_rows(learn_kernel(y ~ lagged(z, 0:1, nonlinear = TRUE), d, family = poisson)),
  image = of_rows(flr(y ~ image, d)), response = of_rows(flr(curve ~ x + z, d)),
  field = list(object = learn_kernel(sharp, blurred, lens), new = list(sharp))
))
for (name in names(examples)) examples[[name]]$answers <- stored_answers(examples[[name]])

file <- sprintf("tests/testthat/stored/format-%d.rds", examples$huber$object$format_version)
if (file.exists(file)) stop(file, " exists. A change of layout needs a new format version.")
dir.create(dirname(file), showWarnings = FALSE)
saveRDS(examples, file, compress = "xz")
