#pragma once

#include <memory>
#include <vector>

#include "python/idle_pool.h"
#include "python/results.h"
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

  // arrange(**feeds) returns them in order as ready arrays, or raises.
  CompiledGraph(size_t value_count, std::vector<GraphExecutor::Step> steps,
                std::vector<size_t> results, std::vector<Source> feeds,
                std::vector<Source> constants, py::list constant_values, py::object arrange);

  // The feeds by name. Returns a list of arrays.
  py::object Call(Arguments given);

 private:
  // What one call works with. Calls from other threads get their own, and share the nodes' state.
  struct Workspace {
    GraphExecutor executor;
    Results results;
    HeldArrays constants;
    HeldArrays feeds;
    CallHistory history;
  };

  static void Feed(const Source& source, PyObject* value, GraphExecutor& executor,
                   HeldArrays& held);
  std::unique_ptr<Workspace> NewWorkspace() const;
  py::object Run(PyObject* const* feeds, Workspace& workspace) const;
  bool AreReady(Arguments given) const;

  size_t value_count_;
  std::vector<GraphExecutor::Step> steps_;
  std::vector<size_t> results_;
  std::vector<Source> feeds_;
  std::vector<Source> constants_;
  py::list constant_values_;
  py::object arrange_;
  IdlePool<Workspace> workspaces_;
};

}  // namespace opwright::sim
