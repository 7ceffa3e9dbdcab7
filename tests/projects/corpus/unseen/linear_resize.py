"""Resizes each row by linear interpolation, with half-pixel centres or aligned corners."""

import numpy as np

DECLARATION = """
inputs: {x: "float32[rows, n]"}
attrs:
  size: {type: int, min: 1}
  align_corners: bool = false
require: {not_empty: n > 0}
outputs: {y: "float32[rows, size]"}
"""
INCLUDES = ["<algorithm>", "<vector>"]
KERNEL = """
struct Tap {
  int64_t low, high;
  float weight;
};

Status Run(const Attrs& attrs, const Args& args) {
  if (args.y.size() == 0) return Ok();
  const int64_t n = args.n, size = attrs.size;
  std::vector<Tap> taps;
  for (int64_t i = 0; i < size; ++i) {
    double at = attrs.align_corners ? double(i) * (n - 1) / std::max<int64_t>(size - 1, 1)
                                    : (i + 0.5) * n / size - 0.5;
    at = std::clamp(at, 0.0, double(n - 1));
    const auto low = static_cast<int64_t>(at);
    taps.push_back({low, std::min(low + 1, n - 1), static_cast<float>(at - low)});
  }
  ParallelFor(args.rows, std::max<int64_t>(1, 4096 / size), [&](int64_t begin, int64_t end) {
    for (int64_t r = begin; r < end; ++r) {
      const float* row = args.x.data() + r * n;
      for (int64_t i = 0; i < size; ++i) {
        const Tap& tap = taps[i];
        args.y(r, i) = row[tap.low] * (1 - tap.weight) + row[tap.high] * tap.weight;
      }
    }
  });
  return Ok();
}
"""


def reference(x, size, align_corners):
    n, i = x.shape[1], np.arange(size)
    at = i * (n - 1) / max(size - 1, 1) if align_corners else (i + 0.5) * n / size - 0.5
    weight, low = np.modf(np.clip(at, 0, n - 1))
    low, weight = low.astype(int), weight.astype(np.float32)
    return x[:, low] * (1 - weight) + x[:, np.minimum(low + 1, n - 1)] * weight


BUGS = {
    "ResizeReadsPastRow": (
        "does not clamp the right neighbour: its weight is 0, but it is read past the row's end",
        "std::min(low + 1, n - 1)",
        "low + 1",
    ),
    "ResizeExtrapolatesLeft": (
        "does not clamp a negative coordinate, so enlarging extrapolates at the left edge",
        "std::clamp(at, 0.0, double(n - 1))",
        "std::min(at, double(n - 1))",
    ),
    "ResizeStaleTaps": (
        "caches the taps by both sizes, but not by align_corners",
        "std::vector<Tap> taps;\n  for (int64_t i = 0; i < size; ++i) {",
        "static thread_local std::vector<Tap> cache;\n"
        "  static thread_local int64_t cached_n = 0;\n"
        "  std::vector<Tap>& taps = cache;\n"
        "  if (cached_n != n || static_cast<int64_t>(taps.size()) != size) taps.clear();\n"
        "  cached_n = n;\n"
        "  for (int64_t i = taps.size(); i < size; ++i) {",
    ),
}
