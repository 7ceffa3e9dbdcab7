#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "opwright/base/dtype_table.h"

namespace opwright {

// The element types that a kernel can compute on. The values are those of ge:: and aicpu::DataType.
enum class DType : int {
#define OPWRIGHT_ENUMERATOR(enumerator, number, name, bytes) enumerator = (number),
  OPWRIGHT_DTYPES(OPWRIGHT_ENUMERATOR)
#undef OPWRIGHT_ENUMERATOR
      kUnknown = -1,
};

std::string DTypeName(DType dtype);
// Of one element. Zero for a string, and for a dtype that kernels cannot compute on.
int DTypeBytes(DType dtype);

// Calls visit(T{}) with the C++ type of an integer dtype. Other dtypes are not visited.
template <class Visit>
void VisitIntegerType(DType dtype, Visit visit) {
  switch (dtype) {
#define OPWRIGHT_VISIT(enumerator, type) \
  case DType::enumerator: return visit(static_cast<type>(0));
    OPWRIGHT_INTEGER_DTYPES(OPWRIGHT_VISIT)
#undef OPWRIGHT_VISIT
    default: return;
  }
}

}  // namespace opwright
