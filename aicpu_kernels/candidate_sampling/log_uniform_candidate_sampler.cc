#include "generated/log_uniform_candidate_sampler.h"

#include "candidate_sampling/common/log_uniform.h"
#include "candidate_sampling/common/sampler.h"

namespace opwright::ops::log_uniform_candidate_sampler {

struct State : RandomState {
  explicit State(const Attrs& attrs) : RandomState(attrs), distribution(attrs.range_max) {}
  bool Disposable() const override { return !seeded(); }
  sampling::LogUniform distribution;
};

Status Run(const Attrs& attrs, const Args& args, State& state) {
  return sampling::Sample(state.distribution, state.stream(), sampling::RequestOf(attrs, args));
}

OPWRIGHT_DEFINE_LOG_UNIFORM_CANDIDATE_SAMPLER

}  // namespace opwright::ops::log_uniform_candidate_sampler
