#include "opwright/base/status.h"

#include <algorithm>
#include <cstdio>
#include <exception>
#include <new>
#include <stdexcept>

namespace opwright {
namespace {

struct StatusError : std::exception {
  explicit StatusError(Status failure) : status(std::move(failure)) {}
  const char* what() const noexcept override { return status.message().c_str(); }
  Status status;
};

}  // namespace

Piece::Piece(const char* text) : text_(text) {}
Piece::Piece(std::string_view text) : text_(text) {}
Piece::Piece(const std::string& text) : text_(text) {}
Piece::Piece(bool value) : text_(value ? "true" : "false") {}
Piece::Piece(int64_t value) : text_(std::to_string(value)) {}
Piece::Piece(uint64_t value) : text_(std::to_string(value)) {}

Piece::Piece(double value) {
  char digits[32];
  text_.assign(digits, std::snprintf(digits, sizeof digits, "%.7g", value));
}

Piece::Piece(Dims values) : text_("[") {
  constexpr int64_t kShown = 32;
  for (int64_t i = 0; i < std::min(values.size(), kShown); ++i) {
    text_ += (i > 0 ? ", " : "") + std::to_string(values[i]);
  }
  text_ += values.size() > kShown ? ", ...]" : "]";
}

std::string Join(std::initializer_list<Piece> pieces) {
  std::string text;
  for (const Piece& piece : pieces) text += piece.text();
  return text;
}

Status::Status(Code code, std::initializer_list<Piece> message)
    : code_(code), message_(Join(message)) {}

std::string Status::ToString() const { return Join({OpwrightCodeName(code_), ": ", message_}); }

void Fail(Status status) { throw StatusError(std::move(status)); }

Status StatusOfCurrentException() {
  try {
    throw;
  } catch (const StatusError& error) {
    return error.status;
  } catch (const std::bad_alloc&) {
    return ResourceExhausted("the kernel ran out of memory");
  } catch (const std::length_error&) {
    return ResourceExhausted("the kernel asked for more memory than can be addressed");
  } catch (const std::exception& error) {
    return {kOpwrightException, {"the kernel threw an exception: ", error.what()}};
  } catch (...) {
    return {kOpwrightException, {"the kernel threw an exception of unknown type"}};
  }
}

}  // namespace opwright
