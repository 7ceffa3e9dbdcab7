"""The mean along one axis, which must not be empty."""

import numpy as np

DECLARATION = """
types: {T: [float16, float32]}
inputs: {x: "T[*dims]"}
attrs: {axis: int = -1, keep_dims: bool = false}
require:
  axis_in_range: -len(dims) <= axis < len(dims)
  axis_not_empty: dims[axis] > 0
let: {a: axis % len(dims)}
outputs:
  y: T[*[1 if i == a else size for i, size in enumerate(dims) if keep_dims or i != a]]
"""
INCLUDES = ["<algorithm>"]
KERNEL = """
template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  static_cast<void>(attrs);
  if (args.y.size() == 0) return Ok();
  const int64_t n = args.dims[args.a];
  int64_t inner = 1;
  for (int64_t d = args.a + 1; d < args.x.rank(); ++d) inner *= args.dims[d];
  const int64_t grain = std::max<int64_t>(1, 8192 / n);
  ParallelFor(args.y.size(), grain, [&](int64_t begin, int64_t end) {
    int64_t o = begin / inner;
    int64_t j = begin % inner;
    for (int64_t at = begin; at < end; ++at) {
      const T* lane = args.x.data() + o * n * inner + j;
      double sum = 0;
      for (int64_t i = 0; i < n; ++i) sum += static_cast<float>(lane[i * inner]);
      args.y[at] = static_cast<T>(static_cast<float>(sum / n));
      if (++j == inner) {
        j = 0;
        ++o;
      }
    }
  });
  return Ok();
}
"""


def reference(x, axis, keep_dims):
    with np.errstate(all="ignore"):
        total = np.cumsum(x, axis, dtype=np.float64).take([-1], axis)
        y = (total / x.shape[axis]).astype(np.float32).astype(x.dtype)
    return y if keep_dims else y.squeeze(axis)


BUGS = {
    "MeanSumsInElementType": (
        "accumulates in the element type, so a float16 sum stalls or overflows",
        "double sum = 0;\n"
        "      for (int64_t i = 0; i < n; ++i) sum += static_cast<float>(lane[i * inner]);",
        "T partial = static_cast<T>(0.0F);\n"
        "      for (int64_t i = 0; i < n; ++i) partial += lane[i * inner];\n"
        "      const double sum = static_cast<float>(partial);",
    ),
    "MeanShardStartsAtRowStart": (
        "assumes that every shard begins at the start of a row",
        "int64_t j = begin % inner;",
        "int64_t j = 0;",
    ),
    "MeanRawNegativeAxis": (
        "works out the stride from the axis before it is normalised",
        "for (int64_t d = args.a + 1;",
        "for (int64_t d = attrs.axis + 1;",
    ),
}
