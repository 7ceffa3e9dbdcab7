#pragma once

#include <memory>
#include <vector>

#include "python/results.h"

namespace opwright::sim {

// A Node with NumPy arrays for its inputs and outputs. It serves one call at a time, and holds no
// array between calls.
class Frame {
 public:
  explicit Frame(std::shared_ptr<const Plan> plan) : node_(std::move(plan)) {}

  void SetInput(size_t index, aicpu::DataType dtype, PyArrayObject* array);
  // Lets go of the GIL if the call may be long.
  void Run();
  py::object TakeOutput(size_t index, bool text) {
    return results_.Take(index, node_.outputs()[index], text);
  }

  Node& node() { return node_; }

 private:
  Node node_;
  HeldArrays inputs_;
  Results results_;
  CallHistory history_;
};

}  // namespace opwright::sim
