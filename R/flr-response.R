# A response of curves. The engine's rows are the observed points, curve after curve, whitened along
# each curve, and each curve is a cluster. Every term is a kernel, so there is no scalar column.

# The arguments are those of `fit_responses()`.
fit_curve_response <- function(frame, source, controls, na_action) {
  label <- names(frame$values)[1L]
  check_response_model(frame, controls, label)
  rows <- choose_rows(frame, list(values = frame$values[[1L]], label = label), na_action)
  prepared <- prepare_flr(frame, rows$used, source$chunks)
  # The curves, laid out as in the fit of a number.
  units <- list(
    design = list(
      model = c(prepared$model, list(response = label)),
      block = unit_block(prepared, frame, rows$used)
    ),
    blueprint = c(prepared$blueprint, list(
      formula = bare_formula(frame$terms), column = 1L, xy = isTRUE(source$xy)
    )),
    assign = attr(prepared$scalars, "assign"), offset = prepared$offset, aliased = FALSE,
    na.action = rows$omitted, row_names = unique_names(take_rows(frame$row_names, rows$used))
  )
  axis <- response_axis(units$design$block, label)
  if (!is.null(source$chunks)) {
    response <- list(column = 1L, label = label)
    pieces <- piece_blueprint(units$blueprint, prepared, frame, response, na_action)
    units$design <- c(
      units$design, list(chunks = source$chunks, prepare = "flr_piece_block", blueprint = pieces)
    )
    units[c("offset", "na.action", "row_names")] <- NULL
  }
  check_response_terms(units, axis)
  fit <- detach_loader(fit_curves(units, axis, controls))
  fit$units$design$chunks <- NULL
  fit[c("call", "blueprint", "term_labels")] <- list(
    source$call, units$blueprint, c("(Intercept)", attr(frame$terms, "term.labels"))
  )
  if (!is.null(fit$response$set_aside)) {
    problem <- describe_aside(fit$response$set_aside)
    warn(paste0(problem, "\nCheck them. Use `screen = FALSE` to keep them in."), "screen")
  }
  fit
}

# The fit to the curves of some `units`. Its `response` has their `axis`; the table of points that
# were `set_aside`; the number of `points` left; a `sample` of their errors; and the noise's
# `leading` shapes. From memory it also has the curves `y`, and the places of the points set
# `aside`.
fit_curves <- function(units, axis, controls) {
  plan <- list(level = 0, axis = axis, model = response_model(units, axis, coarse_size^2))
  design <- point_design(units, plan)
  # The engine centres only on a scalar intercept, so a large level is taken out here.
  if (units$design$model$intercept) {
    plan$level <- median(sample_rows(plain_view(design), 2001L, responses_at)[[1L]][, 1L])
  }
  pilot <- response_pilot(less_level(design, plan$level), controls)
  plan$aside <- pilot$aside
  unequal <- has_unequal_curves(pilot, units)
  if (all(unequal, adapts(controls))) controls$gamma <- "diverging"
  even <- if (unequal) with_even_curves else identity
  noise <- response_noise(even(pilot$sample), axis, pilot$spent)
  nodes <- controls$reused$choices$nodes %||% first_nodes(units, pilot$points)
  # Each pass is under the noise that the last one left, and as fine as that one asked for.
  for (pass in 1:3) {
    plan$model <- response_model(units, axis, nodes, noise$shapes)
    # The objective is a mean over the points, as it is over the rows for a number.
    plan$model$spacing <- pilot$curves / pilot$points
    design <- point_design(units, plan)
    fit <- fit_whitened(design, noise, controls)
    sample <- error_sample(plain_view(design), fit$theta)
    finer <- is.null(controls$reused) && lacks_nodes(fit, nodes)
    if (pass == 3L || !finer && !noise_has_shrunk(noise, even(sample))) break
    if (finer) nodes <- min(4 * nodes, most_nodes[["surface"]])
    noise <- response_noise(even(sample), axis, pilot$spent)
  }
  fit$tuning$choices$nodes <- nodes
  fit$units <- units
  fit$response <- c(response_record(units, axis, pilot, keeps_rows(fit)), list(
    sample = sample, leading = noise$leading
  ))
  with_level(fit, plan$level)
}

# The part of that `response` which the `pilot` gives.
response_record <- function(units, axis, pilot, in_memory) {
  if (!is.null(pilot$table)) pilot$table$t <- axis_values(pilot$table$t, axis$about)
  c(
    list(axis = axis, set_aside = pilot$table[c("row", "t", "residual")], points = pilot$points),
    if (in_memory) list(y = units$design$block$curves, aside = pilot$table$at)
  )
}

# The engine's fit to a design of points, once whitened.
fit_whitened <- function(design, noise, controls) {
  if (is.null(design$block)) {
    design$blueprint$plan$noise <- noise
  } else {
    design$block <- whiten_block(design$block, noise)
  }
  controls$row_share <- 1 / noise$effect
  design <- plan_elimination(design, controls)
  job <- new_job(new_view(design), controls, response = is_squared(controls))
  fit_stages(job, design, c("funkern_response", "funkern_flr"), NULL)
}

describe_aside <- function(table) {
  if (!is.null(table)) {
    paste0(
      "Screening set aside ", counted(nrow(table), "point"), " of the response, in row ",
      enumerate(unique(table$row), 20L), ": each is far off the fit, beyond any tail of the noise."
    )
  }
}

# A design of points with a `level` taken from its response.
less_level <- function(design, level) {
  if (is.null(design$block)) {
    design$blueprint$plan$level <- level
  } else {
    design$block$y <- design$block$y - level
  }
  design
}

# The fit with a `level` added to its response and its intercept.
with_level <- function(fit, level) {
  model <- fit$design$model
  own <- unlist(kernel_columns(model)[kernel_names(model) == "(Intercept)"])
  change <- replace(0 * fit$theta, own, level)
  fit$theta <- fit$theta + change
  fit$state$minimiser <- fit$state$minimiser + change
  if (keeps_rows(fit)) {
    fit$design$block$y <- fit$design$block$y + block_forward(fit$design$block, change)
  } else {
    fit$design$blueprint$plan$level <- 0
    fit$design$blueprint$fitted <- TRUE
    fit$design$marks <- NULL
  }
  fit
}

stop_response <- function(arg, problem, remedy) {
  stop_input(arg, problem, remedy, class = c("response", "input"))
}

# Refuse what a response of curves cannot be fitted with.
check_response_model <- function(frame, controls, label) {
  given <- c(family = !is.null(frame$family), method = controls$method == "tlse")
  what <- c(family = "other than Gaussian", method = "\"tlse\"")
  for (arg in names(which(given))) {
    problem <- paste0("cannot be ", what[[arg]], " when the response `", label, "` is curves.")
    stop_response(arg, problem, "Leave it out.")
  }
  for (i in frame$functional) {
    term <- frame$specials[[i]]
    kinds <- paste0("funkern_", c("fterm", "smooth", "random"))
    if (!class(term)[1L] %in% kinds || isTRUE(term$nonlinear)) {
      stop_response(
        names(frame$values)[i],
        "would have a kernel of three variables, since the response is curves.",
        "Use scalars, smooths, random effects, and linear terms of curves."
      )
    }
  }
}

# Refuse `limits` in a model of a number.
check_no_limits <- function(specials) {
  for (term in specials) {
    if (!is.null(term[["limits"]])) {
      stop_response(
        "limits", "is for a response of curves.", "Remove it, or cut the term with curve_window()."
      )
    }
  }
}
