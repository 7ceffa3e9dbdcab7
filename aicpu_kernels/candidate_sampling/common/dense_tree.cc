#include <algorithm>
#include <memory>

#include "candidate_sampling/common/count_tree.h"
#include "opwright/kernel/parallel.h"

namespace opwright::sampling {
namespace {

int Digit(int64_t id, int level) {
  return static_cast<int>(id >> (kDigitBits * level)) & (kFanOut - 1);
}

}  // namespace

template <class Count>
DenseTree<Count>::DenseTree(int64_t range) : range_(range) {
  std::vector<int64_t> widths;
  int64_t total = 0;
  for (int64_t width = range; width > 1 || widths.empty(); total += width) {
    width = (width + kFanOut - 1) / kFanOut;
    widths.push_back(width);
  }
  storage_ = Buffer<char>((total + 1) * static_cast<int64_t>(sizeof(Node)), 0);
  void* start = storage_.data();
  size_t room = storage_.size();
  auto* next = static_cast<Node*>(std::align(alignof(Node), sizeof(Node), start, room));
  for (const int64_t width : widths) {
    levels_.push_back(next);
    next += width;
  }
}

// Each id goes through all the levels before the next starts. Successive ids often share a node,
// and the waits for those nodes then overlap.
template <class Count>
void DenseTree<Count>::AddToLevels(int lowest, int highest, const int64_t* ids, int64_t count,
                                   Count times) {
  Vectorized([=, levels = levels_.data(), prefetches = lowest == 0 && highest > 0] {
    const Steps<Count> steps(times);
    for (int64_t i = 0; i < count; ++i) {
      if (prefetches && i + 32 < count) {
        __builtin_prefetch(levels[0] + (ids[i + 32] >> kDigitBits), 1);
        __builtin_prefetch(levels[1] + (ids[i + 32] >> (2 * kDigitBits)), 1);
      }
      const int64_t id = ids[i];
      for (int level = highest; level >= lowest; --level) {
        steps.AddTo(levels[level][id >> (kDigitBits * (level + 1))], Digit(id, level));
      }
    }
  });
}

template <class Count>
void DenseTree<Count>::Add(const int64_t* places, int64_t count, Count times) {
  const int top = static_cast<int>(levels_.size()) - 1;
  if (count < 2048 || top < 2) return AddToLevels(0, top, places, count, times);
  // Levels share no memory. The lowest two miss the cache, so they have a core to themselves.
  ParallelFor(2, 1, [&](int64_t first, int64_t last) {
    AddToLevels(first == 0 ? 0 : 2, last == 1 ? 1 : top, places, count, times);
  });
}

template <class Count>
void DenseTree<Count>::LocateBatch(int64_t* positions, int count) const {
  Vectorized([=] {
    Count rest[kBatch] = {};
    uint32_t prefix[kBatch] = {};
    for (int i = 0; i < count; ++i) rest[i] = static_cast<Count>(positions[i]);
    for (int level = static_cast<int>(levels_.size()) - 1; level >= 0; --level) {
      const Node* const nodes = levels_[level];
      const Node* const below = levels_[std::max(level - 1, 0)];
      const int shift = kDigitBits * level;
      // The free counts under children 0 to k. Capping them at the range keeps sums from
      // overflowing, and changes nothing: no position reaches past the last id.
      Count free[kFanOut];
      for (int k = 0; k < kFanOut; ++k) free[k] = std::min(int64_t{k + 1} << shift, range_);
      uint8_t digits[kBatch];
      CountPassed<Count>(count, digits, [&](int i, int k) {
        return nodes[prefix[i]].sums[k] + free[k] <= rest[i];
      });
      for (int i = 0; i < count; ++i) {
        rest[i] -= nodes[prefix[i]].Before(digits[i]) + (Count{digits[i]} << shift);
        prefix[i] = (prefix[i] * kFanOut) + digits[i];
        if (level > 0) __builtin_prefetch(below + prefix[i]);
      }
    }
    std::copy_n(prefix, count, positions);
  });
}

template <class Count>
void DenseTree<Count>::Locate(int64_t* positions, int64_t count) const {
  for (int64_t done = 0; done < count; done += kBatch) {
    LocateBatch(positions + done, static_cast<int>(std::min<int64_t>(kBatch, count - done)));
  }
}

template <class Count>
void DenseTree<Count>::Probabilities(const int64_t* ids, float* probabilities, int64_t count,
                                     float total) const {
  Vectorized([=, leaves = levels_[0]] {
    for (int64_t done = 0; done < count; done += kBatch) {
      const int64_t length = std::min<int64_t>(kBatch, count - done);
      Count seen[kBatch];
      for (int64_t i = done; i < done + length; ++i) {
        if (i + 32 < count) __builtin_prefetch(leaves + (ids[i + 32] >> kDigitBits));
        seen[i - done] = leaves[ids[i] >> kDigitBits].Share(Digit(ids[i], 0));
      }
      for (int64_t i = 0; i < length; ++i)
        probabilities[done + i] = static_cast<float>(seen[i] + 1) / total;
    }
  });
}

template <class Count>
std::vector<SeenId> DenseTree<Count>::Entries() const {
  std::vector<SeenId> entries;
  for (int64_t id = 0; id < range_; ++id) {
    const Count seen = levels_[0][id >> kDigitBits].Share(Digit(id, 0));
    if (seen > 0) entries.push_back({id, seen});
  }
  return entries;
}

template class DenseTree<uint32_t>;
template class DenseTree<uint64_t>;

}  // namespace opwright::sampling
