# A formula's environment may hold anything, so a fit keeps a "scope" in its place: plain data with
# only the constants and functions that the formula names.

#' Find the names that an expression takes from its surroundings
#'
#' @param expr Language object or constant.
#' @param bound Character vector: names that are local at this point.
#' @return Character vector, with repeats. Each element is named "function" or "any": the mode in
#'   which R looks it up.
#' @noRd
free_names <- function(expr, bound = character()) {
  if (is.symbol(expr)) {
    name <- as.character(expr)
    return(if (nzchar(name) && !name %in% bound) c(any = name))
  }
  if (!is.call(expr)) {
    return(NULL)
  }
  parts <- unname(as.list(expr))
  inside <- function(parts, local = NULL) unlist(lapply(parts, free_names, c(bound, local)))
  if (!is.symbol(parts[[1L]])) {
    return(inside(parts))
  }
  head <- as.character(parts[[1L]])
  switch(head,
    "::" = , ":::" = NULL,
    "$" = , "@" = inside(parts[2L]),
    "function" = inside(c(unname(as.list(parts[[2L]])), parts[3L]), names(parts[[2L]])),
    "for" = c(inside(parts[3L]), inside(parts[4L], as.character(parts[[2L]]))),
    "<-" = , "=" = inside(if (is.symbol(parts[[2L]])) parts[3L] else parts[-1L]),
    "{" = free_names_in_order(parts[-1L], bound),
    c("function" = head, inside(parts[-1L]))
  )
}

#' Find the free names of statements, where an assignment binds a name for those that follow
#'
#' @param statements List of language objects.
#' @inheritParams free_names
#' @noRd
free_names_in_order <- function(statements, bound) {
  found <- NULL
  for (statement in statements) {
    found <- c(found, free_names(statement, bound))
    if (call_name(statement) %in% c("<-", "=") && is.symbol(statement[[2L]])) {
      bound <- c(bound, as.character(statement[[2L]]))
    }
  }
  found
}

#' The distinct free names of an expression that are not in the position of a function
#'
#' @inheritParams free_names
#' @noRd
free_variables <- function(expr) {
  found <- free_names(expr)
  unique(as.character(found[names(found) == "any"]))
}

#' The name of the function that an expression calls, without its package; "" if there is none
#'
#' @inheritParams free_names
#' @noRd
call_name <- function(expr) {
  head <- if (is.call(expr)) expr[[1L]]
  if (is.call(head) && identical(head[[1L]], quote(`::`))) {
    head <- head[[3L]]
  }
  if (is.symbol(head)) as.character(head) else ""
}

#' Look up a name; NULL if it is unbound or an argument that was not given
#'
#' @param name String.
#' @param env Environment.
#' @param mode String: as in `get()`.
#' @noRd
look_up <- function(name, env, mode = "any") {
  tryCatch(get0(name, env, mode), error = function(e) NULL)
}

#' Capture the objects that some names stand for
#'
#' @param found Character vector from `free_names()`.
#' @param env Environment in which to look them up.
#' @param open List of the functions being captured, which ends a recursion.
#' @return A list of entries with `name`, `mode`, and either `package` or `value`. An entry for a
#'   user's function also has the `scope` of that function.
#' @noRd
freeze_scope <- function(found, env, open = list()) {
  found <- found[!duplicated(paste(names(found), found)) & found != "..."]
  entries <- lapply(seq_along(found), function(i) {
    entry <- list(name = found[[i]], mode = names(found)[i])
    if (!exists(entry$name, env) || any(vapply(open, identical, NA, look_up(entry$name, env)))) {
      return(NULL)
    }
    value <- look_up(entry$name, env, entry$mode)
    package <- home_package(entry$name, value, env)
    if (!is.null(package)) {
      c(entry, list(package = package))
    } else if (typeof(value) == "closure" && !isNamespace(environment(value))) {
      c(entry, freeze_closure(value, open))
    } else {
      c(entry, list(value = value))
    }
  })
  entries[lengths(entries) > 0L]
}

# The scope of the short vectors that a `formula` names and its `recipes` do not, such as the `k` of
# `lagged(x, 0:k)`. A recipe has their effect built in, but the formula needs them to be read again.
freeze_settings <- function(formula, recipes, data, env) {
  known <- unlist(lapply(recipes, function(recipe) {
    list(recipe$inputs, lapply(recipe$scope, function(entry) entry$name[entry$mode == "any"]))
  }))
  if (is.environment(data)) env <- data else known <- c(known, names(data))
  short <- Filter(function(name) {
    value <- look_up(name, env)
    is.atomic(value) && length(value) %in% 1:1000
  }, setdiff(all.vars(formula), known))
  freeze_scope(setNames(as.character(short), rep("any", length(short))), env)
}

#' The package whose namespace binds a name to a value, or NULL
#'
#' @inheritParams look_up
#' @param value The object that `name` stands for in `env`.
#' @noRd
home_package <- function(name, value, env) {
  home <- if (is.function(value)) environment(value) %||% .BaseNamespaceEnv else topenv(env)
  if (!is.null(value) && isNamespace(home) &&
        identical(get0(name, home, inherits = FALSE), value)) {
    unname(getNamespaceName(home))
  }
}

#' Part a function from its environment
#'
#' @param fun Closure.
#' @inheritParams freeze_scope
#' @return A list of `value`, the bare function, and `scope`.
#' @noRd
freeze_closure <- function(fun, open = list()) {
  found <- free_names(call("function", formals(fun), body(fun)))
  scope <- freeze_scope(found, environment(fun), c(open, fun))
  fun <- utils::removeSource(fun)
  environment(fun) <- globalenv()
  list(value = fun, scope = scope)
}

#' Rebuild an environment from a scope
#'
#' Functions sit one level above the other values, because a name may stand for one of each.
#'
#' @param scope List from `freeze_scope()`.
#' @param parent Environment.
#' @noRd
thaw_scope <- function(scope, parent = globalenv()) {
  functions <- new.env(parent = parent)
  env <- new.env(parent = functions)
  for (entry in scope) {
    package <- entry$package
    value <- if (is.null(package)) entry$value else get(entry$name, asNamespace(package))
    if (!is.null(entry$scope)) {
      environment(value) <- thaw_scope(entry$scope, env)
    }
    assign(entry$name, value, if (entry$mode == "function") functions else env)
  }
  env
}

# An expression in which each call is replaced by what `replacement` gives for it, unless NULL.
replace_calls <- function(expr, replacement) {
  if (!is.call(expr)) {
    return(expr)
  }
  replacement(expr) %||% {
    for (i in which(vapply(expr, is.call, NA))) expr[[i]] <- replace_calls(expr[[i]], replacement)
    expr
  }
}
