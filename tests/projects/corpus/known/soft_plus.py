"""log(1 + exp(x)), eight elements at a time."""

import numpy as np

DECLARATION = """
types: {T: [float32, float64]}
inputs: {x: "T[*dims]"}
outputs: {y: "T[*dims]"}
"""
INCLUDES = ["<algorithm>", "<cmath>"]
KERNEL = """
template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  const auto one = [](T x) { return std::max(x, T(0)) + std::log1p(std::exp(-std::abs(x))); };
  const int64_t n = args.x.size();
  int64_t i = 0;
  for (; i + 8 <= n; i += 8) {
    for (int lane = 0; lane < 8; ++lane) args.y[i + lane] = one(args.x[i + lane]);
  }
  for (; i < n; ++i) args.y[i] = one(args.x[i]);
  return Ok();
}
"""


def reference(x):
    return np.logaddexp(x, 0)


BUGS = {
    "SoftPlusOverflows": (
        "follows the textbook formula, whose exp overflows; as in openvinotoolkit/openvino 4932",
        "std::max(x, T(0)) + std::log1p(std::exp(-std::abs(x)))",
        "std::log1p(std::exp(x))",
    ),
    "SoftPlusLastVectorOverhangs": (
        "runs whole vectors up to the size, and so past it; as in amd/IRON 198",
        "i + 8 <= n;",
        "n >= 8 && i < n;",
    ),
}
