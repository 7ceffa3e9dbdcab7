#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "opwright/base/host_interface.h"
#include "opwright/base/span.h"

namespace opwright {

// One part of a message: text, a number or a list of integers.
class Piece {
 public:
  Piece(const char* text);
  Piece(std::string_view text);
  Piece(const std::string& text);
  Piece(bool value);
  Piece(int64_t value);
  Piece(uint64_t value);
  Piece(int value) : Piece(int64_t{value}) {}
  Piece(unsigned value) : Piece(uint64_t{value}) {}
  Piece(double value);
  Piece(Dims values);
  // A scalar input.
  template <class Scalar, class = typename Scalar::ScalarType>
  Piece(const Scalar& scalar) : Piece(scalar()) {}

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

std::string Join(std::initializer_list<Piece> pieces);

using Code = OpwrightCode;

// Success, or an error whose message names the argument, its value and the rule it breaks.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Code code, std::initializer_list<Piece> message);

  bool ok() const { return code_ == kOpwrightOk; }
  Code code() const { return code_; }
  const std::string& message() const { return message_; }
  // "InvalidArgument: message", for a log.
  std::string ToString() const;

 private:
  Code code_ = kOpwrightOk;
  std::string message_;
};

inline Status Ok() { return {}; }

template <class... Pieces>
[[gnu::cold]] Status InvalidArgument(const Pieces&... pieces) {
  return {kOpwrightInvalidArgument, {pieces...}};
}

template <class... Pieces>
[[gnu::cold]] Status NotFound(const Pieces&... pieces) {
  return {kOpwrightNotFound, {pieces...}};
}

template <class... Pieces>
[[gnu::cold]] Status ResourceExhausted(const Pieces&... pieces) {
  return {kOpwrightResourceExhausted, {pieces...}};
}

template <class... Pieces>
[[gnu::cold]] Status Unimplemented(const Pieces&... pieces) {
  return {kOpwrightUnimplemented, {pieces...}};
}

template <class... Pieces>
[[gnu::cold]] Status Internal(const Pieces&... pieces) {
  return {kOpwrightInternal, {pieces...}};
}

// Ends the launch from a place that cannot return a status, such as a constructor.
[[noreturn]] void Fail(Status status);

// The status for the exception being handled. Call it only inside a catch block.
Status StatusOfCurrentException();

}  // namespace opwright

#define OPWRIGHT_RETURN_IF_ERROR(...)                   \
  do {                                                  \
    ::opwright::Status opwright_status = (__VA_ARGS__); \
    if (!opwright_status.ok()) return opwright_status;  \
  } while (false)
