"""Concatenates a list of tensors along an axis."""

import numpy as np

DECLARATION = """
types: {T: [int32, float32, float64]}
inputs: {xs: "N * T"}
attrs:
  N: {type: int, min: 1}
  axis: int = 0
let:
  first: xs[0].shape
  a: axis % len(first)
require:
  axis_in_range: -len(first) <= axis < len(first)
  ranks_agree: all(len(x.shape) == len(first) for x in xs)
  leading_agree: all(x.shape[:a] == first[:a] for x in xs)
  trailing_agree: all(x.shape[a + 1:] == first[a + 1:] for x in xs)
outputs:
  y: T[*first[:a], sum(x.shape[a] for x in xs), *first[a + 1:]]
"""
INCLUDES = ["<cstring>"]
KERNEL = """
template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  if (args.y.size() == 0) return Ok();
  int64_t outer = 1;
  for (int d = 0; d < args.a; ++d) outer *= args.y.dim(d);
  const int64_t pitch = args.y.size() / outer;
  int64_t offset = 0;
  for (const auto& x : args.xs) {
    if (x.size() == 0) continue;
    const int64_t width = x.size() / outer;
    for (int64_t o = 0; o < outer; ++o) {
      std::memcpy(args.y.data() + o * pitch + offset, x.data() + o * width, width * sizeof(T));
    }
    offset += width;
  }
  return Ok();
}
"""


def reference(xs, axis, N=None):
    return np.concatenate(xs, axis)


BUGS = {
    "JoinStopsAtEmptyInput": (
        "returns at an empty input when it should skip it",
        "if (x.size() == 0) continue;",
        "if (x.size() == 0) return Ok();",
    ),
    "JoinCopiesFourByteElements": (
        "sizeof(float) is left over from before the kernel was a template",
        "width * sizeof(T)",
        "width * sizeof(float)",
    ),
    "JoinOffsetNotAccumulated": (
        "assigns the offset and does not add to it, which shows from the third input on",
        "offset += width;",
        "offset = width;",
    ),
}
