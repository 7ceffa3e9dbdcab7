#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/memory.h"
#include "runtime/node.h"

namespace opwright::sim {

// Runs nodes in order over numbered values. One thread uses it at a time.
class OPWRIGHT_SIMULATOR_API GraphExecutor : OutputAllocator {
 public:
  struct Step {
    std::string name;
    std::shared_ptr<const Plan> plan;
    std::vector<size_t> inputs;
    std::vector<size_t> outputs;
  };

  GraphExecutor(size_t value_count, std::vector<Step> steps, std::vector<size_t> results);

  // For a feed or a constant. The data must stay alive while the graph runs.
  Spec& value(size_t id) { return values_.at(id); }
  // Runs nodes until their bytes would pass `budget`. Returns whether the graph has finished; if
  // not, the next call goes on. `allocator` gets the position of each result, at its first mention.
  bool Run(OutputAllocator& allocator, uint64_t budget);
  const Spec& result(size_t position) const { return values_[results_[position]]; }

 private:
  void* Allocate(size_t index, const Spec& output) override;
  Node& Prepare(size_t position);
  void Launch(size_t position);

  std::vector<Step> steps_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::vector<size_t> results_;
  // For each value, its position among the results, or -1.
  std::vector<int> result_position_;
  // For each step, the intermediate values that no later step reads.
  std::vector<std::vector<size_t>> last_uses_;
  std::vector<Spec> values_;
  std::vector<Block> blocks_;
  std::vector<Block> spare_;
  size_t next_ = 0;
  OutputAllocator* result_allocator_ = nullptr;
};

}  // namespace opwright::sim
