test_that("operators, results, spectra, theory and simulations name an argument that is left out", {
  required <- list(
    op_convolution = "support", op_lag = "lags", op_nonlocal = "radius", op_aggregation = "radius",
    op_custom = c("g", "grid"), apply_operator = c("operator", "u", "kernel"), chunks = "x",
    snapshot_pairs = c("u", "times"), tuning = "fit",
    coef_curve = "fit", kernel_effect = "fit", normal_equations = c("u", "f", "operator"),
    normal_spectrum = "u", as_spectrum = c("values", "functions"),
    sobolev_norm = c("phi", "spectrum"), sobolev_project = c("phi", "spectrum"),
    effective_dim = c("spectrum", "lambda"), optimal_ncomp = "n", huber_rates = "n",
    taming_bound = c("n", "ncomp", "spectrum"), sim_flr = "n", sim_operator = "n", rate_study = "n"
  )
  for (name in names(required)) {
    for (arg in required[[name]]) {
      others <- as.list(setNames(nm = setdiff(required[[name]], arg)))
      expect_error(do.call(name, others), paste0("`", arg, "` is missing"), class = "funkern_error")
    }
  }
})

test_that("no export gives R's own error when it is called with no arguments", {
  for (name in getNamespaceExports("funkern")) {
    result <- tryCatch(do.call(name, list()), error = identity)
    expect_true(!inherits(result, "error") || inherits(result, "funkern_error"), label = name)
  }
})
