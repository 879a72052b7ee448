# A kernel's candidate priors, from the user's penalties or from its domain.

# The sets of kernel k: one for each of the `penalties`, or if that is NULL its domain's.
prior_sets <- function(job, k, penalties, resolution) {
  cached(job, paste("sets", k, resolution), {
    if (length(penalties)) penalty_sets(job, k, penalties) else automatic_sets(job, k, resolution)
  })
}

# The domain's own sets serve every job on one view.
automatic_sets <- function(job, k, resolution) {
  domain <- replace(job$model$kernels[[k]]$domain, "rows", job$moments$count)
  keeper <- list(cache = job$view$log %||% job$cache)
  sets <- cached(keeper, paste("candidates", k, resolution), candidate_priors(domain, resolution))
  lapply(sets, visible_set, job, k)
}

# With fewer rows than grid points, a diagonal basis is cut to what the rows can see.
visible_set <- function(set, job, k) {
  if (!is.vector(set$basis)) {
    return(set)
  }
  basis <- visible_diagonal(set$basis, job$moments, job$columns[[k]])
  new_prior_set(basis, label = names(set$priors), odds = set$odds)
}

penalty_sets <- function(job, k, penalties) {
  labels <- make.unique(vapply(penalties, `[[`, "", "label"), sep = " ")
  sets <- Map(penalty_set, list(job), k, penalties, labels)
  if (length(sets) > 1L) {
    return(lapply(sets, penalise_null_space))
  }
  if (length(sets[[1L]]$priors[[1L]]) == 0L) {
    stop_input(
      "penalty", paste0("leaves all of the kernel `", job$model$kernels[[k]]$name, "` free."),
      "Its grid is too short for this order: lower the order, or use pen_l2()."
    )
  }
  sets
}

penalty_set <- function(job, k, penalty, label) {
  if (penalty$kind != "l2") {
    remedy <- "Use \"auto\" or pen_l2(), and give other terms their own penalty in fterm()."
    refuse_surface(job$model$kernels[[k]], "penalty", label, remedy)
  }
  if (penalty$kind == "spectral") {
    spectrum <- job_spectrum(job, k)
    basis <- scale_columns(spectrum$functions, spectrum$values^(penalty$beta / 2))
    return(new_prior_set(basis, label = label))
  }
  domain <- job$model$kernels[[k]]$domain
  root <- penalty_root(penalty, domain$grid, domain$weights)
  basis <- if (penalty$kind == "l2") {
    visible_diagonal(root$times(1), job$moments, job$columns[[k]])
  } else {
    visible_basis(root, job$moments, job$columns[[k]])
  }
  new_prior_set(basis, label = label, null = root$null)
}

# Give a set's null space a wide proper prior, so that its likelihood compares with others'.
penalise_null_space <- function(set) {
  if (length(set$null) == 0L) {
    return(set)
  }
  null <- scale_columns(set$null, 5 * sqrt(sum(set$basis^2) / colSums(set$null^2)))
  new_prior_set(cbind(null, set$basis), label = names(set$priors))
}

# The numbers of cosines that a kernel's dictionary starts with and may grow to.
resolution_range <- function(job, k) {
  complete <- length(job$columns[[k]]) * (1 + 2 * cosine_margin)
  most <- min(complete, max(2 * job$moments$count, 160))
  job$model$kernels[[k]]$domain$resolutions %||% as.integer(ceiling(c(min(40, most), most)))
}

# Has a kernel the sets of `strained_priors()`?
is_strained <- function(term) isTRUE(term$strained)

strained_sets <- function(job, k) {
  cached(job, paste("strained", k), strained_priors(job$model$kernels[[k]]$domain))
}

# The sets that a kernel has beyond its dictionary, other than those that it learnt.
further_sets <- function(job, k, term) {
  c(if (is_strained(term)) strained_sets(job, k), if (is_white(term)) white_sets(job, k))
}

# Sets learnt on one grid, carried to a domain's. Beyond the first grid they are zero.
carried_sets <- function(sets, domain) {
  lapply(sets, function(set) {
    slack <- 1e-8 * grid_span(set$grid)
    inside <- domain$grid >= set$grid[1L] - slack & domain$grid <= max(set$grid) + slack
    carry <- function(x) if (!is.null(x)) inside * domain_values(set, x, domain$grid)
    set[c("basis", "shifts", "grid")] <- list(carry(set$basis), carry(set$shifts), domain$grid)
    set
  })
}

# Which of a kernel's priors were learnt.
is_learnt <- function(term) {
  count <- length(term$choice$weight)
  seq_len(count) > count - length(set_priors(term$learnt))
}
