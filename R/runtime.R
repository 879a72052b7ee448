# The process that may start threads, and the widest instruction set allowed (2 is AVX-512).
process <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  process$id <- if (!is_fork()) Sys.getpid()
  process$instruction_set <- 2L
}

# Was this process forked from a running one? R has no public test, but Linux keeps PF_FORKNOEXEC
# (0x40) in the 7th field after the command's name: see proc(5). Clang's OpenMP survives a fork.
is_fork <- function(status = "/proc/self/stat") {
  if (file.access(status, 4L) != 0L) {
    return(FALSE)
  }
  fields <- strsplit(sub(".*[)] ", "", readLines(status, 1L), useBytes = TRUE), " ")[[1L]]
  isTRUE(as.double(fields[7L]) %/% 0x40 %% 2 == 1)
}

# The thread count and instruction set for a pass in C. A fork gets one thread, since GNU OpenMP
# would wait for ever for those that any package started in its parent.
runtime <- function() {
  threads <- getOption("funkern.threads")
  if (!is.null(threads)) {
    threads <- as.integer(check_number(threads, "options(funkern.threads)", 1, 256, whole = TRUE))
  }
  forked <- !identical(Sys.getpid(), process$id)
  c(if (forked) 1L else threads %||% default_threads(), process$instruction_set)
}

# Two, CRAN's limit, unless OpenMP's variables allow only one. In a list, the first entry counts.
default_threads <- function() {
  limits <- Sys.getenv(c("OMP_NUM_THREADS", "OMP_THREAD_LIMIT"), names = FALSE)
  if (any(nzchar(limits)) && any(grepl("^ *1 *(,|$)", limits, perl = TRUE))) 1L else 2L
}

# The same as `runtime()`, for work that never uses threads.
serial_runtime <- function() c(1L, process$instruction_set)
