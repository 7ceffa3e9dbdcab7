"""The logarithm of the sum of exponentials over the last axis."""

import numpy as np

DECLARATION = """
types: {T: [float32, float64]}
inputs: {x: "T[*batch, n]"}
require: {not_empty: n > 0}
outputs: {y: "T[*batch]"}
"""
INCLUDES = ["<algorithm>", "<cmath>", "<limits>"]
KERNEL = """
template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  const int64_t n = args.n;
  ParallelFor(args.y.size(), std::max<int64_t>(1, 2048 / n), [&](int64_t begin, int64_t end) {
    for (int64_t r = begin; r < end; ++r) {
      const T* row = args.x.data() + r * n;
      T top = -std::numeric_limits<T>::infinity();
      for (int64_t i = 0; i < n; ++i) top = std::max(top, row[i]);
      if (std::isinf(top)) top = 0;
      T sum = 0;
      for (int64_t i = 0; i < n; ++i) sum += std::exp(row[i] - top);
      args.y[r] = top + std::log(sum);
    }
  });
  return Ok();
}
"""


def reference(x):
    top = x.max(axis=-1, keepdims=True)
    top = np.where(np.isfinite(top), top, 0)
    return np.log(np.exp(x - top).sum(axis=-1)) + top[..., 0]


BUGS = {
    "LseMaskedRowIsNan": (
        "guards only against +inf, so a row that is all -inf gives NaN",
        "if (std::isinf(top)) top = 0;",
        "if (top == std::numeric_limits<T>::infinity()) top = 0;",
    ),
    "LseStartsAtSmallestPositive": (
        "starts the maximum at numeric_limits::min(), so a very negative row underflows to -inf",
        "T top = -std::numeric_limits<T>::infinity();",
        "T top = std::numeric_limits<T>::min();",
    ),
    "LseSinglePrecisionLog": (
        "calls logf, so float64 results have float32 accuracy",
        "std::log(sum)",
        "logf(sum)",
    ),
}
