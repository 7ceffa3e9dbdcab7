#pragma once

#include "candidate_sampling/common/draws.h"

namespace opwright::sampling {

class LogUniform final : public Distribution {
 public:
  explicit LogUniform(int64_t range);

  int64_t range() const override { return range_; }
  DrawRule rule() const override { return {DrawRule::kBounded64, 0}; }
  void Resolve(const uint32_t* words, int64_t* ids, int64_t count) const override;
  void ExpectedCounts(const int64_t* ids, float* counts, int64_t count,
                      const CountRule& rule) const override;

 private:
  int64_t range_;
  double log_range_;
};

}  // namespace opwright::sampling
