#include "generated/learned_unigram_candidate_sampler.h"

#include "candidate_sampling/common/learned_state.h"

namespace opwright::ops::learned_unigram_candidate_sampler {

struct State : sampling::LearnedState {
  using LearnedState::LearnedState;
};

Status Run(const Attrs& attrs, const Args& args, State& state) {
  return state.SampleAndLearn(sampling::RequestOf(attrs, args));
}

OPWRIGHT_DEFINE_LEARNED_UNIGRAM_CANDIDATE_SAMPLER

}  // namespace opwright::ops::learned_unigram_candidate_sampler
