#include "python/frame.h"

namespace opwright::sim {

Frame::Frame(std::shared_ptr<const Plan> plan)
    : node_(std::move(plan)), results_(node_.outputs().size()) {}

void Frame::SetInput(size_t index, aicpu::DataType dtype, PyArrayObject* array) {
  // Another thread could drop the array from a list while the kernel reads it.
  inputs_.push_back(py::reinterpret_borrow<py::object>(reinterpret_cast<PyObject*>(array)));
  const void* data = PyArray_DATA(array);
  uint64_t bytes = PyArray_NBYTES(array);
  if (dtype == aicpu::DT_STRING) {
    const PackedStrings& packed = packed_inputs_.emplace_back(PackStrings(array, [&] {
      return node_.plan().op + ": input '" + Plan::TensorName(node_.plan().inputs, index) + "'";
    }));
    data = packed.block.data();
    bytes = packed.bytes;
  }
  node_.SetInput(index, dtype, PyArray_DIMS(array), PyArray_NDIM(array), data, bytes);
}

void Frame::Run() {
  node_.Prepare();
  results_.holds_gil = history_.last_was_short() && node_.known_bytes() < kLongCallBytes;
  const auto launch = [this] { history_.Time([this] { node_.Launch(results_); }); };
  results_.holds_gil ? launch() : RunWithoutGil(launch);
  inputs_.clear();
  packed_inputs_.clear();
}

}  // namespace opwright::sim
