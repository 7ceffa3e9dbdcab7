#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

namespace opwright {

// The element types that a kernel can compute on. The values are those of ge:: and aicpu::DataType.
enum class DType : int {
  kFloat32 = 0,
  kFloat16 = 1,
  kInt8 = 2,
  kInt32 = 3,
  kUint8 = 4,
  kInt16 = 6,
  kUint16 = 7,
  kUint32 = 8,
  kInt64 = 9,
  kUint64 = 10,
  kFloat64 = 11,
  kBool = 12,
  kString = 13,
  kComplex64 = 16,
  kComplex128 = 17,
  kBfloat16 = 27,
  kUnknown = -1,
};

std::string DTypeName(DType dtype);

// Calls visit(T{}) with the C++ type of an integer dtype. Other dtypes are not visited.
template <class Visit>
void VisitIntegerType(DType dtype, Visit visit) {
  switch (dtype) {
    case DType::kInt8: return visit(int8_t{});
    case DType::kInt16: return visit(int16_t{});
    case DType::kInt32: return visit(int32_t{});
    case DType::kInt64: return visit(int64_t{});
    case DType::kUint8: return visit(uint8_t{});
    case DType::kUint16: return visit(uint16_t{});
    case DType::kUint32: return visit(uint32_t{});
    case DType::kUint64: return visit(uint64_t{});
    default: return;
  }
}

}  // namespace opwright
