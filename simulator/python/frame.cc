#include "python/frame.h"

namespace opwright::sim {

void Frame::SetInput(size_t index, aicpu::DataType dtype, PyArrayObject* array) {
  const auto [data, bytes] = inputs_.Hold(array, dtype, [this, index] {
    return node_.plan().op + ": input '" + Plan::TensorName(node_.plan().inputs, index) + "'";
  });
  node_.SetInput(index, dtype, PyArray_DIMS(array), PyArray_NDIM(array), data, bytes);
}

void Frame::Run() {
  node_.Prepare();
  results_.Expect(node_.outputs().size());
  results_.holds_gil = history_.last_was_short() && node_.known_bytes() < kLongCallBytes;
  const auto launch = [this] { history_.Time([this] { node_.Launch(results_); }); };
  results_.holds_gil ? launch() : RunWithoutGil(launch);
  inputs_.Release();
}

}  // namespace opwright::sim
