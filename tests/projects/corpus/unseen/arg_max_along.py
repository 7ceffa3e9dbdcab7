"""The position of the greatest element along an axis; NaN counts as the greatest."""

import numpy as np

DECLARATION = """
types: {T: [int64, float32]}
inputs: {x: "T[*dims]"}
attrs: {axis: int = 0, last: bool = false}
require:
  axis_in_range: -len(dims) <= axis < len(dims)
  axis_not_empty: dims[axis] > 0
let: {a: axis % len(dims), n: "dims[a]", inner: "prod(dims[a + 1:])"}
outputs: {index: "int64[*dims[:a], *dims[a + 1:]]"}
"""
INCLUDES = ["<algorithm>", "<cmath>", "<limits>"]
KERNEL = """
template <class T>
bool Beats(T a, T b) {
  if (std::isnan(b)) return false;
  return std::isnan(a) || a > b;
}

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  const int64_t n = args.n, inner = args.inner;
  ParallelFor(args.index.size(), std::max<int64_t>(1, 8192 / n), [&](int64_t begin, int64_t end) {
    for (int64_t o = begin; o < end; ++o) {
      const T* lane = args.x.data() + o / inner * n * inner + o % inner;
      T best = lane[0];
      int64_t at = 0;
      for (int64_t i = 1; i < n; ++i) {
        const T value = lane[i * inner];
        if (attrs.last ? !Beats(best, value) : Beats(value, best)) {
          best = value;
          at = i;
        }
      }
      args.index[o] = at;
    }
  });
  return Ok();
}
"""


def reference(x, axis, last):
    if last:
        return x.shape[axis] - 1 - np.argmax(np.flip(x, axis), axis)
    return np.argmax(x, axis)


BUGS = {
    "ArgMaxComparesAsDouble": (
        "compares in double, so that neighbouring int64 values above 2**53 tie",
        "template <class T>\nbool Beats(T a, T b) {",
        "bool Beats(double a, double b) {",
    ),
    "ArgMaxLaterNanWins": (
        "a later NaN replaces an earlier one",
        "  if (std::isnan(b)) return false;\n",
        "",
    ),
    "ArgMaxShortIndex": (
        "keeps the position in 16 bits, which wraps on an axis longer than 65536",
        "int64_t at = 0;",
        "uint16_t at = 0;",
    ),
}
