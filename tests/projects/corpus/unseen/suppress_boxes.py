"""Greedy non-maximum suppression of (x1, y1, x2, y2) boxes; those scored NaN are left out."""

import numpy as np

DECLARATION = """
inputs:
  boxes: float32[n, 4]
  scores: float32[n]
  most: int64[]
attrs: {threshold: float = 0.5}
require:
  is_fraction: 0 <= threshold <= 1
  most_not_negative: most >= 0
bounded: {kept: "min(n, most)"}
outputs: {indices: "int64[kept]"}
"""
INCLUDES = ["<algorithm>", "<cmath>", "<vector>"]
KERNEL = """
double Area(double width, double height) {
  return std::fmax(width, 0.0) * std::fmax(height, 0.0);
}

bool Overlaps(const float* a, const float* b, double threshold) {
  const double width = double{std::fmin(a[2], b[2])} - std::fmax(a[0], b[0]);
  const double height = double{std::fmin(a[3], b[3])} - std::fmax(a[1], b[1]);
  const double common = Area(width, height);
  const double area_a = Area(double{a[2]} - a[0], double{a[3]} - a[1]);
  const double area_b = Area(double{b[2]} - b[0], double{b[3]} - b[1]);
  return common > threshold * (area_a + area_b - common);
}

Status Run(const Attrs& attrs, const Args& args) {
  const int64_t most = args.most;
  const std::vector<float> scores(args.scores.begin(), args.scores.end());
  std::vector<int64_t> order, kept;
  for (int64_t i = 0; i < args.n; ++i) {
    if (!std::isnan(scores[i])) order.push_back(i);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](int64_t i, int64_t j) { return scores[i] > scores[j]; });
  const int64_t count = static_cast<int64_t>(order.size());
  std::vector<uint64_t> removed((count + 63) / 64, 0);
  for (int64_t i = 0; i < count; ++i) {
    if ((removed[i / 64] >> (i % 64)) & 1) continue;
    if (static_cast<int64_t>(kept.size()) == most) break;
    kept.push_back(order[i]);
    const float* box = args.boxes.data() + 4 * order[i];
    for (int64_t j = i + 1; j < count; ++j) {
      if (Overlaps(box, args.boxes.data() + 4 * order[j], attrs.threshold)) {
        removed[j / 64] |= uint64_t{1} << (j % 64);
      }
    }
  }
  const Out<int64_t> indices = args.indices.Allocate(kept.size());
  std::copy(kept.begin(), kept.end(), indices.begin());
  return Ok();
}
"""


def reference(boxes, scores, most, threshold):
    def area(sides):
        return np.fmax(sides, 0.0).prod(-1)

    threshold, kept = float(np.float32(threshold)), []
    with np.errstate(all="ignore"):
        low, high = boxes[:, :2].astype(np.float64), boxes[:, 2:].astype(np.float64)
        areas = area(high - low)
        order = np.argsort(-scores, kind="stable")
        order = order[~np.isnan(scores[order])]
        while len(order) and len(kept) < most:
            best, order = order[0], order[1:]
            kept.append(best)
            common = area(np.fmin(high[best], high[order]) - np.fmax(low[best], low[order]))
            order = order[~(common > threshold * (areas[best] + areas[order] - common))]
    return np.array(kept, np.int64)


BUGS = {
    "SuppressClampsProductOfSides": (
        "clamps the product and not each side, so boxes apart on both axes seem to overlap",
        "const double common = Area(width, height);",
        "const double common = std::fmax(width * height, 0.0);",
    ),
    "SuppressShiftsAnInt": (
        "builds a 64-bit mask by shifting a 32-bit 1",
        "uint64_t{1} << (j % 64)",
        "1 << (j % 64)",
    ),
    "SuppressLimitCheckedAfterAdding": (
        "checks the limit only after adding a box, so a limit of zero is never met",
        "if (static_cast<int64_t>(kept.size()) == most) break;\n    kept.push_back(order[i]);",
        "kept.push_back(order[i]);\n    if (static_cast<int64_t>(kept.size()) == most) break;",
    ),
}
