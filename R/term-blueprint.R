# From a formula's variables to its scalar columns and its kernels, for both front ends.

# Learn a formula's terms from the `values` of its variables on `n` training rows. `specials` are
# from `list_variables()`. For data in chunks, `samples` is from `chunk_samples()`.
#
# The result has the blueprint of the `scalars`; the positions of the `functional` variables, which
# are those of all penalised terms; their trained `specials`; and the `kernel_terms`.
learn_terms <- function(terms, specials, values, n, samples = NULL) {
  drop <- is.null(samples)
  labels <- names(values)
  functional <- which(lengths(specials) > 0L)
  kernel_terms <- lapply(functional_terms(terms, functional, specials), function(term) {
    c(term, list(codings = Map(scalar_coding, values[term$by], labels[term$by], drop)))
  })
  keep <- setdiff(seq_along(attr(terms, "term.labels")), vapply(kernel_terms, `[[`, 0L, "term"))
  scalars <- scalar_blueprint(terms, values, keep, drop)
  variables <- vapply(kernel_terms, `[[`, 0L, "variable")
  sizes <- vapply(variables, function(i) term_size(specials[[i]], values[[i]]), 0L)
  check_model_size(n, sizes, lapply(kernel_terms, `[[`, "codings"), scalars)
  for (i in functional) {
    # An intercept takes a term's level, unless a number multiplies that term.
    codings <- do.call(c, lapply(kernel_terms[variables == i], `[[`, "codings"))
    specials[[i]]$centred <- scalars$intercept && all(lengths(lapply(codings, `[[`, "levels")) > 0L)
    specials[[i]]$variable <- i
    # A nonlinear term learns its curves' grid from the first chunk, and their values from all.
    beside <- isTRUE(specials[[i]][["nonlinear"]])
    if (beside) specials[[i]]$sample <- samples[[i]]
    value <- (if (!beside) samples[[i]]) %||% values[[i]]
    specials[[i]] <- train_term(specials[[i]], value, labels[i])
  }
  kernel_terms <- lapply(kernel_terms, with_slope_origin, kernel_terms, specials, values, samples)
  if (drop) kernel_terms <- lapply(kernel_terms, with_level_domains, specials, values)
  if (length(variables) > 1L) kernel_terms <- kernel_terms[kernel_order(specials[variables])]
  list(scalars = scalars, functional = functional, specials = specials, kernel_terms = kernel_terms)
}

# An unpenalised smooth has no values where its level has no rows. So such a kernel term gains the
# `domains` of its levels, each shown and centred over its own rows.
with_level_domains <- function(term, specials, values) {
  domain <- specials[[term$variable]]$domain
  if (isTRUE(domain[["fixed"]]) && is.null(domain$period) && length(term$codings) > 0L) {
    x <- as.double(values[[term$variable]])
    term$domains <- lapply(term_multipliers(term, values), function(by) {
      spline_within(domain, x[which(by != 0)])
    })
  }
  term
}

# The order of some trained terms' kernels. The random effects with most levels come last, so that
# they can be eliminated.
kernel_order <- function(terms) {
  levels <- vapply(terms, function(term) length(term$domain$levels), 0L)
  names <- ifelse(levels > 0L, vapply(terms, function(term) term[["name"]] %||% "", ""), "")
  order(vapply(terms, function(term) term$rank %||% 1L, 0L), levels, names, method = "radix")
}

# For each of the `specials`, its `term_sample()` of all the chunks, or NULL; and in the place of a
# number that is the `by` of one, its range in each. `read` gives the values of a piece's variables,
# or NULL if it is empty.
chunk_samples <- function(chunks, specials, read) {
  samples <- vector("list", max(length(specials), unlist(lapply(specials, `[[`, "by"))))
  wanted <- which(vapply(specials, function(term) any(c("rank", "nonlinear") %in% names(term)), NA))
  for (piece in seq_len(chunks$n * (length(wanted) > 0L))) {
    in_chunk(piece, {
      values <- read(load_chunk(chunks, piece))
      for (i in wanted[!is.null(values)]) {
        own <- term_sample(specials[[i]], term_value(specials[[i]], values[[i]], names(values)[i]))
        if (length(own)) samples[[i]] <- c(samples[[i]], list(own))
        by <- specials[[i]][["by"]]
        samples[by] <- Map(c, samples[by], lapply(values[by], number_range))
      }
    })
  }
  lapply(samples, function(parts) {
    # Beside text, c() would take a factor for its codes.
    factors <- vapply(parts, is.factor, NA)
    if (!all(factors)) parts[factors] <- lapply(parts[factors], as.character)
    if (length(parts)) do.call(c, parts)
  })
}

number_range <- function(x) {
  if (!is_categorical(x) && !all(is.na(x))) list(range(as.double(x), na.rm = TRUE))
}

# The `plain` column set of each functional variable, and for each kernel term its `sets`, named by
# kernel. `rows` and `references` are as for `flr_columns()`.
term_sets <- function(blueprint, values, rows = NULL, references = list(NULL)) {
  functional <- blueprint$functional
  if (length(functional) == 0L) {
    return(list(plain = list(), sets = list()))
  }
  plain <- Map(
    term_columns, blueprint$specials[functional], values[functional], list(rows), references
  )
  sets <- lapply(blueprint$kernel_terms, function(term) {
    multipliers <- term_multipliers(term, values)
    columns <- multiplied_columns(plain[[match(term$variable, functional)]], multipliers)
    name <- blueprint$specials[[term$variable]][["name"]] %||% names(values)[term$variable]
    setNames(columns, paste0(name, names(multipliers)))
  })
  list(plain = plain, sets = sets)
}

# The kernels of a result of `learn_terms()`, given the `names` of each term's.
term_kernels <- function(blueprint, names) {
  Map(function(term, name, level) {
    special <- blueprint$specials[[term$variable]]
    special$domain <- term[["domains"]][[level]] %||% special$domain
    special$pooled <- if (can_pool(term, special)) TRUE
    kernel <- term_kernel(special, name, term$term)
    replace(kernel, "multiplied", length(term$codings) > 0L)
  }, rep(blueprint$kernel_terms, lengths(names)), make.unique(as.character(unlist(names))),
  sequence(lengths(names)))
}

# May a term's kernels share a part? They must be those of levels, and not differences between them.
can_pool <- function(term, special) {
  levels <- lengths(lapply(term$codings, `[[`, "levels"))
  widths <- unlist(lapply(term$codings, `[[`, "width"))
  is.null(special$apart) && !is_effect(special) && any(levels > 1L) &&
    !any(term$contrast[levels > 0L], widths > 1L)
}

# The numbers of the terms of a fit whose levels share a part.
pooled_terms <- function(fit) {
  first <- lengths(lapply(fit$tuning$choices$terms, `[[`, "common")) > 0L
  vapply(fit$design$model$kernels[first], `[[`, 0L, "term")
}
