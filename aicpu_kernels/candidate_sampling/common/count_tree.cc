#include "candidate_sampling/common/count_tree.h"

#include <algorithm>
#include <memory>

#include "opwright/base/simd.h"
#include "opwright/kernel/parallel.h"

namespace opwright::sampling {
namespace {

// Draws go down the tree this many at a time, so that their cache misses overlap.
constexpr int kBatch = 64;
// A dense tree is twice as fast. Up to this range, a sampler in steady use gets one.
constexpr int64_t kModestRange = int64_t{1} << 22;

}  // namespace

template <class Count>
CountTree<Count>::CountTree(int64_t range, bool dense) : range_(range), dense_(dense) {
  std::vector<int64_t> widths;
  int64_t total = 0;
  for (int64_t width = range; width > 1 || widths.empty(); total += width) {
    width = (width + kFanOut - 1) / kFanOut;
    widths.push_back(width);
  }
  levels_.resize(widths.size());
  if (!dense) {
    for (Level& level : levels_) {
      level.sparse_nodes.resize(&level == &levels_.back() ? 2 : 1);
      level.links.resize(&level == &levels_.front() ? 0 : level.sparse_nodes.size());
      level.nodes = level.sparse_nodes.data();
    }
    return;
  }
  dense_storage_ = Buffer<char>((total + 1) * static_cast<int64_t>(sizeof(Node)), 0);
  void* start = dense_storage_.data();
  size_t room = dense_storage_.size();
  auto* next = static_cast<Node*>(std::align(alignof(Node), sizeof(Node), start, room));
  for (size_t level = 0; level < levels_.size(); ++level) {
    levels_[level].nodes = next;
    next += widths[level];
  }
}

template <class Count>
bool CountTree<Count>::ShouldBeDense(int64_t more, uint64_t seen) const {
  const auto leaves = static_cast<int64_t>(levels_[0].sparse_nodes.size());
  // A sparse leaf, with its share of the levels above, costs several dense ones.
  const bool no_larger = (leaves + more) * 16 >= range_ / kFanOut;
  const bool earned = range_ <= kModestRange && seen >= static_cast<uint64_t>(range_) / 4;
  return !dense_ && (no_larger || earned);
}

template <class Count>
int64_t CountTree<Count>::SparseLeafOf(int64_t id) const {
  int64_t node = Root();
  for (int level = static_cast<int>(levels_.size()) - 1; level > 0; --level) {
    node = levels_[level].links[node].child[Digit(id, level)];
  }
  return node;
}

template <class Count>
void CountTree<Count>::Reserve(const int64_t* ids, int64_t count) {
  for (int64_t i = 0; i < count && !dense_; ++i) {
    int64_t node = Root();
    for (int level = static_cast<int>(levels_.size()) - 1; level > 0; --level) {
      uint32_t& child = levels_[level].links[node].child[Digit(ids[i], level)];
      if (child == 0) {
        Level& below = levels_[level - 1];
        if (level > 1) below.links.resize(below.sparse_nodes.size() + 1);
        below.sparse_nodes.emplace_back();
        below.nodes = below.sparse_nodes.data();
        child = static_cast<uint32_t>(below.sparse_nodes.size() - 1);
      }
      node = child;
    }
  }
}

// Each id goes through all the levels before the next starts. Successive ids often share a node,
// and the waits for those nodes then overlap.
template <class Count>
template <bool kDense>
void CountTree<Count>::AddToLevels(int lowest, int highest, const int64_t* ids, int64_t count,
                                   Count times) {
  Vectorized([=, levels = levels_.data(), prefetches = kDense && lowest == 0 && highest > 0] {
    alignas(64) Count steps[kFanOut][kFanOut];
    for (int digit = 0; digit < kFanOut; ++digit) {
      OPWRIGHT_KEEP_LOOP
      for (int k = 0; k < kFanOut; ++k) steps[digit][k] = k >= digit ? times : 0;
    }
    for (int64_t i = 0; i < count; ++i) {
      if (prefetches && i + 32 < count) {
        __builtin_prefetch(levels[0].nodes + (ids[i + 32] >> kBits), 1);
        __builtin_prefetch(levels[1].nodes + (ids[i + 32] >> (2 * kBits)), 1);
      }
      const int64_t id = ids[i];
      int64_t node = kDense ? id >> (kBits * (highest + 1)) : 1;
      for (int level = highest; level >= lowest; --level) {
        const int digit = Digit(id, level);
        Count* const sums = levels[level].nodes[node].sums;
        OPWRIGHT_IN_REGISTERS
        for (int k = 0; k < kFanOut; ++k) sums[k] += steps[digit][k];
        node =
            kDense || level == 0 ? id >> (kBits * level) : levels[level].links[node].child[digit];
      }
    }
  });
}

template <class Count>
void CountTree<Count>::Add(const int64_t* ids, int64_t count, Count times) {
  const int top = static_cast<int>(levels_.size()) - 1;
  if (!dense_) return AddToLevels<false>(0, top, ids, count, times);
  if (count < 2048 || top < 2) return AddToLevels<true>(0, top, ids, count, times);
  // Levels share no memory. The lowest two miss the cache, so they have a core to themselves.
  ParallelFor(2, 1, [&](int64_t first, int64_t last) {
    AddToLevels<true>(first == 0 ? 0 : 2, last == 1 ? 1 : top, ids, count, times);
  });
}

template <class Count>
template <bool kDense>
void CountTree<Count>::LocateBatch(int64_t* positions, int count) const {
  Vectorized([=] {
    Count rest[kBatch] = {};
    uint32_t node[kBatch] = {};
    uint32_t prefix[kBatch] = {};
    for (int i = 0; i < count; ++i) {
      rest[i] = static_cast<Count>(positions[i]);
      node[i] = kDense ? 0 : 1;
    }
    for (int level = static_cast<int>(levels_.size()) - 1; level >= 0; --level) {
      const Node* const nodes = levels_[level].nodes;
      const Node* const below = levels_[std::max(level - 1, 0)].nodes;
      const auto node_of = [&](int i) -> const Node& {
        return nodes[kDense ? prefix[i] : node[i]];
      };
      const int shift = kBits * level;
      // The free counts under children 0 to k. Capping them at the range keeps sums from
      // overflowing, and changes nothing: no position reaches past the last id.
      Count free[kFanOut];
      for (int k = 0; k < kFanOut; ++k) free[k] = std::min(int64_t{k + 1} << shift, range_);

      // Adding across a vector is slow, so four draws share one sum, with a byte each.
      uint8_t digits[kBatch];
      for (int first = 0; first < count; first += 4) {
        Count four = 0;
        OPWRIGHT_IN_REGISTERS
        for (int k = 0; k < kFanOut; ++k) {
          const auto passed = [&](int i) {
            return node_of(first + i).sums[k] + free[k] <= rest[first + i] ? Count{1} << (8 * i)
                                                                           : 0;
          };
          four += passed(0) | passed(1) | passed(2) | passed(3);
        }
        std::memcpy(digits + first, &four, 4);
      }
      for (int i = 0; i < count; ++i) {
        const int digit = digits[i];
        rest[i] -= Before(node_of(i), digit) + (Count{digits[i]} << shift);
        prefix[i] = (prefix[i] * kFanOut) + digit;
        if (level == 0) continue;
        if (!kDense) node[i] = levels_[level].links[node[i]].child[digit];
        __builtin_prefetch(below + (kDense ? prefix[i] : node[i]));
      }
    }
    std::copy_n(prefix, count, positions);
  });
}

template <class Count>
void CountTree<Count>::Locate(int64_t* positions, int64_t count) const {
  for (int64_t done = 0; done < count; done += kBatch) {
    const auto batch = static_cast<int>(std::min<int64_t>(kBatch, count - done));
    dense_ ? LocateBatch<true>(positions + done, batch)
           : LocateBatch<false>(positions + done, batch);
  }
}

template <class Count>
void CountTree<Count>::Probabilities(const int64_t* ids, float* probabilities, int64_t count,
                                     float total) const {
  Vectorized([=, leaves = levels_[0].nodes, dense = dense_] {
    for (int64_t done = 0; done < count; done += kBatch) {
      const int64_t length = std::min<int64_t>(kBatch, count - done);
      Count seen[kBatch];
      for (int64_t i = done; i < done + length; ++i) {
        if (dense && i + 32 < count) __builtin_prefetch(leaves + (ids[i + 32] >> kBits));
        seen[i - done] =
            Share(leaves[dense ? ids[i] >> kBits : SparseLeafOf(ids[i])], Digit(ids[i], 0));
      }
      for (int64_t i = 0; i < length; ++i)
        probabilities[done + i] = static_cast<float>(seen[i] + 1) / total;
    }
  });
}

template <class Count>
void CountTree<Count>::Collect(int level, int64_t node, int64_t prefix,
                               std::vector<SeenId>& entries) const {
  for (int digit = 0; digit < kFanOut; ++digit) {
    const Count seen = Share(levels_[level].nodes[node], digit);
    if (seen == 0) continue;
    if (level == 0) {
      entries.push_back({(prefix * kFanOut) + digit, seen});
    } else {
      Collect(level - 1, Child(level, node, digit), (prefix * kFanOut) + digit, entries);
    }
  }
}

template <class Count>
std::vector<SeenId> CountTree<Count>::Entries() const {
  std::vector<SeenId> entries;
  Collect(static_cast<int>(levels_.size()) - 1, Root(), 0, entries);
  return entries;
}

template class CountTree<uint32_t>;
template class CountTree<uint64_t>;

}  // namespace opwright::sampling
