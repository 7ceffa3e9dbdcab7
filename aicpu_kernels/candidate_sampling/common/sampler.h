// What every candidate sampler does with its distribution.
#pragma once

#include "candidate_sampling/common/draws.h"
#include "opwright/kernel.h"

namespace opwright::sampling {

struct Request {
  bool unique;
  In<int64_t> labels;
  Out<int64_t> sampled;
  Out<float> label_counts;
  Out<float> sampled_counts;
};

// The samplers' generated structs differ in type, but not in these names.
template <class Attrs, class Args>
Request RequestOf(const Attrs& attrs, const Args& args) {
  return {attrs.unique, args.true_classes, args.sampled_candidates, args.true_expected_count,
          args.sampled_expected_count};
}

// Fills the outputs, and only then moves the stream on.
Status Sample(const Distribution& distribution, RandomStream& stream, const Request& request);

}  // namespace opwright::sampling
