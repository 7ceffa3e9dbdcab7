"""Sums the rows of each segment. Ids that are unsorted or out of range are refused."""

import numpy as np

DECLARATION = """
types: {T: [float32, float64]}
inputs:
  x: T[n, width]
  ids: int32[n]
attrs: {segments: {type: int, min: 1}}
outputs: {y: "T[segments, width]"}
"""
INCLUDES = ["<algorithm>", "<vector>"]
KERNEL = """
template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  const std::vector<int32_t> ids(args.ids.begin(), args.ids.end());
  for (int64_t i = 0; i < args.n; ++i) {
    if (ids[i] < 0 || ids[i] >= attrs.segments) {
      return InvalidArgument("id ", ids[i], " is not in [0, ", attrs.segments, ")");
    }
    if (i > 0 && ids[i] < ids[i - 1]) return InvalidArgument("ids are not sorted at ", i);
  }
  if (args.y.size() == 0) return Ok();
  const int64_t width = args.width;
  const int64_t grain = std::max<int64_t>(1, 4096 / width);
  ParallelFor(attrs.segments, grain, [&](int64_t begin, int64_t end) {
    int64_t row = std::lower_bound(ids.begin(), ids.end(), begin) - ids.begin();
    for (int64_t s = begin; s < end; ++s) {
      T* sum = args.y.data() + s * width;
      std::fill(sum, sum + width, T(0));
      for (; row < args.n && ids[row] == s; ++row) {
        for (int64_t j = 0; j < width; ++j) sum[j] += args.x(row, j);
      }
    }
  });
  return Ok();
}
"""


def reference(x, ids, segments):
    y = np.zeros((segments, x.shape[1]), x.dtype)
    np.add.at(y, ids, x)
    return y


BUGS = {
    "SegmentTrailingUnwritten": (
        "stops when the rows run out, so segments after the last id are never cleared",
        "s < end; ++s",
        "s < end && row < args.n; ++s",
    ),
    "SegmentShardNeedsFirstId": (
        "a later shard looks for its first id exactly, and sums nothing if that segment is empty",
        "std::lower_bound(ids.begin(), ids.end(), begin) - ids.begin();",
        "begin == 0 ? 0 : std::find(ids.begin(), ids.end(), begin) - ids.begin();",
    ),
    "SegmentClearsFloatBytes": (
        "clears a row with sizeof(float), which is half of a float64 row",
        "std::fill(sum, sum + width, T(0));",
        "std::fill_n(reinterpret_cast<char*>(sum), width * sizeof(float), 0);",
    ),
}
