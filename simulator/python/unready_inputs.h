#pragma once

#include <optional>
#include <vector>

#include "python/arrays.h"

namespace opwright::sim {

// Inputs that a kernel cannot read as they are: arrays of another layout or dtype, and numbers in
// nested lists. Python decides their dtypes. `kinds` holds all that its decision depends on, so a
// caller can repeat it for equal kinds without asking.
class UnreadyInputs {
 public:
  // `takes_list` says which inputs are lists of tensors. Empty if one is of any other form.
  static std::optional<UnreadyInputs> Read(PyObject* const* inputs,
                                           const std::vector<bool>& takes_list);

  const std::vector<int>& kinds() const { return kinds_; }
  // Whether all inputs of these kinds convert to these dtypes with no check of their values.
  bool AlwaysFit(const std::vector<aicpu::DataType>& dtypes) const;
  // A ready array for each tensor, alive as long as this is.
  std::vector<PyObject*> Convert(const std::vector<aicpu::DataType>& dtypes);

 private:
  struct Tensor {
    int kind;
    py::object array;
  };

  bool Add(PyObject* input);

  std::vector<int> kinds_;
  std::vector<Tensor> tensors_;
};

}  // namespace opwright::sim
