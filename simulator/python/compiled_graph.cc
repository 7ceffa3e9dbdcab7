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
  idle_.push_back(TakeWorkspace());
}

void CompiledGraph::Feed(const Source& source, PyObject* value, Workspace& workspace) {
  const auto label = [&] { return "graph input '" + source.name + "'"; };
  PyArrayObject* array = AsReadyArray(value);
  if (array == nullptr) throw Error(kInternal, label() + " is not a plain array");
  Spec& spec = workspace.executor.value(source.id);
  spec.dtype = source.dtype;
  spec.dims.assign(PyArray_DIMS(array), PyArray_DIMS(array) + PyArray_NDIM(array));
  spec.data = PyArray_DATA(array);
  spec.bytes = PyArray_NBYTES(array);
  if (!Fits(spec.dims, source)) {
    throw Error(kInvalidArgument,
                label() + " has shape " + ToString(spec.dims) + ", but was declared as " +
                    ToString(source.dims) +
                    (source.max_dims.empty() ? "" : " and at most " + ToString(source.max_dims)));
  }
  if (source.dtype == aicpu::DT_STRING) {
    const PackedStrings& packed = workspace.packed.emplace_back(PackStrings(array, label));
    spec.data = packed.block.data();
    spec.bytes = packed.bytes;
  }
}

std::unique_ptr<CompiledGraph::Workspace> CompiledGraph::TakeWorkspace() {
  std::unique_ptr<Workspace> workspace;
  if (!idle_.empty()) {
    workspace = std::move(idle_.back());
    idle_.pop_back();
    return workspace;
  }
  workspace.reset(
      new Workspace{{value_count_, steps_, results_}, Results(results_.size()), {}, {}});
  for (size_t i = 0; i < constants_.size(); ++i)
    Feed(constants_[i], constant_values_[i].ptr(), *workspace);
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
    arranged = Own(PyObject_Vectorcall(arrange_.ptr(), given.values, given.count, given.keywords));
    feeds = PySequence_Fast_ITEMS(arranged.ptr());
  }
  // A call that fails drops its workspace.
  std::unique_ptr<Workspace> workspace = TakeWorkspace();
  GraphExecutor& executor = workspace->executor;
  Results& results = workspace->results;
  const size_t packed_constants = workspace->packed.size();
  for (size_t i = 0; i < feeds_.size(); ++i) Feed(feeds_[i], feeds[i], *workspace);

  workspace->history.Time([&] {
    results.holds_gil = workspace->history.last_was_short();
    if (results.holds_gil && executor.Run(results, kLongCallBytes)) return;
    results.holds_gil = false;
    RunWithoutGil([&] { executor.Run(results, UINT64_MAX); });
  });
  py::list arrays(results_.size());
  // Backwards, so that a repeated result is copied before its memory is given away.
  for (size_t i = results_.size(); i-- > 0;) {
    PyList_SET_ITEM(arrays.ptr(), i, results.Take(i, executor.result(i), false).release().ptr());
  }
  workspace->packed.resize(packed_constants);
  idle_.push_back(std::move(workspace));
  return std::move(arrays);
}

}  // namespace opwright::sim
