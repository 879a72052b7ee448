#' The number of workers in the user's future plan
#'
#' @noRd
plan_workers <- function() {
  if (isNamespaceLoaded("future")) as.integer(min(future::nbrOfWorkers(), 1000)) else 1L
}

#' Start a call, on a worker if the plan has several
#'
#' @param fn Function.
#' @param args List of its arguments. What the functions among them need is sent along.
#' @param workers Integer: with 1 the call is made here.
#' @return A function that waits for the call and returns its value.
#' @noRd
submit <- function(fn, args, workers = plan_workers()) {
  if (workers == 1L) {
    return(function() do.call(fn, args, quote = TRUE))
  }
  # future looks for global variables only in functions that the expression names. Each variable
  # costs a round trip, and lands beside the user's own, so there are few and they are oddly named.
  values <- Filter(needs_globals, functions_within(list(fn, args)))
  names(values) <- sprintf(".funkern_function_%d", seq_along(values))
  call <- as.call(c(as.name("{"), lapply(names(values), as.name), quote(.funkern$run(.funkern))))
  job <- list(run = run_job, fn = fn, args = args, threads = getOption("funkern.threads"))
  values <- list2env(c(values, list(.funkern = job)), parent = globalenv())
  promise <- future::future(call, envir = values, substitute = FALSE, seed = NULL)
  function() future::value(promise)
}

#' The functions in a list, at any depth of plain lists
#'
#' @param x Any object.
#' @noRd
functions_within <- function(x) {
  if (is.function(x)) {
    list(x)
  } else if (is.list(x) && !is.object(x)) {
    unlist(lapply(x, functions_within))
  }
}

#' Might a function use variables that a worker lacks? One from a package cannot
#'
#' @param fn Function.
#' @noRd
needs_globals <- function(fn) !is.primitive(fn) && !isNamespace(environment(fn))

#' Make a call on a worker, with the thread count that the user set
#'
#' @param job List: the function `fn`, its `args`, and the option `threads`.
#' @noRd
run_job <- function(job) {
  old <- options(funkern.threads = job$threads)
  on.exit(options(old))
  do.call(job$fn, job$args, quote = TRUE)
}

#' `lapply()` over the user's future plan
#'
#' @param x Vector or list.
#' @param fn Function.
#' @param ... Passed to `fn`.
#' @param seed Flag: give each element its own random stream, the same under every plan?
#' @noRd
spread <- function(x, fn, ..., seed = FALSE) {
  seeds <- if (seed) sample.int(.Machine$integer.max, length(x))
  shares <- split(seq_along(x), seq_along(x) %% plan_workers())
  pending <- lapply(shares, function(share) {
    submit(apply_share, list(.x = x[share], .seeds = seeds[share], .fn = fn, ...))
  })
  results <- vector("list", length(x))
  for (k in seq_along(shares)) results[shares[[k]]] <- pending[[k]]()
  setNames(results, names(x))
}

#' One worker's part of `spread()`
#'
#' @param ... Passed to `.fn`.
#' @param .x Vector or list.
#' @param .seeds Integer vector or NULL.
#' @param .fn Function.
#' @noRd
apply_share <- function(..., .x, .seeds, .fn) {
  lapply(seq_along(.x), function(i) {
    if (is.null(.seeds)) .fn(.x[[i]], ...) else with_own_seed(.seeds[i], .fn(.x[[i]], ...))
  })
}

#' Evaluate an expression on a private random stream, leaving the user's as it was
#'
#' @param seed Integer.
#' @param expr An expression.
#' @noRd
with_own_seed <- function(seed, expr) {
  home <- globalenv()
  before <- home[[".Random.seed"]]
  on.exit(
    if (is.null(before)) rm(".Random.seed", envir = home) else home[[".Random.seed"]] <- before
  )
  set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
  expr
}
