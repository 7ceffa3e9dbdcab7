#include "generated/uniform_candidate_sampler.h"

#include <algorithm>

#include "candidate_sampling/common/sampler.h"
#include "opwright/algorithms/modulus.h"

namespace opwright::ops::uniform_candidate_sampler {
namespace {

class Uniform final : public sampling::Distribution {
 public:
  explicit Uniform(int64_t range) : range_(range) {}

  int64_t range() const override { return range_; }
  int64_t grain() const override { return 8192; }

  sampling::DrawRule rule() const override {
    return {sampling::DrawRule::kBounded64, Modulus<uint64_t>(range_).biased_words()};
  }

  void Resolve(const uint32_t* words, int64_t* ids, int64_t count) const override {
    sampling::Remainders(words, ids, count, range_);
  }

  void ExpectedCounts(const int64_t* /*ids*/, float* counts, int64_t count,
                      const sampling::CountRule& rule) const override {
    auto each = static_cast<float>(1.0 / static_cast<double>(range_));
    rule.Apply(&each, 1);
    Vectorized([=] { std::fill_n(counts, count, each); });
  }

 private:
  int64_t range_;
};

}  // namespace

struct State : RandomState {
  using RandomState::RandomState;
};

Status Run(const Attrs& attrs, const Args& args, State& state) {
  return sampling::Sample(Uniform(attrs.range_max), state.stream(),
                          sampling::RequestOf(attrs, args));
}

OPWRIGHT_DEFINE_UNIFORM_CANDIDATE_SAMPLER

}  // namespace opwright::ops::uniform_candidate_sampler
