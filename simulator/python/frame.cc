#include "python/frame.h"

namespace opwright::sim {
namespace {

// A call on fewer bytes than this takes a few microseconds, about what changing threads would.
constexpr uint64_t kLongCallBytes = uint64_t{32} << 10;

}  // namespace

Frame::Frame(std::shared_ptr<const Plan> plan)
    : node_(std::move(plan)), arrays_(node_.outputs().size()), blocks_(node_.outputs().size()) {}

void Frame::SetInput(size_t index, aicpu::DataType dtype, PyArrayObject* array) {
  // Another thread could drop the array from a list while the kernel reads it.
  inputs_.push_back(py::reinterpret_borrow<py::object>(reinterpret_cast<PyObject*>(array)));
  const void* data = PyArray_DATA(array);
  uint64_t bytes = PyArray_NBYTES(array);
  if (dtype == aicpu::DT_STRING) {
    const Block& packed = packed_inputs_.emplace_back(PackStrings(array, [&] {
      return node_.plan().op + ": input '" + Plan::TensorName(node_.plan().inputs, index) + "'";
    }));
    data = packed.data();
    bytes = packed.bytes();
  }
  node_.SetInput(index, dtype, PyArray_DIMS(array), PyArray_NDIM(array), data, bytes);
}

void Frame::Run() {
  node_.Prepare();
  // A first call may build large tables.
  holds_gil_ = std::exchange(has_run_, true) && node_.known_bytes() < kLongCallBytes;
  if (holds_gil_) {
    node_.Launch(*this);
  } else {
    RunWithoutGil([this] { node_.Launch(*this); });
  }
}

void* Frame::Allocate(size_t index, const Spec& output) {
  if (!holds_gil_ || output.dtype == aicpu::DT_STRING || output.bytes == 0 ||
      output.bytes >= kLongCallBytes) {
    blocks_[index] = Block(output.bytes);
    return blocks_[index].data();
  }
  arrays_[index] = NewArray(output);
  return PyArray_DATA(reinterpret_cast<PyArrayObject*>(arrays_[index].ptr()));
}

py::object Frame::TakeOutput(size_t index, bool text) {
  const Spec& output = node_.outputs()[index];
  if (!arrays_[index]) return AdoptAsArray(output, std::move(blocks_[index]), text);
  py::object array = std::move(arrays_[index]);
  const auto allocated = PyArray_NBYTES(reinterpret_cast<PyArrayObject*>(array.ptr()));
  return static_cast<uint64_t>(allocated) == output.bytes ? array : CopyToArray(output, text);
}

void Frame::Clear() {
  inputs_.clear();
  packed_inputs_.clear();
  for (py::object& array : arrays_) array = py::object();
  for (Block& block : blocks_) block = Block();
}

}  // namespace opwright::sim
