#pragma once

#include <cstdint>

#include "opwright/shape/checker.h"

namespace opwright {

// A `let` that some valid calls leave without a value, such as an axis that may be None. It
// converts to a T, and refuses the call only if the kernel asks when there is none.
template <class T>
class IfNeeded {
 public:
  IfNeeded(T value, Fault fault, const char* name, const char* definition)
      : value_(value), fault_(fault), name_(name), definition_(definition) {}

  T value() const {
    if (fault_ != Fault::kNone) Fail(Checker::Undefined(name_, definition_, fault_));
    return value_;
  }
  operator T() const { return value(); }

  // For Dims.
  int64_t size() const { return value().size(); }
  int64_t operator[](int64_t position) const { return value()[position]; }
  const int64_t* begin() const { return value().begin(); }
  const int64_t* end() const { return value().end(); }

 private:
  T value_;
  Fault fault_;
  const char* name_;
  const char* definition_;
};

}  // namespace opwright
