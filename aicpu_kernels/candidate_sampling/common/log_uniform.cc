#include "candidate_sampling/common/log_uniform.h"

#include <cmath>

#include "opwright/algorithms/vector_math.h"

namespace opwright::sampling {

LogUniform::LogUniform(int64_t range)
    : range_(range), log_range_(std::log1p(static_cast<double>(range))) {}

// An id is trunc(exp(u * log_range)) - 1, as the C library rounds it. The vector exp decides that
// unless its result is so near an integer that its error could matter.
void LogUniform::Resolve(const uint32_t* words, int64_t* ids, int64_t count) const {
  const auto exponent = [=, log_range = log_range_](int64_t i) {
    return UnitDouble(words[2 * i], words[(2 * i) + 1]) * log_range;
  };
  const int64_t any_negative = Vectorized([=] {
    int64_t signs = 0;
    for (int64_t i = 0; i < count; ++i) {
      const double value = Exp(exponent(i));
      const double shifted = (value - 0.5) + kRoundingShift;
      const double from_middle = std::fabs((value - 0.5) - (shifted - kRoundingShift));
      const int64_t doubtful = BitCast<int64_t>(0.5 - from_middle - (value * kExpError));
      ids[i] = (BitCast<int64_t>(shifted) - BitCast<int64_t>(kRoundingShift) - 1) |
               (doubtful & INT64_MIN);
      signs |= ids[i];
    }
    return signs;
  });
  for (int64_t i = 0; any_negative < 0 && i < count; ++i) {
    if (ids[i] >= 0) continue;
    const uint64_t id = static_cast<uint64_t>(std::exp(exponent(i))) - 1;
    ids[i] = static_cast<int64_t>(id < static_cast<uint64_t>(range_) ? id : id % range_);
  }
}

void LogUniform::ExpectedCounts(const int64_t* ids, float* counts, int64_t count,
                                const CountRule& rule) const {
  // log((id + 2) / (id + 1)), in a form that stays accurate for huge ids.
  Vectorized([=, scale = static_cast<float>(1 / log_range_)] {
    for (int64_t i = 0; i < count; ++i) {
      counts[i] = LogRatio(1 / ((2 * static_cast<float>(ToDouble(ids[i]))) + 3)) * scale;
    }
  });
  rule.Apply(counts, count);
}

}  // namespace opwright::sampling
