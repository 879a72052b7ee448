# The `panels` of `surface_panels()` as one ggplot, with a facet for each.
surface_ggplot <- function(panels, response) {
  first <- panels[[1L]]
  if (length(unique(lapply(panels, `[[`, "fixed"))) > 1L) {
    stop_input("at", "names both axes, but a ggplot has one.", "Give `s` or `t`, in two calls.")
  }
  label <- function(axis) {
    paste(unique(vapply(panels, function(panel) panel$labels[[axis]], "")), collapse = "; ")
  }
  several <- length(panels) > 1L
  plot <- if (is.null(first$fixed)) {
    marked <- stack_panels(panels, function(panel) marked_cells(panel$table))
    heat_ggplot(stack_panels(panels, tile_table), marked) +
      ggplot2::labs(x = label("s"), y = label("t")) +
      if (!several && !is.null(first$channels)) {
        ggplot2::scale_y_continuous(breaks = seq_along(first$channels), labels = first$channels)
      }
  } else {
    slices <- stack_panels(panels, function(panel) cbind(panel$table, slice = slice_names(panel)))
    slices_ggplot(slices, first, label(first$fixed)) +
      ggplot2::labs(x = label(first$along), y = "Effect")
  }
  plot + (if (several) ggplot2::facet_wrap("term", scales = "free")) + ggplot2::labs(
    title = if (several) paste("Effects on", response) else first$main,
    caption = surface_caption(first)
  )
}

# A heat map's table with the edges of its cells.
tile_table <- function(panel) {
  table <- panel$table
  for (axis in c("s", "t")) {
    grid <- unique(table[[axis]])
    edges <- cell_edges(grid)
    place <- match(table[[axis]], grid)
    table[paste0(axis, c("_from", "_to"))] <- list(edges[place], edges[place + 1L])
  }
  table
}

heat_ggplot <- function(tiles, marked) {
  limit <- heat_limit(tiles$estimate)
  cells <- column_mapping(
    xmin = "s_from", xmax = "s_to", ymin = "t_from", ymax = "t_to", fill = "estimate"
  )
  ggplot2::ggplot(tiles, column_mapping(x = "s", y = "t")) +
    ggplot2::geom_rect(cells) +
    ggplot2::geom_point(data = marked, size = 0.2, colour = mark_colours(marked, limit)) +
    ggplot2::scale_fill_gradientn(
      name = "Effect", colours = heat_colours(), limits = c(-limit, limit), na.value = masked_colour
    )
}

slices_ggplot <- function(table, panel, title) {
  colours <- line_colours(nlevels(table$slice))
  limits <- column_mapping(ymin = "lower", ymax = "upper", fill = "slice")
  ggplot2::ggplot(table, column_mapping(x = panel$along)) +
    (if (!is.null(panel$band)) {
      list(
        ggplot2::geom_ribbon(limits, alpha = 0.2, na.rm = TRUE),
        ggplot2::scale_fill_manual(name = title, values = colours)
      )
    }) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey45", linetype = 3L) +
    ggplot2::geom_line(column_mapping(y = "estimate", colour = "slice"), na.rm = TRUE) +
    ggplot2::scale_colour_manual(name = title, values = colours)
}
