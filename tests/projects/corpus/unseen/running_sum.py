"""The cumulative sum along an axis, optionally exclusive or reversed; integers wrap."""

import numpy as np

DECLARATION = """
types: {T: [int32, int64, float32]}
inputs: {x: "T[*dims]"}
attrs: {axis: int = 0, exclusive: bool = false, reverse: bool = false}
require: {axis_in_range: -len(dims) <= axis < len(dims)}
let: {a: axis % len(dims)}
outputs: {y: "T[*dims]"}
"""
INCLUDES = ['"opwright/kernel/element.h"']
KERNEL = """
template <class T>
T Add(T left, T right) {
  return static_cast<T>(Wrapping(left) + Wrapping(right));
}

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  if (args.x.size() == 0) return Ok();
  const int64_t n = args.dims[args.a];
  int64_t outer = 1, inner = 1;
  for (int64_t d = 0; d < args.a; ++d) outer *= args.dims[d];
  for (int64_t d = args.a + 1; d < args.x.rank(); ++d) inner *= args.dims[d];
  const int64_t step = attrs.reverse ? -inner : inner;
  for (int64_t o = 0; o < outer; ++o) {
    int64_t at = (o * n + (attrs.reverse ? n - 1 : 0)) * inner;
    for (int64_t j = 0; j < inner; ++j) args.y[at + j] = attrs.exclusive ? T{0} : args.x[at + j];
    for (int64_t i = 1; i < n; ++i) {
      at += step;
      const int64_t from = attrs.exclusive ? at - step : at;
      for (int64_t j = 0; j < inner; ++j) {
        args.y[at + j] = Add(args.y[at - step + j], args.x[from + j]);
      }
    }
  }
  return Ok();
}
"""


def reference(x, axis, exclusive, reverse):
    if x.size == 0:
        return x.copy()
    lanes = np.moveaxis(x, axis, 0)
    if reverse:
        lanes = lanes[::-1]
    if exclusive:
        lanes = np.concatenate([np.zeros_like(lanes[:1]), lanes[:-1]])
    with np.errstate(all="ignore"):
        y = np.cumsum(lanes, 0, dtype=x.dtype)
    return np.moveaxis(y[::-1] if reverse else y, 0, axis).copy()


BUGS = {
    "RunningSumSeedsEmptyAxis": (
        "has no check for an empty input, so it writes a first row that does not exist",
        "  if (args.x.size() == 0) return Ok();\n",
        "",
    ),
    "RunningSumExclusiveIgnoresDirection": (
        "an exclusive sum takes the row above, even when it runs backwards",
        "attrs.exclusive ? at - step : at",
        "attrs.exclusive ? at - inner : at",
    ),
    "RunningSumThroughDouble": (
        "adds every type as a double, which loses the low bits of an int64",
        "static_cast<T>(Wrapping(left) + Wrapping(right))",
        "static_cast<T>(static_cast<double>(left) + static_cast<double>(right))",
    ),
}
