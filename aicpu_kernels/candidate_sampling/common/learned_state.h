#pragma once

#include <variant>

#include "candidate_sampling/common/count_tree.h"
#include "candidate_sampling/common/sampler.h"

namespace opwright::sampling {

// The state of a sampler that draws ids in proportion to how often it has seen them as labels.
class LearnedState : public RandomState {
 public:
  template <class Attrs>
  explicit LearnedState(const Attrs& attrs)
      : RandomState(attrs),
        range_(attrs.range_max),
        total_(attrs.range_max),
        tree_(SparseTree<uint32_t>(attrs.range_max)) {}

  Status SampleAndLearn(const Request& request);

  void Save(StateWriter& writer) const override;
  void Restore(StateReader& reader) override;
  int64_t GrownBytes() const override;

 private:
  // Chooses the tree for a call that brings these labels.
  void Adapt(const Buffer<int64_t>& labels);
  bool ShouldBeDense(int64_t ids) const;
  std::vector<SeenId> Entries() const;
  // Chooses the narrowest counts that hold `total`.
  void Rebuild(const std::vector<SeenId>& entries, uint64_t total, bool dense);

  int64_t range_;
  bool dense_ = false;
  bool wide_ = false;
  uint64_t total_;
  std::variant<SparseTree<uint32_t>, SparseTree<uint64_t>, DenseTree<uint32_t>, DenseTree<uint64_t>>
      tree_;
};

}  // namespace opwright::sampling
