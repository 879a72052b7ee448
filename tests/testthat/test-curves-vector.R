test_that("random subsetting, joining and assignment track a plain vector", {
  withr::local_seed(1)
  ids <- c(1, 2, 3, 4, 5)
  x <- numbered_curves(ids)
  for (step in 1:60) {
    fresh <- 10 * step + 0:1
    other <- numbered_curves(fresh, if (step %% 25 == 0) 2:7 else 1:4)
    at <- sample(length(ids) + 2, 2)
    switch(sample(4, 1),
      {
        at <- sample(length(ids) + 1, 6, replace = TRUE)
        x <- x[at]
        ids <- ids[at]
      },
      {
        x <- c(x, NA, other)
        ids <- c(ids, NA, fresh)
      },
      {
        x[at] <- other
        ids[at] <- fresh
      },
      {
        x[[at[1]]] <- NA
        ids[[at[1]]] <- NA
      }
    )
    expect_equal(curve_ids(x), ids)
  }
})

test_that("vector functions work on whole curves", {
  x <- setNames(numbered_curves(c(3, 1, 3, 2)), letters[1:4])
  expect_equal(curve_ids(rep(x, times = c(0, 2, 0, 1))), c(1, 1, 2))
  expect_equal(curve_ids(unique(x)), c(3, 1, 2))
  expect_equal(anyDuplicated(x), 3)
  expect_equal(order(x), c(2, 4, 1, 3))
  expect_equal(curve_ids(sort(x, decreasing = TRUE)), c(3, 3, 2, 1))
  expect_equal(lapply(split(x, c(1, 2, 2, 1)), curve_ids), list(`1` = c(3, 2), `2` = c(1, 3)))
  expect_equal(curve_ids(x[c("d", "b")]), c(2, 1))
  expect_identical(x[[1]], x[["c"]])
  expect_identical(x[], x)
  expect_named(c(x[1], z = numbered_curves(9)), c("a", "z"))
  expect_equal(rbind(x, x), c(x, x))
  expect_named(cbind(y = 1:4, x), c("y", "x"))
  expect_equal(nrow(attr(c(x[1]), "store")$values), 1)
  expect_true(all.equal(x[2:1], setNames(numbered_curves(c(1, 3)), c("b", "a"))))
  expect_type(all.equal(x, rev(x)), "character")
  expect_type(all.equal(x, 1), "character")
  length(x) <- 5
  expect_equal(unname(is.na(x)), 1:5 == 5)
  expect_equal(is.na(curves(rbind(c(NA, 1), NA))), c(FALSE, TRUE))
})

test_that("misuse is an error, never row numbers", {
  x <- numbered_curves(1:3)
  expect_input_error(x[1, 2], "one index")
  expect_input_error(x["q"], "names no curve")
  expect_input_error(x[[4]], "`i`")
  expect_input_error(x[1] <- 5, "cannot join")
  expect_input_error(x[[1]] <- x, "one curve")
  expect_input_error(sd(x), "as.matrix")
  expect_input_error(c(x, curves(1:3)), "different kinds")
  expect_input_error(c(x, curves(1:4, as.Date("2024-01-01") + 1:4)), "different kinds")
  expect_error(lm(1:3 ~ x))
})

test_that("a column survives base R", {
  a <- data.frame(key = 1:4, y = c(1, NA, 3, 4), x = numbered_curves(1:4))
  b <- data.frame(key = 5:6, y = 5:6, x = numbered_curves(5:6))
  both <- rbind(a[4:1, ], b)
  expect_equal(curve_ids(both$x), both$key)
  expect_equal(curve_ids(do.call(rbind, split(both, both$key %% 2))$x), c(4, 2, 6, 3, 1, 5))
  expect_equal(curve_ids(merge(data.frame(key = c(6, 2, 7)), both, all.x = TRUE)$x), c(2, 6, NA))
  expect_equal(merge(b["x"], both)$key, 5:6)
  expect_equal(nrow(unique(rbind(both, b))), 6)
  both[2, ] <- b[2, ]
  both$x[5] <- NA
  frame <- model.frame(y ~ x, both, subset = key > 1, na.action = na.omit)
  expect_equal(curve_ids(frame$x), c(4, 6, 6))
  expect_equal(complete.cases(data.frame(x = curves(rbind(1:2, NA)))), c(TRUE, FALSE))
  expect_output(str(a), "4 curves on 4 points")
  expect_output(print(summary(a)), "Curves *:4")
})

test_that("a column survives tibble and dplyr", {
  skip_if_not_installed("dplyr", "1.1.0")
  a <- tibble::tibble(key = 1:4, group = c(1, 2, 1, 2), x = numbered_curves(1:4))
  b <- tibble::tibble(key = 5:6, group = 1, x = setNames(numbered_curves(5:6), c("e", "f")))
  both <- dplyr::bind_rows(b, a, tibble::tibble(key = 7))
  expect_equal(curve_ids(both$x), c(5, 6, 1:4, NA))
  expect_equal(names(both$x)[1:3], c("e", "f", ""))
  expect_equal(curve_ids(dplyr::filter(both, key %% 2 == 0)$x), c(6, 2, 4))
  expect_equal(dplyr::arrange(both, x)$key, 1:7)
  joined <- dplyr::full_join(tibble::tibble(key = c(9, 2)), a, by = "key")
  expect_equal(curve_ids(joined$x), c(NA, 2, 1, 3, 4))
  expect_equal(dplyr::inner_join(b["x"], both, by = "x")$key, 5:6)
  grouped <- dplyr::group_by(a, group)
  expect_equal(curve_ids(dplyr::summarise(grouped, x = mean(x))$x), c(2, 3))
  expect_equal(curve_ids(dplyr::mutate(grouped, x = x - mean(x))$x), c(-1, -1, 1, 1))
  expect_equal(nrow(dplyr::distinct(dplyr::bind_rows(a, both), x)), 7)
  a[2, "x"] <- b[1, "x"]
  expect_equal(curve_ids(a$x), c(1, 5, 3, 4))
  expect_equal(curve_ids(vctrs::vec_c(ragged_example(), b$x)), c(1, 3, 5, 6))
  expect_output(print(a), "<curves>")
})

test_that("a wrong index is a classed error", {
  x <- numbered_curves(1:3)
  expect_input_error(x[c(-1, 1)], "`i` is not an index")
  expect_input_error(x[[1, 2]], "one index")
  expect_input_error(x[1, 2] <- x[1], "one index")
  expect_input_error(x[1:2] <- NULL, "`value`")
  x[] <- x[2]
  expect_equal(curve_ids(x), c(2, 2, 2))
})
