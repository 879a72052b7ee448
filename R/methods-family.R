#' @rdname funkern-families
#' @param object A fit from [flr()] or [learn_kernel()].
#' @param ... Not used.
#' @usage \method{family}{funkern_fit}(object, ...)
#' @export
family.funkern_fit <- function(object, ...) {
  object <- check_fit(object)
  family <- object$design$model$family
  if (is.null(family)) gaussian() else glm_family(family, object$state$loss$law$excess)
}
