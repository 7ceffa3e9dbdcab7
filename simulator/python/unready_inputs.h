#pragma once

#include <optional>
#include <vector>

#include "python/arrays.h"

namespace opwright::sim {

// Inputs that a kernel cannot read as they are: arrays of another layout or dtype, and numbers in
// nested lists. Converting them here is several times faster on small calls than in Python.
//
// No rule for dtypes is here. Inputs are only sorted into kinds: an array by its dtype, and numbers
// by their sign and bits. Python decides the dtypes, and says whether that holds for the whole
// kind.
class UnreadyInputs {
 public:
  // `takes_list` says which inputs are lists of tensors. Empty if one is of any other form.
  static std::optional<UnreadyInputs> Read(PyObject* const* inputs,
                                           const std::vector<bool>& takes_list);

  const std::vector<int>& kinds() const { return kinds_; }
  // Asks Python whether all inputs of these kinds become these dtypes, with no look at the values.
  bool AlwaysBecome(const std::vector<aicpu::DataType>& dtypes) const;
  // A ready array for each tensor, alive as long as this is.
  std::vector<PyObject*> Convert(const std::vector<aicpu::DataType>& dtypes);

 private:
  enum Form { kAbsent, kList, kArray, kNaturals, kIntegers, kFloats };

  struct Tensor {
    Form form;
    // An array's NumPy type number. Numbers are below 2 to this power in magnitude.
    int detail;
    py::object array;
  };

  static std::optional<Tensor> ReadNumbers(PyObject* input);
  bool Add(PyObject* input);

  std::vector<int> kinds_;
  std::vector<Tensor> tensors_;
};

}  // namespace opwright::sim
