"""Takes x where the condition holds and y elsewhere, broadcasting all three."""

import numpy as np

DECLARATION = """
types: {T: [int32, float32]}
inputs: {condition: bool, x: T, y: T}
outputs: {z: "T[*broadcast(condition.shape, x.shape, y.shape)]"}
"""
INCLUDES = ["<algorithm>", "<vector>", '"opwright/kernel/element.h"']
KERNEL = """
template <class V>
std::vector<int64_t> StepsOf(const V& view, int64_t rank) {
  std::vector<int64_t> steps(rank, 0);
  int64_t step = 1;
  for (int64_t d = static_cast<int64_t>(view.rank()) - 1; d >= 0; --d) {
    if (view.dim(d) != 1) steps[rank - view.rank() + d] = step;
    step *= view.dim(d);
  }
  return steps;
}

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  const int64_t total = args.z.size(), rank = args.z.rank();
  if (total == 0) return Ok();
  const auto cs = StepsOf(args.condition, rank);
  const auto xs = StepsOf(args.x, rank), ys = StepsOf(args.y, rank);
  const bool flat = args.condition.size() == total && args.x.size() == total &&
                    args.y.size() == total;
  ParallelFor(total, 4096, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      int64_t c = i, a = i, b = i;
      if (!flat) {
        c = a = b = 0;
        for (int64_t d = rank - 1, rest = i; d >= 0; --d) {
          const int64_t at = rest % args.z.dim(d);
          rest /= args.z.dim(d);
          c += at * cs[d];
          a += at * xs[d];
          b += at * ys[d];
        }
      }
      const bool take = Load(args.condition.data(), c);
      args.z[i] = take ? args.x[a] : args.y[b];
    }
  });
  return Ok();
}
"""


def reference(condition, x, y):
    return np.where(condition, x, y)


BUGS = {
    "SelectBlendsByMultiplying": (
        "blends without a branch, so NaN or infinity on the side not taken leaks through",
        "take ? args.x[a] : args.y[b]",
        "T(take) * args.x[a] + T(!take) * args.y[b]",
    ),
    "SelectFlatWhenSizesMatch": (
        "takes equal element counts for equal shapes, as with [3, 1] and [1, 3]",
        "args.condition.size() == total && args.x.size() == total &&\n"
        "                    args.y.size() == total;",
        "args.condition.size() == args.x.size() && args.x.size() == args.y.size();",
    ),
    "SelectFourAxesOnly": (
        "walks only the last four axes when it broadcasts",
        "rest = i; d >= 0; --d",
        "rest = i; d >= std::max<int64_t>(0, rank - 4); --d",
    ),
}
