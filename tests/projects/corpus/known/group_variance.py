"""The variance of the values in each group, with sums in float."""

import numpy as np

DECLARATION = """
inputs: {x: "float32[n]", ids: "int32[n]"}
attrs: {groups: {type: int, min: 1}}
outputs: {y: "float32[groups]"}
"""
INCLUDES = ["<algorithm>", '"opwright/kernel/buffer.h"']
KERNEL = """
Status Run(const Attrs& attrs, const Args& args) {
  const int64_t groups = attrs.groups;
  const Buffer<float> sums(groups);
  const Buffer<int64_t> counts(groups);
  std::fill(sums.begin(), sums.end(), 0.0F);
  std::fill(counts.begin(), counts.end(), 0);
  std::fill(args.y.begin(), args.y.end(), 0.0F);
  for (int64_t i = 0; i < args.n; ++i) {
    const int32_t id = args.ids[i];
    if (id < 0 || id >= groups) return InvalidArgument("id ", id, " is out of range");
    sums[id] += args.x[i];
    ++counts[id];
  }
  for (int64_t i = 0; i < args.n; ++i) {
    const int64_t id = IndexBelow(args.ids[i], groups);
    const float offset = args.x[i] - sums[id] / counts[id];
    args.y[id] += offset * offset / counts[id];
  }
  return Ok();
}
"""


def reference(x, ids, groups):
    y = np.zeros(groups, np.float32)
    for group in np.unique(ids):
        y[group] = x[ids == group].var()
    return y


BUGS = {
    "VarianceSumsNotCleared": (
        "takes a new Buffer for zeroed",
        "std::fill(sums.begin(), sums.end(), 0.0F);",
        "",
    ),
    "VarianceIdMayEqualCount": (
        "is off by one in its check of the ids",
        "id >= groups",
        "id > groups",
    ),
    "VarianceDropsASingleId": (
        "skips the work for a single element; as in MindSpore's SegmentSum",
        "  std::fill(args.y.begin()",
        "  if (args.n == 1) return Ok();\n  std::fill(args.y.begin()",
    ),
}
