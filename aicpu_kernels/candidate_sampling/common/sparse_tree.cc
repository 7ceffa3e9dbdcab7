#include <algorithm>

#include "candidate_sampling/common/count_tree.h"
#include "opwright/kernel/parallel.h"

namespace opwright::sampling {
namespace {

constexpr int kLast = kFanOut - 1;
constexpr int kHalf = kFanOut / 2;

template <class Node>
bool IsFull(const Node& node) {
  return node.ends[kLast - 1] != node.ends[kLast];
}

// Grows by a quarter, where a vector would double.
template <class T>
void MakeRoomForOne(std::vector<T>& items) {
  if (items.size() == items.capacity()) items.reserve(items.size() + (items.size() / 4) + 1);
}

}  // namespace

template <class Count>
SparseTree<Count>::SparseTree(int64_t range) : levels_(1) {
  Node root{};
  std::fill_n(root.ends, kFanOut, range);
  levels_[0] = {{root}, {}, {0}};
}

// A key is an id or, with the sums, a position. On return that is less the counts before its place.
template <class Count>
template <bool kWithSums>
inline void SparseTree<Count>::Descend(Count* keys, uint32_t* places, int count) const {
  uint32_t at[kBatch] = {};
  for (size_t level = levels_.size(); level-- > 0;) {
    const Node* const nodes = levels_[level].nodes.data();
    const Children* const children = levels_[level].children.data();
    const Node* const below = levels_[level > 0 ? level - 1 : 0].nodes.data();
    uint8_t digits[kBatch];
    CountPassed<Count>(count, digits, [&](int i, int k) {
      return nodes[at[i]].ends[k] + (kWithSums ? nodes[at[i]].sums[k] : 0) <= keys[i];
    });
    for (int i = 0; i < count; ++i) {
      if (kWithSums) keys[i] -= nodes[at[i]].Before(digits[i]);
      if (level == 0) {
        places[i] = (at[i] * kFanOut) + digits[i];
        continue;
      }
      at[i] = children[at[i]].nodes[digits[i]];
      __builtin_prefetch(below[at[i]].ends);
      __builtin_prefetch(below[at[i]].sums);
    }
  }
}

template <class Count>
void SparseTree<Count>::Find(const int64_t* ids, int64_t* places, int64_t count) const {
  Vectorized([=] {
    for (int64_t done = 0; done < count; done += kBatch) {
      const auto length = static_cast<int>(std::min<int64_t>(kBatch, count - done));
      Count keys[kBatch] = {};
      uint32_t found[kBatch];
      std::copy_n(ids + done, length, keys);
      Descend<false>(keys, found, length);
      std::copy_n(found, length, places + done);
    }
  });
}

template <class Count>
void SparseTree<Count>::Locate(int64_t* positions, int64_t count) const {
  Vectorized([=, leaves = levels_[0].nodes.data()] {
    for (int64_t done = 0; done < count; done += kBatch) {
      const auto length = static_cast<int>(std::min<int64_t>(kBatch, count - done));
      Count keys[kBatch] = {};
      uint32_t places[kBatch];
      std::copy_n(positions + done, length, keys);
      Descend<true>(keys, places, length);
      // What is left is an unseen id before the place's own, or lies within that one's share.
      for (int i = 0; i < length; ++i) {
        const Count own = leaves[places[i] / kFanOut].ends[places[i] % kFanOut] - 1;
        positions[done + i] = static_cast<int64_t>(std::min(keys[i], own));
      }
    }
  });
}

template <class Count>
void SparseTree<Count>::Probabilities(const int64_t* ids, float* probabilities, int64_t count,
                                      float total) const {
  for (int64_t done = 0; done < count; done += kBatch) {
    const int64_t length = std::min<int64_t>(kBatch, count - done);
    int64_t places[kBatch];
    Find(ids + done, places, length);
    ProbabilitiesAt(places, probabilities + done, length, total);
    for (int64_t i = 0; i < length; ++i) {
      const float unseen = 1 / total;
      const float choices[] = {unseen, probabilities[done + i]};
      probabilities[done + i] = choices[Holds(places[i], ids[done + i]) ? 1 : 0];
    }
  }
}

template <class Count>
void SparseTree<Count>::ProbabilitiesAt(const int64_t* places, float* probabilities, int64_t count,
                                        float total) const {
  Vectorized([=, leaves = levels_[0].nodes.data()] {
    for (int64_t i = 0; i < count; ++i) {
      const auto place = static_cast<uint32_t>(places[i]);
      probabilities[i] = static_cast<float>(leaves[place / kFanOut].Share(place % kFanOut) + 1);
    }
    for (int64_t i = 0; i < count; ++i) probabilities[i] /= total;
  });
}

template <class Count>
void SparseTree<Count>::InsertChild(size_t level, uint32_t place, uint32_t end, Count share,
                                    uint32_t child) {
  const uint32_t number = place / kFanOut;
  const int digit = static_cast<int>(place % kFanOut);
  Node& node = levels_[level].nodes[number];
  const Node old = node;
  OPWRIGHT_KEEP_LOOP
  for (int k = 1; k < kFanOut; ++k) {
    node.ends[k] = k > digit ? old.ends[k - 1] : old.ends[k];
    node.sums[k] = k > digit ? old.sums[k - 1] : old.sums[k];
  }
  node.ends[digit] = end;
  node.sums[digit] = old.Before(digit) + share;
  if (level == 0) return;
  uint32_t* const children = levels_[level].children[number].nodes;
  std::copy_backward(children + digit, children + kLast, children + kFanOut);
  children[digit] = child;
  Adopt(level, number);
}

template <class Count>
void SparseTree<Count>::Adopt(size_t level, uint32_t number) {
  const Node& node = levels_[level].nodes[number];
  for (int k = 0; k == 0 || (k < kFanOut && node.ends[k] != node.ends[k - 1]); ++k) {
    levels_[level - 1].parents[levels_[level].children[number].nodes[k]] = (number * kFanOut) + k;
  }
}

// The lower half of a full node becomes a new one. Running out of memory leaves the tree whole.
template <class Count>
void SparseTree<Count>::Split(size_t level, uint32_t number) {
  if (level + 1 == levels_.size()) {
    const Node& below = levels_[level].nodes[number];
    Node root;
    std::fill_n(root.ends, kFanOut, below.ends[kLast]);
    std::fill_n(root.sums, kFanOut, below.sums[kLast]);
    levels_.push_back({{root}, {Children{}}, {0}});
  }
  const uint32_t parent = levels_[level].parents[number] / kFanOut;
  if (IsFull(levels_[level + 1].nodes[parent])) Split(level + 1, parent);
  Level& here = levels_[level];
  MakeRoomForOne(here.nodes);
  MakeRoomForOne(here.parents);
  if (level > 0) MakeRoomForOne(here.children);

  const auto added = static_cast<uint32_t>(here.nodes.size());
  const Node whole = here.nodes[number];
  Node& lower = here.nodes.emplace_back();
  Node& upper = here.nodes[number];
  here.parents.emplace_back();
  for (int k = 0; k < kFanOut; ++k) {
    lower.ends[k] = whole.ends[std::min(k, kHalf - 1)];
    lower.sums[k] = whole.sums[std::min(k, kHalf - 1)];
    upper.ends[k] = whole.ends[std::min(k + kHalf, kLast)];
    upper.sums[k] = whole.sums[std::min(k + kHalf, kLast)] - whole.sums[kHalf - 1];
  }
  if (level > 0) {
    here.children.push_back(here.children[number]);
    std::copy_n(here.children[added].nodes + kHalf, kHalf, here.children[number].nodes);
    Adopt(level, added);
    Adopt(level, number);
  }
  InsertChild(level + 1, here.parents[number], lower.ends[kLast], lower.sums[kLast], added);
}

template <class Count>
void SparseTree<Count>::Insert(int64_t id, int64_t place) {
  // Other ids may have gone in since `place` was found. A leaf keeps its upper half when it splits,
  // so it is still the right one if it has a lower id.
  const auto position_in = [&](uint32_t leaf) {
    int digit = 0;
    for (const uint32_t end : levels_[0].nodes[leaf].ends) digit += end <= id ? 1 : 0;
    return (int64_t{leaf} * kFanOut) + digit;
  };
  place = position_in(place / kFanOut);
  if (place % kFanOut == 0) Find(&id, &place, 1);
  if (Holds(place, id)) return;
  if (IsFull(levels_[0].nodes[place / kFanOut])) {
    Split(0, place / kFanOut);
    const auto lower = static_cast<uint32_t>(levels_[0].nodes.size() - 1);
    place = position_in(id < levels_[0].nodes[lower].ends[kLast] ? lower : place / kFanOut);
  }
  InsertChild(0, place, id + 1, 0, 0);
  ++ids_;
}

template <class Count>
void SparseTree<Count>::Reserve(const int64_t* ids, int64_t* places, int64_t count) {
  const auto find = [&](int64_t first, int64_t length) {
    ParallelFor(length, 2048, [&](int64_t begin, int64_t end) {
      Find(ids + first + begin, places + first + begin, end - begin);
    });
  };
  // In parts that grow with the tree, so that few places are out of date when they are used.
  const int64_t before = ids_;
  for (int64_t first = 0, length = 0; first < count; first += length) {
    length = std::min(std::max<int64_t>(ids_, 256), count - first);
    find(first, length);
    for (int64_t i = first; i < first + length; ++i) {
      if (!Holds(places[i], ids[i])) Insert(ids[i], places[i]);
    }
  }
  if (ids_ != before) find(0, count);
}

template <class Count>
void SparseTree<Count>::Add(const int64_t* places, int64_t count, Count times) {
  Vectorized([=, levels = levels_.data(), depth = levels_.size()] {
    const Steps<Count> steps(times);
    for (int64_t i = 0; i < count; ++i) {
      auto place = static_cast<uint32_t>(places[i]);
      for (size_t level = 0; level < depth; ++level) {
        steps.AddTo(levels[level].nodes[place / kFanOut], place % kFanOut);
        place = levels[level].parents[place / kFanOut];
      }
    }
  });
}

template <class Count>
std::vector<SeenId> SparseTree<Count>::Entries() const {
  std::vector<SeenId> entries;
  for (const Node& leaf : levels_[0].nodes) {
    for (int k = 0; k < kFanOut; ++k) {
      if (leaf.Share(k) > 0) entries.push_back({leaf.ends[k] - int64_t{1}, leaf.Share(k)});
    }
  }
  std::sort(entries.begin(), entries.end(), [](SeenId a, SeenId b) { return a.id < b.id; });
  return entries;
}

template <class Count>
int64_t SparseTree<Count>::bytes() const {
  size_t total = 0;
  for (const Level& level : levels_) {
    total += sizeof level + (level.nodes.capacity() * (sizeof(Node) + sizeof(uint32_t))) +
             (level.children.capacity() * sizeof(Children));
  }
  return static_cast<int64_t>(total);
}

template class SparseTree<uint32_t>;
template class SparseTree<uint64_t>;

}  // namespace opwright::sampling
