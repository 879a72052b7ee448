# Each kernel's own least-squares problem, from one factorisation of the whole model.

# Each kernel's local problem, from a `system` of the whole model on some `moments`. Its Gram matrix
# is the kernel's own less `link` times its transpose. `b` and `yy` are the `response`'s products
# less what the rest of the model explains by its `effects`, which are those of the basis
# `whitened`. A random effect has none.
local_problems <- function(job, system, response, moments = job$moments) {
  whole <- explained_problem(system, response, moments)
  random <- job$random
  lapply(seq_along(job$columns), function(k) {
    if (!k %in% random) local_problem(system, whole, k, job$columns[[k]])
  })
}

# The same for the common part of each pool, in the place of its first level.
common_problems <- function(job, system, estimate) {
  whole <- explained_problem(system, estimate$response, job$moments)
  locals <- vector("list", length(job$columns))
  for (k in first_levels(estimate$terms)) {
    own <- seq_along(job$columns[[k]])
    sums <- spread_common(job, estimate$terms[[k]]$common, diag(length(own)), length(whole$b))
    merged <- replace(whole, c("moments", "link", "b"), list(
      list(gram = gram_within(whole$moments, sums)), fast_cross(sums, whole$link),
      drop(crossprod(sums, whole$b))
    ))
    locals[[k]] <- local_problem(system, merged, k + 0.5, own)
  }
  locals
}

# The `moments`, `b` and `yy` of the dense columns, with their `link` to a system and its `effects`.
explained_problem <- function(system, response, moments) {
  whole <- list(
    moments = moments, b = response$b, yy = response$yy, whole_yy = response$yy,
    least = response$least,
    effects = crossprod(system$inverse, crossprod(system$basis, response$b))
  )
  images <- gram_times(moments, system$basis)
  if (!is.null(system$levels)) {
    dense <- without_levels(moments$gram, system$levels, response)
    whole[c("moments", "b", "yy")] <- list(dense["gram"], dense$b, dense$yy)
    images <- images[seq_along(dense$b), , drop = FALSE]
  }
  c(whole, list(link = images %*% system$inverse))
}

local_problem <- function(system, whole, owner, columns) {
  inverse <- system$inverse
  own <- system$owner == owner & system$ridge > 0
  rest <- cbind(whole$effects, t(whole$link[columns, , drop = FALSE]))
  # The inverse is triangular, so the kernel reaches no earlier coordinate.
  later <- cumsum(own) > 0L
  if (all(own[later])) {
    rest[later, ] <- 0
  } else {
    span <- qr.Q(qr(t(inverse[own, later, drop = FALSE]), LAPACK = TRUE))
    rest[later, ] <- rest[later, ] - fast_times(span, fast_cross(span, rest[later, , drop = FALSE]))
  }
  list(
    moments = whole$moments, columns = columns, link = t(rest[, -1L, drop = FALSE]),
    b = whole$b[columns] - drop(crossprod(rest[, 1L], rest))[-1L], effects = rest[, 1L],
    yy = whole$yy - sum(rest[, 1L]^2), whole_yy = whole$whole_yy, free = sum(system$ridge == 0),
    others_edf = system_edf(system) - sum(system$leverage[own]), least = whole$least,
    whitened = function(x) fast_times(system$basis, fast_times(inverse, x))
  )
}

# The system that local problems come from. A lone kernel has beside it only unpenalised columns.
surroundings <- function(job, estimate) {
  if (!is_lone(job)) {
    return(estimate$system)
  }
  nulls <- lapply(estimate$terms, `[`, "null")
  cached(job, "unpenalised", ridge_system(job, nulls, estimate$loss))
}

# Has a job one kernel, or one beside others that its model says have no penalty?
is_lone <- function(job) length(job$columns) - (job$model$unpenalised %||% 0L) == 1L

# A local problem for the coefficients of a `basis`.
local_within <- function(local, basis) {
  replace(local, c("moments", "columns", "link", "b"), list(
    list(gram = gram_within(local$moments, basis, local$columns)), seq_len(ncol(basis)),
    crossprod(basis, local$link), drop(crossprod(basis, local$b))
  ))
}
