from_long <- function(table) as_curves(table, id = "id", grid = "t", value = "y")

test_that("a long table gives the same curves in any order and with any kind of id or grid", {
  withr::local_seed(1)
  values <- matrix(rnorm(600 * 3), 600)
  values[2, 3] <- NA
  days <- as.Date("2024-02-28") + 0:2
  grids <- list(1:3, days, format(days), as.POSIXct(days), paste0("X", 1:3), factor(c(8, 9, 10)))
  numbers <- list(1:3, days, days, as.POSIXct(days), 1:3, 8:10)
  ids <- list(1:600, paste0("s", 1:600), factor(600:1, 600:1), 1:600 / 2)
  for (k in seq_along(grids)) {
    id <- ids[[k %% 4 + 1]]
    table <- data.frame(id = id[row(values)], t = grids[[k]][col(values)], y = c(values))
    expected <- setNames(curves(values, numbers[[k]]), id)
    expect_equal(from_long(table[sample(nrow(table)), ]), expected)
  }
})

test_that("scattered points keep their own grids, and rounding does not split a point", {
  table <- data.frame(id = c(2, 1, 1, 2, 1, 3), t = c(3, 4, 0:2, 0) / 4, y = c(5, 2, 1, 3, 4, NA))
  expect_equal(unname(from_long(table)), unname(c(ragged_example(), NA)))
  rounded <- data.frame(id = c("a", "b ", "b", ""), t = c(0.3, 0.1 + 0.2, 1, NA), y = c(1:3, NA))
  expect_equal(bare_matrix(from_long(rounded)), rbind(c(1, NA), 2:3))
  split <- data.frame(id = c("ANNA", "Anna", "Anna"), t = 1:3, y = 0)
  expect_warning(from_long(split), class = "funkern_warning_ids")
  expect_message(from_long(data.frame(id = c("b", "a"), t = 1, y = 1:2)), "sorted by `id`")
})

test_that("faults in a long table are located", {
  table <- data.frame(id = c("a", "a", "b", "a"), t = c(1, 2, 1, 2), y = 1:4)
  expect_input_error(from_long(table), "`id` \"a\" at `t` 2, in rows 2, 4")
  scattered <- data.frame(id = c(1:5, 5), t = c(1:5, 5), y = 0)
  expect_input_error(from_long(scattered), "rows 5, 6")
  expect_input_error(from_long(transform(table, t = c(1, NA, 2, 3))), "`t` in row 2")
  expect_input_error(from_long(transform(table, id = c(1, 2, NA, 3))), "`id` in row 3")
  expect_input_error(from_long(transform(table, y = c(1, 2, "n/a", 3))), "row 3, column `y`")
  expect_input_error(from_long(transform(table, t = "01/02/2024")), "as.Date")
  expect_input_error(from_long(transform(table[1:3, ], y = Inf)), "infinite")
  expect_input_error(from_long(transform(table, id = 1i)), "plain column")
  expect_input_error(from_long(table[0, ]), "no rows")
  expect_input_error(as_curves(table, id = "id", grid = "t", value = "t"), "`value`")
})

test_that("ids that differ only in their blanks get a warning", {
  table <- data.frame(id = c("St Ann", "St Ann", "St\u00a0Ann"), t = 1:3, y = 0)
  expect_warning(from_long(table), class = "funkern_warning_ids")
})
