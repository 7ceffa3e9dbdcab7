#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace opwright {

// A 128-bit fingerprint of a sequence of values. It guards against accident, not against attack.
class Digest {
 public:
  struct Hash {
    size_t operator()(const Digest& digest) const noexcept { return digest.low_; }
  };

  Digest() = default;
  Digest(uint64_t low, uint64_t high) : low_(low), high_(high) {}

  template <class T>
  Digest& Add(T value) {
    static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>);
    uint64_t word = 0;
    std::memcpy(&word, &value, sizeof value);
    Mix(word, 0);
    return *this;
  }

  Digest& Add(const std::string& text) { return AddBytes(text.data(), text.size()); }

  template <class T>
  Digest& Add(const std::vector<T>& list) {
    if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
      return AddBytes(list.data(), list.size() * sizeof(T));
    } else {
      for (const T& item : list) Add(item);
      return Add(list.size());
    }
  }

  template <class T>
  Digest& Add(const std::optional<T>& value) {
    if (value) Add(*value);
    return Add(value.has_value());
  }

  Digest& Add(const Digest& other) {
    Mix(other.low_, other.high_);
    return *this;
  }

  Digest& AddBytes(const void* data, size_t size);

  uint64_t low() const { return low_; }
  uint64_t high() const { return high_; }

  bool operator==(const Digest& other) const { return low_ == other.low_ && high_ == other.high_; }
  bool operator!=(const Digest& other) const { return !(*this == other); }

 private:
  static uint64_t Fold(uint64_t a, uint64_t b) {
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }

  void Mix(uint64_t first, uint64_t second) {
    const uint64_t a = low_ ^ first;
    const uint64_t b = high_ ^ second;
    low_ = Fold(a, 0x9E3779B97F4A7C15) + b;
    high_ = Fold(b, 0xD6E8FEB86659FD93) + (a << 29 | a >> 35);
  }

  uint64_t low_ = 0x243F6A8885A308D3;
  uint64_t high_ = 0x13198A2E03707344;
};

}  // namespace opwright
