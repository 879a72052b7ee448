# Gross errors in the inputs. A true storm is the most informative row there is, so a wild input is
# an error only if the outputs refute it.

refuting_odds <- 200

# The screen of the `wild` inputs that the outputs refute, or NULL. It takes odds of 200 to 1 that
# all are errors, or that one picked at random is, so true ones are refuted in at most 1% of fits
# (Markov's inequality). A gap too wide for a true tail supplies part of those odds. Then each goes
# at even odds; or, if all are to blame, unless it has 20 to 1 for it.
refute_inputs <- function(whole, controls, wild) {
  if (is.null(wild)) {
    return(NULL)
  }
  suspects <- each_block(whole, suspect_rows, wild)
  screen <- list(wild = wild, rows = if (!is_crowded(whole, suspects)) suspects)
  pilot <- if (any(lengths(suspects) > 0L)) {
    # Without the suspects there may be too little left to fit, and so to refute them.
    tryCatch(sift_responses(whole, controls, screen), funkern_error_input = function(error) NULL)
  }
  if (is.null(pilot)) {
    return(NULL)
  }
  odds <- each_block(whole, block_error_odds, wild, expectations(pilot))
  gaps <- unlist(lapply(odds, attr, "gaps"))
  events <- do.call(rbind, lapply(odds, attr, "events"))
  all <- joint_odds(events) + min(gaps) > log(refuting_odds)
  if (all || max(events[, "odds"] + gaps) > log(refuting_odds * nrow(events))) {
    input_screen(whole, wild, Map(function(rows, odds) rows[odds > -all * log(20)], suspects, odds))
  }
}

is_crowded <- function(whole, selection) {
  sum(lengths(selection)) > sum(whole$log$counts %||% length(used_rows(whole$block))) / 2
}

# The screen of some `wild` inputs, which the rows `refuted` read. Scattered errors in a series can
# reach most of its outputs. Then they are bridged instead.
input_screen <- function(whole, wild, refuted) {
  if (!is_crowded(whole, refuted)) {
    return(list(rows = refuted, inputs = refuted))
  }
  list(wild = wild, values = unlist(each_block(whole, tamed_values, wild)))
}

# The log odds that a gap gives to an error. A bar lies halfway across its gap, whose ratio is thus
# the square of the `excess`. The first factor of 3 only made it suspect, and the outputs must
# still give 2 to 1. Under a Pareto(1.5) tail these odds average less than 1 over all fits.
gap_odds <- function(excess) log(pmin.int(pmax.int(excess^2 / 3, 1), refuting_odds / 2))

# What a pilot expects: its coefficients `theta`, a `root` of their covariance, and the variances of
# the `noise`, of the random effects' `levels` and of the `signal`; and its `dependence`.
expectations <- function(pilot) {
  job <- pilot$job
  estimate <- pilot$estimate
  root <- uncentre(job, whitened_basis(estimate$system))
  noise <- pilot_noise(pilot)
  theta <- pilot_coefficients(pilot)
  list(
    theta = theta, root = root * sqrt(estimate$variance), noise = noise,
    dependence = serial_dependence(pilot$design, theta, noise),
    levels = noise * level_share(job, estimate),
    signal = sum(estimate$theta * gram_times(job$moments, estimate$theta)) / job$moments$count
  )
}

# For runs of 1, 2, 4, ... outputs of a curve, the variance of their noise's sum over that of
# independent noise; at least 1.
serial_dependence <- function(design, theta, noise) {
  if (!design$model$operator) {
    return(1)
  }
  squares <- over_blocks(plain_view(design), block_run_squares, theta, 3 * sqrt(noise))
  pmax.int(squares / max(squares[1L], 1e-300), 1)
}

# For each of those lengths, the sum of the squared sums of residuals, which are clipped at `bound`.
block_run_squares <- function(block, theta, bound) {
  residuals <- pmin.int(pmax.int(working_residuals(block, theta), -bound), bound)
  totals <- c(0, cumsum(residuals * ((block$weight %||% 1) > 0)))
  ends <- cumsum(block$segments)
  vapply(2^(0:9), function(step) {
    firsts <- sequence.default(ceiling(block$segments / step), ends - block$segments + 1L, step)
    sum(diff(totals[c(firsts, block$size + 1L)])^2)
  }, 1)
}

