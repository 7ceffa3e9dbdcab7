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

  struct Result {
    Spec spec;
    // Empty for a feed, a constant, or a value that is an earlier result too.
    Block block;
  };

  GraphExecutor(size_t value_count, std::vector<Step> steps, std::vector<size_t> results);

  // For a feed or a constant. The data must stay alive while the graph runs.
  Spec& value(size_t id) { return values_.at(id); }
  std::vector<Result> Run();

 private:
  void* Allocate(size_t index, const Spec& output) override;
  void RunStep(size_t position);

  std::vector<Step> steps_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::vector<size_t> results_;
  std::vector<bool> is_result_;
  // For each step, the intermediate values that no later step reads.
  std::vector<std::vector<size_t>> last_uses_;
  std::vector<Spec> values_;
  std::vector<Block> blocks_;
  std::vector<Block> spare_;
  const Step* running_ = nullptr;
};

}  // namespace opwright::sim
