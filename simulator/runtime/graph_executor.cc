#include "runtime/graph_executor.h"

#include <algorithm>
#include <map>

namespace opwright::sim {

GraphExecutor::GraphExecutor(size_t value_count, std::vector<Step> steps,
                             std::vector<size_t> results)
    : steps_(std::move(steps)),
      results_(std::move(results)),
      is_result_(value_count),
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
  for (const size_t id : results_) is_result_.at(id) = true;
  for (const auto& [id, position] : last_step) {
    if (!is_result_.at(id)) last_uses_[position].push_back(id);
  }
}

void* GraphExecutor::Allocate(size_t index, const Spec& output) {
  const size_t id = running_->outputs[index];
  Block& block = blocks_[id];
  if (!is_result_[id] && !spare_.empty()) {
    // The most recently freed block that fits is the likeliest to be in cache. If none fits, one
    // is given up for a larger one, so their number does not grow.
    const auto fit = std::find_if(spare_.rbegin(), spare_.rend(), [&](const Block& spare) {
      return spare.bytes() >= output.bytes;
    });
    if (fit != spare_.rend()) std::swap(*fit, spare_.back());
    block = std::move(spare_.back());
    spare_.pop_back();
  }
  if (is_result_[id] || block.data() == nullptr || block.bytes() < output.bytes) {
    block = Block(output.bytes);
  }
  return block.data();
}

void GraphExecutor::RunStep(size_t position) {
  running_ = &steps_[position];
  Node& node = *nodes_[position];
  for (size_t i = 0; i < running_->inputs.size(); ++i) {
    const Spec& input = values_[running_->inputs[i]];
    node.SetInput(i, input.dtype, input.dims.data(), input.dims.size(), input.data, input.bytes);
  }
  node.Prepare();
  node.Launch(*this);
  for (size_t i = 0; i < running_->outputs.size(); ++i) {
    values_[running_->outputs[i]] = node.outputs()[i];
  }
  for (const size_t id : last_uses_[position]) spare_.push_back(std::move(blocks_[id]));
}

std::vector<GraphExecutor::Result> GraphExecutor::Run() {
  try {
    for (size_t position = 0; position < steps_.size(); ++position) RunStep(position);
  } catch (const Error& error) {
    throw Error(error.kind, "node '" + running_->name + "': " + error.what());
  }
  std::vector<Result> results;
  results.reserve(results_.size());
  for (const size_t id : results_) results.push_back({values_[id], std::move(blocks_[id])});
  return results;
}

}  // namespace opwright::sim
