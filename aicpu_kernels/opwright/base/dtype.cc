#include "opwright/base/dtype.h"

namespace opwright {

std::string DTypeName(DType dtype) {
  switch (dtype) {
#define OPWRIGHT_NAME(enumerator, number, name, bytes) \
  case DType::enumerator: return name;
    OPWRIGHT_DTYPES(OPWRIGHT_NAME)
#undef OPWRIGHT_NAME
    default: return "GE type " + std::to_string(static_cast<int>(dtype));
  }
}

int DTypeBytes(DType dtype) {
  switch (dtype) {
#define OPWRIGHT_BYTES(enumerator, number, name, bytes) \
  case DType::enumerator: return bytes;
    OPWRIGHT_DTYPES(OPWRIGHT_BYTES)  // NOLINT(bugprone-branch-clone)
#undef OPWRIGHT_BYTES
    default: return 0;
  }
}

}  // namespace opwright
