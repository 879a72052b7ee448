# The scores of a cross-validation, its print and its plots.

# One line of metrics for a `table` of `observed`, `predicted`, `weight` and `repetition`.
prediction_metrics <- function(table, fit) {
  table <- table[!is.na(table$predicted) & table$weight > 0, ]
  average <- function(x) weighted.mean(x, table$weight)
  error <- table$predicted - table$observed
  square <- average(error^2)
  variance <- average(about_mean(table, fit)^2)
  count <- nrow(table) / max(table$repetition, 1L)
  metrics <- data.frame(
    rmse = sqrt(square), mae = average(abs(error)), bias = average(error),
    r2 = 1 - square / variance, rpd = sqrt(variance * count / (count - 1) / square)
  )
  if (!is.null(fit$design$model$family)) {
    metrics$deviance <- mean(family(fit)$dev.resids(table$observed, table$predicted, table$weight))
    if (is_binomial(fit$design$model$family)) metrics$auc <- area_under_roc(table)
  }
  metrics[!vapply(metrics, is.finite, NA)] <- NA_real_
  metrics
}

# The observed values less their mean, which for a response of curves is a curve.
about_mean <- function(table, fit) {
  if (is.null(table[["t"]]) || nrow(table) == 0L) {
    return(table$observed - weighted.mean(table$observed, table$weight))
  }
  basis <- spline_columns(varying_domain(fit$response$axis), as.double(table[["t"]]))
  lm.wfit(basis, table$observed, table$weight)$residuals
}

# The chance that a success outranks a failure, with ties counting a half. A share of several trials
# is so many of each.
area_under_roc <- function(table) {
  counts <- rowsum(table$weight * cbind(table$observed, 1 - table$observed), table$predicted)
  sum(counts[, 1L] * (cumsum(counts[, 2L]) - counts[, 2L] / 2)) / prod(colSums(counts))
}

# Join the results of `run_trial()`, which are named if there are `several`.
new_validation <- function(results, several) {
  responses <- if (several) names(results) else results[[1L]]$response
  joined <- function(part) {
    tables <- setNames(lapply(results, `[[`, part), responses)
    if (several) stack_tables(tables) else `rownames<-`(tables[[1L]], NULL)
  }
  structure(
    list(
      predictions = joined("predictions"), metrics = `rownames<-`(joined("metrics"), responses),
      scheme = unique(vapply(results, `[[`, "", "scheme")),
      clean_rmse = unlist(setNames(lapply(results, `[[`, "clean_rmse"), responses)),
      notes = unlist(setNames(lapply(results, `[[`, "note"), responses))
    ),
    class = "funkern_validation"
  )
}

# The predictions of each response.
validation_tables <- function(x) {
  responses <- rownames(x$metrics)
  split(x$predictions, factor(x$predictions[["response"]] %||% responses, responses))
}

#' @rdname cross_validate
#' @param x,object A result of `cross_validate()`.
#' @param digits A whole number of significant digits.
#' @param ... For `plot()`, graphical parameters for each panel's frame.
#' @export
print.funkern_validation <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  digits <- check_digits(digits)
  repeats <- max(x$predictions$repetition)
  cat(
    "Cross-validation in ", paste(x$scheme, collapse = "; "),
    if (repeats > 1L) paste(", repeated", repeats, "times"), "\n\n",
    sep = ""
  )
  tables <- validation_tables(x)
  count <- function(flags) vapply(tables, function(table) round(sum(flags(table)) / repeats), 1)
  scored <- count(function(table) !is.na(table$predicted))
  print(cbind(n = scored, x$metrics[names(x$metrics) != "response"]), digits = digits)
  aside <- count(function(table) table$set_aside)[names(x$clean_rmse)]
  writeLines(wrap_lines(sprintf(
    "The scores of %s include %s that the fit set aside; the rest have an rmse of %s.",
    names(aside), counted(aside, "value"), format_each(x$clean_rmse, digits)
  )))
  writeLines(wrap_lines(sprintf("%s: %s", names(x$notes), x$notes)))
  invisible(x)
}

#' @rdname cross_validate
#' @export
plot.funkern_validation <- function(x, ...) {
  tables <- validation_tables(x)
  if (length(tables) > 1L) {
    old <- share_page(length(tables))
    on.exit(graphics::par(old))
  }
  for (response in names(tables)) {
    table <- tables[[response]]
    kept <- table[!table$set_aside, ]
    scatter_rows(spread_cases(kept$observed), kept$predicted, logical(nrow(kept)), list(
      main = validation_titles(x)[[response]], xlab = paste("Observed", response),
      ylab = paste("Predicted", response)
    ), ..., aside = table[table$set_aside, c("observed", "predicted")])
    if (!are_cases(kept$observed)) graphics::abline(0, 1, col = "grey25")
  }
  invisible(x)
}

# A title gives the score of the points that are drawn.
validation_titles <- function(x) {
  responses <- rownames(x$metrics)
  scores <- setNames(paste("RMSE", format_each(x$metrics$rmse)), responses)
  scores[names(x$clean_rmse)] <- sprintf("RMSE %s (dots)", format_each(as.double(x$clean_rmse)))
  auc <- x$metrics[["auc"]]
  scores[which(!is.na(auc))] <- paste("AUC", format_each(as.double(auc[!is.na(auc)])))
  setNames(paste0(responses, ": held-out ", scores), responses)
}

are_cases <- function(observed) all(observed %in% 0:1)

# Single cases would lie on two lines, so they are spread by steps of the golden ratio.
spread_cases <- function(observed) {
  observed + are_cases(observed) * ((seq_along(observed) * 0.618034) %% 1 - 0.5) / 4
}

#' @rdname cross_validate
#' @exportS3Method ggplot2::autoplot
autoplot.funkern_validation <- function(object, ...) { # nolint: object_name.
  check_no_dots(...)
  titles <- validation_titles(object)
  table <- object$predictions[!is.na(object$predictions$predicted), ]
  table$response <- factor(table[["response"]] %||% names(titles), names(titles))
  cases <- are_cases(table$observed)
  table$observed <- spread_cases(table$observed)
  # An infinite value is drawn at the panel's edge.
  for (name in c("observed", "predicted")) {
    kept <- replace(table[[name]], table$set_aside, NA)
    limit <- function(end) ave(kept, table$response, FUN = function(x) end(x, na.rm = TRUE))
    table[[name]][table[[name]] > limit(max)] <- Inf
    table[[name]][table[[name]] < limit(min)] <- -Inf
  }
  ggplot2::ggplot(table, column_mapping(x = "observed", y = "predicted", shape = "set_aside")) +
    (if (!cases) ggplot2::geom_abline(colour = "grey25")) +
    ggplot2::geom_point(colour = line_colours(1L), alpha = 0.8) +
    ggplot2::scale_shape_manual(
      NULL, values = c("FALSE" = 16L, "TRUE" = 4L), breaks = TRUE, labels = "Set aside",
      guide = if (any(table$set_aside)) "legend" else "none"
    ) +
    ggplot2::facet_wrap("response", scales = "free", labeller = ggplot2::as_labeller(titles)) +
    ggplot2::labs(x = "Observed", y = "Predicted")
}
