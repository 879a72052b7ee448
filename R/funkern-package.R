#' funkern: slope functions and operator kernels from curves
#'
#' `flr()` regresses a number, a count, a case or a curve on curves. `learn_kernel()` estimates the
#' kernel of an operator from its inputs and outputs. Both tune themselves and resist heavy-tailed
#' noise.
#'
#' @section Options:
#' `funkern.threads` is the number of threads that passes over the data may use. The default is 2,
#' or 1 if the environment variable `OMP_NUM_THREADS` or `OMP_THREAD_LIMIT` is 1. A forked process
#' always uses one.
#'
#' @section Conditions:
#' Errors inherit from `funkern_error` and warnings from `funkern_warning`. The field `arg` of an
#' error holds the name of the argument at fault.
#'
#' @useDynLib funkern, .registration = TRUE
#' @import stats
#' @keywords internal
"_PACKAGE"
