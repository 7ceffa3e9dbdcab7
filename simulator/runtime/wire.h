// The byte format in which Python describes plans and tensors: little-endian int64 words and
// length-prefixed blobs. python/opwright/runtime/wire.py is the other side.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/error.h"

namespace opwright::sim {

class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : bytes_(bytes) {}

  int64_t Int() {
    int64_t value = 0;
    Take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::string_view Blob() { return Take(Int()); }
  std::string Text() { return std::string(Blob()); }

  template <class T>
  std::vector<T> Array() {
    const std::string_view blob = Blob();
    std::vector<T> values(blob.size() / sizeof(T));
    blob.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
    return values;
  }

  // A count, then that many items.
  template <class ReadItem>
  auto List(ReadItem read_item) {
    std::vector<decltype(read_item())> items;
    for (int64_t left = Int(); left > 0; --left) items.push_back(read_item());
    return items;
  }

 private:
  std::string_view Take(uint64_t size) {
    if (size > bytes_.size())
      throw Error(kOpwrightInternal, "a message to the simulator ends early");
    const std::string_view taken = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return taken;
  }

  std::string_view bytes_;
};

class WireWriter {
 public:
  void Int(int64_t value) { bytes_.append(reinterpret_cast<const char*>(&value), sizeof value); }

  void Blob(std::string_view blob) {
    Int(static_cast<int64_t>(blob.size()));
    bytes_.append(blob);
  }

  void Array(const std::vector<int64_t>& values) {
    Blob({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(int64_t)});
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace opwright::sim
