#include "python/compiled_graph.h"

namespace opwright::sim {
namespace {

bool Fits(const std::vector<int64_t>& dims, const CompiledGraph::Source& source) {
  if (source.dims == ge::UNKNOWN_RANK) return true;
  if (dims.size() != source.dims.size()) return false;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const int64_t bound = source.max_dims.empty() ? -1 : source.max_dims[axis];
    if (source.dims[axis] >= 0 ? dims[axis] != source.dims[axis]
                               : bound >= 0 && dims[axis] > bound) {
      return false;
    }
  }
  return true;
}

}  // namespace

CompiledGraph::CompiledGraph(size_t value_count, std::vector<GraphExecutor::Step> steps,
                             std::vector<size_t> results, std::vector<Source> feeds,
                             std::vector<Source> constants, py::list constant_values,
                             py::object arrange)
    : value_count_(value_count),
      steps_(std::move(steps)),
      results_(std::move(results)),
      feeds_(std::move(feeds)),
      constants_(std::move(constants)),
      constant_values_(std::move(constant_values)),
      arrange_(std::move(arrange)) {
  // So that a faulty constant is refused now.
  workspaces_.With([this] { return NewWorkspace(); },
                   [](Workspace& /*workspace*/) { return true; });
}

void CompiledGraph::Feed(const Source& source, PyObject* value, GraphExecutor& executor,
                         HeldArrays& held) {
  const auto label = [&] { return "graph input '" + source.name + "'"; };
  PyArrayObject* array = AsReadyArray(value);
  if (array == nullptr) throw Error(kOpwrightInternal, label() + " is not a plain array");
  Spec& spec = executor.value(source.id);
  spec.dtype = source.dtype;
  spec.dims.assign(PyArray_DIMS(array), PyArray_DIMS(array) + PyArray_NDIM(array));
  if (!Fits(spec.dims, source)) {
    throw Error(kOpwrightInvalidArgument,
                label() + " has shape " + ToString(spec.dims) + ", but was declared as " +
                    ToString(source.dims) +
                    (source.max_dims.empty() ? "" : " and at most " + ToString(source.max_dims)));
  }
  const auto [data, bytes] = held.Hold(array, source.dtype, label);
  spec.data = data;
  spec.bytes = bytes;
}

std::unique_ptr<CompiledGraph::Workspace> CompiledGraph::NewWorkspace() const {
  std::unique_ptr<Workspace> workspace(
      new Workspace{{value_count_, steps_, results_}, {}, {}, {}, {}});
  workspace->results.Expect(results_.size());
  for (size_t i = 0; i < constants_.size(); ++i) {
    Feed(constants_[i], constant_values_[i].ptr(), workspace->executor, workspace->constants);
  }
  return workspace;
}

bool CompiledGraph::AreReady(Arguments given) const {
  const size_t named = given.keywords == nullptr ? 0 : PyTuple_GET_SIZE(given.keywords);
  if (given.count > 0 || named != feeds_.size()) return false;
  for (size_t i = 0; i < named; ++i) {
    PyArrayObject* array = AsReadyArray(given.values[i]);
    if (array == nullptr || PyArray_TYPE(array) != feeds_[i].type_number ||
        PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(given.keywords, i),
                                         feeds_[i].name.c_str()) != 0) {
      return false;
    }
  }
  return true;
}

py::object CompiledGraph::Call(Arguments given) {
  py::object arranged;
  PyObject* const* feeds = given.values;
  if (!AreReady(given)) {
    arranged = CallPython(arrange_, given.values, given.count, given.keywords);
    feeds = PySequence_Fast_ITEMS(arranged.ptr());
  }
  return workspaces_.With([this] { return NewWorkspace(); },
                          [&](Workspace& workspace) { return Run(feeds, workspace); });
}

py::object CompiledGraph::Run(PyObject* const* feeds, Workspace& workspace) const {
  GraphExecutor& executor = workspace.executor;
  Results& results = workspace.results;
  for (size_t i = 0; i < feeds_.size(); ++i) Feed(feeds_[i], feeds[i], executor, workspace.feeds);

  workspace.history.Time([&] {
    results.holds_gil = workspace.history.last_was_short();
    if (results.holds_gil && executor.Run(results, kLongCallBytes)) return;
    results.holds_gil = false;
    RunWithoutGil([&] { executor.Run(results, UINT64_MAX); });
  });
  py::list arrays(results_.size());
  // Backwards, so that a repeated result is copied before its memory is given away.
  for (size_t i = results_.size(); i-- > 0;) {
    PyList_SET_ITEM(arrays.ptr(), i, results.Take(i, executor.result(i), false).release().ptr());
  }
  workspace.feeds.Release();
  return std::move(arrays);
}

}  // namespace opwright::sim
