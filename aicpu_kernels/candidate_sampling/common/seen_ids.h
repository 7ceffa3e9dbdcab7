// Sets of ids, whose Insert returns whether the id is new.
#pragma once

#include <cstdint>
#include <utility>

#include "opwright/kernel/buffer.h"

namespace opwright::sampling {

// One bit for each id of a modest range.
class SeenBits {
 public:
  explicit SeenBits(int64_t range) : words_((range + 31) / 32, 0) {}

  bool Insert(int64_t id) const {
    uint32_t& word = words_[id >> 5];
    const uint32_t before = word;
    word = before | 1U << (id & 31);
    return (before >> (id & 31) & 1) == 0;
  }

 private:
  Buffer<uint32_t> words_;
};

// For a range far larger than the set: an open-addressed table.
class SeenTable {
 public:
  explicit SeenTable(int64_t count)
      : shift_(__builtin_clzll(count) - 2), slots_(int64_t{1} << (64 - shift_), kFree) {}

  bool Insert(int64_t id) const {
    uint64_t slot = static_cast<uint64_t>(id) * 0x9E3779B97F4A7C15 >> shift_;
    while (slots_[slot] != kFree && slots_[slot] != id) slot = (slot + 1) & (slots_.size() - 1);
    return std::exchange(slots_[slot], id) == kFree;
  }

 private:
  static constexpr int64_t kFree = -1;
  int shift_;
  Buffer<int64_t> slots_;
};

}  // namespace opwright::sampling
