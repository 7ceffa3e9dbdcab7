#include "cpu_tensor.h"

int opwright::sim::ElementSize(int data_type) {
  switch (data_type) {
#define OPWRIGHT_SIZE(number, bytes) \
  case number: return bytes;
    OPWRIGHT_ELEMENT_SIZES(OPWRIGHT_SIZE)  // NOLINT(bugprone-branch-clone)
#undef OPWRIGHT_SIZE
    default: return -1;
  }
}

namespace aicpu {

int64_t TensorShape::NumElements() const {
  int64_t product = 1;
  bool overflows = false;
  bool empty = false;
  for (const int64_t dim : dims_) {
    if (dim < 0) return -1;
    empty |= dim == 0;
    overflows |= __builtin_mul_overflow(product, dim, &product);
  }
  return overflows && !empty ? -1 : product;
}

bool Tensor::SetTensorShape(const TensorShape* shape) {
  if (shape != nullptr) *shape_ = *shape;
  return shape != nullptr;
}

int64_t Tensor::CalcDataSizeByShape() const {
  const int64_t elements = NumElements();
  const int64_t element_size = GetSizeByDataType(type_);
  int64_t bytes = 0;
  if (elements < 0 || element_size < 0 || __builtin_mul_overflow(elements, element_size, &bytes)) {
    return -1;
  }
  return bytes;
}

}  // namespace aicpu
