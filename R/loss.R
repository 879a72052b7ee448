# The stages and inference see a loss only through its working residuals and weights. A fit is then
# near the least-squares fit to the working response: the fitted values plus those residuals.

# A loss: its `kind` in src/loss.c, the size `gamma` at which it clips, and its mean `curvature`.
# `outliers` says whether points or whole curves are clipped.
new_loss <- function(gamma = Inf, outliers = "points", curvature = 1) {
  kind <- if (gamma == Inf) "squared" else if (outliers == "curves") "huber_curves" else "huber"
  list(kind = kind, gamma = gamma, curvature = curvature, damping = 1)
}

# The memory of src/ffi_loss.c, for a block from `ready_block()`.
loss_memory <- function(block) {
  block$latest$memory %||%
    assign("memory", numeric(block_width(block) + 2 * block$size), block$latest)
}

# A value of src/loss.h for each row.
loss_rows <- function(block, theta, loss, what) {
  wanted <- match(what, c("score", "curvature", "size", "spread")) - 1L
  .Call(ffi_loss_rows, block, loss_memory(block), theta, loss, wanted)
}

# Each row's working residual: the loss's score over its mean curvature.
working_residuals <- function(block, theta, loss = new_loss()) {
  loss_rows(block, theta, loss, "score") / loss$curvature
}

# Each row's curvature. A clipped point has none, and gets `damping` times score / residual.
working_weights <- function(block, theta, loss, damping = 1) {
  loss$damping <- damping
  loss_rows(block, theta, loss, "curvature")
}

# The share of each row's residual that clipping leaves.
clipping_weights <- function(block, theta, loss) {
  pmin.int(loss$gamma / abs(loss_rows(block, theta, loss, "size")), 1)
}

# Each row's working residual, were none clipped.
plain_residuals <- function(block, theta, loss) {
  if (loss$kind != "family") {
    return(working_residuals(block, theta))
  }
  loss$gamma <- Inf
  # The weights cancel, unless they are zero.
  block[c("weight", "prior")] <- NULL
  loss_rows(block, theta, loss, "score") / loss_rows(block, theta, loss, "curvature")
}

# Each row's linear predictor, with a family's offset.
block_predictor <- function(block, theta) block_forward(block, theta) + (block$offset %||% 0)

# The columns' products with the weighted working residuals, which are never formed.
block_score <- function(block, theta, loss) {
  .Call(ffi_loss_score, block, loss_memory(block), theta, loss) / loss$curvature
}

# The histogram of src/residuals.h, of the sizes that the loss compares with gamma.
block_histogram <- function(block, theta, loss) {
  .Call(ffi_loss_histogram, block, loss_memory(block), theta, loss)
}
