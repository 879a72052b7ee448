# How the time and memory of every export and method grow with ten times the data. From the
# repository's root, with nothing else running:
#
#   OPENBLAS_NUM_THREADS=1 Rscript bench/scaling.R [pattern]
#
# `pattern` picks jobs by name. `time` and `heap` are ratios to the usual size, `needed` is the
# growth of the job's own arithmetic, and a job passes within twice that. `heap` is the peak of R's
# heap above its start, with garbage included, and counts as at least 1 MB.

library(funkern)
options(funkern.threads = 1, width = 120)
grDevices::pdf(NULL)

# Each scene has its usual sizes, and the data for its jobs, made when first used.
scenes <- list(
  curves = list(sizes = c(n = 1000, points = 100), data = alist(
    s = seq(0, 1, length.out = points), values = matrix(rnorm(n * points), n),
    x = curves(values, s), wide = as.data.frame(`colnames<-`(values, s)),
    long = as.data.frame(x, long = TRUE), rows = split(values, seq_len(n)), series = ts(t(values)),
    grids = lapply(seq_len(n), function(i) (seq_len(points) - runif(points, 0.1, 0.9)) / points),
    own = as_curves(rows, grids), gappy = curves(replace(values, sample(n * points, n), NA), s),
    smoothed = fda::smooth.basis(s, t(values), fda::create.bspline.basis(0:1, 12)),
    fdata = convert_curves(x, "fdata"), tf = convert_curves(x, "tf"),
    fun_data = convert_curves(x, "funData"), irregular = funData::irregFunData(grids, unname(rows)),
    waves = curves(sqrt(2) * sin(outer(1:20, pi * s)), s), spectrum = as_spectrum((1:20)^-2, waves),
    sizes = seq_len(n), eigenvalues = seq_len(points)^-2
  )),
  fields = list(sizes = c(n = 500, points = 100), data = alist(
    cells = array(rnorm(n * points * 10), c(n, points, 10)), x = as_fields(cells)
  )),
  scalar = list(sizes = c(n = 200, points = 101), data = alist(
    data = sim_flr(n, noise = "t", points = points)$data, fit = flr(y ~ x, data),
    other = flr(y ~ x, data, method = "tlse"), pieces = chunks(split(data, 1:2)),
    spectrum = normal_spectrum(fit), checked = cross_validate(fit, 3, data = data)
  )),
  operator = list(sizes = c(n = 20, points = 700, lags = 30), data = alist(
    operator = op_lag(seq_len(lags) - 1), kernel = exp(-5 * seq_len(lags) / lags),
    u = curves(matrix(rnorm(n * points), n), seq_len(points)),
    f = apply_operator(operator, u, kernel) + curves(matrix(rt(n * points, 3), n), seq_len(points)),
    fit = learn_kernel(u, f, operator), other = learn_kernel(u, f, operator, method = "tlse"),
    equations = normal_equations(u, f, operator)
  ))
)

#' Jobs that share a scene and a growth
#'
#' @param scene String.
#' @param needed Named numbers: the growth when each size grows tenfold.
#' @param ... Calls, each named by the export or method that it measures.
jobs <- function(scene, needed, ...) {
  calls <- as.list(substitute(list(...)))[-1L]
  unname(Map(function(name, call) {
    list(name = name, call = call, scene = scene, needed = needed)
  }, names(calls), calls))
}

