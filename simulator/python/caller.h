#pragma once

#include <map>
#include <memory>
#include <vector>

#include "python/frame.h"
#include "python/idle_pool.h"
#include "runtime/file_version.h"

namespace opwright::sim {

// Calls one op with fixed attributes. Every eager call goes through one.
//
// Python decides what a new arrangement of inputs means, and this remembers it, so that a repeated
// call runs no Python. It remembers only decisions: forgetting them all would change no result.
class Caller {
 public:
  // `recipe` is a tuple of three:
  //   convert(inputs, name)  a list of ready inputs, or in a tuple the outputs of a new graph node
  //   launch_for(inputs)     a tuple of the Plan, each tensor's dtype, the result's type, and
  //   whether
  //                          strings come back as str. The type `list` stands for flat outputs
  //   files                  the path and FileVersion of each file that the attributes came from
  explicit Caller(const py::object& recipe);

  // False once one of those files may have changed.
  bool IsCurrent() const;
  size_t file_bytes() const;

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
    bool text = false;
    IdlePool<Frame> frames;
  };

  // Shared with the calls under way, since another thread may forget every variant meanwhile.
  using VariantPointer = std::shared_ptr<Variant>;

  VariantPointer Find(PyObject* const* inputs, size_t count);
  VariantPointer Add(const py::object& inputs);
  static py::object Run(Variant& variant, PyObject* const* inputs, size_t count);
  static py::object Gather(const Variant& variant, Frame& frame);

  py::object convert_;
  py::object launch_for_;
  std::vector<std::pair<std::string, std::optional<FileVersion>>> files_;
  std::vector<VariantPointer> variants_;
  // Known after the first call.
  std::vector<bool> takes_list_;
  // What Python made of each kind of UnreadyInputs. It wins 16x on small nested lists.
  std::map<std::vector<int>, VariantPointer> decisions_;
};

}  // namespace opwright::sim
