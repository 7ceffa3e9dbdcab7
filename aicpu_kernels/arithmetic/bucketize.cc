#include "generated/bucketize.h"

#include <algorithm>
#include <cmath>

namespace opwright::ops::bucketize {

template <class T>
Status Run(const Attrs& attrs, const Args<T>& args) {
  const Span<float> boundaries = attrs.boundaries;
  for (int64_t i = 0; i < boundaries.size(); ++i) {
    if (std::isnan(boundaries[i]) || (i > 0 && boundaries[i] < boundaries[i - 1])) {
      return InvalidArgument("boundaries[", i, "] is ", boundaries[i],
                             ", but boundaries must be sorted in ascending order");
    }
  }
  using Real = std::common_type_t<T, float>;
  ParallelFor(args.input.size(), 4096, [&](int64_t begin, int64_t end) {
    Vectorized([=, input = args.input.data(), output = args.output.data()] {
      // A batch of binary searches takes each step together, with no branch.
      constexpr int64_t kBatch = 256;
      constexpr int32_t kScanned = 16;
      for (int64_t start = begin; start < end; start += kBatch) {
        const int64_t length = std::min(kBatch, end - start);
        Real values[kBatch];
        int32_t below[kBatch];
        std::copy_n(input + start, length, values);
        std::fill_n(below, length, 0);
        auto left = static_cast<int32_t>(boundaries.size());
        if (left <= kScanned) {
          for (const float boundary : boundaries) {
            for (int64_t i = 0; i < length; ++i) below[i] += values[i] < boundary ? 0 : 1;
          }
          left = 0;
        }
        for (; left > 0; left /= 2) {
          const int32_t step = left - (left / 2);
          for (int64_t i = 0; i < length; ++i) {
            below[i] +=
                step & -static_cast<int32_t>(!(values[i] < boundaries[below[i] + step - 1]));
          }
        }
        std::copy_n(below, length, output + start);
      }
    });
  });
  return Ok();
}

OPWRIGHT_DEFINE_BUCKETIZE

}  // namespace opwright::ops::bucketize
