#include "cpu_tensor.h"

int opwright::sim::ElementSize(int data_type) {
  using namespace aicpu;  // NOLINT(google-build-using-namespace)
  switch (data_type) {
    case DT_BOOL:
    case DT_INT8:
    case DT_UINT8:
    case DT_QINT8:
    case DT_QUINT8:
    case DT_DUAL_SUB_INT8:
    case DT_DUAL_SUB_UINT8:
    case DT_HIFLOAT8:
    case DT_FLOAT8_E5M2:
    case DT_FLOAT8_E4M3FN:
    case DT_FLOAT8_E8M0: return 1;
    case DT_FLOAT16:
    case DT_BFLOAT16:
    case DT_INT16:
    case DT_UINT16:
    case DT_QINT16:
    case DT_QUINT16: return 2;
    case DT_FLOAT:
    case DT_INT32:
    case DT_UINT32:
    case DT_QINT32:
    case DT_COMPLEX32: return 4;
    case DT_DOUBLE:
    case DT_INT64:
    case DT_UINT64:
    case DT_COMPLEX64: return 8;
    case DT_COMPLEX128: return 16;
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