# For each suspect row, the log odds that its wild input is an error, with a matrix of the `events`
# from `weigh_events()` and the odds of their `gaps`. An event is a row, a run of outputs of a
# series, or a random effect's level.
block_error_odds <- function(block, wild, expected) {
  excess <- row_excess(block, wild)
  rows <- suspect_rows(block, wild, excess)
  if (length(rows) == 0L) {
    return(NULL)
  }
  tame <- tame_block(block, wild)
  usual <- block_forward(tame, expected$theta)[rows]
  swing <- block_forward(block, expected$theta)[rows] - usual
  seen <- block$y[rows] - usual
  # An output at an end of its range has followed any swing towards that end.
  capped <- which(block$range_end[rows] * swing > 0)
  seen[capped] <- swing[capped]
  apart <- diff(c(-1L, rows)) > 1L | diff(c(0L, row_curves(block)[rows])) != 0L
  event <- if (is.null(block$segments)) last_levels(block)[rows]
  event <- if (is.null(event)) cumsum(apart) else match(event, unique(event))
  # A root of the covariance of the pilot's swings, summed with some weights within each event.
  doubt <- function(along) {
    whole <- function(x, rest) replace(rep.int(rest, block$size), rows, x)
    scores <- lapply(
      list(block, tame), cluster_scores, whole(along, 0), whole(event, max(event) + 1L),
      expected$root
    )
    (scores[[1L]] - scores[[2L]])[seq_len(max(event)), , drop = FALSE]
  }
  first <- weigh_events(seen, swing, event, doubt, expected)[event, , drop = FALSE]
  # An output that is neither usual nor as predicted is itself an error if it opposes or dwarfs a
  # sure prediction. It is then no witness, and an event with no other is condemned.
  missed <- abs(seen - swing)
  strange <- pmin.int(abs(seen), missed) > 10 * sqrt(expected$noise + expected$signal)
  sure <- pmin.int(first[, "size"], missed) > 5 * sqrt(first[, "doubt"])
  witness <- !(strange & sure & (seen * swing < 0 | abs(seen) > 10 * abs(swing)))
  events <- weigh_events(seen * witness, swing * witness, event, doubt, expected)
  odds <- events[, "odds"]
  unsettled <- event[strange & witness & missed > 3 * sqrt(first[, "if_true"] + first[, "doubt"])]
  odds[unsettled] <- pmax.int(odds[unsettled], 1e-3)
  # So is one whose output repeats the input's code.
  odds[c(setdiff(event, event[witness]), event[strange & block$y[rows] %in% tame$tamed])] <- Inf
  events[, "odds"] <- odds
  # Outputs that stir, however ill they are predicted, may be the response to a true impulse. Then
  # its gap is no evidence against it.
  calm <- c(rowsum(seen^2, event)) / (expected$noise + expected$signal) <
    qchisq(1 - 1 / refuting_odds, tabulate(event))
  gaps <- calm * gap_odds(c(tapply(excess[rows], event, max)))
  structure(odds[event], events = events, gaps = gaps)
}

# A wild input predicts a `swing` in the outputs, of some `size`. If it is true then what is `seen`
# follows, to within the noise, the pilot's `doubt` and a fifth of the swing, since no model is
# trusted further outside its data. If it is an error they vary as usual, perhaps all together. The
# `odds` are the log ratio of those two likelihoods. The unnamed columns are the root of the doubt.
weigh_events <- function(seen, swing, event, doubt, expected) {
  total <- function(x) c(rowsum(x, event))
  size <- sqrt(total(swing^2))
  along <- swing / pmax.int(size, 1e-300)[event]
  followed <- total(seen * along)
  noise <- pmax.int(total((seen - along * followed[event])^2) / tabulate(event), expected$noise)
  # The swing is as smooth as a level run of `total(along)^2` outputs, whose noise adds up.
  steps <- 1 + round(log2(pmax.int(total(along)^2, 1)))
  dependence <- expected$dependence[pmin.int(steps, length(expected$dependence))]
  noise <- pmax.int(noise, dependence * expected$noise)
  root <- sqrt(dependence) * doubt(along)
  doubt <- rowSums(root^2)
  if_true <- noise + (size / 5)^2 + expected$levels * total(along)^2
  if_error <- noise + expected$signal * total(abs(along))^2
  # Outputs that go the other way say no more than those that stay put.
  missed <- pmin.int(abs(followed - size), size)
  odds <- (missed^2 / (if_true + doubt) - followed^2 / if_error + log((if_true + doubt) / if_error))
  cbind(odds = odds / 2, size, followed, doubt, if_true, if_error, unname(root))
}

# The log odds that all the events are errors. They share the pilot's error, so true ones must agree
# with each other too. Among many, a few are noisy by chance: the densities are t with 4 df.
joint_odds <- function(events) {
  scale <- sqrt(events[, "if_true"])
  root <- events[, !nzchar(colnames(events)), drop = FALSE] / scale
  # As for one event, a miss counts for no more than the swing, or the doubt about it.
  most <- pmax.int(events[, "size"], sqrt(events[, "doubt"]))
  missed <- pmin.int(pmax.int(events[, "followed"] - events[, "size"], -most), most) / scale
  axes <- svd(root, nv = 0L)
  along <- drop(crossprod(axes$u, missed)) / (1 + axes$d^2)
  left <- missed - axes$u %*% (axes$d^2 * along)
  density <- function(z, scale) sum(dt(z, 4, log = TRUE) - log(scale))
  usual <- sqrt(events[, "if_error"])
  density(events[, "followed"] / usual, usual) - density(left, scale) +
    sum((axes$d * along)^2 + log1p(axes$d^2)) / 2
}
