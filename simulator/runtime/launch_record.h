// What a kernel or an InferShape function has said and done while it runs.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/error.h"

namespace opwright::sim {

// Something that a device would let pass in silence.
struct Finding {
  std::string kind;
  std::string message;
};

struct OPWRIGHT_SIMULATOR_API LaunchRecord {
  // The record of the launch that this thread works for, if any.
  static LaunchRecord*& Current();

  // What the kernel library reported. Other kernels can only log, and get the code and cause given.
  Error ToError(const std::string& op, OpwrightCode code, const std::string& cause) const;

  // What the host's services do for this launch or this InferShape: see OpwrightHost.
  std::function<void*(size_t index, uint64_t bytes)> allocate_output;
  std::function<bool(const std::string& port, size_t count)> create_outputs;

  std::optional<Error> reported;
  std::mutex mutex;
  std::vector<std::string> errors;
  std::vector<Finding> findings;
};

// Makes a record current for a scope.
class RecordScope {
 public:
  explicit RecordScope(LaunchRecord* record) : slot_(LaunchRecord::Current()), previous_(slot_) {
    slot_ = record;
  }
  RecordScope(const RecordScope&) = delete;
  RecordScope& operator=(const RecordScope&) = delete;
  ~RecordScope() { slot_ = previous_; }

 private:
  LaunchRecord*& slot_;
  LaunchRecord* previous_;
};

// Returns false outside a launch.
bool NoteError(const char* line);
OPWRIGHT_SIMULATOR_API void NoteFinding(const char* kind, const std::string& message);

}  // namespace opwright::sim