#' The jobs that serve both kinds of fit, by the growth of a pass over the rows and of a Gram matrix
#'
#' @inheritParams jobs
#' @param pass,gram Named numbers, like `needed`.
fit_jobs <- function(scene, pass, gram) {
  c(
    jobs(scene, pass,
      coef.funkern_fit = coef(fit), print.funkern_fit = print(fit),
      fitted.funkern_fit = fitted(fit), residuals.funkern_fit = residuals(fit),
      glance.funkern_fit = generics::glance(fit)
    ),
    jobs(scene, gram,
      summary.funkern_fit = summary(fit), anova.funkern_fit = anova(fit),
      coef_curve = coef_curve(fit, band = "simultaneous"), confint.funkern_fit = confint(fit),
      kernel_effect = kernel_effect(fit, cumulative = TRUE),
      compare_fits = compare_fits(fit, other), cross_validate = cross_validate(fit, 3),
      logLik.funkern_fit = logLik(fit), AIC.funkern_fit = AIC(fit, other),
      deviance.funkern_fit = deviance(fit), cooks.distance.funkern_fit = cooks.distance(fit),
      hatvalues.funkern_fit = hatvalues(fit), rstandard.funkern_fit = rstandard(fit),
      weights.funkern_fit = weights(fit, "huber"), simulate.funkern_fit = simulate(fit, 5),
      plot.funkern_fit = plot(fit, "all"), normal_spectrum = normal_spectrum(fit),
      tidy.funkern_fit = generics::tidy(fit), augment.funkern_fit = generics::augment(fit)
    )
  )
}

linear <- c(n = 10, points = 10)
# Past n points a Gram matrix is that of the rows, so it costs n * points * min(n, points).
scalar_gram <- c(n = 10, points = 20)
operator_pass <- c(linear, lags = 10)
operator_gram <- c(linear, lags = 100)

