"""The mean of the integers between each pair of splits, which the kernel checks itself."""

import itertools

DECLARATION = """
inputs: {x: "int64[n]", splits: "int32[k]"}
require: {has_splits: k > 0}
outputs: {y: "float32[k - 1]"}
"""
INCLUDES = ["<algorithm>", "<numeric>", "<vector>"]
KERNEL = """
Status Run(const Attrs& /*attrs*/, const Args& args) {
  const std::vector<int32_t> splits(args.splits.begin(), args.splits.end());
  if (splits[0] != 0 || splits.back() != args.n || !std::is_sorted(splits.begin(), splits.end())) {
    return InvalidArgument("splits must rise from 0 to ", args.n);
  }
  for (int64_t i = 0; i + 1 < args.k; ++i) {
    const int64_t* x = args.x.data();
    const double sum = std::accumulate(x + splits[i], x + splits[i + 1], 0.0);
    args.y[i] = static_cast<float>(sum / (splits[i + 1] - splits[i]));
  }
  return Ok();
}
"""


def reference(x, splits):
    return [x[start:end].mean() for start, end in itertools.pairwise(splits)]


BUGS = {"SplitMeanSumsInInt": ("starts std::accumulate from an int", ", 0.0);", ", 0);")}
