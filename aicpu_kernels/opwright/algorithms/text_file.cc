#include "opwright/algorithms/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace opwright {
namespace {

bool StartsWith(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

class Descriptor {
 public:
  // Not blocking, or a named pipe would hang the call before it is refused.
  explicit Descriptor(const char* path)
      : number(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) close(number);
  }

  const int number;
};

}  // namespace

TextFile::TextFile(const char* attribute, std::string path)
    : attribute_(attribute), path_(std::move(path)) {
  if (path_.find('\0') != std::string::npos) Fail(InvalidArgument(attribute, " holds a NUL byte"));
}

std::string TextFile::Label() const { return Join({attribute_, " '", path_, "'"}); }

void TextFile::FailWithErrno() const {
  const int error = errno;
  if (error == ENOENT || error == ENOTDIR) Fail(NotFound(Label(), " does not exist"));
  Fail(InvalidArgument(Label(), " cannot be read: ", std::generic_category().message(error)));
}

std::string_view TextFile::Text() {
  if (bytes_.data() != nullptr) return text_;
  const Descriptor file(path_.c_str());
  struct stat info = {};
  if (file.number < 0 || fstat(file.number, &info) != 0) FailWithErrno();
  if (!S_ISREG(info.st_mode)) {
    Fail(InvalidArgument(Label(),
                         S_ISDIR(info.st_mode) ? " is a directory" : " is not a regular file"));
  }
  bytes_ = Buffer<char>(info.st_size);
  int64_t size = 0;
  for (ssize_t got = 1; got != 0 && size < bytes_.size(); size += std::max<ssize_t>(got, 0)) {
    got = read(file.number, bytes_.data() + size, bytes_.size() - size);
    if (got < 0 && errno != EINTR) FailWithErrno();
  }
  text_ = std::string_view(bytes_.data(), size);

  const std::string_view start = text_.substr(0, 2);
  if (start == "\xFF\xFE" || start == "\xFE\xFF" || start.find('\0') != std::string_view::npos) {
    Fail(InvalidArgument(Label(), " is UTF-16 or UTF-32 text, or binary; save it as UTF-8"));
  }
  if (StartsWith(text_, "\xEF\xBB\xBF")) text_.remove_prefix(3);
  return text_;
}

}  // namespace opwright
