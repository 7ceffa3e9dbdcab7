#include "runtime/launch_record.h"

namespace opwright::sim {
namespace {

// A kernel may log from inside a loop.
constexpr size_t kMaxKept = 8;

}  // namespace

LaunchRecord*& LaunchRecord::Current() {
  thread_local LaunchRecord* current = nullptr;
  return current;
}

Error LaunchRecord::ToError(const std::string& op, const char* default_kind,
                            const std::string& default_message) const {
  std::string message;
  for (const std::string& line : errors) message += (message.empty() ? "" : "\n") + line;
  for (const char* kind :
       {kInvalidArgument, kNotFound, kResourceExhausted, kUnimplemented, kInternal}) {
    const std::string prefix = std::string(kind) + ": ";
    if (message.rfind(prefix, 0) == 0) return {kind, op + ": " + message.substr(prefix.size())};
  }
  return {default_kind, op + ": " + default_message + (message.empty() ? "" : ": " + message)};
}

bool NoteError(const char* line) {
  LaunchRecord* record = LaunchRecord::Current();
  if (record == nullptr) return false;
  const std::lock_guard<std::mutex> lock(record->mutex);
  if (record->errors.size() < kMaxKept) record->errors.emplace_back(line);
  return true;
}

void NoteFinding(const char* kind, const std::string& message) {
  LaunchRecord* record = LaunchRecord::Current();
  if (record == nullptr) return;
  const std::lock_guard<std::mutex> lock(record->mutex);
  if (record->findings.size() < kMaxKept) record->findings.push_back({kind, message});
}

}  // namespace opwright::sim
