#pragma once

#include <mutex>
#include <vector>

#include "python/arrays.h"
#include "runtime/graph_executor.h"

namespace opwright::sim {

// A graph executor that takes and gives NumPy arrays.
class CompiledGraph {
 public:
  // A feed or a constant.
  struct Source {
    size_t id;
    std::string name;
    aicpu::DataType dtype;
    // The declared dimensions and their bounds, as in Spec.
    std::vector<int64_t> dims;
    std::vector<int64_t> max_dims;
    // The NumPy type number that needs no conversion.
    int type_number;
  };

  // convert(*feeds) returns them as ready arrays, or raises.
  CompiledGraph(std::unique_ptr<GraphExecutor> executor, std::vector<Source> feeds,
                const std::vector<Source>& constants, const py::list& constant_values,
                py::object convert);

  // The feeds in order. Returns a list of arrays.
  py::object Call(PyObject* const* arguments, size_t count);

 private:
  static Spec SpecOf(const Source& source, PyArrayObject* array, std::vector<Block>& packed);
  bool AreReady(PyObject* const* arguments) const;

  std::unique_ptr<GraphExecutor> executor_;
  std::vector<Source> feeds_;
  py::list constant_values_;
  std::vector<Block> packed_constants_;
  py::object convert_;
  std::mutex running_;
};

}  // namespace opwright::sim
