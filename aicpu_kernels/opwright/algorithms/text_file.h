// Text files that an input names. A device has none, so prefer an attribute with a `reader`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "opwright/base/status.h"
#include "opwright/kernel/buffer.h"

namespace opwright {

// A file that is read only if its text is needed. A file that is missing, unreadable, not regular,
// or UTF-16 ends the launch with an error that names the attribute and the path.
class TextFile {
 public:
  TextFile(const char* attribute, std::string path);

  // The contents, without a UTF-8 byte-order mark.
  std::string_view Text();
  // "vocab_file 'words.csv'"
  std::string Label() const;

 private:
  [[noreturn]] void FailWithErrno() const;

  const char* attribute_;
  std::string path_;
  Buffer<char> bytes_;
  std::string_view text_;
};

// Splits text at LF or CRLF, or at CR if it has no LF.
class LineReader {
 public:
  explicit LineReader(std::string_view text)
      : rest_(text), ending_(text.find('\n') == std::string_view::npos ? '\r' : '\n') {}

  bool Next(std::string_view& line) {
    if (rest_.empty()) return false;
    line = rest_.substr(0, rest_.find(ending_));
    rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
    if (!line.empty() && line.back() == '\r') line.remove_suffix(1);
    ++number_;
    return true;
  }

  // Of the last line read, from 1.
  int64_t number() const { return number_; }

 private:
  std::string_view rest_;
  char ending_;
  int64_t number_ = 0;
};

}  // namespace opwright
