#include "generated/all_candidate_sampler.h"

#include <algorithm>

namespace opwright::ops::all_candidate_sampler {

// TensorFlow declares the op stateful, though it draws nothing.
struct State : KernelState {
  explicit State(const Attrs& /*attrs*/) {}
  void Save(StateWriter& /*writer*/) const override {}
  void Restore(StateReader& /*reader*/) override {}
  bool Disposable() const override { return true; }
};

Status Run(const Attrs& attrs, const Args& args, State& /*state*/) {
  constexpr int64_t kGrain = 32768;
  ParallelFor(attrs.num_sampled, kGrain, [&](int64_t begin, int64_t end) {
    Vectorized(
        [=, ids = args.sampled_candidates.data(), counts = args.sampled_expected_count.data()] {
          for (int64_t id = begin; id < end; ++id) ids[id] = id;
          std::fill(counts + begin, counts + end, 1.0F);
        });
  });
  ParallelFor(args.true_expected_count.size(), kGrain, [&](int64_t begin, int64_t end) {
    Vectorized([=, counts = args.true_expected_count.data()] {
      std::fill(counts + begin, counts + end, 1.0F);
    });
  });
  return Ok();
}

OPWRIGHT_DEFINE_ALL_CANDIDATE_SAMPLER

}  // namespace opwright::ops::all_candidate_sampler
