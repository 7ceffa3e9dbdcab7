"""The distinct values in ascending order, each element's place among them, and their counts."""

import numpy as np

DECLARATION = """
types: {T: [int8, int32, int64]}
inputs: {x: "T[n]"}
bounded: {distinct: n}
outputs:
  values: T[distinct]
  inverse: int64[n]
  counts: int64[distinct]
"""
INCLUDES = ["<algorithm>", "<numeric>", "<vector>"]
KERNEL = """
template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  const std::vector<T> x(args.x.begin(), args.x.end());
  std::vector<int64_t> order(x.size());
  std::iota(order.begin(), order.end(), int64_t{0});
  std::sort(order.begin(), order.end(), [&](int64_t a, int64_t b) { return x[a] < x[b]; });
  std::vector<T> seen;
  std::vector<int64_t> tally;
  for (const int64_t i : order) {
    if (seen.empty() || x[i] != seen.back()) {
      seen.push_back(x[i]);
      tally.push_back(0);
    }
    ++tally.back();
    args.inverse[i] = static_cast<int64_t>(seen.size()) - 1;
  }
  const auto count = static_cast<int64_t>(seen.size());
  std::copy(seen.begin(), seen.end(), args.values.Allocate(count).begin());
  std::copy(tally.begin(), tally.end(), args.counts.Allocate(count).begin());
  return Ok();
}
"""


def reference(x):
    return np.unique(x, return_inverse=True, return_counts=True)


BUGS = {
    "UniqueCountsInElementType": (
        "counts in the element type, so an int8 value that occurs 128 times wraps",
        "std::vector<int64_t> tally;",
        "std::vector<T> tally;",
    ),
    "UniqueMinusOneSentinel": (
        "takes -1 for 'no value yet', so a real -1 starts a new group each time",
        "if (seen.empty() || x[i] != seen.back()) {",
        "const T previous = seen.empty() ? T(-1) : seen.back();\n"
        "    if (previous == T(-1) || x[i] != previous) {",
    ),
    "UniqueComparesBySubtraction": (
        "orders by the sign of a difference, which overflows for values far apart",
        "return x[a] < x[b];",
        "return static_cast<int64_t>(uint64_t(x[a]) - uint64_t(x[b])) < 0;",
    ),
}