all_jobs <- c(
  jobs("fields", linear,
    as_fields = as_fields(cells), as.array.fields = as.array(x), `[.fields` = x[-1],
    `[<-.fields` = replace(x, 1, x[2]), c.fields = c(x, x), Ops.fields = x + x,
    Math.fields = abs(x), is.na.fields = is.na(x), format.fields = format(x), plot.fields = plot(x),
    autoplot.fields = ggplot2::autoplot(x)
  ),
  jobs("curves", linear,
    curves = curves(values, s), curve_grid = curve_grid(own), as_curves = as_curves(rows),
    as_curves.default = as_curves(values), as_curves.AsIs = as_curves(I(values)),
    as_curves.data.frame = as_curves(wide), as_curves.list = as_curves(rows, grids),
    as_curves.data.frame = as_curves(long, id = "id", grid = "s", value = "value"),
    as_curves.ts = as_curves(series), as.matrix.curves = as.matrix(own, grid = s),
    as.data.frame.curves = as.data.frame(x, long = TRUE), as.list.curves = as.list(x),
    as.character.curves = as.character(x), `[.curves` = x[-1], `[[.curves` = x[[2]],
    `[<-.curves` = `[<-`(x, 1:2, value = gappy[1:2]),
    `[[<-.curves` = `[[<-`(x, 1, value = gappy[1]), `length<-.curves` = `length<-`(x, n + 1),
    c.curves = c(x, gappy), rbind.curves = rbind(x, own), rep.curves = rep(x, 2),
    is.na.curves = is.na(gappy), duplicated.curves = duplicated(x), unique.curves = unique(x),
    anyDuplicated.curves = anyDuplicated(x), mtfrm.curves = match(x, gappy),
    all.equal.curves = all.equal(x, gappy), Ops.curves = x - gappy, Math.curves = exp(x),
    Summary.curves = range(x), mean.curves = mean(gappy), format.curves = format(x),
    print.curves = print(x), str.curves = str(x), summary.curves = summary(gappy),
    plot.curves = plot(x), lines.curves = lines(x), curve_smooth = curve_smooth(x, window = 9),
    curve_smooth = curve_smooth(own, window = 9), curve_deriv = curve_deriv(x, window = 9),
    curve_resample = curve_resample(own, s), curve_window = curve_window(x, 0.2, 0.8),
    curve_snv = curve_snv(x), curve_msc = curve_msc(x),
    snapshot_pairs = snapshot_pairs(x, sizes),
    as_spectrum = as_spectrum((1:20)^-2, waves), sobolev_norm = sobolev_norm(x, spectrum),
    sobolev_project = sobolev_project(x, spectrum), huber_rates = huber_rates(sizes),
    optimal_ncomp = optimal_ncomp(sizes), taming_bound = taming_bound(sizes, 5, eigenvalues),
    effective_dim = effective_dim(eigenvalues, sizes)
  ),
  # A simulation has as many eigenfunctions as points.
  jobs("curves", c(n = 10, points = 100),
    sim_flr = sim_flr(n, points = points), sim_operator = sim_operator(n, points = points),
    sim_operator = sim_operator(n, "nonlocal", points = points),
    sim_operator = sim_operator(n, "aggregation", points = points)
  ),
  jobs("scalar", c(n = 10), rate_study = rate_study(c(n, 2 * n), sim_flr, reps = 2)),
  jobs("scalar", scalar_gram,
    flr = flr(y ~ x, data), flr = flr(y ~ x, data, method = "tlse"),
    update.funkern_flr = update(fit, data = data, method = "tikhonov"),
    predict.funkern_flr = predict(fit, data), plot.funkern_spectrum = plot(spectrum),
    predict.funkern_flr = predict(fit, data, interval = "prediction"),
    normal_spectrum = normal_spectrum(data$x), screen_curves = screen_curves(fit, data),
    coef.funkern_fit = coef(fit, type = "channel"), plot.funkern_validation = plot(checked)
  ),
  # Chunks always form the Gram matrix of the columns, as a covariance does.
  jobs("scalar", c(n = 10, points = 100),
    chunks = flr(y ~ x, pieces), vcov.funkern_fit = vcov(fit)
  ),
  fit_jobs("scalar", linear, scalar_gram),
  jobs("operator", operator_pass,
    apply_operator = apply_operator(operator, u, kernel), predict.funkern_kernel = predict(fit, u)
  ),
  jobs("operator", operator_gram,
    learn_kernel = learn_kernel(u, f, operator), update.funkern_kernel = update(fit, ar = 0),
    normal_equations = normal_equations(u, f, operator), vcov.funkern_fit = vcov(fit),
    predict.funkern_kernel = predict(fit, u, f = f, interval = "prediction"),
    `+.funkern_normal_equations` = equations + equations
  ),
  fit_jobs("operator", operator_pass, operator_gram),
  # Large packages slow the garbage collector, so their jobs come last.
  jobs("scalar", scalar_gram, autoplot.funkern_fit = ggplot2::autoplot(fit)),
  jobs("curves", linear,
    vec_proxy.curves = vctrs::vec_slice(x, -1), vec_restore.curves = vctrs::vec_rep(x, 2),
    vec_cast.curves.curves = vctrs::vec_c(x, gappy), vec_proxy_equal.curves = vctrs::vec_unique(x),
    vec_proxy_order.curves = vctrs::vec_order(x), compare_proxy.curves = waldo::compare(x, x[]),
    convert_curves = convert_curves(x, "fdata"), convert_curves = convert_curves(x, "tf"),
    convert_curves = convert_curves(x, "funData"), as_curves.fd = as_curves(smoothed$fd, s),
    as_curves.fdSmooth = as_curves(smoothed), as_curves.fdata = as_curves(fdata),
    as_curves.tf = as_curves(tf), as_curves.funData = as_curves(fun_data),
    as_curves.irregFunData = as_curves(irregular)
  )
)

# These build or show a description, read a field, refuse, or are a step of a job above.
trivial <- c(
  "fterm", "lagged", "minimax_rate", "tuning", "as_curves.curves", "makepredictcall.curves",
  paste0("op_", c("aggregation", "convolution", "custom", "lag", "nonlocal")),
  paste0("pen_", c("l2", "rkhs", "sobolev", "spectral")),
  paste0(c("Complex", "cbind", "diff", "median", "quantile", "xtfrm"), ".curves"),
  paste0(c("[[<-", "as.data.frame", "as.list", "print", "rep"), ".fields"),
  "as.double.curves", "as.integer.curves",
  paste0("vec_", c("proxy_compare", "ptype2.curves", "ptype_abbr"), ".curves"),
  paste0("print.funkern_", c(
    "anova", "chunks", "normal_equations", "operator", "penalty", "rate_study", "simulation",
    "spectrum", "tuning"
  )),
  "print.summary_curves", "format.summary_curves", "print.summary_funkern", "nobs.funkern_fit",
  "format.funkern_operator", "plot.funkern_rate_study", "sigma.funkern_fit",
  paste0(c("BIC", "df.residual", "family", "model.frame", "model.matrix", "terms"), ".funkern_fit"),
  "print.funkern_validation", "autoplot.funkern_validation", "print.summary_funkern_fits",
  "as_curves.mfdata", "as_curves.multiFunData", "as_curves.zoo", "formula.funkern_flr",
  "formula.funkern_kernel"
)

