#pragma once

#include <memory>
#include <vector>

#include "python/arrays.h"
#include "runtime/node.h"

namespace opwright::sim {

// A node that takes NumPy arrays and gives new ones. It serves one call at a time.
class Frame : OutputAllocator {
 public:
  explicit Frame(std::shared_ptr<const Plan> plan);

  void SetInput(size_t index, aicpu::DataType dtype, PyArrayObject* array);
  // Lets go of the GIL if the call may be long.
  void Run();
  py::object TakeOutput(size_t index, bool text);
  // Drops what the call held on to.
  void Clear();

  Node& node() { return node_; }

 private:
  void* Allocate(size_t index, const Spec& output) override;

  Node node_;
  std::vector<py::object> inputs_;
  std::vector<Block> packed_inputs_;
  // Each output is in one or the other: NumPy allocates faster, but only under the GIL.
  std::vector<py::object> arrays_;
  std::vector<Block> blocks_;
  bool holds_gil_ = false;
  bool has_run_ = false;
};

}  // namespace opwright::sim
