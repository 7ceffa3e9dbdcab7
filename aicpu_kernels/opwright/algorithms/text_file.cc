#include "opwright/algorithms/text_file.h"

#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <memory>
#include <system_error>

namespace opwright {
namespace {

bool StartsWith(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

// A file's clock ticks coarsely, so a second change within one tick would leave its times alone.
bool ChangedWithinOneTick(const timespec& changed) {
  using std::chrono::milliseconds;
  const auto age =
      std::chrono::system_clock::now().time_since_epoch() -
      (std::chrono::seconds(changed.tv_sec) + std::chrono::nanoseconds(changed.tv_nsec));
  const milliseconds tick(changed.tv_nsec == 0 ? 2000 : 20);
  return age > -tick && age < tick;
}

}  // namespace

TextFile::TextFile(const char* attribute, std::string path)
    : attribute_(attribute), path_(std::move(path)) {
  if (path_.find('\0') != std::string::npos) Fail(InvalidArgument(attribute, " holds a NUL byte"));
  struct stat info = {};
  if (stat(path_.c_str(), &info) != 0) FailWithErrno();
  if (!S_ISREG(info.st_mode)) {
    Fail(InvalidArgument(Label(),
                         S_ISDIR(info.st_mode) ? " is a directory" : " is not a regular file"));
  }
  size_ = info.st_size;
  identity_.Add(info.st_dev).Add(info.st_ino).Add(info.st_size);
  identity_.Add(info.st_mtim.tv_sec).Add(info.st_mtim.tv_nsec);
  identity_.Add(info.st_ctim.tv_sec).Add(info.st_ctim.tv_nsec);
  just_changed_ = ChangedWithinOneTick(info.st_ctim);
}

std::string TextFile::Label() const { return Join({attribute_, " '", path_, "'"}); }

void TextFile::FailWithErrno() const {
  const int error = errno;
  if (error == ENOENT || error == ENOTDIR) Fail(NotFound(Label(), " does not exist"));
  Fail(InvalidArgument(Label(), " cannot be read: ", std::generic_category().message(error)));
}

Digest TextFile::Version() {
  if (!just_changed_) return identity_;
  const std::string_view text = Text();
  return Digest().AddBytes(text.data(), text.size());
}

std::string_view TextFile::Text() {
  if (bytes_.data() != nullptr) return text_;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path_.c_str(), "rbe"),
                                                             std::fclose);
  if (file == nullptr) FailWithErrno();
  // One read takes it all, so a buffer would only cost system calls.
  std::setvbuf(file.get(), nullptr, _IONBF, 0);
  bytes_ = Buffer<char>(size_);
  text_ = {bytes_.data(), std::fread(bytes_.data(), 1, size_, file.get())};
  if (std::ferror(file.get()) != 0) FailWithErrno();

  const std::string_view start = text_.substr(0, 2);
  if (start == "\xFF\xFE" || start == "\xFE\xFF" || start.find('\0') != std::string_view::npos) {
    Fail(InvalidArgument(Label(), " is UTF-16 or UTF-32 text, or binary; save it as UTF-8"));
  }
  if (StartsWith(text_, "\xEF\xBB\xBF")) text_.remove_prefix(3);
  return text_;
}

}  // namespace opwright
