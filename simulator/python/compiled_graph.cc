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

CompiledGraph::CompiledGraph(std::unique_ptr<GraphExecutor> executor, std::vector<Source> feeds,
                             const std::vector<Source>& constants, const py::list& constant_values,
                             py::object convert)
    : executor_(std::move(executor)),
      feeds_(std::move(feeds)),
      constant_values_(constant_values),
      convert_(std::move(convert)) {
  for (size_t i = 0; i < constants.size(); ++i) {
    executor_->value(constants[i].id) =
        SpecOf(constants[i], AsReadyArray(constant_values[i].ptr()), packed_constants_);
  }
}

Spec CompiledGraph::SpecOf(const Source& source, PyArrayObject* array, std::vector<Block>& packed) {
  const auto label = [&] { return "graph input '" + source.name + "'"; };
  if (array == nullptr) throw Error(kInternal, label() + " is not a plain array");
  Spec spec{source.dtype,
            {PyArray_DIMS(array), PyArray_DIMS(array) + PyArray_NDIM(array)},
            {},
            PyArray_DATA(array),
            static_cast<uint64_t>(PyArray_NBYTES(array))};
  if (!Fits(spec.dims, source)) {
    throw Error(kInvalidArgument,
                label() + " has shape " + ToString(spec.dims) + ", but was declared as " +
                    ToString(source.dims) +
                    (source.max_dims.empty() ? "" : " and at most " + ToString(source.max_dims)));
  }
  if (source.dtype == aicpu::DT_STRING) {
    spec.data = packed.emplace_back(PackStrings(array, label)).data();
    spec.bytes = packed.back().bytes();
  }
  return spec;
}

bool CompiledGraph::AreReady(PyObject* const* arguments) const {
  for (size_t i = 0; i < feeds_.size(); ++i) {
    PyArrayObject* array = AsReadyArray(arguments[i]);
    if (array == nullptr || PyArray_TYPE(array) != feeds_[i].type_number) return false;
  }
  return true;
}

py::object CompiledGraph::Call(PyObject* const* arguments, size_t count) {
  if (count != feeds_.size()) throw Error(kInternal, "the wrong number of feeds");
  py::object converted;
  if (!AreReady(arguments)) {
    converted = Own(PyObject_Vectorcall(convert_.ptr(), arguments, count, nullptr));
    arguments = PySequence_Fast_ITEMS(converted.ptr());
  }
  std::vector<Block> packed;
  std::vector<Spec> specs;
  specs.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    specs.push_back(SpecOf(feeds_[i], AsReadyArray(arguments[i]), packed));
  }

  std::vector<GraphExecutor::Result> results;
  const auto run = [&] {
    const std::lock_guard<std::mutex> lock(running_);
    for (size_t i = 0; i < count; ++i) executor_->value(feeds_[i].id) = std::move(specs[i]);
    results = executor_->Run();
  };
  RunWithoutGil(std::cref(run));
  py::list arrays(results.size());
  // Backwards, so that a repeated result is copied before its block is given away.
  for (size_t i = results.size(); i-- > 0;) {
    arrays[i] = AdoptAsArray(results[i].spec, std::move(results[i].block), false);
  }
  return arrays;
}

}  // namespace opwright::sim
