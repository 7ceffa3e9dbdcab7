"""The cumulative product of each row, from either end."""

import numpy as np

DECLARATION = """
types: {T: [int32, float32]}
inputs: {x: "T[rows, n]"}
attrs: {reverse: bool = false}
outputs: {y: "T[rows, n]"}
"""
INCLUDES = ['"opwright/kernel/element.h"']
KERNEL = """
template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  for (int64_t row = 0; row < args.rows; ++row) {
    T product = 1;
    for (int64_t step = 0; step < args.n; ++step) {
      const int64_t i = attrs.reverse ? args.n - 1 - step : step;
      args.y(row, i) = product = static_cast<T>(Wrapping(product) * Wrapping(args.x(row, i)));
    }
  }
  return Ok();
}
"""


def reference(x, reverse):
    return np.cumprod(x[:, ::-1], 1)[:, ::-1] if reverse else np.cumprod(x, 1)


BUGS = {
    "ProductInvertsReverse": (
        "tests the flag the wrong way round; as in MindSpore's Cumprod",
        "attrs.reverse ?",
        "!attrs.reverse ?",
    ),
    "ProductWorksInItsInput": (
        "uses the input as scratch; as in MindSpore's BartlettWindow",
        "args.y(row, i) = product =",
        "const_cast<T&>(args.x(row, i)) = args.y(row, i) = product =",
    ),
}
