# The covariates of an operator's equation, which are read as the terms of `flr()` are.

# The result of `list_variables()` for the covariates' terms, with their `env`.
covariate_variables <- function(terms, data) {
  exprs <- as.list(attr(terms, "variables"))[-1L]
  if (length(exprs) == 0L) {
    return(list())
  }
  listed <- list_variables(terms, data, environment(terms), "covariates")
  if (any(vapply(listed$specials, inherits, NA, "funkern_fterm"))) {
    stop_input("covariates", "holds an fterm().", "Give each input in `u`, with its `operator`.")
  }
  unused <- which(lengths(listed$exprs) == 0L)
  listed$exprs[unused] <- exprs[unused]
  c(listed, list(env = environment(terms)))
}

# The covariates on the rows from `find_rows()`, in the order of their formula, and in the form that
# their `specials` want.
covariate_values <- function(rows, specials = NULL) {
  values <- lapply(labelled_covariates(rows$variables), on_rows, rows)
  for (i in which(lengths(specials) > 0L)) {
    values[[i]] <- term_value(specials[[i]], values[[i]], names(values)[i])
  }
  values
}

# The covariates among variables that are named by role, under their own names.
labelled_covariates <- function(variables) {
  covariates <- variables[startsWith(as.character(names(variables)), "covariates")]
  `names<-`(covariates, role_label(names(covariates)))
}

# What the covariates add to a blueprint: the result of `learn_terms()`, and their kernels.
learn_covariates <- function(terms, specials, rows, blueprint, chunks) {
  samples <- if (!is.null(chunks)) {
    chunk_samples(chunks, specials, function(piece) {
      if (on_fields(blueprint$axis)) {
        rows <- piece_rows(piece, blueprint)
        return(if (length(rows$cell)) covariate_values(rows))
      }
      variables <- piece_variables(piece, blueprint)
      if (!is.null(variables)) labelled_covariates(variables)
    })
  }
  values <- covariate_values(rows, specials)
  learnt <- learn_terms(terms, specials, values, length(rows$cell), samples)
  names <- lapply(term_sets(learnt, lapply(values, take_rows, 1L))$sets, names)
  c(learnt, list(covariate_kernels = term_kernels(learnt, names)))
}
