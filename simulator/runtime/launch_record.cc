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

Error LaunchRecord::ToError(const std::string& op, OpwrightCode code,
                            const std::string& cause) const {
  if (reported) return {reported->code, op + ": " + reported->what()};
  std::string logged;
  for (const std::string& line : errors) logged += (logged.empty() ? ": " : "\n") + line;
  return {code, op + ": " + cause + logged};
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
