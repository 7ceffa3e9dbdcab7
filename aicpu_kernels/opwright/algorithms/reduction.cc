#include "opwright/algorithms/reduction.h"

#include "opwright/base/status.h"

namespace opwright::internal {

Stripes::Stripes(const Buffer<int64_t>& targets, int64_t target_count, int64_t wanted)
    : updates(targets.size()) {
  constexpr int64_t kMaxStripes = 64;
  int shift = 0;
  while ((target_count - 1) >> shift >= std::clamp<int64_t>(wanted, 1, kMaxStripes)) ++shift;
  const int64_t count = ((target_count - 1) >> shift) + 1;
  starts = Buffer<int64_t>(count + 1, 0);
  for (const int64_t target : targets) ++starts[target >> shift];
  for (int64_t k = 0; k < count; ++k) starts[k + 1] += starts[k];
  for (int64_t i = targets.size(); i-- > 0;) updates[--starts[targets[i] >> shift]] = i;
}

void RefuseTarget(int64_t update, int64_t target, int64_t target_count) {
  Fail(InvalidArgument("index ", update, " is ", target, ", but must be in [0, ", target_count,
                       ")"));
}

}  // namespace opwright::internal
