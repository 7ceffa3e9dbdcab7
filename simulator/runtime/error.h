#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "opwright_simulator/enumerators.h"

namespace opwright::sim {

// `kind` is one of the constants below. The last two name rules of the device that a kernel broke.
struct OPWRIGHT_SIMULATOR_API Error : std::runtime_error {
  Error(std::string error_kind, const std::string& message)
      : std::runtime_error(message), kind(std::move(error_kind)) {}
  std::string kind;
};

inline constexpr const char* kInvalidArgument = "InvalidArgument";
inline constexpr const char* kNotFound = "NotFound";
inline constexpr const char* kResourceExhausted = "ResourceExhausted";
inline constexpr const char* kUnimplemented = "Unimplemented";
inline constexpr const char* kInternal = "Internal";
inline constexpr const char* kFailed = "Failed";
inline constexpr const char* kBrokenShape = "shape";
inline constexpr const char* kEscapedException = "exception";

}  // namespace opwright::sim