# Generics of the package's own are inner ones, and bench/everywhere.R times the methods for a
# response of curves or several.
methods <- getNamespaceInfo("funkern", "S3methods")
inner <- setdiff(ls(asNamespace("funkern")), getNamespaceExports("funkern"))
elsewhere <- methods[, 2L] %in% c("funkern_response", "funkern_fits")
methods <- methods[!methods[, 1L] %in% inner & !elsewhere, ]
public <- c(getNamespaceExports("funkern"), paste0(methods[, 1L], ".", methods[, 2L]))
unlisted <- setdiff(public, c(vapply(all_jobs, `[[`, "", "name"), trivial))
if (length(unlisted) > 0L) stop("Neither measured nor trivial: ", toString(unlisted))

#' The environment of a scene's data, made once
#'
#' @param name String: the scene.
#' @param grown String: the size that is ten times the usual, or "none".
stage <- function(name, grown) {
  key <- paste(name, grown)
  if (is.null(stages[[key]])) {
    sizes <- scenes[[name]]$sizes
    env <- stages[[key]] <- list2env(as.list(sizes * 10^(names(sizes) == grown)), parent = topenv())
    data <- scenes[[name]]$data
    for (item in names(data)) do.call(delayedAssign, list(item, data[[item]], env, env))
  }
  stages[[key]]
}
stages <- new.env()

#' A call's least `seconds` over a few runs, and its peak heap in `megabytes`
#'
#' @param call Unevaluated call.
#' @param env Environment made by `stage()`.
measure <- function(call, env) {
  mget(intersect(all.vars(call), names(env)), env)
  run <- function() {
    sink(nullfile())
    on.exit(sink())
    started <- Sys.time()
    eval(call, env)
    as.numeric(Sys.time() - started, units = "secs")
  }
  seconds <- run()
  before <- gc(reset = TRUE)["Vcells", "used"]
  seconds <- min(seconds, run())
  peak <- gc(full = FALSE)["Vcells", "max used"]
  for (again in seq_len(min(0.03 / seconds, 20))) seconds <- min(seconds, run())
  c(seconds = seconds, megabytes = max((peak - before) * 8 / 2^20, 1))
}

#' A job's lines of results, one for each size that grows
#'
#' @param job Element of the result of `jobs()`.
scaling <- function(job) {
  usual <- measure(job$call, stage(job$scene, "none"))
  grown <- names(job$needed)
  large <- vapply(grown, function(size) measure(job$call, stage(job$scene, size)), usual)
  ratios <- large / usual
  data.frame(
    scene = job$scene, call = substr(deparse1(job$call), 1L, 50L), grown,
    ms = signif(1000 * large["seconds", ], 2L), MB = round(large["megabytes", ]),
    time = round(ratios["seconds", ], 1L), heap = round(ratios["megabytes", ], 1L),
    needed = job$needed, verdict = ifelse(apply(ratios, 2L, max) <= 2 * job$needed, "met", "MISSED")
  )
}

set.seed(1)
plot(0:1)
pattern <- c(commandArgs(trailingOnly = TRUE), "")[1L]
results <- do.call(rbind, lapply(Filter(function(job) grepl(pattern, job$name), all_jobs), scaling))
print(results, row.names = FALSE, right = FALSE)
cat(sum(results$verdict == "met"), "of", nrow(results), "met\n")
