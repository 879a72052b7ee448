#include "ffi_block.h"
#include "ffi_engine.h"
#include "nodes.h"

/* A list of `left` and `share`, among so many nodes. */
static node_places read_places(SEXP places, int nodes) {
  const int points = ffi_short_length(ffi_field(places, "left"), "left");
  const node_places at = {points, ffi_integers(ffi_field(places, "left"), points, "left"),
                          ffi_doubles(ffi_field(places, "share"), points, "share")};
  for (int j = 0; j < points; j++) {
    if (at.left[j] < 1 || at.left[j] > nodes - (at.share[j] != 0)) {
      ffi_refuse("left");
    }
  }
  return at;
}

/* A matrix with `cols` columns, or with any number if that is negative. */
static matrix read_values(SEXP x, int cols) {
  int rows = 0, found = 0;
  const double *values = ffi_matrix(x, &rows, &found, "values");
  if (cols >= 0 && found != cols) {
    ffi_refuse("values");
  }
  return as_matrix(values, rows, found);
}

SEXP ffi_interpolate(SEXP x, SEXP places) {
  const matrix values = read_values(x, -1);
  const node_places at = read_places(places, values.rows);
  SEXP out = Rf_allocMatrix(REALSXP, at.points, values.cols);
  nodes_interpolate(at, values, REAL(out));
  return out;
}

SEXP ffi_cubic(SEXP nodes, SEXP x, SEXP bends, SEXP at) {
  const matrix values = read_values(x, -1);
  if (values.rows < 2) {
    ffi_refuse("values");
  }
  const int count = ffi_short_length(at, "at");
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, count, values.cols));
  nodes_cubic(ffi_doubles(nodes, values.rows, "nodes"), values,
              ffi_doubles(bends, Rf_xlength(x), "bends"), ffi_doubles(at, count, "at"),
              (size_t)count, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_node_means(SEXP x, SEXP places, SEXP cells, SEXP weights, SEXP settings) {
  const runtime host = ffi_runtime(settings);
  const int nodes = ffi_short_length(weights, "weights");
  const node_places at = read_places(places, nodes);
  const matrix values = read_values(x, at.points);
  SEXP out = PROTECT(ffi_new_matrix(values.rows, nodes));
  nodes_average(&host, at, values, ffi_doubles(cells, at.points, "cells"),
                ffi_doubles(weights, nodes, "weights"), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_node_detail(SEXP x, SEXP places, SEXP means, SEXP residuals, SEXP weight) {
  const int nodes = read_values(means, -1).cols;
  const node_places at = read_places(places, nodes);
  const matrix values = read_values(x, at.points);
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, 3, at.points));
  nodes_detail(at, values, ffi_doubles(means, (R_xlen_t)values.rows * nodes, "means"),
               ffi_doubles(residuals, values.rows, "residuals"),
               ffi_doubles(weight, values.rows, "weight"), REAL(out));
  UNPROTECT(1);
  return out;
}
