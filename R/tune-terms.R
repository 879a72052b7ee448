# Tuning all the kernels at once. One factorisation of the model gives each kernel its local
# problem, with all else taken out, and all then move together. So the order of the terms plays no
# part.

# Each kernel's tuning, before any round or from `earlier` ones under another filter:
#   penalties, lambda    the user's, if any; `lambda` holds the candidates
#   sets                 its candidate priors, from `prior_sets()`, at a `resolution` up to `finest`
#   learnt               from `learn_priors()`: the last of those sets
#   strained, white      flags for those of `further_sets()`
#   null                 its unpenalised directions, with a row per column of the design
#   choice               each prior's `weight` and `lambda`, made under a mean `curvature`
#   root                 of its present prior: the penalty is the coefficients' sum of squares
#   frozen               is the choice that of an earlier fit?
start_terms <- function(job, earlier = NULL) {
  reused <- reused_terms(job)
  if (is.null(reused) && length(earlier) && earlier[[1L]]$frozen) earlier <- NULL
  free <- job$scalar_basis
  random <- job$random
  terms <- vector("list", length(job$columns))
  for (k in seq_along(terms)) {
    term <- earlier[[k]] %||% reused[[k]] %||% term_controls(job, k)
    term <- resume_term(job, k, with_white_flag(job, k, term), !is.null(reused))
    mimics <- if (is.null(term$penalties)) scalar_mimics(job, k)
    term$null <- identified_null(job, k, cbind(term$sets[[1L]]$null, mimics), free)
    if (k %in% random) {
      term <- variance_term(job, k, term)
    } else if (length(set_priors(term$sets)) == 0L) {
      term[names(unpenalised_term)] <- unpenalised_term
    } else if (term$frozen) {
      term$root <- best_root(term$sets, matching_choice(term))
    }
    free <- cbind(free, term$null)
    terms[[k]] <- term
  }
  check_enough_rows(job, ncol(free))
  terms
}

# The tunings of an earlier fit, or NULL.
reused_terms <- function(job) {
  reused <- job$controls$reused$choices$terms
  if (!is.null(reused) && length(reused) != length(job$columns)) {
    stop_input(
      "tune", sprintf("is from a fit of %d kernels, not %d.", length(reused), length(job$columns)),
      "Reuse the tuning of a fit of the same model."
    )
  }
  reused
}

# A tuning on kernel k's domain, made ready for this job's rounds.
resume_term <- function(job, k, term, frozen) {
  range <- resolution_range(job, k)
  term[c("resolution", "finest", "frozen", "turns", "heading")] <- list(
    term$resolution %||% range[1L], range[2L], frozen, 0, 0
  )
  if (frozen) term$learnt <- carried_sets(term$learnt, job$model$kernels[[k]]$domain)
  given <- prior_sets(job, k, term$penalties, term$resolution)
  term$sets <- c(given, further_sets(job, k, term), term$learnt)
  term
}

# The tuning of a kernel that is all null space.
unpenalised_term <- list(
  sets = NULL, penalties = list(), choice = list(weight = c(none = 1), lambda = 0)
)

# The tuning of a random effect, which starts at a ratio of 1.
variance_term <- function(job, k, term) {
  squares <- job$squares[job$columns[[k]]]
  if (sum(squares > 0) >= job$moments$count && is.null(job$controls$family)) {
    stop_input(
      job$model$kernels[[k]]$name, "has a level for every row, so it is the same as the noise.",
      "Remove its random effect, or group by a variable whose levels repeat."
    )
  }
  term[c("sets", "penalties")] <- list(NULL, list())
  with_variance(job, k, term, term$choice$lambda %||% (mean(squares) / 2 / job$sum_scale))
}

with_variance <- function(job, k, term, lambda) {
  term$choice <- list(weight = c(independent = 1), lambda = lambda, balance = term$choice$balance)
  dense <- k <= length(dense_sizes(job$model))
  term$root <- if (dense) diag(length(job$columns[[k]])) / sqrt(lambda)
  term
}

# The kernels that have a choice of prior to make.
open_terms <- function(terms) {
  which(vapply(terms, function(term) !term$frozen && length(term$sets) > 0L, NA))
}

# A kernel's penalties and candidate lambdas: its own, else the fit's, which are meant for
# integrals.
term_controls <- function(job, k) {
  kernel <- job$model$kernels[[k]]
  if (is_effect(kernel)) {
    return(list())
  }
  lambda <- check_lambda(kernel$lambda) %||% job$controls$lambda
  penalties <- check_penalties(kernel$penalty) %||% job$controls$penalty
  list(penalties = penalties %||% if (!is.null(lambda)) list(pen_l2()), lambda = lambda)
}

# A reused choice, which must be among the same priors.
matching_choice <- function(term) {
  if (!identical(names(term$choice$weight), names(set_priors(term$sets)))) {
    stop_input(
      "tune", "is from a fit whose kernel had other candidate priors.",
      "Reuse the tuning of a fit of the same model, on a grid of about the same length."
    )
  }
  term$choice
}

