#include "python/results.h"

namespace opwright::sim {

void* Results::Allocate(size_t index, const Spec& output) {
  if (!holds_gil || output.dtype == aicpu::DT_STRING || output.bytes == 0 ||
      output.bytes >= kLongCallBytes) {
    blocks_[index] = Block(output.bytes);
    return blocks_[index].data();
  }
  arrays_[index] = NewArray(output);
  return PyArray_DATA(reinterpret_cast<PyArrayObject*>(arrays_[index].ptr()));
}

py::object Results::Take(size_t index, const Spec& output, bool text) {
  if (!arrays_[index]) return AdoptAsArray(output, std::move(blocks_[index]), text);
  py::object array = std::move(arrays_[index]);
  const auto allocated = PyArray_NBYTES(reinterpret_cast<PyArrayObject*>(array.ptr()));
  if (static_cast<uint64_t>(allocated) == output.bytes) return array;
  return CopyToArray(output, text);
}

}  // namespace opwright::sim
