"""Sums or averages the table's rows in each bag, without padding. A bad id is refused."""

import numpy as np

DECLARATION = """
inputs:
  table: float32[rows, width]
  ids: int64[bags, length]
attrs:
  mode: enum[sum, mean] = sum
  padding: optional int
outputs: {y: "float32[bags, width]"}
"""
INCLUDES = ["<algorithm>"]
KERNEL = """
Status Run(const Attrs& attrs, const Args& args) {
  for (const int64_t id : args.ids) {
    if (id < 0 || id >= args.rows) return InvalidArgument("id ", id, " is not a row of the table");
  }
  if (args.y.size() == 0) return Ok();
  const int64_t width = args.width;
  const int64_t padding = attrs.padding.value_or(-1);
  ParallelFor(args.bags, 64, [&](int64_t begin, int64_t end) {
    for (int64_t b = begin; b < end; ++b) {
      float* out = args.y.data() + b * width;
      std::fill(out, out + width, 0.0f);
      int64_t count = 0;
      for (int64_t k = 0; k < args.length; ++k) {
        const int64_t id = args.ids(b, k);
        if (id == padding) continue;
        const float* row = args.table.data() + IndexBelow(id, args.rows) * width;
        for (int64_t j = 0; j < width; ++j) out[j] += row[j];
        ++count;
      }
      if (attrs.mode == ModeChoice::kMean && count > 0) {
        for (int64_t j = 0; j < width; ++j) out[j] /= static_cast<float>(count);
      }
    }
  });
  return Ok();
}
"""


def reference(table, ids, mode, padding):
    keep = (ids != padding)[..., None]
    y = np.where(keep, table[ids], 0).sum(axis=1)
    if mode == "mean":
        y /= np.maximum(keep.sum(axis=1), 1)
    return y


BUGS = {
    "BagMeanCountsPadding": (
        "the mean divides by the bag's length, padding included",
        "static_cast<float>(count)",
        "static_cast<float>(args.length)",
    ),
    "BagEmptyMeanIsNan": (
        "the mean of a bag that is empty or all padding divides 0 by 0",
        " && count > 0",
        "",
    ),
    "BagStopsAtPadding": (
        "assumes that padding comes only at the end of a bag",
        "if (id == padding) continue;",
        "if (id == padding) break;",
    ),
}
