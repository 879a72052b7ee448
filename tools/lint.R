# lintr on all the R code. Run by tools/lint.sh, which installs funkern first so that lintr can see
# the package's own functions.

#' Lint files with the settings in .lintr
#'
#' @param folders Character vector.
#' @param ignore Character vector of linters whose findings are dropped.
lint_folders <- function(folders, ignore = character()) {
  files <- list.files(folders, "[.](R|Rmd)$", full.names = TRUE, recursive = TRUE)
  found <- unlist(lapply(files, lintr::lint), recursive = FALSE)
  Filter(function(lint) !lint$linter %in% ignore, found)
}

# Scripts and tests share functions through source() and helper files, which lintr cannot follow.
scripts <- c("tests", "bench", "tools", "data-raw", "vignettes", ".ci")
lints <- c(lint_folders("R"), lint_folders(scripts, ignore = "object_usage_linter"))
# One vignette shows other packages' calls as comments.
lints <- Filter(function(lint) {
  lint$linter != "commented_code_linter" || basename(lint$filename) != "other-packages.Rmd"
}, lints)
for (lint in lints) {
  file <- sub(paste0(getwd(), "/"), "", lint$filename, fixed = TRUE)
  cat(sprintf("%s:%d: [%s] %s\n", file, lint$line_number, lint$linter, lint$message))
}
quit(status = as.integer(length(lints) > 0))
