# The domain of a random effect: the `levels` of a factor, as text. It offers no priors to choose
# from, since its values are white noise whose variance is tuned in R/tune-variances.R.
level_domain <- function(levels, label) {
  domain <- new_domain("levels", as.double(seq_along(levels)), TRUE, label)
  domain[c("levels", "pointwise")] <- list(levels, TRUE)
  domain
}

# nolint start: object_name, object_length.
#' @export
candidate_priors.funkern_levels <- function(domain, resolution) list(list())
# nolint end

# The numbers of a model's kernels that are random effects.
random_kernels <- function(model) {
  found <- integer()
  for (k in seq_along(model$kernels)) {
    if (!is.null(model$kernels[[k]]$domain$levels)) found <- c(found, k)
  }
  found
}

# The degrees of freedom of a system's random effects.
random_edf <- function(job, system) {
  sum(system$leverage[system$owner %in% job$random], system$levels$edf)
}

# Labels as text. A whole number reads the same whether it is stored as an integer or not.
level_text <- function(x) {
  if (is.double(x) && !is.object(x)) sprintf("%.15g", x + 0) else as.character(x)
}

# The place of each label among some levels, or 0.
level_codes <- function(x, levels) {
  distinct <- unique(x)
  text <- level_text(distinct)
  # factor() writes 100000 as 1e+05.
  codes <- match(text, levels, 0L)
  written <- which(codes == 0L)[grepl("^[0-9.]+e[+][0-9]+$", text[codes == 0L])]
  codes[written] <- match(level_text(as.double(text[written])), levels, 0L)
  codes[match(x, distinct)]
}

# The same for the user's labels of a random effect, which must all be among its levels.
check_levels <- function(x, arg, kernel) {
  codes <- if (is.atomic(x)) level_codes(x, kernel$domain$levels) else 0L
  if (length(codes) == 0L || any(codes == 0L)) {
    stop_input(
      arg, paste0("must hold levels of `", kernel$name, "`."),
      paste0("Choose among ", enumerate(kernel$domain$levels), ".")
    )
  }
  as.double(codes)
}
