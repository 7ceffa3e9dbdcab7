"""Rotates a tensor along an axis."""

import numpy as np

DECLARATION = """
types: {T: [int8, float32]}
inputs: {x: "T[*dims]"}
attrs: {shift: int, axis: int = 0}
require: {axis_in_range: -len(dims) <= axis < len(dims)}
let: {a: axis % len(dims)}
outputs: {y: "T[*dims]"}
"""
INCLUDES = ['"opwright/algorithms/lanes.h"']
KERNEL = """
template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  if (args.x.size() == 0) return Ok();
  const int64_t n = args.dims[args.a];
  const int64_t shift = (attrs.shift % n + n) % n;
  const auto roll = [&](Lane<const T> x, Lane<T> y) {
    for (int64_t i = 0; i < n; ++i) y[(i + shift) % n] = x[i];
  };
  ForEachLane(args.a, roll, args.x, args.y);
  return Ok();
}
"""


def reference(x, shift, axis):
    return np.roll(x, shift, axis)


BUGS = {
    "RollDividesByZero": (
        "takes the shift modulo an empty axis; as in Oneflow-Inc/oneflow 10600",
        "if (args.x.size() == 0) return Ok();",
        "",
    ),
    "RollWrapsOnce": (
        "adds the size once to a negative shift, however large; as in microsoft/onnxscript 3024",
        "(attrs.shift % n + n) % n",
        "attrs.shift < 0 ? attrs.shift + n : attrs.shift",
    ),
    "RollShiftIsAnInt": (
        "narrows a 64-bit attribute",
        "(attrs.shift % n",
        "(static_cast<int>(attrs.shift) % n",
    ),
}
