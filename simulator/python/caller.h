// The path of every eager call. Python decides what arguments mean, once; this remembers it.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "python/frame.h"

namespace opwright::sim {

// Calls one op with fixed attributes. `binding` is an opwright.runtime.binding.Binding.
class Caller {
 public:
  explicit Caller(py::object binding) : binding_(std::move(binding)) {}

  // The op's inputs, each an array, a list of arrays or None, and then the name of a graph node.
  py::object Call(Arguments given) {
    return Call(given.values, given.count - 1, given.values[given.count - 1]);
  }
  py::object Call(PyObject* const* inputs, size_t count, PyObject* name);

  // While set, every launch on any caller adds its time in Compute to it.
  static inline double* kernel_seconds = nullptr;

 private:
  // What to do for one arrangement of input dtypes.
  struct Variant {
    std::vector<int> arrangement;
    std::shared_ptr<const Plan> plan;
    std::vector<aicpu::DataType> dtypes;
    py::object result_type;
    bool flat = false;
    bool text = false;
    std::vector<std::unique_ptr<Frame>> idle;
  };

  // Shared with the calls under way, since another thread may forget every variant meanwhile.
  using VariantPointer = std::shared_ptr<Variant>;

  VariantPointer Find(PyObject* const* inputs, size_t count);
  VariantPointer Add(const py::object& inputs);
  static py::object Run(Variant& variant, PyObject* const* inputs, size_t count);
  static py::object Gather(const Variant& variant, Frame& frame);

  py::object binding_;
  std::vector<VariantPointer> variants_;
  // Known after the first call.
  std::vector<bool> takes_list_;
  // What Python made of each kind of UnreadyInputs.
  std::map<std::vector<int>, VariantPointer> decisions_;
};

}  // namespace opwright::sim
