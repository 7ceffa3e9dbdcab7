// What a stateful op keeps between launches.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace opwright {

// Writes state as little-endian 64-bit words, the same on every supported machine.
class StateWriter {
 public:
  void Write(uint64_t word) { bytes_.append(reinterpret_cast<const char*>(&word), sizeof word); }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// Reads it back. Saved state comes from outside, so check each word before use.
class StateReader {
 public:
  explicit StateReader(std::string_view bytes) : bytes_(bytes) {}

  // Ends the launch with an error if no word is left.
  uint64_t Read();
  uint64_t words_left() const { return bytes_.size() / sizeof(uint64_t); }
  bool at_end() const { return bytes_.empty(); }
  // Ends the launch with an error that names `problem`, unless `condition` holds.
  static void Expect(bool condition, const char* problem);

 private:
  std::string_view bytes_;
};

// The base of a stateful op's `struct State`, which is constructed from the op's checked Attrs.
// Launches on one state run one at a time. Change it last, so that a refused call leaves no trace.
class KernelState {
 public:
  KernelState() = default;
  KernelState(const KernelState&) = delete;
  KernelState& operator=(const KernelState&) = delete;
  virtual ~KernelState() = default;

  virtual void Save(StateWriter& writer) const = 0;
  // Exactly one of these two follows the constructor, while its Attrs are still alive.
  virtual void Restore(StateReader& reader) = 0;
  virtual void Start() {}
  // State that function calls share is never freed, so after each such call it must let go of
  // anything large that it can rebuild.
  virtual void ReleaseTables() {}
  // The memory that it has taken to remember its calls, which counts against that state's limit.
  virtual int64_t GrownBytes() const { return 0; }
  // Whether a new state would do as well as this one, now and after any call.
  virtual bool Disposable() const { return false; }

  // The size of the whole object.
  int64_t own_bytes() const { return own_bytes_; }

  template <class State, class Attrs>
  static KernelState* Make(const Attrs& attrs) {
    KernelState* const state = new State(attrs);
    state->own_bytes_ = sizeof(State);
    return state;
  }

 private:
  int64_t own_bytes_ = 0;
};

}  // namespace opwright
