# A response of curves. The engine's rows are the observed points, curve after curve, whitened along
# each curve, and each curve is a cluster. Every term is a kernel, so there is no scalar column.

# The arguments are those of `fit_responses()`.
fit_curve_response <- function(frame, source, controls, na_action) {
  y <- frame$values[[1L]]
  label <- names(frame$values)[1L]
  check_response_model(frame, source, controls, label)
  rows <- choose_rows(frame, list(values = y, label = label), na_action)
  prepared <- prepare_flr(frame, rows$used, NULL)
  blank <- list(values = double(length(frame$row_names)))
  # The curves, laid out as in the fit of a number. Their block has the weights, groups and folds.
  units <- list(
    design = list(
      model = c(prepared$model, list(response = label)),
      block = training_block(prepared, frame, blank, rows$used)
    ),
    blueprint = c(prepared$blueprint, list(
      formula = bare_formula(frame$terms), column = 1L, xy = isTRUE(source$xy)
    )),
    assign = attr(prepared$scalars, "assign"), offset = prepared$offset, aliased = FALSE,
    na.action = rows$omitted, row_names = unique_names(take_rows(frame$row_names, rows$used))
  )
  y <- y[rows$used]
  axis <- response_axis(y, weighted_points(y, units), label)
  check_response_terms(units, axis)
  fit <- fit_curves(y, units, axis, controls)
  fit[c("call", "blueprint", "term_labels")] <- list(
    source$call, units$blueprint, c("(Intercept)", attr(frame$terms, "term.labels"))
  )
  if (length(fit$response$aside)) {
    problem <- describe_aside(fit$response$set_aside)
    warn(paste0(problem, "\nCheck them. Use `screen = FALSE` to keep them in."), "screen")
  }
  fit
}

# Each curve's weight.
curve_weights <- function(units) units$design$block$weight %||% rep.int(1, units$design$block$size)

# The points of the curves that have weight, less any offset, with their places `among` all.
weighted_points <- function(y, units) {
  points <- curve_points(y)
  owners <- point_owners(points)
  points$value <- points$value - (units$offset[owners] %||% 0)
  used <- curve_weights(units)[owners] > 0
  c(keep_points(points, used), list(among = which(used)))
}

# The fit to the curves `y` of some `units`. Its `response` has them, their `axis`, and the points
# that were set `aside`, with their table `set_aside`.
fit_curves <- function(y, units, axis, controls) {
  points <- weighted_points(y, units)
  # The engine centres only on a scalar intercept, so a large level is taken out here.
  level <- if (units$design$model$intercept) median(points$value) else 0
  points$value <- points$value - level
  pilot <- response_pilot(units, axis, points, controls)
  wild <- seq_along(points$s) %in% pilot$aside
  response <- list(y = y, axis = axis, aside = points$among[wild], set_aside = if (any(wild)) {
    data.frame(
      row = as.character(units$row_names[point_owners(points)[wild]]),
      t = axis_values(points$s[wild], axis$about), residual = pilot$errors[wild]
    )
  })
  points <- keep_points(points, !wild)
  noise <- response_noise(pilot$errors[!wild], points, units, axis, pilot$spent)
  nodes <- controls$reused$choices$nodes %||% first_nodes(units, points)
  # Each pass is under the noise that the last one left, and as fine as that one asked for.
  for (pass in 1:3) {
    model <- response_model(units, axis, nodes, noise$shapes)
    block <- point_block(model, units, points)
    fit <- fit_whitened(model, block, points, noise, controls)
    errors <- block$y - block_forward(block, fit$theta)
    finer <- is.null(controls$reused) && nodes < most_nodes[["surface"]] && lacks_nodes(fit, nodes)
    if (pass == 3L || !finer && !noise_has_shrunk(noise, errors, block)) break
    if (finer) nodes <- min(4 * nodes, most_nodes[["surface"]])
    noise <- response_noise(errors, points, units, axis, pilot$spent)
  }
  fit$tuning$choices$nodes <- nodes
  response$leading <- noise$leading
  fit[c("response", "units")] <- list(response, units)
  with_level(fit, level)
}

# The engine's fit to a `block` of some `points`, once whitened.
fit_whitened <- function(model, block, points, noise, controls) {
  block <- whiten_block(block, points, noise)
  # The objective is a mean over the rows, as for a number.
  model$spacing <- length(block$segments) / block$size
  controls$row_share <- 1 / noise$effect
  design <- plan_elimination(new_design(model, block), controls)
  job <- new_job(new_view(design), controls, response = is_squared(controls))
  fit_stages(job, design, c("funkern_response", "funkern_flr"), NULL)
}

# The block of some `points` of the `units`.
point_block <- function(model, units, points) {
  own <- units$design$block
  curve <- point_owners(points)
  group <- curve_clusters(units)[curve]
  seen <- which(points$sizes > 0L)
  new_block(
    points$value, response_columns(model, own$columns, curve, points$s), points$sizes[seen], seen,
    weight = own$weight[curve], group = match(group, unique(group)), fold = own$fold[curve]
  )
}

# Each curve's cluster: its group, or itself. Those of a random effect's level share its estimate,
# so the levels serve as groups if there are enough.
curve_clusters <- function(units) {
  block <- units$design$block
  levels <- last_levels(block)
  enough <- count_distinct(levels[used_rows(block)]) >= fewest_curves
  block$group %||% (if (enough) levels) %||% seq_len(block$size)
}

describe_aside <- function(table) {
  if (!is.null(table)) {
    paste0(
      "Screening set aside ", counted(nrow(table), "point"), " of the response, in row ",
      enumerate(unique(table$row), 20L), ": each is far off the fit, beyond any tail of the noise."
    )
  }
}

# The fit with a `level` added to its response and its intercept.
with_level <- function(fit, level) {
  model <- fit$design$model
  own <- unlist(kernel_columns(model)[kernel_names(model) == "(Intercept)"])
  change <- replace(0 * fit$theta, own, level)
  fit$theta <- fit$theta + change
  fit$state$minimiser <- fit$state$minimiser + change
  fit$design$block$y <- fit$design$block$y + block_forward(fit$design$block, change)
  fit
}

stop_response <- function(arg, problem, remedy) {
  stop_input(arg, problem, remedy, class = c("response", "input"))
}

# Refuse what a response of curves cannot be fitted with.
check_response_model <- function(frame, source, controls, label) {
  given <- c(
    family = !is.null(frame$family), method = controls$method == "tlse",
    data = !is.null(source$chunks)
  )
  what <- c(family = "other than Gaussian", method = "\"tlse\"", data = "in chunks")
  for (arg in names(which(given))) {
    stop_response(
      arg, paste0("cannot be ", what[[arg]], " when the response `", label, "` is curves."),
      if (arg == "data") "Give one data frame." else "Leave it out."
    )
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