# The directions of a penalty's `null` space that the data determine, beyond the `free` ones.
identified_null <- function(job, k, null, free) {
  if (length(null) == 0L) {
    return(NULL)
  }
  null <- embed_basis(null, job$columns[[k]], job$width)
  link <- profile_out(job$moments, free)$link
  left <- symmetric_eigen(gram_within(job$moments, null, link = link))
  rounding <- 1e-14 * sum(crossprod(abs(null), sqrt(job$squares))^2)
  null %*% left$vectors[, left$values > rounding, drop = FALSE]
}

# The tuning stage: every kernel's next choice.
tune_terms <- function(job, estimate, criterion) {
  terms <- estimate$terms
  open <- open_terms(terms)
  if (length(open) == 0L) {
    return(terms)
  }
  locals <- local_problems(job, surroundings(job, estimate), estimate$response)
  folds <- if (criterion == "cv") fold_problems(job, estimate)
  for (k in open) {
    local <- c(locals[[k]], list(size = estimate$size, folds = lapply(folds, `[[`, k)))
    terms[[k]] <- tune_term(job, k, terms[[k]], local, estimate$loss$curvature, criterion)
  }
  terms
}

tune_term <- function(job, k, term, local, curvature, criterion) {
  alone <- is_lone(job)
  per_lambda <- ridge_per_lambda(job$sum_scale, curvature)
  repeat {
    paths <- term$paths %||% term_paths(job, k, term, local)
    chosen <- choose_ridges(local, paths, per_lambda * term$lambda, criterion, is_strained(term))
    # The dictionary doubles while the chosen priors come near to using all its cosines.
    coarse <- is.null(term$penalties) && sum(chosen$weight * chosen$edf) > 0.45 * term$resolution
    if (!coarse || is_white(term) || term$resolution >= term$finest) break
    term$resolution <- min(2L * term$resolution, term$finest)
    term$paths <- NULL
  }
  term$sets <- paths$sets
  if (alone && length(term$learnt)) term$paths <- paths
  choice <- list(
    weight = chosen$weight, chance = chosen$chance, lambda = chosen$ridge / per_lambda,
    curvature = curvature
  )
  if (all(!alone, !is.null(term$choice), is.null(term$lambda))) {
    present <- path_values(local, paths, t(per_lambda * term$choice$lambda))$edf
    term <- note_move(term, sum(chosen$weight * chosen$edf), sum(term$choice$weight * present))
    if (term$moving) choice <- between_choices(term$choice, choice, 1 / (1 + term$turns))
  }
  best <- which.max(choice$weight)
  term$root <- best_root(term$sets, choice, path_information(paths, best) / per_lambda)
  term$choice <- choice
  term$path <- c(chosen$path, list(per_lambda = per_lambda))
  term
}

# The paths of all a kernel's priors. Those of a lone kernel depend on the response only through
# what was learnt, so the job keeps the rest, and the term keeps the whole as its `paths`.
term_paths <- function(job, k, term, local) {
  kept <- function(key, value) if (is_lone(job)) cached(job, key, value) else value
  key <- paste("paths", term$resolution)
  paths <- kept(key, factorise_paths(local, prior_sets(job, k, term$penalties, term$resolution)))
  further <- further_sets(job, k, term)
  if (length(further)) {
    key <- paste(key, is_strained(term), is_white(term))
    paths <- kept(key, factorise_paths(local, further, paths))
  }
  if (length(term$learnt)) factorise_paths(local, term$learnt, paths) else paths
}

# Kernels that explain the same signal would all take it, and then all drop it. So a kernel's step
# shrinks each time that its move turns back (Kesten, 1958). A move counts if it changes the degrees
# of freedom by more than their own noise, which is about their root, and at least 1.
note_move <- function(term, wanted, present) {
  term$moving <- abs(wanted - present) > sqrt(max(min(wanted, present), 1))
  if (term$moving) {
    term$turns <- term$turns + (term$heading * (wanted - present) < 0)
    term$heading <- wanted - present
  }
  term
}

between_choices <- function(from, to, share) {
  to$weight <- slight_to_zero(from$weight + share * (to$weight - from$weight))
  to$lambda <- from$lambda * (to$lambda / from$lambda)^share
  to
}

# The balancing stage. A kernel whose signal others could explain is tuned as if it had none, so
# together they shrink too much. One Fellner-Schall step (Wood and Fasiolo, 2017) on the joint
# restricted likelihood multiplies each tuned kernel's lambdas by its choice's `balance`.
balance_terms <- function(job, estimate) {
  if (length(job$columns) == 0L || is_lone(job) || !job$controls$tune %in% c("auto", "reml")) {
    return(estimate)
  }
  system <- estimate$system
  fit <- solve_working(estimate)
  for (k in seq_along(estimate$terms)) {
    term <- estimate$terms[[k]]
    own <- system$owner == k & system$ridge > 0
    if (k %in% open_terms(estimate$terms) && is.null(term$lambda)) {
      ratio <- sum(system$leverage[own]) * fit$variance / sum((system$ridge * fit$coef^2)[own])
      estimate$terms[[k]]$choice$balance <- min(max(ratio, 1e-2, na.rm = TRUE), 1e2)
    }
    system$ridge[own] <- system$ridge[own] * (estimate$terms[[k]]$choice$balance %||% 1)
  }
  estimate$system <- factorise_system(system)
  estimate
}

fitted_lambdas <- function(choice) choice$lambda * (choice$balance %||% 1)
