# The pieces of chunked data, each prepared as the first one was.

#' Add to a blueprint what is needed to turn any piece of the data into a block
#'
#' @inheritParams flr_columns
#' @inheritParams training_block
#' @param na_action Function.
#' @noRd
piece_blueprint <- function(blueprint, prepared, frame, response, na_action) {
  for (recipe in c(list(blueprint$recipe), frame$extras_recipe)) {
    check_own_rows(recipe, chunks = TRUE)
  }
  # Gaps in later pieces are filled from a bounded sample of the first.
  sample <- spread_out(seq_len(nrow(prepared$scalars)), 500L)
  for (i in blueprint$functional) {
    if (!is.null(blueprint$specials[[i]]$curves)) blueprint$specials[[i]]$curves$training <- TRUE
  }
  c(blueprint, list(
    response = c(response[c("column", "label")], curves = is_functional(frame$values[[1L]])),
    extras = Filter(Negate(is.null), frame$extras_recipe[names(frame$extras)]),
    fold_coding = fold_coding(frame$extras$folds),
    references = lapply(prepared$curves, take_rows, sample),
    na_action = freeze_scope(c("function" = "action"), list2env(list(action = na_action)))
  ))
}

#' Turn one piece of the data into a block
#'
#' @param piece Data frame.
#' @param blueprint List from `piece_blueprint()`.
#' @noRd
flr_piece_block <- function(piece, blueprint) {
  # The fit gave the warnings of its pieces, so later readings of them do not.
  if (isTRUE(blueprint$fitted)) {
    return(suppressWarnings(flr_piece_block(piece, replace(blueprint, "fitted", FALSE))))
  }
  values <- curves_in_place(replay_variables(blueprint$recipe, piece, "data"), blueprint)
  frame <- list(
    values = values, family = blueprint$family, row_names = row_names(piece, values),
    extras = lapply(blueprint$extras, function(extra) replay_variables(extra, piece, "data")[[1L]])
  )
  response <- blueprint$response
  of_curves <- isTRUE(response$curves)
  y <- if (of_curves) {
    as_curves(values[[1L]])
  } else {
    read_response(values[[1L]], names(values)[1L], blueprint$family, blueprint$outcomes)
  }
  response$values <- if (is.matrix(y)) y[, response$column] else y
  rows <- choose_rows(frame, response, get("action", thaw_scope(blueprint$na_action)))
  used <- rows$used
  for (i in blueprint$functional) {
    if (is.null(blueprint$specials[[i]]$curves)) next
    blueprint$specials[[i]]$curves$memo <- blueprint$memo
  }
  prepared <- flr_columns(blueprint, predictor_rows(values, used), used, blueprint$references)
  fold <- fold_codes(frame$extras$folds[used], length(used), blueprint$fold_coding)
  block <- if (of_curves) {
    unit_block(prepared, frame, used, fold)
  } else {
    training_block(prepared, frame, response, used, fold)
  }
  block$row_names <- take_rows(frame$row_names, used)
  block$omitted <- length(rows$omitted)
  block
}
