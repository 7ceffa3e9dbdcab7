#pragma once

#include <vector>

#include "python/arrays.h"
#include "runtime/node.h"

namespace opwright::sim {

// The outputs of one call, on their way to becoming new arrays.
class Results final : public OutputAllocator {
 public:
  void Expect(size_t count) {
    arrays_.resize(count);
    blocks_.resize(count);
  }

  void* Allocate(size_t index, const Spec& output) override;
  // `output` is as the launch left it. One that was never allocated here is copied.
  py::object Take(size_t index, const Spec& output, bool text);

  bool holds_gil = false;

 private:
  // Each output is in one or the other: NumPy allocates faster, but only under the GIL.
  std::vector<py::object> arrays_;
  std::vector<Block> blocks_;
};

}  // namespace opwright::sim
