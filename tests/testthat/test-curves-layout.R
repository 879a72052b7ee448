layout_values <- function(n, size) matrix(round(2 + sin(seq_len(n * size)^2), 3), n)

test_that("row numbers are never values", {
  values <- layout_values(3, 4)
  nm <- c(900, 902, 904, 906)
  expected <- curves(`rownames<-`(values, c("a", "b", "c")), nm)
  wide <- data.frame(name = c("a", "b", "c"), `colnames<-`(values, nm), check.names = FALSE)
  down <- data.frame(nm, t(as.matrix(expected)), row.names = NULL)
  long <- as.data.frame(expected, long = TRUE)
  for (check in c(TRUE, FALSE)) {
    once <- function(table) round_trip(table, check.names = check, row_names = TRUE)
    for (saved in list(once, function(table) round_trip(once(table), row_names = TRUE))) {
      expect_equal(expect_silent(as_curves(saved(wide))), expected)
      expect_equal(as_curves(saved(down[4:1, ]), grid = "nm"), expected)
      expect_equal(as_curves(saved(long)), expected)
      expect_equal(as_curves(saved(long), id = "id", grid = "s"), expected)
    }
  }
  free <- round_trip(data.frame(id = 7:8, am = 1:2, pm = 3:4), row_names = TRUE)
  expect_equal(as_curves(free), curves(rbind(`7` = c(1, 3), `8` = c(2, 4))))
  expect_equal(curve_grid(from_csv("-2,-1,0,1", "1,2,3,4")), -2:1)
  expect_equal(curve_grid(from_csv(",-2,-1,0,1", "1,5,6,7,8")), -2:1)
  expect_named(as_curves(data.frame(t = 1:2, X = 1:2, Y = 3:4), grid = "t"), c("X", "Y"))
})

test_that("a grid that may run down the rows is refused", {
  values <- layout_values(10, 3)
  nm <- seq(900, 918, 2)
  tables <- list(
    data.frame("Wavelength (nm)" = nm, `colnames<-`(values, c(101, 104, 105))),
    data.frame(Wellenlaenge = nm, s = values),
    data.frame(x = nm^2, `colnames<-`(values, c("oak", "ash", "elm"))),
    data.frame(date = format(as.Date("2021-01-01") + 0:9), Oslo = values[, 1], Rome = values[, 2]),
    round_trip(`dimnames<-`(values, list(nm, c("a", "b", "c"))), row_names = TRUE),
    data.frame(time = 1:10, a = (1:10)^2, b = (1:10)^3)
  )
  for (table in tables) {
    expect_input_error(as_curves(table), "grid down the rows")
    expect_length(as_curves(table, grid = names(table)[1]), ncol(table) - 1)
    expect_length(as_curves(table, id = 1), 10)
  }
  kinetics <- data.frame(time = 1:3, `colnames<-`(t(values), nm))
  expect_message(expect_length(as_curves(kinetics), 3), "left out")
  expect_message(expect_length(as_curves(data.frame(year = 1991:2000, m = values)), 10), "left out")
  expect_length(as_curves(data.frame(a = 1:10, b = 11:20, c = 21:30)), 10)
})

test_that("a second header row is not a curve", {
  values <- layout_values(4, 5)
  table <- data.frame(id = c("", letters[1:4]), ch = rbind(seq(850, 858, 2), values))
  expect_input_error(as_curves(table), "second header row")
  expect_input_error(as_curves(table[-1]), "second header row")
  placed <- as_curves(table[-1, ], grid = unlist(table[1, -1]))
  expect_equal(unname(placed), curves(values, seq(850, 858, 2)))
  expect_input_error(from_csv("Sample,NIR,,,", "id,1,2,3,4", "a,5,7,6,8"), "two header rows")
  expect_input_error(from_csv("id,1,2", ",mV,mV", "a,1,2"), "row 1.*second header row")
  expect_input_error(from_csv("id,1,2", "a,5,6", "id,1,2", "b,7,8"), "header in row 2")
  expect_length(as_curves(data.frame(rbind(1:10 / 5, layout_values(4, 10)))), 5)
})

test_that("columns that do not belong are left out aloud, or refused", {
  values <- layout_values(10, 4)
  expect_message(x <- as_curves(data.frame(a = 1, b = 2, c = 3, d = 4, e = 5, t = values)), "a, b")
  expect_equal(bare_matrix(x), values)
  seasons <- data.frame(`colnames<-`(values, c("spring", "summer", "autumn", "winter")))
  expect_message(x <- as_curves(cbind(seasons, Total = rowSums(values))), "Total")
  expect_equal(bare_matrix(x), values)
  expect_input_error(as_curves(cbind(seasons, yield = 50 * values[, 1])), "`yield` on another")
  expect_input_error(as_curves(data.frame(a = 1, b = 2, c = 3, d = 4, y = t(1:2))), "only two")
  named <- `colnames<-`(values, c("fat", "850", "852", "854"))
  expect_input_error(curves(named), "`fat` beside")
  expect_equal(bare_matrix(as_curves(data.frame(named), value = 1:4)), values)
  expect_warning(as_curves(data.frame(t = 1:2, a = 1, Mean = 2), grid = "t"), "last column")
})

test_that("a padded id finds its curve", {
  for (as_id in list(identity, factor)) {
    long <- data.frame(id = as_id(c("a ", "a", " b", " b")), t = 1:2, v = 1:4)
    x <- as_curves(long, id = "id", grid = "t", value = "v")
    expect_equal(x[c("a ", " b")], curves(rbind(a = 1:2, b = 3:4), 1:2, "t"))
  }
  x[" b"] <- x[["a "]]
  expect_equal(curve_ids(x), c(1, 1))
})
