"""The remainder with the divisor's sign, with broadcasting; an integer modulo zero is zero."""

import numpy as np

DECLARATION = """
types: {T: [int32, int64, float32]}
inputs: {x: T, y: T}
outputs: {z: "T[*broadcast(x.shape, y.shape)]"}
"""
INCLUDES = ["<cmath>", "<type_traits>", "<vector>"]
KERNEL = """
template <class T>
T Remainder(T a, T b) {
  T r;
  if constexpr (std::is_integral_v<T>) {
    if (b == 0 || b == -1) return 0;
    r = a % b;
  } else {
    r = std::fmod(a, b);
    if (r == 0) return std::copysign(T{0}, b);
  }
  if (r != 0 && (r < 0) != (b < 0)) r += b;
  return r;
}

std::vector<int64_t> BroadcastStrides(Dims dims, int rank) {
  std::vector<int64_t> strides(rank, 0);
  const int64_t missing = rank - dims.size();
  int64_t stride = 1;
  for (int64_t d = dims.size() - 1; d >= 0; --d) {
    if (dims[d] != 1) strides[missing + d] = stride;
    stride *= dims[d];
  }
  return strides;
}

template <class T>
Status Run(const Attrs& /*attrs*/, const Args<T>& args) {
  const int64_t total = args.z.size();
  if (total == 0) return Ok();
  if (args.x.size() == total && args.y.size() == total) {
    for (int64_t i = 0; i < total; ++i) args.z[i] = Remainder(args.x[i], args.y[i]);
    return Ok();
  }
  const int rank = args.z.rank();
  const std::vector<int64_t> x_strides = BroadcastStrides(args.x.dims(), rank);
  const std::vector<int64_t> y_strides = BroadcastStrides(args.y.dims(), rank);
  for (int64_t i = 0; i < total; ++i) {
    int64_t rest = i, x_at = 0, y_at = 0;
    for (int d = rank - 1; d >= 0; --d) {
      const int64_t coordinate = rest % args.z.dim(d);
      rest /= args.z.dim(d);
      x_at += coordinate * x_strides[d];
      y_at += coordinate * y_strides[d];
    }
    args.z[i] = Remainder(args.x[x_at], args.y[y_at]);
  }
  return Ok();
}
"""


def reference(x, y):
    with np.errstate(all="ignore"):
        return np.asarray(np.remainder(x, y))


BUGS = {
    "RemainderOfLowestByMinusOne": (
        "guards against a zero divisor, but not the lowest integer modulo -1",
        "if (b == 0 || b == -1) return 0;",
        "if (b == 0) return 0;",
    ),
    "RemainderSignByProduct": (
        "compares signs with a product, which overflows or underflows",
        "r != 0 && (r < 0) != (b < 0)",
        "r * b < 0",
    ),
    "RemainderEqualCountsSkipBroadcast": (
        "takes equal element counts for equal shapes",
        "args.x.size() == total && args.y.size() == total",
        "args.x.size() == args.y.size()",
    ),
}
