"""The softmax, or its logarithm, along one axis."""

import numpy as np

DECLARATION = """
inputs: {x: "float32[*dims]"}
attrs: {axis: int = -1, take_log: bool = false}
require: {axis_in_range: -len(dims) <= axis < len(dims)}
let: {a: axis % len(dims)}
outputs: {y: "float32[*dims]"}
"""
INCLUDES = ["<algorithm>", "<cmath>", "<limits>", '"opwright/kernel/buffer.h"']
KERNEL = """
Status Run(const Attrs& attrs, const Args& args) {
  if (args.x.size() == 0) return Ok();
  const int64_t n = args.dims[args.a];
  int64_t inner = 1;
  for (int64_t d = args.a + 1; d < args.x.rank(); ++d) inner *= args.dims[d];
  const int64_t lanes = args.x.size() / n;
  const int64_t grain = std::max<int64_t>(1, 2048 / n);
  ParallelFor(lanes, grain, [&](int64_t begin, int64_t end) {
    Buffer<float> exps(n);
    for (int64_t lane = begin; lane < end; ++lane) {
      const int64_t base = lane / inner * n * inner + lane % inner;
      const float* x = args.x.data() + base;
      float* y = args.y.data() + base;
      float top = -std::numeric_limits<float>::infinity();
      for (int64_t i = 0; i < n; ++i) top = std::max(top, x[i * inner]);
      double sum = 0;
      for (int64_t i = 0; i < n; ++i) {
        exps[i] = static_cast<float>(std::exp(double{x[i * inner]} - top));
        sum += exps[i];
      }
      const double log_sum = std::log(sum);
      for (int64_t i = 0; i < n; ++i) {
        if (attrs.take_log) {
          y[i * inner] = static_cast<float>(double{x[i * inner]} - top - log_sum);
        } else {
          y[i * inner] = static_cast<float>(exps[i] / sum);
        }
      }
    }
  });
  return Ok();
}
"""


def reference(x, axis, take_log):
    if x.size == 0:
        return x.copy()
    with np.errstate(all="ignore"):
        shifted = x.astype(np.float64) - x.max(axis, keepdims=True)
        total = np.exp(shifted).sum(axis, keepdims=True)
        y = shifted - np.log(total) if take_log else np.exp(shifted) / total
        return y.astype(np.float32)


BUGS = {
    "SoftmaxMaxStartsAtTiniest": (
        "starts the maximum at numeric_limits::min(), which is positive",
        "-std::numeric_limits<float>::infinity()",
        "std::numeric_limits<float>::min()",
    ),
    "SoftmaxLogAfterUnderflow": (
        "takes the logarithm of an exponential that may have underflowed",
        "double{x[i * inner]} - top - log_sum",
        "std::log(double{exps[i]}) - log_sum",
    ),
    "SoftmaxSharedScratch": (
        "hoists the scratch buffer out of the parallel loop, so threads share it (a data race)",
        "ParallelFor(lanes, grain, [&](int64_t begin, int64_t end) {\n    Buffer<float> exps(n);",
        "Buffer<float> exps(n);\n  ParallelFor(lanes, grain, [&](int64_t begin, int64_t end) {",
    ),
}
