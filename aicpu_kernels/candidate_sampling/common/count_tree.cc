#include "candidate_sampling/common/count_tree.h"

#include <algorithm>
#include <memory>

#include "opwright/base/simd.h"
#include "opwright/kernel/parallel.h"

namespace opwright::sampling {
namespace {

// Draws go down the tree this many at a time, so that their cache misses overlap.
constexpr int kBatch = 64;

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
bool CountTree<Count>::ShouldBeDense(int64_t more) const {
  const auto leaves = static_cast<int64_t>(levels_[0].sparse_nodes.size());
  // A sparse leaf, with its share of the levels above, costs several dense ones.
  return !dense_ && (leaves + more) * 16 >= range_ / kFanOut;
}

template <class Count>
int64_t CountTree<Count>::NodeOf(int64_t id, int level) const {
  if (dense_) return id >> (kBits * (level + 1));
  int64_t node = Root();
  for (int above = static_cast<int>(levels_.size()) - 1; above > level; --above) {
    node = Child(above, node, Digit(id, above));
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

template <class Count>
void CountTree<Count>::Add(const int64_t* ids, int64_t count, Count times) {
  // Levels share no memory, so each can have a core. Only the lowest ones miss the cache.
  const auto depth = static_cast<int64_t>(levels_.size());
  ParallelFor(depth, count < 2048 ? depth : 1, [&](int64_t first, int64_t last) {
    Vectorized([=] {
      // Read from position kFanOut - digit, this adds to the sums from `digit` on.
      Count step[2 * kFanOut] = {};
      std::fill_n(step + kFanOut, kFanOut, times);
      Count steps[kFanOut][kFanOut];
      for (int digit = 0; digit < kFanOut; ++digit) {
        std::copy_n(step + kFanOut - digit, kFanOut, steps[digit]);
      }
      for (int level = static_cast<int>(first); level < last; ++level) {
        Node* const nodes = levels_[level].nodes;
        const bool dense = dense_;
        const int shift = kBits * (level + 1);
        for (int64_t i = 0; i < count; ++i) {
          if (dense && i + 32 < count) __builtin_prefetch(nodes + (ids[i + 32] >> shift));
          Node& node = nodes[dense ? ids[i] >> shift : NodeOf(ids[i], level)];
          const Count* add = steps[Digit(ids[i], level)];
          OPWRIGHT_KEEP_LOOP
          for (int k = 0; k < kFanOut; ++k) node.sums[k] += add[k];
        }
      }
    });
  });
}

template <class Count>
template <bool kDense>
void CountTree<Count>::LocateBatch(int64_t* positions, int count) const {
  Vectorized([=] {
    Count rest[kBatch];
    uint32_t node[kBatch];
    uint32_t prefix[kBatch];
    for (int i = 0; i < count; ++i) {
      rest[i] = static_cast<Count>(positions[i]);
      node[i] = kDense ? 0 : 1;
      prefix[i] = 0;
    }
    for (int level = static_cast<int>(levels_.size()) - 1; level >= 0; --level) {
      const Node* const nodes = levels_[level].nodes;
      const Node* const below = levels_[std::max(level - 1, 0)].nodes;
      const int shift = kBits * level;
      // The free counts under children 0 to k. Capping them at the range keeps sums from
      // overflowing, and changes nothing: no position reaches past the last id.
      Count free[kFanOut];
      for (int k = 0; k < kFanOut; ++k) free[k] = std::min(int64_t{k + 1} << shift, range_);
      for (int i = 0; i < count; ++i) {
        const Node& here = nodes[kDense ? prefix[i] : node[i]];
        const Count position = rest[i];
        Count passed = 0;
        OPWRIGHT_KEEP_LOOP
        for (int k = 0; k < kFanOut; ++k) passed += here.sums[k] + free[k] <= position ? 1 : 0;
        const int digit = static_cast<int>(passed);
        rest[i] = position - Before(here, digit) - (passed << shift);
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
  const Node* const leaves = levels_[0].nodes;
  for (int64_t i = 0; i < count; ++i) {
    if (dense_ && i + 32 < count) __builtin_prefetch(leaves + (ids[i + 32] >> kBits));
    const Count seen = Share(leaves[NodeOf(ids[i], 0)], Digit(ids[i], 0));
    probabilities[i] = static_cast<float>(static_cast<int64_t>(seen) + 1);
  }
  Vectorized([=] {
    for (int64_t i = 0; i < count; ++i) probabilities[i] /= total;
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
