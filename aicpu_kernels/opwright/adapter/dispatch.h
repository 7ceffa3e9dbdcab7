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
template <class First, class... Rest, class Run>
Status Dispatch(DType dtype, const Run& run) {
  if (dtype == First::dtype) return run(First{});
  if constexpr (sizeof...(Rest) > 0) {
    return Dispatch<Rest...>(dtype, run);
  } else {
    return InvalidArgument("no kernel takes ", DTypeName(dtype));
  }
}

}  // namespace opwright
