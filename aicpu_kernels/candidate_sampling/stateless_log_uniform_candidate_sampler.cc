#include "generated/stateless_log_uniform_candidate_sampler.h"

#include "candidate_sampling/common/log_uniform.h"
#include "candidate_sampling/common/sampler.h"

namespace opwright::ops::stateless_log_uniform_candidate_sampler {

Status Run(const Attrs& attrs, const Args& args) {
  RandomStream stream = RandomStream::Repeatable(args.seed[0], args.seed[1]);
  return sampling::Sample(sampling::LogUniform(attrs.range_max), stream,
                          sampling::RequestOf(attrs, args));
}

OPWRIGHT_DEFINE_STATELESS_LOG_UNIFORM_CANDIDATE_SAMPLER

}  // namespace opwright::ops::stateless_log_uniform_candidate_sampler
