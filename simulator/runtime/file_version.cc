#include "runtime/file_version.h"

#include <sys/stat.h>

#include <chrono>

namespace opwright::sim {

std::optional<FileVersion> VersionOfFile(const std::string& path) {
  using std::chrono::nanoseconds;
  struct stat info = {};
  if (stat(path.c_str(), &info) != 0) return std::nullopt;
  const auto since_epoch = [](const timespec& time) {
    return std::chrono::seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
  };
  const nanoseconds changed = since_epoch(info.st_ctim);
  const auto age = std::chrono::system_clock::now().time_since_epoch() - changed;
  // A file system's clock ticks coarsely, and some count only whole seconds.
  const std::chrono::milliseconds tick(info.st_ctim.tv_nsec == 0 ? 2000 : 20);
  if (age > -tick && age < tick) return std::nullopt;
  return FileVersion{static_cast<int64_t>(info.st_dev), static_cast<int64_t>(info.st_ino),
                     since_epoch(info.st_mtim).count(), changed.count(), info.st_size};
}

}  // namespace opwright::sim
