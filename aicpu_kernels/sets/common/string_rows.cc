// Strings are sorted by integer keys that hold seven bytes at a time. Only strings whose keys tie
// are looked at again, for their next bytes.
#include "sets/common/string_rows.h"

#include <cstring>
#include <vector>

#include "opwright/algorithms/sorting.h"

namespace opwright::sets {
namespace {

constexpr size_t kBytesPerKey = 7;
// A key's low byte is the number of bytes left, or this if there are more than it holds.
constexpr uint64_t kGoesOn = kBytesPerKey + 1;

int64_t KeyOf(String text, size_t depth) {
  const char* bytes = text.data() + depth;
  const size_t left = text.size() - depth;
  uint64_t word = 0;
  if (left >= sizeof word) {
    std::memcpy(&word, bytes, sizeof word);
  } else if (left >= 4) {
    // Two overlapping loads, since a copy of variable length would be a call.
    uint32_t head = 0;
    uint32_t tail = 0;
    std::memcpy(&head, bytes, 4);
    std::memcpy(&tail, bytes + left - 4, 4);
    word = head | uint64_t{tail} << (8 * (left - 4));
  } else if (left > 0) {
    const auto byte = [&](size_t i) { return uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i); };
    word = byte(0) | byte(left / 2) | byte(left - 1);
  }
  const uint64_t key =
      (__builtin_bswap64(word) & ~uint64_t{0xFF}) | std::min<uint64_t>(left, kGoesOn);
  return static_cast<int64_t>(key ^ uint64_t{1} << 63);
}

class Combiner {
 public:
  Combiner(Operation operation, Row<String> a, Row<String> b, Keyed* items)
      : operation_(operation), a_(a), b_(b), items_(items) {}

  // A stack in place of recursion, since strings may share a prefix of any length.
  String* Run(String* out) {
    Range range = Sorted(0, a_.size + b_.size, 0);
    std::vector<Range> outer;
    while (range.begin < range.end || !outer.empty()) {
      if (range.begin == range.end) {
        range = outer.back();
        outer.pop_back();
        continue;
      }
      const int64_t first = range.begin;
      const int64_t key = items_[first].key;
      uint64_t sides = 0;
      do {
        sides |= items_[range.begin].position < a_.size ? 1 : 2;
      } while (++range.begin < range.end && items_[range.begin].key == key);

      if ((key & 0xFF) == kGoesOn && range.begin - first > 1) {
        const size_t depth = CommonPrefix(first, range.begin, range.depth + kBytesPerKey);
        if (depth != kAllEqual) {
          if (range.begin < range.end) outer.push_back(range);
          range = Sorted(first, range.begin, depth);
          continue;
        }
      }
      *out = At(first);
      out += operation_.Keep(sides & 1, sides >> 1);
    }
    return out;
  }

 private:
  static constexpr size_t kAllEqual = String::npos;

  // Items sorted by the key that starts at byte `depth`.
  struct Range {
    int64_t begin;
    int64_t end;
    size_t depth;
  };

  // A position beyond row a is in row b.
  String At(int64_t item) const {
    const int64_t position = items_[item].position;
    return *(position < a_.size ? a_.values + position : b_.values + (position - a_.size));
  }

  Range Sorted(int64_t begin, int64_t end, size_t depth) const {
    for (int64_t i = begin; i < end; ++i) items_[i].key = KeyOf(At(i), depth);
    SortByKey(items_ + begin, end - begin);
    return {begin, end, depth};
  }

  // How many bytes the items share, given that they share `known`. The window doubles, so that the
  // work follows what they all share and not what some do.
  size_t CommonPrefix(int64_t begin, int64_t end, size_t known) const {
    for (size_t window = 32;; known += window, window *= 2) {
      const String first = At(begin).substr(known, window);
      size_t shared = kAllEqual;
      for (int64_t i = begin + 1; i < end && shared != 0; ++i) {
        const String ours = first.substr(0, shared);
        const String theirs = At(i).substr(known, std::min(shared, window));
        if (ours == theirs) continue;
        shared = std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end()).first -
                 ours.begin();
      }
      if (shared != kAllEqual) return known + shared;
      if (first.size() < window) return kAllEqual;
    }
  }

  Operation operation_;
  Row<String> a_;
  Row<String> b_;
  Keyed* items_;
};

// Ranks short rows by their first keys alone, which wins 1.6x on rows of eight words. Returns null
// if two different strings have one key.
template <int kPadded>
inline String* CombineByFirstKey(Operation operation, Row<String> a, Row<String> b, String* out) {
  const auto count = static_cast<int>(a.size + b.size);
  alignas(64) int64_t keys[kPadded] = {};
  alignas(64) int64_t ranks[kPadded];
  for (int i = 0; i < a.size; ++i) keys[i] = KeyOf(a.values[i], 0);
  for (int i = 0; i < b.size; ++i) keys[a.size + i] = KeyOf(b.values[i], 0);
  Rank<kPadded>(keys, count, ranks);

  const String* by_rank[kPadded];
  uint64_t members[2] = {};
  const int64_t* rank = ranks;
  for (int side = 0; side < 2; ++side) {
    const Row<String> row = side == 0 ? a : b;
    for (const String* text = row.values; text != row.values + row.size; ++text, ++rank) {
      const uint64_t bit = uint64_t{1} << *rank;
      const bool in_doubt = text->size() > kBytesPerKey && ((members[0] | members[1]) & bit) != 0;
      if (in_doubt && *text != *by_rank[*rank]) return nullptr;
      by_rank[*rank] = text;
      members[side] |= bit;
    }
  }
  for (uint64_t kept = operation.Keep(members[0], members[1]); kept != 0; kept &= kept - 1) {
    *out++ = *by_rank[__builtin_ctzll(kept)];
  }
  return out;
}

}  // namespace

String* CombineStrings(Operation operation, Row<String> a, Row<String> b, String* out) {
  if (!operation.MayKeepAny(a.size, b.size)) return out;
  const int64_t count = a.size + b.size;
  if (count <= kShortRow) {
    String* const end = Vectorized([=] {
      return WithPadding(
          count, [=](auto padded) { return CombineByFirstKey<padded()>(operation, a, b, out); });
    });
    if (end != nullptr) return end;
  }
  Keyed few[kShortRow];
  Buffer<Keyed> many;
  Keyed* const items = count <= kShortRow ? few : many.Reserve(count);
  for (int64_t i = 0; i < count; ++i) items[i].position = i;
  return Combiner(operation, a, b, items).Run(out);
}

}  // namespace opwright::sets
