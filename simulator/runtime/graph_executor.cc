#include "runtime/graph_executor.h"

#include <algorithm>
#include <map>

namespace opwright::sim {

GraphExecutor::GraphExecutor(size_t value_count, std::vector<Step> steps,
                             std::vector<size_t> results)
    : steps_(std::move(steps)),
      results_(std::move(results)),
      result_position_(value_count, -1),
      last_uses_(steps_.size()),
      values_(value_count),
      blocks_(value_count) {
  std::map<size_t, size_t> last_step;
  for (size_t position = 0; position < steps_.size(); ++position) {
    const Step& step = steps_[position];
    nodes_.push_back(std::make_unique<Node>(step.plan));
    for (const size_t id : step.inputs) {
      if (last_step.count(id) != 0) last_step[id] = position;
    }
    for (const size_t id : step.outputs) last_step[id] = position;
  }
  for (size_t i = results_.size(); i-- > 0;) result_position_.at(results_[i]) = static_cast<int>(i);
  for (const auto& [id, position] : last_step) {
    if (result_position_.at(id) < 0) last_uses_[position].push_back(id);
  }
}

void* GraphExecutor::Allocate(size_t index, const Spec& output) {
  const size_t id = steps_[next_].outputs[index];
  if (result_position_[id] >= 0) return result_allocator_->Allocate(result_position_[id], output);
  Block& block = blocks_[id];
  if (!spare_.empty()) {
    // The most recently freed block that fits is the likeliest to be in cache. If none fits, one
    // is given up for a larger one, so their number does not grow.
    const auto fit = std::find_if(spare_.rbegin(), spare_.rend(), [&](const Block& spare) {
      return spare.bytes() >= output.bytes;
    });
    if (fit != spare_.rend()) std::swap(*fit, spare_.back());
    block = std::move(spare_.back());
    spare_.pop_back();
  }
  if (block.data() == nullptr || block.bytes() < output.bytes) {
    block = Block(output.bytes);
  }
  return block.data();
}

Node& GraphExecutor::Prepare(size_t position) {
  Node& node = *nodes_[position];
  const std::vector<size_t>& inputs = steps_[position].inputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Spec& input = values_[inputs[i]];
    node.SetInput(i, input.dtype, input.dims.data(), input.dims.size(), input.data, input.bytes);
  }
  node.Prepare();
  return node;
}

void GraphExecutor::Launch(size_t position) {
  Node& node = *nodes_[position];
  node.Launch(*this);
  const std::vector<size_t>& outputs = steps_[position].outputs;
  for (size_t i = 0; i < outputs.size(); ++i) values_[outputs[i]] = node.outputs()[i];
  for (const size_t id : last_uses_[position]) spare_.push_back(std::move(blocks_[id]));
}

bool GraphExecutor::Run(OutputAllocator& allocator, uint64_t budget) {
  result_allocator_ = &allocator;
  try {
    for (; next_ < steps_.size(); ++next_) {
      if (__builtin_sub_overflow(budget, Prepare(next_).known_bytes(), &budget)) return false;
      Launch(next_);
    }
  } catch (const Error& error) {
    throw Error(error.code, "node '" + steps_[std::exchange(next_, 0)].name + "': " + error.what());
  }
  next_ = 0;
  // Large blocks wait for the next run in the process's pool, whose size has a limit.
  const auto is_large = [](const Block& block) { return block.bytes() >= (1U << 20); };
  spare_.erase(std::remove_if(spare_.begin(), spare_.end(), is_large), spare_.end());
  return true;
}

}  // namespace opwright::sim
