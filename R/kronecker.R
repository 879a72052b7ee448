# Functions on the product of two grids, with the first varying fastest.

# The `s` and `t` of each point on the product of two grids.
grid_pairs <- function(s, t) list(s = rep(s, length(t)), t = rep(t, each = length(s)))

# Surfaces on the nodes, a column each, with the matrix `by_s` applied along s and `by_t` along t.
along_sides <- function(x, by_s, by_t) {
  count <- ncol(x)
  swap <- function(x, first, second) aperm(`dim<-`(x, c(first, second, count)), c(2L, 1L, 3L))
  x <- fast_times(by_t, matrix(swap(x, ncol(by_s), ncol(by_t)), ncol(by_t)))
  x <- fast_times(by_s, matrix(swap(x, nrow(by_t), ncol(by_s)), ncol(by_s)))
  `dim<-`(x, c(nrow(by_s) * nrow(by_t), count))
}

# The products of the columns `first` of one side's functions with `second` of the other's.
side_products <- function(s, t, first, second) .Call(ffi_side_products, s, t, first, second)

# The `count` products of lowest frequency, of two sides' functions in order of theirs.
lowest_products <- function(s, t, count) {
  pairs <- grid_pairs(seq_len(ncol(s)), seq_len(ncol(t)))
  kept <- utils::head(order(pairs$s^2 + pairs$t^2), count)
  side_products(s, t, pairs$s[kept], pairs$t[kept])
}
