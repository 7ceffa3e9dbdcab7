// From a run-time dtype to a kernel's template argument.
#pragma once

#include "opwright/base/dtype.h"
#include "opwright/base/status.h"

namespace opwright {

template <DType kDType, class T>
struct Case {
  static constexpr DType dtype = kDType;
  using type = T;
};

// Returns run(Case{}) for the case that has this dtype.
template <class... Cases, class Run>
Status Dispatch(DType dtype, const Run& run) {
  Status status;
  const auto matches = [&](auto each) {
    if (dtype == each.dtype) status = run(each);
    return dtype == each.dtype;
  };
  const bool found = (matches(Cases{}) || ...);
  if (!found) return InvalidArgument("no kernel takes ", DTypeName(dtype));
  return status;
}

}  // namespace opwright
