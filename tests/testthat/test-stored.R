test_that("objects saved under every format version open and give their answers", {
  files <- list.files(test_path("stored"), full.names = TRUE)
  expect_setequal(as.integer(gsub("\\D", "", basename(files))), seq_len(fit_format_version))
  withr::local_pdf(NULL)
  for (example in unlist(lapply(files, readRDS), recursive = FALSE)) {
    expect_equal(stored_answers(example), example$answers, tolerance = 1e-6)
    expect_output(print(summary(example$object)))
    expect_no_error(plot(example$object))
    if (inherits(example$object, "funkern_fit")) {
      expect_true(all(coef_curve(example$object)$se[-1] > 0))
      expect_false(anyNA(anova(example$object)$p.value))
      expect_s3_class(terms(example$object), "terms")
      expect_gt(deviance(example$object), 0)
      likely <- has_likelihood(example$object) && !inherits(example$object, "funkern_response")
      if (likely) expect_false(anyNA(AIC(example$object, example$object)))
    }
  }
})

test_that("a fit from a later format is refused with the remedy", {
  fit <- readRDS(test_path("stored", "format-1.rds"))$huber$object
  fit$format_version <- fit_format_version + 1L
  expect_error(coef(fit), "Update funkern", class = "funkern_error_damaged")
})

test_that("fits made inside a function hold nothing of its frame", {
  withr::local_seed(1)
  make <- function(ballast) {
    force(ballast)
    p <- series_problem(100)
    z <- seq_along(p$u)
    list(
      flr(p$f[-(1:12)] ~ p$rows + log(z[1:100])),
      learn_kernel(p$u, p$f, op_lag(0:12), covariates = ~ log(z), weights = z)
    )
  }
  expect_lt(length(serialize(make(rnorm(1e6)), NULL)), 1e6)
})
