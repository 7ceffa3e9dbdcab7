#include "sets/common/integer_rows.h"

#include <limits>

namespace opwright::sets {
namespace {

template <class T>
struct Extremes {
  void Include(Row<T> row) {
    *this = Vectorized([row, found = *this]() mutable {
      T low = found.lowest;
      T high = found.highest;
      for (int64_t i = 0; i < row.size; ++i) {
        const T value = row.values[i];
        low = value < low ? value : low;
        high = value > high ? value : high;
      }
      return Extremes{low, high};
    });
  }

  T lowest = std::numeric_limits<T>::max();
  T highest = std::numeric_limits<T>::min();
};

// For values that are dense in their range: one bit for each.
template <class T>
T* CombineBits(Operation operation, Row<T> a, Row<T> b, uint64_t lowest, uint64_t span, T* out) {
  const auto words = static_cast<int64_t>(span / 64) + 1;
  const Buffer<uint64_t> bits(2 * words, 0);
  return Vectorized([=, in_a = bits.data(), in_b = bits.data() + words]() mutable {
    for (const auto& [row, members] : {std::pair(a, in_a), std::pair(b, in_b)}) {
      for (const T *value = row.values, *end = value + row.size; value != end; ++value) {
        const uint64_t offset = static_cast<uint64_t>(*value) - lowest;
        members[offset / 64] |= uint64_t{1} << (offset % 64);
      }
    }
    for (int64_t word = 0; word < words; ++word) {
      for (uint64_t kept = operation.Keep(in_a[word], in_b[word]); kept != 0; kept &= kept - 1) {
        *out++ = static_cast<T>(lowest + (word * 64) + __builtin_ctzll(kept));
      }
    }
    return out;
  });
}

}  // namespace

// Buckets hold disjoint ranges of values, so the result is theirs, one after another.
template <class T>
T* CombineLong(Operation operation, Row<T> a, Row<T> b, T* out) {
  Extremes<T> extremes;
  extremes.Include(a);
  extremes.Include(b);
  const int64_t total = a.size + b.size;
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): offsets from it wrap around on purpose
  const auto lowest = static_cast<uint64_t>(extremes.lowest);
  const uint64_t span = static_cast<uint64_t>(extremes.highest) - lowest;
  if (span / 32 <= static_cast<uint64_t>(total)) {
    return CombineBits(operation, a, b, lowest, span, out);
  }

  const Buckets buckets(lowest, span, total);
  const Buffer<T> moved(total);
  const auto itself = [](T value) { return value; };
  const Buffer<int64_t> a_starts = buckets.Distribute(a.values, a.size, moved.data(), itself);
  const Buffer<int64_t> b_starts =
      buckets.Distribute(b.values, b.size, moved.data() + a.size, itself);
  return Vectorized([&, operation, out]() mutable {
    const auto bucket = [&](const T* values, const Buffer<int64_t>& starts, int64_t k) {
      return Row<T>{values + starts[k], starts[k + 1] - starts[k], moved.end()};
    };
    for (int64_t k = 0; k < buckets.count(); ++k) {
      out = Combine(operation, bucket(moved.data(), a_starts, k),
                    bucket(moved.data() + a.size, b_starts, k), out);
    }
    return out;
  });
}

template int8_t* CombineLong(Operation, Row<int8_t>, Row<int8_t>, int8_t*);
template int16_t* CombineLong(Operation, Row<int16_t>, Row<int16_t>, int16_t*);
template int32_t* CombineLong(Operation, Row<int32_t>, Row<int32_t>, int32_t*);
template int64_t* CombineLong(Operation, Row<int64_t>, Row<int64_t>, int64_t*);
template uint8_t* CombineLong(Operation, Row<uint8_t>, Row<uint8_t>, uint8_t*);
template uint16_t* CombineLong(Operation, Row<uint16_t>, Row<uint16_t>, uint16_t*);

}  // namespace opwright::sets
