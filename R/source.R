# The source of a fit's data is memory, chunks, or chunks on workers. The stages reach it only by
# summing a small summary over its blocks.

# Sum `fn(block, ...)`, which gives numbers or nested lists of them, over a view's ready blocks.
over_blocks <- function(view, fn, ...) {
  if (is.null(view$block)) {
    return(over_chunks(view, fn, ...))
  }
  if (view$block$size > 1e5) show_progress(view$log)
  fn(view$block, ...)
}

# Sum a function of each chunk's block, here or on the plan's workers. The first pass sends chunks
# one by one, so that a failure can be traced to its chunk. Later ones send each worker one share.
over_chunks <- function(view, fn, ...) {
  design <- view$design
  pieces <- design$chunks$pieces
  index <- seq_len(design$chunks$n)
  workers <- if (isTRUE(design$chunks$local)) 1L else plan_workers()
  design$chunks <- NULL
  # What preparing one chunk learns of all, it may keep here for later passes.
  design$blueprint$memo <- view$log
  shares <- if (workers == 1L || is.null(view$log$marks)) index else index %% workers
  shares <- unname(split(index, shares))
  marks <- matrix(0, 3L, length(index))
  about <- vector("list", length(index))
  settings <- c(view$settings, list(before = cumsum(c(0, view$log$counts))))
  sums <- NULL
  for (batch in split(shares, (seq_along(shares) - 1L) %/% workers)) {
    show_progress(view$log, batch[[1L]][1L], length(index))
    pending <- lapply(batch, function(share) {
      own <- if (is.function(pieces)) pieces else replace(pieces, -share, list(NULL))
      in_chunk(share, submit(sum_share, list(share, own, design, settings, fn, ...), workers))
    })
    for (k in seq_along(batch)) {
      result <- in_chunk(batch[[k]], pending[[k]]())
      marks[, batch[[k]]] <- result$marks
      about[batch[[k]]] <- result$about
      sums <- add_sums(sums, result$sums)
    }
  }
  check_marks(marks, view$log)
  if (is.null(view$log$counts)) check_whole_groups(lapply(about, `[[`, "groups"))
  view$log$counts <- vapply(about, function(block) sum(block$count), 1)
  sums
}

# Sum a function over some of the chunks. It gives the `sums`; `marks`, the `block_marks()` of each
# chunk, end to end; and `about` each, its `count` of used rows and, on the first pass, the labels
# of its `groups`.
sum_share <- function(share, pieces, design, settings, fn, ...) {
  result <- list(sums = NULL, marks = NULL)
  for (i in share) {
    block <- chunk_block(design, i, load_chunk(list(pieces = pieces), i))
    result$marks <- c(result$marks, if (is.null(block)) numeric(3L) else block_marks(block))
    groups <- if (length(settings$before) == 1L) attr(block$group, "labels")
    about <- if (!is.null(block)) list(count = length(used_rows(block)), groups = groups)
    result$about <- c(result$about, list(about))
    if (is.null(block)) next
    block$before <- settings$before[i]
    result$sums <- add_sums(result$sums, in_chunk(i, fn(ready_block(block, settings), ...)))
  }
  result
}

# Checksums of a block's responses, its weights and a sample of its columns.
block_marks <- function(block) {
  columns <- lapply(block$columns, function(set) spread_sample(set$values %||% set$series, 2003L))
  c(sum(abs(block$y)), sum(block$weight %||% block$size), sum(abs(as.double(unlist(columns)))))
}

# Refuse a group that lies in several chunks, each of which would count it as a group of its own.
check_whole_groups <- function(labels) {
  chunk <- rep.int(seq_along(labels), lengths(labels))
  labels <- unlist(lapply(labels, as.character))
  again <- labels[anyDuplicated(labels)]
  if (length(again)) {
    stop_input(
      "groups",
      paste0("has the group ", again, " in chunks ", enumerate(chunk[labels == again]), "."),
      "Keep each group in one chunk, as by splitting on it, and give each a label of its own.",
      class = c("groups", "chunk")
    )
  }
}

# Refuse chunks that changed since the first pass.
check_marks <- function(marks, log) {
  log$marks <- log$marks %||% marks
  changed <- which(colSums(abs(marks - log$marks) > 1e-10 * log$marks) > 0)
  if (length(changed)) {
    stop_input(
      "chunks", paste0("gave other data for chunk ", enumerate(changed), " than it did before."),
      "The function must return the same piece each time: seed it if it draws random numbers.",
      class = "chunk"
    )
  }
}

# Show where a long fit has got to, in interactive use.
show_progress <- function(log, chunk = 1L, chunks = 1L) {
  log$passes <- log$passes + (chunk == 1L)
  log$started <- log$started %||% proc.time()[[3L]]
  if (interactive() && proc.time()[[3L]] - log$started > 2) {
    place <- if (chunks > 1L) paste0(", chunk ", chunk, " of ", chunks)
    message(formatC(paste0("Pass ", log$passes, place), width = -40L), "\r", appendLF = FALSE)
  }
}

# Add two summaries of the same shape.
add_sums <- function(a, b) {
  if (is.null(a) || is.null(b)) a %||% b else if (is.list(a)) Map(add_sums, a, b) else a + b
}
