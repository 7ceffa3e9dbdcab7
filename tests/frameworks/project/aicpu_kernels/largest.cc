#include "generated/largest.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "opwright/algorithms/lanes.h"

namespace opwright::ops::largest {

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  const auto x = AlongAxis(args.x, args.a);
  const auto values = AlongAxis(args.values, args.a);
  const auto indices = AlongAxis(args.indices, args.a);
  std::vector<int64_t> order(x.size());
  for (int64_t lane = 0; lane < x.outer() * x.inner(); ++lane) {
    const int64_t o = lane / x.inner(), j = lane % x.inner();
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
      return attrs.largest ? x(o, a, j) > x(o, b, j) : x(o, a, j) < x(o, b, j);
    });
    for (int64_t i = 0; i < values.size(); ++i) {
      values(o, i, j) = x(o, order[i], j);
      indices(o, i, j) = order[i];
    }
  }
  return Ok();
}

OPWRIGHT_DEFINE_LARGEST

}  // namespace opwright::ops::largest
