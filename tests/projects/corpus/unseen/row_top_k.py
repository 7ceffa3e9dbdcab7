"""The k largest or smallest of each row, and where; ties keep their order, NaN is greatest."""

import numpy as np

DECLARATION = """
types: {T: [int32, float32]}
inputs: {x: "T[*batch, n]", k: "int64[]"}
attrs: {largest: bool = true}
require: {k_fits: 0 <= k <= n}
outputs:
  values: T[*batch, k]
  positions: int64[*batch, k]
"""
INCLUDES = ["<algorithm>", "<cmath>", '"opwright/kernel/buffer.h"']
KERNEL = """
using Position = int64_t;

template <class T>
bool Less(T a, T b) {
  return a < b || (std::isnan(b) && !std::isnan(a));
}

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  if (args.values.size() == 0) return Ok();
  const int64_t n = args.n;
  const int64_t k = args.k;
  const int64_t grain = std::max<int64_t>(1, 1024 / n);
  ParallelFor(args.x.size() / n, grain, [&](int64_t begin, int64_t end) {
    Buffer<T> keys(n);
    Buffer<Position> order(n);
    const auto before = [&](Position i, Position j) {
      if (Less(keys[j], keys[i])) return attrs.largest;
      if (Less(keys[i], keys[j])) return !attrs.largest;
      return i < j;
    };
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t i = 0; i < n; ++i) {
        keys[i] = args.x[row * n + i];
        order[i] = static_cast<Position>(i);
      }
      std::partial_sort(order.begin(), order.begin() + k, order.end(), before);
      for (int64_t i = 0; i < k; ++i) {
        args.values[row * k + i] = keys[order[i]];
        args.positions[row * k + i] = order[i];
      }
    }
  });
  return Ok();
}
"""


def reference(x, k, largest):
    if largest:
        order = x.shape[-1] - 1 - np.argsort(x[..., ::-1], -1, kind="stable")[..., ::-1]
    else:
        order = np.argsort(x, -1, kind="stable")
    positions = order[..., : int(k)].astype(np.int64)
    return np.take_along_axis(x, positions, -1), positions


BUGS = {
    "TopKTiesUnordered": (
        "has no tie-break, and partial_sort is not stable",
        "return i < j;",
        "return false;",
    ),
    "TopKShortPositions": (
        "keeps positions in 16 bits to save memory, which wraps in a long row",
        "using Position = int64_t;",
        "using Position = uint16_t;",
    ),
    "TopKPositionsUseInputPitch": (
        "writes positions with the input's row length",
        "args.positions[row * k + i]",
        "args.positions[row * n + i]",
    ),
}
