d <- flr_data()
new <- flr_data(12L, seed = 2L)

test_that("a dot stands for the other columns, whatever their names", {
  odd <- setNames(d[c("y", "x", "z", "f")], c("the y", "near infrared", "stop('z')", "a:b"))
  fit <- flr_ols(`the y` ~ ., odd)
  expect_like_lm(fit, lm(y ~ q + z + f, d))
  expect_equal(predict(fit, odd[-1L]), fitted(fit))
  expect_equal(slope_names(fit), "near infrared")
  d$z[1L] <- NA
  fit <- flr_ols(y ~ . - z, d[c("y", "x", "z")])
  expect_like_lm(fit, lm(y ~ q, d), new[c("x", "q")])
})

test_that("weights and subsets act as in lm", {
  rownames(d) <- paste0("r", 1:90)
  d$w[5L] <- 0
  expect_like_lm(flr_ols(y ~ x + z, d, weights = w), lm(y ~ q + z, d, weights = w), new)
  subsets <- list(d$age > 30, -(1:7), 80:11, c(1:60, 1:5), paste0("r", 3:70), c(TRUE, FALSE))
  for (rows in c(subsets, list(replace(d$age > 30, 2L, NA)))) {
    expect_like_lm(flr_ols(y ~ x + z, d, subset = rows), lm(y ~ q + z, d, subset = rows))
  }
  expect_like_lm(
    flr_ols(log(w) ~ x + f, d, subset = f != "b" & w > 0),
    lm(log(w) ~ q + f, d, subset = f != "b" & w > 0)
  )
  expect_like_lm(flr_ols(d$x, d$y, weights = d$w), lm(d$y ~ d$q, weights = d$w))
})

test_that("row arguments pass through functions", {
  reference <- lm(y ~ q, d, weights = w, subset = age > 30)
  inner <- function(formula, weights, least) {
    flr_ols(formula, d, weights = weights, subset = age > least)
  }
  expect_like_lm(inner(y ~ x, d$w, 30), reference)
  dots <- function(...) flr(..., method = "tikhonov", lambda = 1e-11)
  outer <- function(local) dots(y ~ x, d, weights = local, subset = age > 30)
  expect_like_lm(outer(d$w), reference)
})

test_that("groups and folds are evaluated in the data, on the rows used", {
  fit <- flr(y ~ x, d, lambda = 1, groups = paste0("p", id), folds = f, subset = -1L)
  expect_equal(c(fit$design$block$group), rep_len(1:30, 89L))
  expect_equal(c(fit$design$block$fold), rep_len(1:3, 89L))
  counted <- flr(y ~ x, d, lambda = 1, folds = 4)
  expect_null(counted$design$block$fold)
  expect_equal(counted$controls$folds, 4)
})

test_that("missing values follow na.action", {
  d$y[2L] <- d$z[5L] <- d$f[7L] <- d$w[9L] <- d$m[11L, ] <- d$q[11L, ] <- NA
  for (action in list(na.omit, na.exclude, "na.exclude")) {
    fit <- flr_ols(y ~ m + z + f, d, weights = w, na.action = action, subset = -1L)
    reference <- lm(y ~ q + z + f, d, weights = w, na.action = action, subset = -1L)
    expect_like_lm(fit, reference)
    expect_equal(na.action(fit), na.action(reference))
  }
  expect_output(print(fit), "5 observations deleted")
  expect_refusal(flr(y ~ x, d, na.action = na.fail), "`y` is missing in row 2")
  expect_refusal(flr(y2 ~ x + z, d, na.action = NULL), "`z` is missing in row 5")
  withr::local_options(na.action = "na.exclude")
  expect_length(residuals(flr_ols(y ~ x, d)), 90L)
})

test_that("a curve with gaps keeps its row", {
  d$m[cbind(1:10, 2:3)] <- NA
  fit <- flr(y ~ m, d, na.action = na.fail)
  expect_length(fitted(fit), 90L)
  expect_equal(predict(fit, d), fitted(fit))
})

test_that("bad variables are named", {
  expect_refusal(flr(y ~ x + absent, d), "`absent` could not be evaluated")
  expect_refusal(flr(f ~ x, d), "numeric response")
  expect_refusal(flr(y ~ x + z[-1L], d), "89 rows")
  expect_refusal(flr(y ~ x, d, weights = 1:3), "`weights` has 3 rows")
  expect_refusal(flr(y ~ x, d, weights = f), "`weights` cannot be")
  expect_refusal(flr(y ~ x, d, weights = replace(w, 8L, -1), subset = -1L), "negative.* row 8")
  expect_refusal(flr(y ~ x, d, groups = "id"), "without quotes")
  expect_refusal(flr(y ~ x, d, groups = absent), "`groups` could not")
  expect_refusal(flr(y ~ x, d, subset = 85:95), "`subset`")
  expect_refusal(flr(y ~ x, d, subset = age > 100), "no rows left")
  d$z[40L] <- Inf
  expect_refusal(flr(y ~ x + z, d, subset = -1L), "`z` is infinite in row 40")
  expect_refusal(flr(z ~ x, d), "`z` is infinite in row 40")
})

test_that("weights must be one column of numbers", {
  d <- flr_data()
  expect_refusal(flr(y ~ x, d, weights = cbind(w, w)), "`weights`")
  expect_refusal(flr(y ~ x, d, weights = d["w"]), "`weights`")
})

test_that("curves and responses that are named in different orders are refused", {
  d <- flr_data()
  ids <- paste0("s", seq_len(nrow(d)))
  x <- setNames(d$x, ids)
  y <- tapply(d$y, ids, mean)
  expect_error(flr_ols(x, y), class = "funkern_error_ids")
  expect_error(flr(y ~ x), class = "funkern_error_ids")
  expect_no_error(flr(unname(y) ~ x))
  expect_no_warning(flr_ols(x, y[names(x)]))
})
