// What a stateful op keeps between launches.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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

// The numbers that a file stands for, so that an exported graph needs no file. Names are
// attributes.
struct InlinedFile {
  std::string path_attribute;
  std::string list_attribute;
  std::vector<float> values;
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
  // For a graph node, whose Attrs live as long as its state. Empty if the op reads no file.
  virtual InlinedFile InlineFile() const { return {}; }
};

}  // namespace opwright
