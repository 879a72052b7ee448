test_that("results, spectra, theory and simulations name an argument that is left out", {
  required <- list(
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
