test_that("headers give the grid, as read.csv() leaves them or not", {
  headers <- list(
    "850,850.5,852" = c(850, 850.5, 852), "850 nm,852 nm,854 nm" = c(850, 852, 854),
    "4000 cm-1,3998 cm-1,3996 cm-1" = c(3996, 3998, 4000), "-1.5,0,2" = c(-1.5, 0, 2),
    "CO2_1,CO2_2,CO2_10" = c(1, 2, 10), "band-1,band-2,band-3" = 1:3, "t-1,t0,t1" = -1:1,
    "1e-04,0.01,1" = c(1e-4, 0.01, 1), "10,1e+05,1e+06" = c(10, 1e5, 1e6),
    "00:00,00:30,01:00" = c(0, 0.5, 1), "1970-01-02,1970-01-03,1970-02-01" = c(1, 2, 31),
    "1970-01-01 00:01,1970-01-01 00:02,1970-01-01 01:00" = c(60, 120, 3600),
    "jan,feb,mar" = c(0, 0.5, 1)
  )
  for (header in names(headers)) {
    for (check in c(TRUE, FALSE)) {
      x <- from_csv(header, "1,2,3", options = list(check.names = check))
      expect_equal(curve_grid(x), headers[[header]], label = header)
    }
  }
  expect_equal(curve_about(from_csv("850 nm,852 nm", "1,2"))$label, "nm")
  expect_equal(curve_grid(as_curves(data.frame(X = diag(3)))), 1:3)
  expect_equal(from_csv("a1,a10,a2", "1,3,2"), curves(1:3, c(1, 2, 10), "a"))
  expect_warning(from_csv("a22,a23,a0", "1,2,3"), class = "funkern_warning_grid")
})

test_that("ids, other columns, empty rows and padding are told from values", {
  expect_message(x <- from_csv("name,fat,3,2,1,,", "a,9,1,2,3,,", ",,,,,,", "b,8,4,,6,,"), ": fat")
  expect_equal(bare_matrix(x), rbind(3:1, NA, c(6, NA, 4)))
  expect_named(x, c("a", "", "b"))
  expect_equal(bare_matrix(from_csv("ID,am,pm", "7,1,2")), rbind(1:2))
  expect_warning(from_csv("id,1,2", "a,1,2", "Total,5,2"), class = "funkern_warning_ids")
  expect_message(summed <- from_csv("id,1,2", "a,1,2", "b,3,5", "Total,4,7"), "left out")
  expect_identical(summed, from_csv("id,1,2", "a,1,2", "b,3,5"))
  expect_named(from_csv(",1,2", "7,1,2"), "7")
  table <- data.frame(p = factor(c("10", "20")), key = 8:9, q = c(" 3", ""), r = 5:6)
  picked <- as_curves(table, grid = c(2, 4), id = "key", value = c("p", "q"))
  expect_equal(as.matrix(picked), rbind(`8` = c(`2` = 10, `4` = 3), `9` = c(20, NA)))
  expect_equal(as_curves(data.frame(m = I(diag(2)))), curves(diag(2)))
})

test_that("a table may have a column per curve", {
  table <- data.frame(nm = c(3, 1, NA, 2), a = c(30, 10, NA, 20), b = c(6, 4, NA, 5))
  expect_equal(as_curves(table, grid = "nm"), curves(rbind(a = 1:3 * 10, b = 4:6), 1:3))
  expect_input_error(as_curves(table[c(1, 1), ], grid = "nm"), "`id` column")
})

test_that("misread files are errors that name the cell and the remedy", {
  expect_input_error(from_csv("1,2", "1,2", "3,n/a"), "\"n/a\" in row 2, column `X2`.*na.strings")
  expect_input_error(from_csv("1,2", "\"1,5\",2"), "dec = ")
  expect_input_error(from_csv("1;2", "1;2"), "read.csv2")
  expect_input_error(from_csv("Spectra,,,", "id,1,2,3", "a,4,5,6"), "title")
  expect_input_error(from_csv("1,2", "1,Inf"), "infinite value in row 1, at grid point 2")
  expect_input_error(from_csv("2,4,4,6", "1,2,3,4"), "`X4.1`")
  expect_input_error(from_csv("-3,-2,-1", "1,2,3"), "negative")
  expect_input_error(from_csv("10,2O,30,40", "1,2,3,4"), "`X2O`")
  expect_input_error(from_csv("id,t,y", "1,1,5", "1,2,6"), "long table")
  expect_input_error(as_curves(data.frame(a = 1), value = "b"), "not a column")
  expect_input_error(as_curves(data.frame(a = 1, b = 2), id = c("a", "b")), "one column")
  expect_input_error(as_curves(data.frame()), "no column")
  expect_input_error(as_curves(data.frame(a = 1, b = Sys.Date())), "Date values in column `b`")
})

test_that("a table with two runs of numbered columns is not cut down to one", {
  days <- sprintf("%s%02d", rep(c("nir", "mir"), c(31, 28)), c(1:31, 1:28))
  table <- as.data.frame(matrix(1:118, 2, dimnames = list(NULL, days)))
  expect_refusal(as_curves(table), "two runs of numbered columns, from `nir01` and `mir01`")
  expect_equal(curve_grid(as_curves(table, grid = 1:59)), 1:59)
  expect_equal(curve_grid(as_curves(table, value = 32:59)), 1:28)
  expect_message(x <- as_curves(cbind(y1 = 1, y2 = 2, table[1:31])), "y1, y2")
  expect_equal(curve_grid(x), 1:31)
})

test_that("a long table without its grid column is refused", {
  expect_input_error(as_curves(ChickWeight, id = "Chick", value = "weight"), "long table")
})

test_that("the remedy for a wrong separator is not lost behind a whole line of the file", {
  table <- read.csv(text = rep(paste(1:500, collapse = ";"), 2))
  wide <- expect_input_error(as_curves(table), "read.csv2")
  long <- expect_input_error(as_curves(table, id = "id", grid = "t"), "`sep`")
  expect_lt(max(nchar(c(wide$message, long$message))), 300)
})
