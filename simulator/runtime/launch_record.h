// What a kernel or an InferShape function has said and done while it runs.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "runtime/error.h"

namespace opwright::sim {

class Node;

// Something that a device would let pass in silence.
struct Finding {
  std::string kind;
  std::string message;
};

struct OPWRIGHT_SIMULATOR_API LaunchRecord {
  // The record of the launch that this thread works for, if any.
  static LaunchRecord*& Current();

  // The logged errors as one Error. A line that starts with "NotFound: " or the like sets the kind.
  Error ToError(const std::string& op, const char* default_kind,
                const std::string& default_message) const;

  Node* node = nullptr;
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
